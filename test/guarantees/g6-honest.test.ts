import { describe, expect, test } from 'vitest';
import { backends } from '../support/backends.js';
import { ada, deferred, guarded, ledger, requests, rig } from '../support/rig.js';

describe.each(backends)('G6 honest, on $name', (backend) => {
  test("a person's no is denied, with their feedback, and leaves parallel calls open", async () => {
    const { gate, turn, refund, runs } = await rig(backend);
    const outcomes = [1, 2, 3].map((order) => refund({ order }, { turn }));
    const ids = (await requests(gate, 3)).sort((a, b) => a.args.order - b.args.order).map(({ id }) => id);
    await gate.deny(ids[1], { ...ada, feedback: 'Wrong order.' });
    const message = expect.stringContaining('Wrong order.');
    expect(await outcomes[1]).toMatchObject({
      status: 'denied',
      by: 'ada',
      feedback: 'Wrong order.',
      message,
      replayed: false,
    });
    expect(await gate.pending()).toHaveLength(2);
    await gate.approve(ids[2], ada);
    await outcomes[2];
    expect(runs).toEqual([{ order: 3 }]);
  });

  test('silence is expired, for a waiter and for a request that nobody watches', async () => {
    const { gate, turn, refund, runs, ask } = await rig(backend, { expires: '200ms' });
    const unwatched = await ask({ order: 1 });
    expect((await refund({ order: 2 }, { turn })).status).toBe('expired');
    expect(await gate.approve(unwatched, ada)).toEqual({ accepted: false, reason: 'expired' });
    expect([await gate.pending(), runs]).toEqual([[], []]);
    expect(await gate.calls({ status: 'expired' })).toHaveLength(2);
  });

  test('an approval that is not used in time expires too', async () => {
    const { gate, runs, approved } = await rig(backend, { expires: '2s' });
    const id = await approved();
    await expect.poll(async () => (await gate.get(id)).status).toBe('expired');
    expect([(await gate.resume(id)).status, runs]).toEqual(['expired', []]);
  });

  test('a tool that throws has failed, whatever it throws', async () => {
    const { gate } = await rig(backend, { default: 'allow' });
    for (const thrown of [new TypeError('boom'), 'boom', { message: 'boom' }]) {
      const { call, runs } = guarded(gate, 'pay', {}, () => Promise.reject(thrown));
      const first = await call({}, { callId: typeof thrown + (thrown instanceof Error) });
      expect(first).toMatchObject({ status: 'failed', error: { message: 'boom' } });
      expect(first.error.cause).toBe(thrown);
      expect(await gate.resume(first.id)).toMatchObject({
        status: 'failed',
        error: { message: 'boom' },
        replayed: true,
      });
      expect(runs).toHaveLength(1);
    }
  });

  test.each([
    ['not JSON', () => new Map([[1, 2]]), 'Map'],
    ['too large', () => 'x'.repeat(9 * 1024 * 1024), '8 MiB'],
  ])('a result that is %s goes to its caller, and a replay says that it was not stored', async (_, make, why) => {
    const { gate } = await rig(backend, { default: 'allow' });
    const value = make();
    const first = await guarded(gate, 'pay', {}, () => value).call({});
    expect(first.value === value).toBe(true);
    const replay = await gate.resume(first.id);
    expect(replay).toMatchObject({ status: 'succeeded', message: expect.stringContaining(why) });
    expect(replay.value).toBeUndefined();
  });

  test('a tool that is running when its gate closes still reports', async () => {
    const { gate, open } = await rig(backend, { default: 'allow' });
    const done = deferred<string>();
    const { call, runs } = guarded(gate, 'slow', {}, () => done.promise);
    const outcome = call({});
    await expect.poll(() => runs).toHaveLength(1);
    await gate.close();
    done.resolve('done');
    expect((await (await open()).get((await outcome).id)).status).toBe('succeeded');
  });

  describe('a process that was frozen past its lease', () => {
    async function frozen() {
      const base = await rig(backend, { default: 'allow' });
      const agent = await base.agentProcess({ lease: '1s', freeze: true });
      const outcome = agent.send({ args: {} });
      await expect.poll(() => base.gate.calls({ status: 'unknown' })).toHaveLength(1);
      const [{ id }] = await base.gate.calls();
      return { ...base, id, thaw: () => (agent.child.kill('SIGCONT') ? outcome : undefined) };
    }

    test('still settles the call', async () => {
      const { gate, id, thaw } = await frozen();
      expect((await thaw()).status).toBe('succeeded');
      expect(await gate.resume(id)).toMatchObject({ status: 'succeeded', value: 'done' });
    });

    test('is recorded as a conflict if a person has, and its caller hears the truth', async () => {
      const { gate, id, thaw, effects } = await frozen();
      await gate.resolve(id, { ...ada, ran: false });
      expect([(await thaw()).status, effects().length]).toEqual(['succeeded', 1]);
      const conflict = (await ledger(gate, ({ type }) => type === 'call.conflict')).at(-1);
      expect(conflict.data).toMatchObject({ reported: 'succeeded', resolvedAsRun: false });
      expect(await gate.resume(id)).toMatchObject({ status: 'succeeded', value: 'done' });
    });
  });
});
