import { describe, expect, test } from 'vitest';
import { backends } from '../support/backends.js';
import { ada, guarded, rig } from '../support/rig.js';

async function withWorld(backend, policy?) {
  const base = await rig(backend, policy);
  const world = { state: { balance: 10 } as any, reads: 0 };
  const precondition = () => {
    world.reads++;
    return typeof world.state === 'function' ? world.state() : world.state;
  };
  return { ...base, ...guarded(base.gate, 'pay', { precondition }), world };
}

describe.each(backends)('G4 fresh, on $name', (backend) => {
  test('a changed world is stale and spends nothing', async () => {
    const { gate, call, runs, world, approved } = await withWorld(backend);
    const id = await approved({}, {}, call);
    world.state = { balance: 0 };
    expect(await gate.resume(id)).toMatchObject({ id, status: 'stale', cause: 'precondition_changed' });
    expect([(await gate.get(id)).status, runs]).toEqual(['approved', []]);
    world.state = { balance: 10 };
    expect((await gate.resume(id)).status).toBe('succeeded');
  });

  test.each([
    ['throws', () => Promise.reject(new Error('orders are down'))],
    ['gives nothing', () => undefined],
    ['gives no JSON', () => new Map()],
  ])('a precondition that %s is stale, at the start and at the claim', async (_, broken) => {
    const { gate, turn, call, runs, world, approved } = await withWorld(backend);
    const id = await approved({ n: 1 }, {}, call);
    world.state = broken;
    const stale = { status: 'stale', cause: 'precondition_unavailable' };
    expect(await gate.resume(id)).toMatchObject(stale);
    expect(await call({ n: 2 }, { turn })).toMatchObject(stale);
    expect([await gate.pending(), runs]).toEqual([[], []]);
  });

  test('a precondition on one side only is stale', async () => {
    const { gate, call, approved } = await withWorld(backend);
    const ids = [await approved({}, {}, call), await approved()];
    const swapped = [guarded(gate, 'pay'), guarded(gate, 'refund', { precondition: () => 1 })];
    for (const id of ids)
      expect(await gate.resume(id)).toMatchObject({ status: 'stale', cause: 'precondition_missing' });
    expect(swapped.flatMap(({ runs }) => runs)).toEqual([]);
  });

  test.each([
    ['the same callId', 'c1', 'c1'],
    ['another callId', 'c1', 'c2'],
    ['no callId', undefined, undefined],
  ])('calling again in a changed world with %s replaces the request', async (_, first, second) => {
    const { gate, turn, call, runs, world, ask, approved } = await withWorld(backend);
    const old = await approved({}, { callId: first }, call);
    world.state = { balance: 0 };
    const fresh = await ask({}, { callId: second }, call);
    expect(await gate.get(old)).toMatchObject({ status: 'cancelled', cause: 'replaced' });
    expect(runs).toEqual([]);
    await gate.approve(fresh, ada);
    expect(await call({}, { turn, callId: second })).toMatchObject({ id: fresh, status: 'succeeded' });
    expect(runs).toHaveLength(1);
  });

  test('it is read for the ask and for the claim, and never for a call that is allowed, granted, denied or replayed', async () => {
    const rules = [{ allow: { when: 'args.n == 1' } }, { deny: { when: 'args.n == 2' } }];
    const { gate, turn, call, runs, world, ask } = await withWorld(backend, { rules });
    const id = await ask({ n: 3 }, { callId: 'c1' }, call);
    await gate.approve(id, { ...ada, scope: 'session' });
    await gate.resume(id);
    for (const [n, callId] of [[1], [2], [3], [3, 'c1']]) await call({ n }, { turn, callId });
    expect([world.reads, runs]).toEqual([2, [{ n: 3 }, { n: 1 }, { n: 3 }]]);
  });

  test('a precondition that hangs can be aborted, and reserves nothing', async () => {
    const { gate, call, runs, world, approved } = await withWorld(backend);
    const id = await approved({}, {}, call);
    const caller = new AbortController();
    world.state = () => new Promise(() => caller.abort());
    expect((await gate.resume(id, { signal: caller.signal })).status).toBe('pending');
    expect([(await gate.get(id)).status, runs]).toEqual(['approved', []]);
  });
});
