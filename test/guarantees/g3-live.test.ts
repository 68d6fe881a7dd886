import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { backends } from '../support/backends.js';
import { ada, deferred, guarded, ledger, requests, rig } from '../support/rig.js';

const bindsSession = { rules: [{ ask: { tool: 'refund' }, binds: 'session' }] };

describe.each(backends)('G3 live, on $name', (backend) => {
  describe.each([
    ['stopped', (gate) => gate.stop('chat')],
    ['superseded', (gate) => gate.beginTurn('chat')],
  ])('a turn that is %s', (cause, end) => {
    test('refuses and records a late answer, which makes no grant', async () => {
      const { gate, runs, ask } = await rig(backend);
      const id = await ask();
      await end(gate);
      expect(await gate.approve(id, { ...ada, scope: 'always' })).toEqual({ accepted: false, reason: 'cancelled' });
      expect(await gate.resume(id)).toMatchObject({ status: 'cancelled', cause });
      const refusal = (await ledger(gate, ({ type }) => type === 'answer.refused')).at(-1);
      expect(refusal).toMatchObject({ subject: id, actor: 'ada', data: { reason: 'cancelled' } });
      expect([runs, await gate.grants()]).toEqual([[], []]);
    });

    test('loses its unspent approvals', async () => {
      const { gate, runs, approved } = await rig(backend);
      const id = await approved();
      await end(gate);
      expect(await gate.get(id)).toMatchObject({ status: 'cancelled', cause });
      expect((await gate.resume(id)).status).toBe('cancelled');
      expect(runs).toEqual([]);
    });

    test('wakes a waiter in another process', async () => {
      const { gate, turn, agentProcess, effects } = await rig(backend);
      const outcome = (await agentProcess()).send({ args: {}, options: { turn: turn.id } });
      await requests(gate);
      await end(gate);
      expect(await outcome).toMatchObject({ status: 'cancelled', cause });
      expect(effects()).toEqual([]);
    });

    test('makes no request, and runs not even an allowed read', async () => {
      const { gate, turn, refund } = await rig(backend, { rules: [{ allow: { effect: 'read' } }] });
      const read = guarded(gate, 'look', { effects: ['read'] });
      await end(gate);
      expect(turn.signal.aborted).toBe(true);
      expect(await turn.isLive()).toBe(false);
      expect(await refund({}, { turn })).toMatchObject({ status: 'cancelled', cause });
      expect(await read.call({}, { turn })).toMatchObject({ status: 'cancelled', cause });
      expect([await gate.pending(), read.runs]).toEqual([[], []]);
    });

    test("aborts a running tool's signal from another gate, and the call ends as the tool ends", async () => {
      const { gate, turn, open } = await rig(backend, { default: 'allow' });
      const { call, runs } = guarded(gate, 'slow', {}, (_, { signal }) => once(signal, 'abort').then(() => 'wound up'));
      const outcome = call({}, { turn });
      await expect.poll(() => runs).toHaveLength(1);
      await end(await open());
      expect(await outcome).toMatchObject({ status: 'succeeded', value: 'wound up' });
      await expect.poll(() => turn.signal.aborted).toBe(true);
    });
  });

  test('a stop that comes while the precondition is being read runs nothing', async () => {
    const { gate, approved } = await rig(backend);
    let reads = 0;
    const precondition = async () => (++reads === 2 && (await gate.stop('chat'))) || 'same';
    const { call, runs } = guarded(gate, 'pay', { precondition });
    expect(await gate.resume(await approved({}, {}, call))).toMatchObject({ status: 'cancelled', cause: 'stopped' });
    expect(runs).toEqual([]);
  });

  test('a stop touches no other session or namespace, nor a newer turn than it names', async () => {
    const { gate, turn, ask, open } = await rig(backend);
    const newer = await gate.beginTurn('chat');
    await ask({}, { turn: newer });
    await gate.stop('chat', { turn });
    await gate.stop('another chat');
    const elsewhere = await open({ namespace: 'other' });
    await elsewhere.beginTurn('chat');
    await elsewhere.stop('chat');
    expect(await gate.pending()).toHaveLength(1);
    expect((await gate.currentTurn('chat')).id).toBe(newer.id);
    await gate.stop('chat', { turn: newer.id });
    expect([await gate.pending(), await gate.currentTurn('chat')]).toEqual([[], undefined]);
  });

  test('the same message gives the same turn, and never revives it', async () => {
    const { gate } = await rig(backend);
    const first = await gate.beginTurn('chat', { messageId: 'm1' });
    expect((await gate.beginTurn('chat', { messageId: 'm1' })).id).toBe(first.id);
    expect(await first.isLive()).toBe(true);
    const second = await gate.beginTurn('chat', { messageId: 'm2' });
    expect((await gate.beginTurn('chat', { messageId: 'm1' })).signal.aborted).toBe(true);
    expect(await second.isLive()).toBe(true);
  });

  test('a request that binds its session outlives a message, and is joined from the new turn', async () => {
    const { gate, turn, refund, runs, ask } = await rig(backend, bindsSession);
    const id = await ask();
    const middle = await gate.beginTurn('chat');
    const last = await gate.beginTurn('chat');
    await gate.approve(id, ada);
    expect(await refund({ order: 7 }, { turn: middle })).toMatchObject({ status: 'cancelled', cause: 'superseded' });
    expect(await refund({ order: 7 }, { turn: last })).toMatchObject({ id, status: 'succeeded' });
    expect(await turn.isLive()).toBe(false);
    expect(runs).toHaveLength(1);
  });

  test.each([false, true])('a stop cancels a request that binds its session (naming the turn: %s)', async (named) => {
    const { gate, runs, approved } = await rig(backend, bindsSession);
    const id = await approved();
    const turn = await gate.beginTurn('chat');
    await gate.stop('chat', named ? { turn } : {});
    expect(await gate.resume(id)).toMatchObject({ status: 'cancelled', cause: 'stopped' });
    expect(runs).toEqual([]);
  });

  test('aborting cancels only a request that the aborting caller made', async () => {
    const { gate, turn, refund } = await rig(backend);
    const [maker, joiner, joined] = [new AbortController(), new AbortController(), deferred()];
    const made = refund({}, { turn, signal: maker.signal });
    await requests(gate);
    const joining = refund({}, { turn, signal: joiner.signal, onWait: () => joined.resolve() });
    await joined.promise;
    joiner.abort();
    expect((await joining).status).toBe('pending');
    expect(await gate.pending()).toHaveLength(1);
    maker.abort();
    expect(await made).toMatchObject({ status: 'cancelled', cause: 'aborted' });
    expect(await gate.pending()).toEqual([]);
  });

  test('a caller that has already aborted runs nothing, allowed or approved', async () => {
    const { gate, turn, runs, approved } = await rig(backend, { rules: [{ allow: { tool: 'free' } }] });
    const signal = AbortSignal.abort();
    const free = guarded(gate, 'free');
    expect(await free.call({}, { turn, signal })).toMatchObject({ status: 'cancelled', cause: 'aborted' });
    expect((await gate.resume(await approved(), { signal })).status).toBe('pending');
    expect([runs, free.runs]).toEqual([[], []]);
  });
});
