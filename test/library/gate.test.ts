import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sqlite } from '../support/backends.js';
import { ada, guarded, rig } from '../support/rig.js';

test('calls are listed oldest first, filtered and paged', async () => {
  const { gate, turn, ask, open } = await rig(sqlite);
  const acme = await gate.beginTurn('acme chat', { tenant: 'acme' });
  const ids = [await ask({ n: 1 }), await ask({ n: 2 }, { turn: acme }), await ask({ n: 3 }), await ask({ n: 4 })];
  const foreign = await ask({}, { turn: undefined }, guarded(await open({ namespace: 'other' })).call);
  await gate.deny(ids[2], ada);
  const listed = async (filter) => (await gate.calls(filter)).map(({ id }) => id);
  expect(await listed({})).toEqual(ids);
  expect(await listed({ namespace: '*' })).toEqual([...ids, foreign]);
  expect(await listed({ tenant: 'acme' })).toEqual([ids[1]]);
  expect(await listed({ session: 'chat', status: 'pending' })).toEqual([ids[0], ids[3]]);
  expect(await listed({ turn: turn.id, after: ids[0], limit: 1 })).toEqual([ids[2]]);
  expect(await listed({ newestFirst: true, after: ids[2] })).toEqual([ids[1], ids[0]]);
});

test('inside turn.run the turn is implied, across awaits', async () => {
  const { gate, turn, refund } = await rig(sqlite);
  const { id } = await turn.run(async () => {
    await new Promise(setImmediate);
    return refund({}, { wait: 0 });
  });
  expect(await gate.get(id)).toMatchObject({ turn: turn.id, session: 'chat' });
  expect((await gate.get((await refund({}, { wait: 0 })).id)).turn).toBeUndefined();
});

test('with the clock moved on: a remembered no, the breaker and a limit all lapse', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const pass = (minutes) => vi.setSystemTime(Date.now() + minutes * 60_000);
  const rules = [{ allow: { when: 'args.n == 0' }, limit: { count: 1, per: '1h' } }];
  const { gate, turn, refund, runs, ask } = await rig(sqlite, { rules });
  await refund({ n: 0 }, { turn });
  for (const n of [1, 2, 3]) await gate.deny(await ask({ n }), ada);
  pass(9);
  expect((await refund({ n: 4 }, { turn })).cause).toBe('too_many_denials');
  pass(1);
  await ask({ n: 0 }, { callId: 'past the limit' });
  expect((await refund({ n: 1 }, { turn })).status).toBe('denied');
  pass(50);
  await ask({ n: 1 });
  await refund({ n: 0 }, { turn, callId: 'an hour later' });
  expect(runs).toHaveLength(2);
});

test('an idle gate keeps no process alive, and a waiting call does', async () => {
  const { directory } = await rig(sqlite);
  const program = `
    import { createGate } from ${JSON.stringify(new URL('../../dist/index.js', import.meta.url))};
    const gate = await createGate({ store: process.argv[1], policy: { expires: '500ms' } });
    const turn = await gate.beginTurn('chat');
    turn.signal.addEventListener('abort', () => {});
    gate.guard('refund', () => {})({}, { turn }).then(({ status }) => console.log(status));`;
  const { stdout } = await promisify(execFile)(process.execPath, [
    '--input-type=module',
    '-e',
    program,
    `${directory}/queue.db`,
  ]);
  expect(stdout).toBe('expired\n');
});
