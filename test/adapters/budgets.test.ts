import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { stepLimit } from '../../src/adapters/ai/index.js';
import { backends } from '../support/backends.js';
import { ada, requests, rig } from '../support/rig.js';
import { gateWithTurn } from './support.js';

describe.each(backends)('on $name', (backend) => {
  test('steps are counted over every gate on the store, once for each key, and afresh in a new turn', async () => {
    const { gate, turn, open } = await rig(backend);
    const same = await (await open()).currentTurn('chat');
    expect((await Promise.all([turn.countStep(), same?.countStep(), turn.countStep()])).sort()).toEqual([1, 2, 3]);
    expect([await turn.countStep('a'), await same?.countStep('a'), await same?.steps()]).toEqual([4, 4, 4]);
    expect(await (await gate.beginTurn('chat')).steps()).toBe(0);
  });

  test('a waiting call has a heartbeat, which a throwing observer does not stop and the answer does', async () => {
    const { gate, turn, refund } = await rig(backend);
    const beats: any[] = [];
    const onWait = (beat: unknown) => {
      beats.push(beat);
      throw new Error('The watchdog is gone.');
    };
    const waiting = refund({ order: 7 }, { turn, onWait, heartbeat: 5 });
    const [{ id }] = await requests(gate);
    await expect.poll(() => beats.length).toBeGreaterThan(2);
    await gate.approve(id, ada);
    expect((await waiting).status).toBe('succeeded');
    const heard = [...beats];
    expect(heard.every((beat) => beat.id === id)).toBe(true);
    expect(heard.at(-1).waitedMs).toBeGreaterThan(heard[0].waitedMs);

    // A later call's heartbeat is the clock by which the first is seen to have stopped.
    let later = 0;
    const abort = new AbortController();
    const next = refund({ order: 8 }, { turn, onWait: () => later++, heartbeat: 5, signal: abort.signal });
    await expect.poll(() => later).toBeGreaterThan(3);
    abort.abort();
    await next;
    expect(beats).toEqual(heard);
  });
});

test('waits that overlap count once, and neither a gap nor the time after an expiry counts', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const pass = (seconds: number) => vi.setSystemTime(Date.now() + seconds * 1000);
  const { gate, turn } = await gateWithTurn({ default: 'ask', expires: '100s' });
  const refund = gate.guard('refund', () => 'done');
  const ask = async (order: number) => (await refund({ order }, { turn, wait: 0 })).id;

  const first = await ask(1);
  pass(10);
  const second = await ask(2);
  pass(10);
  await gate.approve(first, ada);
  pass(10);
  expect(await turn.humanWaitMs()).toBe(30_000);
  await gate.deny(second, ada);
  pass(50);
  await ask(3);
  pass(500);
  expect(await turn.humanWaitMs()).toBe(130_000);
});

test.each([0, 1.5, Number.NaN])('a step limit of %d is refused', async (max) => {
  const { turn } = await gateWithTurn();
  expect(() => stepLimit(turn, max)).toThrow('whole number');
});
