import { describe, expect, test } from 'vitest';
import { backends } from '../support/backends.js';
import { ada, rig } from '../support/rig.js';

describe.each(backends)('no pestering, on $name', (backend) => {
  test('a repeated call gets its earlier no, until the next turn', async () => {
    const { gate, turn, refund, ask } = await rig(backend);
    await gate.deny(await ask({}, { callId: 'c1' }), { ...ada, feedback: 'No.' });
    expect(await refund({}, { turn, callId: 'c2' })).toMatchObject({
      status: 'denied',
      callId: 'c2',
      by: 'ada',
      feedback: 'No.',
    });
    expect(await gate.pending()).toEqual([]);
    await ask({}, { turn: await gate.beginTurn('chat') });
  });

  test('a no to a request that outlived its turn holds in the live one, whatever is granted there', async () => {
    const { gate, refund, runs, ask } = await rig(backend, { rules: [{ ask: { tool: 'refund' }, binds: 'session' }] });
    const id = await ask({ n: 1 });
    const turn = await gate.beginTurn('chat');
    await gate.deny(id, ada);
    await gate.approve(await ask({ n: 2 }, { turn }), { ...ada, scope: 'session', covers: 'tool' });
    expect([(await refund({ n: 1 }, { turn })).status, runs]).toEqual(['denied', []]);
  });

  test('a no reaches the twins that an earlier turn left, approved or pending', async () => {
    const { gate, runs, ask, approved } = await rig(backend, {
      rules: [{ ask: { tool: 'refund' }, binds: 'session' }],
    });
    const [spare, waiting] = [await approved({ n: 1 }, { callId: 'c1' }), await ask({ n: 1 }, { callId: 'c2' })];
    const turn = await gate.beginTurn('chat');
    await gate.deny(await ask({ n: 1 }, { turn, callId: 'c3' }), ada);
    await gate.approve(await ask({ n: 2 }, { turn }), { ...ada, scope: 'session', covers: 'tool' });
    expect(await gate.resume(spare)).toMatchObject({ status: 'cancelled', cause: 'replaced' });
    expect([(await gate.get(waiting)).status, runs]).toEqual(['pending', []]);
  });

  test("a yes to an earlier turn's request ends the live turn's run of denials", async () => {
    const { gate, refund, ask } = await rig(backend, { rules: [{ ask: { tool: 'refund' }, binds: 'session' }] });
    const waiting = await ask({ n: 50 });
    const turn = await gate.beginTurn('chat');
    for (const n of [1, 2, 3]) await gate.deny(await ask({ n }, { turn }), ada);
    expect(await refund({ n: 4 }, { turn })).toMatchObject({ cause: 'too_many_denials' });
    await gate.approve(waiting, ada);
    expect(await refund({ n: 4 }, { turn, wait: 0 })).toMatchObject({ status: 'pending' });
  });

  test('a no also cancels an unspent approval of the same call', async () => {
    const { gate, runs, ask, approved } = await rig(backend);
    const [twin, other] = [await approved({ n: 1 }, { callId: 'c1' }), await approved({ n: 2 })];
    await gate.deny(await ask({ n: 1 }, { callId: 'c2' }), ada);
    expect(await gate.resume(twin)).toMatchObject({ status: 'cancelled', cause: 'replaced' });
    await gate.resume(other);
    expect(runs).toEqual([{ n: 2 }]);
  });

  test('three denials in a row block further asks, until an approval or a new turn', async () => {
    const { gate, turn, refund, runs, ask } = await rig(backend, { rules: [{ allow: { when: 'args.n == 0' } }] });
    const denyThree = async (from) => {
      for (const n of [from, from + 1, from + 2]) await gate.deny(await ask({ n }), ada);
      expect(await refund({ n: 99 }, { turn })).toMatchObject({ status: 'blocked', cause: 'too_many_denials' });
    };
    const waiting = await ask({ n: 50 });
    await denyThree(1);
    await refund({ n: 0 }, { turn });
    expect(runs).toEqual([{ n: 0 }]);
    await gate.approve(waiting, ada);
    await denyThree(4);
    await ask({ n: 99 }, { turn: await gate.beginTurn('chat') });
  });

  test('a call without a turn has no remembered no and no count of denials', async () => {
    const { gate, ask } = await rig(backend);
    for (let round = 0; round < 4; round++) await gate.deny(await ask({}, { turn: undefined }), ada);
    expect(await gate.calls({ status: 'denied' })).toHaveLength(4);
  });

  test('an unattended call is blocked where it would ask, with the reason', async () => {
    const { gate, turn, refund } = await rig(backend, {
      rules: [{ ask: { tool: 'refund' }, reason: 'Money leaves.' }],
    });
    const message = expect.stringContaining('Money leaves.');
    expect(await refund({}, { turn, unattended: true })).toMatchObject({
      status: 'blocked',
      cause: 'unattended',
      message,
    });
    expect(await gate.pending()).toEqual([]);
  });
});
