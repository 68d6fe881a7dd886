import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createGate } from '../../src/index.js';
import { openStore } from '../../src/store/open.js';
import { ada, guarded } from '../support/rig.js';
import { scratch } from '../support/scratch.js';
import { served } from '../support/server.js';
import { scrape } from './support.js';

const policy = {
  rules: [{ allow: { tool: 'look' } }, { deny: { tool: 'drop' } }, { ask: { tool: 'refund' }, model: 'allow' }],
};

test('only an auditor or an admin may scrape', async () => {
  const { url, token, api } = await served();
  expect((await api('GET /metrics')).status).toBe(401);
  for (const [role, status] of Object.entries({ agent: 403, reviewer: 403, auditor: 200, admin: 200 })) {
    const { response } = await scrape(url, await token(role));
    expect(response.status, role).toBe(status);
    if (response.ok) expect(response.headers.get('content-type')).toContain('text/plain; version=0.0.4');
  }
});

test('calls, answers and outcomes are counted once, in series that never grow in number', async () => {
  const review = ({ args }) => (args.order === 0 ? 'allow' : 'ask');
  const { url, token, gate } = await served({ policy, modelReviewer: { name: 'judge', review } });
  const auditor = await token('auditor');
  const before = await scrape(url, auditor);
  expect(before.counted).toEqual({});

  const [agent, reviewer] = [await gate(await token('agent')), await gate(await token('reviewer'))];
  const turn = await agent.beginTurn('chat');
  const { call: refund } = guarded(agent);
  async function ask(order: number, options = {}) {
    const { id } = await refund({ order }, { wait: 0, ...options });
    await expect.poll(async () => (await agent.get(id))?.advice).toBeDefined();
    return id;
  }
  await guarded(agent, 'look').call({});
  await guarded(agent, 'drop').call({});
  await refund({ order: 0 });
  await scrape(url, auditor);
  await reviewer.approve(await ask(1), ada);
  await reviewer.deny(await ask(2), ada);
  const stopped = await ask(3, { turn });
  await agent.stop('chat');
  await reviewer.approve(stopped, ada);
  await ask(4);

  for (const { counted, series } of await Promise.all([scrape(url, auditor), scrape(url, auditor)])) {
    expect(series).toEqual(before.series);
    expect(counted).toMatchObject({
      'calls_total{verdict="allow"}': 1,
      'calls_total{verdict="deny"}': 1,
      'calls_total{verdict="ask"}': 5,
      requests_total: 5,
      'answers_total{answer="approved",by="person"}': 1,
      'answers_total{answer="approved",by="model"}': 1,
      'answers_total{answer="denied",by="person"}': 1,
      'answers_total{answer="none"}': 1,
      answer_seconds_count: 2,
      'answer_seconds_bucket{le="+Inf"}': 2,
      'outcomes_total{status="succeeded"}': 2,
      'outcomes_total{status="denied"}': 1,
      'outcomes_total{status="cancelled",cause="stopped"}': 1,
      'outcomes_total{status="blocked",cause="rule"}': 1,
      'refused_answers_total{reason="cancelled"}': 1,
      'model_advice_total{decision="ask"}': 4,
      'unsettled_calls{status="pending"}': 1,
      'unsettled_calls{status="approved"}': 1,
      oldest_request_seconds: expect.any(Number),
    });
  }
});

test.each(['tenant', 'namespace', 'owner'])("a token bound to one %s sees nothing of another's", async (field) => {
  const { url, token, gate } = await served({ policy });
  const agent = await gate(
    await token('agent', { [field]: 'acme' }),
    field === 'namespace' ? { namespace: 'acme' } : {},
  );
  await guarded(agent).call({ order: 7 }, { wait: 0 });
  const seenBy = async (name: string) => (await scrape(url, await token('auditor', { name, [field]: name }))).counted;
  expect(await seenBy('acme')).toMatchObject({ requests_total: 1 });
  expect(await seenBy('globex')).toEqual({});
});

test('a scrape reads only the entries that are new', async () => {
  const path = join(scratch(), 'queue.db');
  vi.stubEnv('HOLDPOINT_KEY', 'k'.repeat(32));
  onTestFinished(() => void vi.unstubAllEnvs());
  const gate = await createGate({ store: path, policy });
  onTestFinished(() => gate.close());
  const { call } = guarded(gate, 'look');
  const look = (times: number) => Promise.all(Array.from({ length: times }, (_, index) => call({ index })));
  await look(100);

  const { store } = await openStore(path);
  const { url, token } = await served({ store, policy });
  const auditor = await token('auditor');
  await look(300);
  expect((await scrape(url, auditor)).counted['calls_total{verdict="allow"}']).toBe(300);
  await look(1);
  const reads = vi.spyOn(store, 'entries');
  expect((await scrape(url, auditor)).counted['calls_total{verdict="allow"}']).toBe(301);
  expect((await Promise.all(reads.mock.results.map(({ value }) => value))).flat()).toHaveLength(2);
});
