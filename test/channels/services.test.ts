import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { channelsJsonSchema } from '../../src/channels/config/schema.js';
import { loadChannels, webhook } from '../../src/channels/index.js';
import { createGate } from '../../src/index.js';
import { holdpoint } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { served } from '../support/server.js';
import { shop } from '../support/shop.js';
import { mock } from './mock.js';
import { NTFY, ntfyRig } from './ntfy-rig.js';
import { discordRig, SECRET, slackRig, telegramRig, webhookRig } from './rigs.js';

function fileOf(text: string) {
  const file = join(scratch(), 'channels.yaml');
  writeFileSync(file, text);
  return file;
}

/** What each service takes as preformatted in a message, and all else in it. */
const BLOCK_AND_REST = {
  Slack({ blocks, ...form }) {
    const [header, { elements }, ...others] = JSON.parse(blocks);
    expect(elements).toMatchObject([{ type: 'rich_text_preformatted', elements: [{ type: 'text' }] }]);
    return { block: elements[0].elements[0].text, rest: JSON.stringify([form, header, others]) };
  },
  Telegram({ text, entities, parse_mode, link_preview_options }) {
    expect([parse_mode, link_preview_options]).toEqual([undefined, { is_disabled: true }]);
    const { offset, length } = entities.find(({ type }) => type === 'pre');
    return { block: text.slice(offset, offset + length), rest: text.slice(0, offset) + text.slice(offset + length) };
  },
  Discord({ content, allowed_mentions }) {
    expect(allowed_mentions).toEqual({ parse: [] });
    const [before, block, ...after] = content.split('```');
    return { block, rest: before + after.join() };
  },
};

test.for([
  ['Slack', () => slackRig()],
  ['Telegram', telegramRig],
  ['Discord', discordRig],
] as any[])("%s: a denial carries a note, and nobody's text leaves its block", async ([service, open]) => {
  const rig = await open();
  const loud = (where: string) => `${where} 😀 \`\`\` <!channel> @everyone *b* [a](https://a.example)`;
  const gate = await createGate({
    store: ':memory:',
    policy: { rules: [{ ask: { tool: '*' }, reason: loud('reason') }] },
    channels: [rig.channel({})],
    modelReviewer: { name: 'judge', review: () => ({ decision: 'ask', reason: loud('advice') }) },
  });
  onTestFinished(() => gate.close());
  const options = { turn: await gate.beginTurn(loud('session')), agent: loud('agent'), wait: 0 };
  const { id } = await gate.guard(loud('tool'), () => {})({ [loud('key')]: loud('value') }, options);
  await gate.flush();
  const pending = BLOCK_AND_REST[service](rig.posts[0]);
  await rig.note(await rig.tap(rig.messages()[0], 'explain'), loud('note'));
  expect(await gate.resume(id)).toMatchObject({ status: 'denied', by: 'ada', feedback: loud('note') });
  await gate.flush();
  const ended = BLOCK_AND_REST[service](rig.posts[0]);

  for (const where of ['tool', 'session', 'agent', 'reason', 'key', 'value', 'advice', 'note']) {
    expect(ended.block).toContain(`${where} 😀`);
  }
  expect(pending.rest + ended.rest).not.toMatch(/😀|everyone|<!|a\.example/);
});

test('routing picks requests, stays quiet first, reminds, and tells those escalated to', async () => {
  const [risky, late, manager, team] = [
    await telegramRig(),
    await telegramRig(),
    await telegramRig(),
    await slackRig(true),
  ];
  const { gate, hold } = await shop({
    policy: { default: 'ask', approvers: ['ada'], escalate: { after: '2s', to: ['bob'] } },
    channels: [
      risky.channel({ name: 'risky', chat: 1, only: { tenant: 'acme' } }),
      late.channel({ name: 'late', chat: 2, after: '10m' }),
      manager.channel({ name: 'manager', chat: 3, for: 'bob' }),
      team.channel({ remind: '1s' }),
    ],
  });
  const id = await hold({ order: 1 });
  await expect
    .poll(() => team.posts.map(({ text }) => text).join())
    .toMatch(/escalated[^,]*now\. <@102>,.*still waiting\. <@101> <@102>/);
  await expect.poll(manager.messages).toHaveLength(1);
  expect(manager.attempts()[0]).toBeGreaterThanOrEqual((await gate.get(id))?.escalation?.at as number);
  expect([risky.posts, late.posts]).toEqual([[], []]);
});

test('a webhook follows no redirect, and a request that it cannot deliver is undeliverable', async () => {
  const elsewhere = await webhookRig();
  const { url } = await mock(/POST/, ({ reply }) => reply({}, 307, { location: elsewhere.url }));
  const { refund } = await shop({ channels: [webhook({ url, secret: SECRET })] });
  expect(await refund({ order: 1 })).toMatchObject({ status: 'cancelled', cause: 'undeliverable' });
  expect(elsewhere.attempts()).toEqual([]);
});

test('a webhook refuses a type of event that there is not', () => {
  const wanting = (...events) => webhook({ url: 'http://127.0.0.1:1', secret: SECRET, events });
  expect(() => wanting('grant.*', 'call.aproved')).toThrow('Did you mean "call.approved"?');
});

test('a short-lived process delivers every event by flushing, and exits', async () => {
  const rig = await webhookRig();
  rig.fail('error');
  const script = `import { createGate } from 'holdpoint'; import { webhook } from 'holdpoint/channels';
    const channels = [webhook({ url: '${rig.url}', secret: '${SECRET}' })];
    const gate = await createGate({ store: ':memory:', policy: { default: 'ask' }, channels });
    await gate.guard('pay', () => {})({}, { turn: await gate.beginTurn('s'), wait: 0 });
    await gate.flush();`;
  await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script]);
  expect(rig.events.map(({ type }) => type)).toEqual(['turn.begun', 'call.pending']);
});

test("a server delivers for its agents and takes Slack's signed answers; their gates cannot deliver", async () => {
  const rig = await slackRig(true);
  const { url, gate, token } = await served({ channels: [rig.channel({})] });
  const agent = await token('agent');
  await expect(gate(agent, { channels: [rig.channel({})] })).rejects.toThrow('the server delivers');
  const outcome = (await gate(agent)).guard('pay', () => 'paid')({});
  await expect.poll(rig.messages).toHaveLength(1);
  await fetch(`${url}/v1/channels/slack`, rig.signed(rig.action(rig.messages()[0].values[0], '101')));
  expect(await outcome).toMatchObject({ value: 'paid' });
});

test.skipIf(!NTFY)("ntfy's buttons work once, and never by GET", async () => {
  const rig = await ntfyRig();
  const { url, gate, token } = await served({ channels: [rig.channel({})] });
  const outcome = (await gate(await token('agent'))).guard('pay', () => 'paid')({});
  await expect.poll(rig.messages).toHaveLength(1);
  const { body } = (await rig.messages())[0].actions[0];
  const tap = async (init) => (await fetch(`${url}/v1/channels/ntfy?${body}`, init)).status;
  expect([await tap({}), await tap({ method: 'POST', body }), await tap({ method: 'POST', body })]).toEqual([
    405, 200, 401,
  ]);
  expect(await outcome).toMatchObject({ value: 'paid' });
});

test('doctor tries each channel in the file, and prints no token', async () => {
  const good = await telegramRig();
  const echo = await mock(/POST/, ({ path, reply }) => reply({ ok: false, error_code: 404, description: path }, 404));
  const line = (name, { url }) => `  ${name}:\r\n    telegram: { token: $BOT, chat: 5, api_url: "${url}" }\r\n`;
  const file = fileOf(
    `\ufeffpeople: { ada: { telegram: 101 } }\r\nchannels:\r\n${line('good', good)}${line('bad', echo)}`,
  );
  const result = await holdpoint(['doctor', '--json'], {
    cwd: scratch(),
    env: { HOLDPOINT_CHANNELS: file, BOT: '42:planted' },
  });
  expect(result.json().filter(({ subject }) => subject.startsWith('channel'))).toMatchObject([
    { status: 'ok' },
    { status: 'failed' },
  ]);
  expect(good.posts).toHaveLength(1);
  expect(result.stdout + result.stderr).not.toContain('planted');
});

test('doctor says when a message can be sent and no tap could arrive', async () => {
  const slack = await slackRig();
  const hooked = await mock(/POST/, ({ reply }) => reply({ ok: true, result: { url: 'https://other.example' } }));
  const channels = {
    a: { slack: { token: '$BOT', app_token: '$BOT', channel: 'C1', api_url: slack.url } },
    b: { telegram: { token: '$BOT', chat: 5, api_url: hooked.url } },
    c: { ntfy: { url: hooked.url, topic: 'ada' } },
  };
  const file = fileOf(JSON.stringify({ people: { ada: { slack: 'U1', telegram: 101 } }, channels }));
  const result = await holdpoint(['doctor', '--json'], {
    cwd: scratch(),
    env: { HOLDPOINT_CHANNELS: file, BOT: '42:x' },
  });
  expect(result.json().filter(({ subject }) => subject.startsWith('channel'))).toMatchObject(
    ['invalid_auth', 'has a webhook', 'no buttons'].map((words) => ({
      status: 'warning',
      message: expect.stringContaining(words),
    })),
  );
});

test('a channel for a person gets the requests of their groups', async () => {
  const rig = await telegramRig();
  vi.stubEnv('BOT', '42:test');
  onTestFinished(() => void vi.unstubAllEnvs());
  const phone = { telegram: { token: '$BOT', chat: 5, api_url: rig.url }, for: 'ada' };
  const file = fileOf(JSON.stringify({ people: { ada: { telegram: 101, groups: 'managers' } }, channels: { phone } }));
  const policy = { default: 'ask', approvers: ['group:managers'] };
  const { gate, hold } = await shop({ policy, channels: await loadChannels(file) });
  await hold({ order: 1 });
  await gate.flush();
  expect(await rig.tap(rig.messages()[0], 'approve')).toBe('Approved, once.');
});

test.for([
  ['telgram: {}', ':3: unknown key "telgram". Did you mean "telegram"?'],
  ['telegram: { token: "42:planted", chat: 5 }', ':3: "token" is a secret, so it must name an environment variable'],
  ['telegram: { token: $NO_SUCH_TOKEN, chat: 5 }', ':3: the environment variable NO_SUCH_TOKEN is not set.'],
  ['discord: { token: $HOME, channel: 123456789012345678 }', ':3: "channel" must be a numeric id in quotes.'],
  ['{ telegram: { token: $HOME, chat: 5 }, for: Ada }', ':2: "Ada" is not under "people". Did you mean "ada"?'],
  ['{ telegram: { token: $HOME, chat: 5 }, remind: 15 }', ':2: `remind` must be at least "1s". Give it a unit.'],
  ['ntfy: { url: "http://127.0.0.1:1/ada", topic: ada }', ":2: ntfy's `url` is the server's alone."],
  ['after: 1m', ':2: a channel needs exactly one of'],
])('a mistake in the file is named: %s', async ([line, message]) => {
  const error = await loadChannels(fileOf(`channels:\n  ops:\n    ${line}\npeople: { ada: {} }\n`)).catch(
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ code: 'invalid_config', message: expect.stringContaining(message as string) });
  expect(error.message).not.toContain('planted');
});

test('the published schema is current', async () => {
  await expect(`${JSON.stringify(channelsJsonSchema(), null, 2)}\n`).toMatchFileSnapshot('../../schema/channels.json');
});
