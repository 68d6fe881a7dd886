import { expect, onTestFinished, test } from 'vitest';
import { passAnswer, readyToResume } from '../../src/adapters/chat/index.js';
import { createGate } from '../../src/index.js';
import { guarded } from '../support/rig.js';
import { scratch } from '../support/scratch.js';

const ada = { by: 'ada', session: 'chat' };

async function chat({ policy = { default: 'ask' } as object, owner = 'ada' as string | null, tool = {} } = {}) {
  const store = `${scratch()}/holdpoint.db`;
  const open = async (namespace?: string) => {
    const gate = await createGate({ store, policy, namespace });
    onTestFinished(() => gate.close());
    return gate;
  };
  const gate = await open();
  const turn = await gate.beginTurn('chat', { owner: owner ?? undefined });
  const { call, runs } = guarded(gate, 'refund', tool);
  async function ask(order = 7) {
    const { id } = await call({ order }, { turn, wait: 0, context: { request: 'the original' } });
    const shown = { id, digest: (await gate.get(id))?.digest };
    return { id, yes: { ...shown, decision: 'approve' }, no: { ...shown, decision: 'deny' } };
  }
  return { gate, open, turn, runs, ask };
}

test('a yes begins no turn and runs nothing, and another process gets the context back', async () => {
  const { gate, open, turn, runs, ask } = await chat();
  const { id, yes } = await ask();
  const reply = await passAnswer(gate, yes, ada);
  expect(reply).toMatchObject({ accepted: true, call: { status: 'approved', answeredBy: 'ada' } });
  expect(JSON.stringify(reply)).not.toContain('the original');
  expect(runs).toEqual([]);
  const ready = await readyToResume(await open(), 'chat');
  expect(ready).toMatchObject({ turn: { id: turn.id }, ids: [id], context: { request: 'the original' } });
  await gate.resume(id);
  expect(await readyToResume(gate, 'chat')).toBeUndefined();
  expect(await passAnswer(gate, yes, ada)).toMatchObject({ reason: 'already_decided', call: { status: 'succeeded' } });
  expect(runs).toHaveLength(1);
});

test('a denial resumes nothing by itself', async () => {
  const { gate, ask } = await chat();
  const reply = await passAnswer(gate, { ...(await ask()).no, feedback: 'Too much.' }, ada);
  expect(reply).toMatchObject({ accepted: true, call: { status: 'denied', feedback: 'Too much.' } });
  expect(await readyToResume(gate, 'chat')).toBeUndefined();
});

test('parallel calls resume together, once the last has its answer', async () => {
  const { gate, ask } = await chat();
  const [first, second] = [await ask(7), await ask(8)];
  await passAnswer(gate, first.yes, ada);
  expect(await readyToResume(gate, 'chat')).toBeUndefined();
  await passAnswer(gate, second.no, ada);
  expect(await readyToResume(gate, 'chat')).toMatchObject({ ids: [first.id] });
});

test('a call that was found stale is not offered again', async () => {
  let version = 1;
  const { gate, ask } = await chat({ tool: { precondition: () => version } });
  const { id, yes } = await ask();
  await passAnswer(gate, yes, ada);
  version++;
  expect(await gate.resume(id)).toMatchObject({ status: 'stale' });
  expect(await readyToResume(gate, 'chat')).toBeUndefined();
});

test('a wider choice makes its grant, and groups come from the host', async () => {
  const { gate, ask } = await chat({ policy: { default: 'ask', approvers: ['group:finance'] } });
  const answer = { ...(await ask()).yes, scope: 'session', covers: 'tool' };
  expect(await passAnswer(gate, answer, ada)).toMatchObject({ reason: 'not_authorized' });
  expect(await passAnswer(gate, answer, { ...ada, groups: ['finance'] })).toMatchObject({ accepted: true });
  expect(await gate.grants()).toMatchObject([{ scope: 'session', covers: 'tool', by: 'ada' }]);
});

test('an answer reaches no other session and no other namespace', async () => {
  const { gate, open, ask } = await chat({ owner: null });
  const { yes } = await ask();
  const notFound = { accepted: false, reason: 'not_found', message: expect.any(String) };
  expect(await passAnswer(gate, yes, { by: 'grace', session: 'another' })).toEqual(notFound);
  expect(await passAnswer(await open('another'), yes, ada)).toEqual(notFound);
  expect(await gate.pending()).toHaveLength(1);
});

test.each([
  ['a name', { by: 'ada' }, 'malformed'],
  ['other arguments', { args: { order: 8 } }, 'malformed'],
  ['no digest', { digest: undefined }, 'malformed'],
  ['another decision', { decision: 'resolve' }, 'malformed'],
  ['endless feedback', { decision: 'deny', feedback: 'x'.repeat(70_000) }, 'malformed'],
  ['another digest', { digest: 'f'.repeat(64) }, 'digest_mismatch'],
  ['a choice that is not on offer', { scope: 'turn', covers: 'similar' }, 'not_offered'],
  ['an id that is none', { id: '' }, 'not_found'],
])('a body with %s is refused with a reason', async (_, change, reason) => {
  const { gate, ask } = await chat();
  const reply = await passAnswer(gate, { ...(await ask()).yes, ...change }, ada);
  expect(reply).toMatchObject({ accepted: false, reason, message: expect.stringContaining('was not taken') });
  expect(await gate.pending()).toHaveLength(1);
});

test('a host that names no user or no session is told so', async () => {
  const { gate, ask } = await chat();
  const { yes } = await ask();
  await expect(passAnswer(gate, yes, { session: 'chat' } as any)).rejects.toThrow('`by`');
  await expect(passAnswer(gate, yes, { by: 'ada' } as any)).rejects.toThrow('`session`');
  await expect(readyToResume(gate, undefined as any)).rejects.toThrow('session');
});
