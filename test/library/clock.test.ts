import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { webhook } from '../../src/channels/index.js';
import { createGate } from '../../src/index.js';
import { mock } from '../channels/mock.js';
import { writeFiles } from '../support/policy.js';
import { ada, guarded } from '../support/rig.js';
import { scratch } from '../support/scratch.js';
import { served } from '../support/server.js';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

/** A gate on SQLite, whose clock is the process's. `at` sets it to so long after the true time. */
async function onClock(policy: any, options = {}) {
  const start = Date.now();
  vi.useFakeTimers({ toFake: ['Date'], now: start });
  onTestFinished(() => void vi.useRealTimers());
  const gate = await createGate({ store: ':memory:', policy, ...options });
  onTestFinished(() => gate.close());
  const turn = await gate.beginTurn('chat');
  const { call, runs } = guarded(gate);
  const refund = (order: number, more = {}) => call({ order }, { turn, wait: 0, ...more });
  return { gate, refund, runs, start, at: (offset: number) => vi.setSystemTime(start + offset) };
}

test.each([365 * DAY, 2 * DAY])(
  'a budget spent while the clock was %i ms ahead is free once it is corrected',
  async (jump) => {
    const { refund, at } = await onClock({ rules: [{ allow: { tool: 'refund' }, limit: { count: 1, per: '1d' } }] });
    at(jump);
    expect([(await refund(1)).status, (await refund(2)).status]).toEqual(['succeeded', 'pending']);
    at(0);
    expect([(await refund(3)).status, (await refund(4)).status]).toEqual(['succeeded', 'pending']);
  },
);

test.each([365 * DAY, 30 * MINUTE])('a request or approval made %i ms ahead is over', async (jump) => {
  const { gate, refund, runs, at } = await onClock({ default: 'ask' });
  at(jump);
  const [approved] = [await refund(1), await refund(2)];
  await gate.approve(approved.id, ada);
  at(0);
  expect(await gate.pending()).toEqual([]);
  expect([(await gate.resume(approved.id)).status, runs]).toEqual(['expired', []]);
});

test.each(['always', 'turn'] as const)('a grant (%s) and a denial made a year ahead are over', async (scope) => {
  const { gate, refund, runs, at } = await onClock({ default: 'ask' });
  at(365 * DAY);
  await gate.approve((await refund(1)).id, { ...ada, scope });
  for (const order of [2, 3, 4]) await gate.deny((await refund(order)).id, ada);
  at(0);
  expect([(await refund(1)).status, (await refund(2)).status, runs]).toEqual(['pending', 'pending', []]);
  expect(await gate.grants()).toEqual([]);
});

test.each(['always', 'session', 'turn'] as const)(
  'a grant (%s) and an approval that were made ahead do not return when their time comes',
  async (scope) => {
    const { gate, refund, runs, at } = await onClock({ default: 'ask' });
    await gate.approve((await refund(0)).id, { ...ada, scope });
    await refund(0);
    at(0.75 * DAY);
    const { id } = await refund(1);
    await gate.approve(id, { ...ada, scope, covers: 'tool' });
    at(0);
    await gate.beginTurn('another chat');
    at(0.75 * DAY + MINUTE);
    expect([(await gate.resume(id)).status, (await refund(2)).status]).toEqual(['expired', 'pending']);
    expect(await gate.grants()).toMatchObject([{ covers: 'exact' }]);
    expect(runs.filter(({ order }) => order > 0)).toEqual([]);
  },
);

test('a token that was made ahead does not return when its time comes, and an earlier one stays good', async () => {
  const { at } = await onClock({});
  const { token, api } = await served();
  const earlier = await token('reviewer', { expires: '7d' });
  at(2 * DAY);
  const ahead = await token('reviewer', { expires: '7d' });
  at(0);
  await token('agent');
  at(2 * DAY + MINUTE);
  expect([(await api('GET /v1/me', earlier)).status, (await api('GET /v1/me', ahead)).status]).toEqual([200, 401]);
});

test('a session whose handler failed a year ahead is tried again once the clock is corrected', async () => {
  const warnings = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => warnings.mockRestore());
  const { gate, refund, at } = await onClock({ default: 'ask' });
  await gate.deny((await refund(1, { continues: true })).id, ada);
  at(365 * DAY);
  await gate.drainReady(() => Promise.reject(new Error('The model is away.')));
  const handler = vi.fn();
  await gate.drainReady(handler);
  expect(handler).toHaveBeenCalledTimes(0);
  at(0);
  await gate.drainReady(handler);
  expect(handler).toHaveBeenCalledTimes(1);
});

test.each([500, 429])(
  'a webhook that answered %i a year ahead is tried again once the clock is corrected',
  async (status) => {
    const warnings = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warnings.mockRestore());
    let sent = 0;
    const { url } = await mock(/POST/, ({ reply }) => reply({}, ++sent === 1 ? status : 200, { 'retry-after': '30' }));
    const secret = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
    const channels = [webhook({ url, secret, events: ['call.succeeded'] })];
    const { refund, at } = await onClock({ default: 'allow' }, { channels });
    at(365 * DAY);
    await refund(1);
    await expect.poll(() => sent).toBe(1);
    await new Promise((resolve) => setTimeout(resolve, 100));
    at(0);
    await expect.poll(() => sent).toBe(2);
  },
);

test('a clock that is set back by seconds frees no budget, and ends no approval', async () => {
  const { gate, refund, at } = await onClock({
    rules: [{ allow: { tool: 'refund' }, limit: { count: 1, per: '1m' } }],
  });
  await refund(1);
  const { id } = await refund(2);
  await gate.approve(id, ada);
  at(-30_000);
  expect([(await refund(3)).status, (await gate.resume(id)).status]).toEqual(['pending', 'succeeded']);
});

test('a request that a new policy makes pending again shows the time at which it really escalates', async () => {
  const policyOf = (approver: string) =>
    JSON.stringify({ approvers: [approver], escalate: { after: '10m', to: ['edsger'] } });
  const directory = writeFiles(scratch(), { 'policy.json': policyOf('ada') });
  const { gate, refund, at, start } = await onClock(join(directory, 'policy.json'));
  const { id } = await refund(1);
  await gate.approve(id, ada);
  at(9 * MINUTE);
  writeFiles(directory, { 'policy.json': policyOf('grace') });
  expect((await gate.resume(id, { wait: 0 })).status).toBe('pending');
  expect((await gate.get(id)).escalation.at).toBe(start + 10 * MINUTE);
  expect((await gate.approve(id, { by: 'edsger' })).accepted).toBe(false);
  at(10 * MINUTE);
  expect((await gate.approve(id, { by: 'edsger' })).accepted).toBe(true);
});
