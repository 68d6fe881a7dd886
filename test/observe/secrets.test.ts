import { expect, onTestFinished, test, vi } from 'vitest';
import { createGate } from '../../src/index.js';
import { NTFY, ntfyRig } from '../channels/ntfy-rig.js';
import { discordRig, slackRig, telegramRig, webhookRig } from '../channels/rigs.js';
import { holdpoint } from '../support/cli.js';
import { ada, guarded } from '../support/rig.js';
import { served } from '../support/server.js';
import { scrape, tracing } from './support.js';

test('secrets in arguments, feedback, errors, results and context reach no observer and no channel', async () => {
  const rigs = Object.entries({
    slack: await slackRig(true),
    telegram: await telegramRig(),
    discord: await discordRig(),
    webhook: await webhookRig(),
    ...(NTFY && { ntfy: await ntfyRig() }),
  });
  const channels = rigs.map(([, rig]) => rig.channel({ events: undefined }));
  const { url, store, token } = await served();
  const { tracer, spans } = tracing();
  const warnings = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => warnings.mockRestore());
  const events = [];
  const fail = (message: string) => () => Promise.reject(new Error(message));
  const modelReviewer = { name: 'judge', review: fail('401 for api_key=planted-by-the-model') };
  const listeners = [(event) => events.push(event)];
  const gate = await createGate({ store, policy: { default: 'ask' }, tracer, modelReviewer, listeners, channels });
  onTestFinished(() => gate.close());

  const keyed = { effectKey: () => 'planted key', reconcile: fail('bad password=planted-in-reconcile') };
  const tools = {
    succeeded: guarded(gate, 'a', {}, () => 'planted result'),
    failed: guarded(gate, 'b', {}, fail('planted error')),
    unknown: guarded(gate, 'c', keyed, fail('planted error')),
    denied: guarded(gate, 'd'),
    blocked: guarded(gate, 'e', { effectKey: fail('no postgres://ada:planted-in-a-check@db/shop') }),
  };
  const args = { order: 'order-7', password: 'planted-argument', url: 'https://ada:planted-in-a-url@example.com' };
  for (const [status, { call }] of Object.entries(tools)) {
    const { id } = await call(args, { wait: 0, context: { note: 'planted context' } });
    await gate.flush();
    if (status === 'denied') await gate.deny(id, { ...ada, feedback: 'Use token=planted-feedback instead.' });
    else await gate.approve(id, ada);
    await gate.resume(id);
    expect((await gate.resume(id)).status).toBe(status);
  }
  await gate.flush();

  const seen = {
    listener: JSON.stringify(events),
    warnings: JSON.stringify(warnings.mock.calls),
    spans: JSON.stringify(spans().map(({ name, attributes, events, status }) => [name, attributes, events, status])),
    metrics: (await scrape(url, await token('auditor'))).text,
    stats: (await holdpoint(['stats', '--json', '--store', store])).stdout,
  };
  expect(seen).toEqual({
    listener: expect.stringMatching(/order-7.*Use token=\[masked\]/),
    warnings: expect.stringMatching(/model reviewer failed.*`reconcile`/),
    spans: expect.stringContaining('holdpoint.reconcile'),
    metrics: expect.stringContaining('holdpoint_requests_total 4'),
    stats: expect.stringContaining('"asks":4'),
  });
  for (const [where, text] of Object.entries(seen)) expect(text, where).not.toContain('planted');
  for (const [name, { received }] of rigs) {
    const sent = name === 'slack' ? received.map((form) => [...new URLSearchParams(form).values()]) : received;
    expect(sent.join(), name).toMatch(/order-7.*Use token=\[masked\]/s);
    expect(sent.join(), name).not.toContain('planted');
  }
  expect(seen.spans + seen.metrics + seen.stats).not.toContain('order-7');
});

test.each([
  ['mysql -pplanted shop', 'mysql -p[masked]'],
  ['frob --unlock "a planted word"', 'frob --unlock [masked]'],
  ['keytool -storepass \\\n  planted', 'keytool -s[masked]'],
])("a listener's error about %j is warned of without what follows a flag", async (command, shown) => {
  const warnings = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => warnings.mockRestore());
  const listeners = [() => Promise.reject(new Error(`Command failed: ${command}\nAccess denied`))];
  const gate = await createGate({ store: ':memory:', policy: { default: 'ask' }, listeners });
  onTestFinished(() => gate.close());
  await guarded(gate).call({}, { wait: 0 });
  await gate.flush();
  expect(String(warnings.mock.calls[0][0])).toContain(`Command failed: ${shown}⟨LF⟩Access denied`);
});
