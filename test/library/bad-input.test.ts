import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { createGate } from '../../src/index.js';
import { sqlite } from '../support/backends.js';
import { ada, guarded, rig } from '../support/rig.js';

const nested = (depth: number) => (depth === 0 ? 1 : [nested(depth - 1)]);
const circular: any = {};
circular.self = circular;
let exploding: any = ['x'];
for (let level = 0; level < 60; level++) exploding = [exploding, exploding];

describe('a malformed call is blocked with its cause, even where everything is allowed', () => {
  test.each([
    ['a Map', { a: new Map() }, 'args.a is an instance of Map'],
    ['a Date', { a: [new Date()] }, 'args.a[0] is an instance of Date'],
    ['a function', { toJSON: () => 1 }, 'args.toJSON is a function'],
    ['a bigint', { a: 1n }, 'is a bigint'],
    ['NaN', { a: Number.NaN }, 'is NaN'],
    ['a hole', { a: [undefined] }, 'is undefined'],
    ['a cycle', circular, 'refers to itself'],
    ['a lone surrogate', { a: '\ud800' }, 'surrogate'],
    ['too deep', nested(129), 'limit of 128'],
    ['too large', { a: 'é'.repeat(4 * 1024 * 1024) }, 'limit of 8 MiB'],
    ['too large once escaped', { a: '\x01'.repeat(2 * 1024 * 1024) }, 'limit of 8 MiB'],
    ['a small graph that expands without end', exploding, 'limit of 8 MiB'],
  ])('%s', async (_, args, cause) => {
    const { refund, runs } = await rig(sqlite, { default: 'allow' });
    expect(await refund(args)).toMatchObject({
      status: 'blocked',
      cause: 'invalid_call',
      message: expect.stringContaining(cause),
    });
    expect(runs).toEqual([]);
  });

  test('an unknown turn, a turn of another namespace, a bad context, a schema or an effect key that fails', async () => {
    const { gate, refund, runs, open } = await rig(sqlite, { default: 'allow' });
    const foreign = await (await open({ namespace: 'other' })).beginTurn('chat');
    const typed = guarded(gate, 'typed', { schema: z.object({ amount: z.number() }) });
    const keyed = guarded(gate, 'keyed', { effectKey: ({ order }) => order.id });
    const outcomes = await Promise.all([
      ...['nonsense', '0'.repeat(24), foreign, null, {}].map((turn) => refund({}, { turn })),
      refund({}, { context: { at: new Date() } }),
      refund({}, { callId: 7 }),
      keyed.call({}),
      typed.call({ amount: '5' }),
    ]);
    expect(outcomes.map(({ cause }) => cause)).toEqual(Array(9).fill('invalid_call'));
    expect(outcomes.at(-1).message).toContain('args.amount');
    expect([runs, typed.runs, keyed.runs].flat()).toEqual([]);
  });
});

test('arguments at the limits, and with awkward keys, run as they are', async () => {
  const { gate, runs, approved } = await rig(sqlite);
  const cases = [
    nested(128),
    JSON.parse('{"__proto__":{"admin":true},"":"\\u0000"}'),
    { a: 'x'.repeat(8 * 1024 * 1024 - 8) },
  ];
  for (const args of cases) await gate.resume(await approved(args));
  expect(runs.map((args, n) => JSON.stringify(args) === JSON.stringify(cases[n]))).toEqual([true, true, true]);
});

test('a session holds 1,000 pending requests and no more, and other sessions go on', async () => {
  const { gate, turn, refund, ask } = await rig(sqlite);
  const outcomes = await Promise.all(Array.from({ length: 1003 }, (_, n) => refund({ n }, { turn, wait: 0 })));
  expect(outcomes.filter(({ status }) => status === 'pending')).toHaveLength(1000);
  expect(outcomes.at(-1)).toMatchObject({
    status: 'blocked',
    cause: 'too_many_pending',
    message: expect.stringContaining('1,000'),
  });
  await ask({}, { turn: await gate.beginTurn('other') });
  await gate.approve(outcomes[0].id, ada);
  await ask({});
});

test('misuse throws a HoldpointError that names it', async () => {
  const { gate, refund, ask } = await rig(sqlite);
  const id = await ask();
  const misuses: [() => unknown, string][] = [
    [() => gate.guard('x', () => 1, { effects: ['wirte'] }), 'wirte'],
    [() => gate.guard('', () => 1), 'name'],
    [() => refund({}, { wait: 'soon' }), 'wait'],
    [() => refund({}, { wait: -1 }), 'wait'],
    [() => gate.approve(id), 'by'],
    [() => gate.deny(id, { by: '' }), 'by'],
    [() => gate.resolve(id, ada), 'ran'],
    [() => gate.beginTurn(undefined), 'session'],
    [() => gate.calls({ status: 'waiting' }), 'waiting'],
    [() => createGate({ store: ':memory:', lease: 'long' }), 'lease'],
  ];
  for (const [misuse, named] of misuses) {
    const error = { name: 'HoldpointError', code: 'misuse', message: expect.stringContaining(named) };
    await expect((async () => misuse())()).rejects.toMatchObject(error);
  }
  await expect(gate.beginTurn('fork', { forkOf: 'nobody' })).rejects.toMatchObject({ code: 'not_found' });
  await gate.close();
  await expect(refund({})).rejects.toMatchObject({ code: 'closed' });
});

test('a misspelt option is refused, where it would have switched a safeguard off', async () => {
  await expect(createGate({ store: ':memory:', polcy: 'coding' })).rejects.toThrow('Did you mean "policy"?');
  const { gate } = await rig(sqlite, {});
  expect(() => gate.guard('pay', () => {}, { preCondition: () => 1 })).toThrow('Did you mean "precondition"?');
  expect(() => gate.guard('pay', () => {}, { effect: ['spend'] })).toThrow('Did you mean "effects"?');
  expect(() => gate.guard('pay', () => {}, { risk: 'high', access: {}, description: 'Pays.' })).not.toThrow();
});
