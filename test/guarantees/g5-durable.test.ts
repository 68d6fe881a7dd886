import { describe, expect, test } from 'vitest';
import { backends } from '../support/backends.js';
import { ada, guarded, requests, rig } from '../support/rig.js';

describe.each(backends)('G5 durable, on $name', (backend) => {
  test('a request outlives the process that waited for it, and comes back with its context', async () => {
    const { gate, turn, agentProcess, effects } = await rig(backend);
    const first = await agentProcess();
    const context = { thread: 12 };
    void first.send({ args: { order: 7 }, options: { turn: turn.id, callId: 'c1', context } });
    const [{ id }] = await requests(gate);
    first.child.kill('SIGKILL');
    await first.exited;
    await gate.approve(id, ada);
    expect(await (await agentProcess()).send({ resume: id })).toMatchObject({
      status: 'succeeded',
      callId: 'c1',
      context,
    });
    expect(effects()).toEqual(['{"order":7}']);
  });

  test('an answer wakes a waiter in another process', async () => {
    const { gate, agentProcess, effects } = await rig(backend);
    const outcome = (await agentProcess()).send({ args: {} });
    await gate.approve((await requests(gate))[0].id, ada);
    expect((await outcome).status).toBe('succeeded');
    expect(effects()).toHaveLength(1);
  });

  test('closing returns pending, and a later gate runs what was approved meanwhile, oldest first', async () => {
    const { gate, turn, refund, ask, open } = await rig(backend);
    const waiting = refund({ order: 1 }, { turn });
    await requests(gate);
    const ids = [await ask({ order: 2 }), await ask({}, {}, guarded(gate, 'not guarded later').call)];
    await gate.close();
    const outcome = await waiting;
    expect(outcome.status).toBe('pending');

    const later = await open();
    for (const id of [...ids, outcome.id]) await later.approve(id, ada);
    const { runs } = guarded(later);
    expect(await later.resumeApproved()).toMatchObject([{ id: outcome.id }, { id: ids[0] }]);
    expect(runs).toEqual([{ order: 1 }, { order: 2 }]);
    await expect(later.resume(ids[1])).rejects.toMatchObject({ code: 'tool_not_guarded' });
  });

  test('when `wait` runs out the request stays', async () => {
    const { gate, turn, refund } = await rig(backend);
    const { id, status } = await refund({}, { turn, wait: '30ms' });
    expect([status, (await gate.get(id)).status]).toEqual(['pending', 'pending']);
  });

  test('another namespace cannot resume a call with its own tool of that name', async () => {
    const { approved, open } = await rig(backend);
    const other = await open({ namespace: 'other' });
    const { runs } = guarded(other);
    await expect(other.resume(await approved())).rejects.toMatchObject({ code: 'not_found' });
    expect([await other.resumeApproved(), runs]).toEqual([[], []]);
  });
});
