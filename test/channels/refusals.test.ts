import { join } from 'node:path';
import { expect, test } from 'vitest';
import { discord } from '../../src/channels/discord/index.js';
import { DeliveryError } from '../../src/channels/index.js';
import { ntfy } from '../../src/channels/ntfy/index.js';
import { slack } from '../../src/channels/slack/index.js';
import { telegram } from '../../src/channels/telegram/index.js';
import { ada, guarded } from '../support/rig.js';
import { scratch } from '../support/scratch.js';
import { served } from '../support/server.js';
import { shop } from '../support/shop.js';
import { mock, warnings } from './mock.js';
import { NTFY, ntfyRig } from './ntfy-rig.js';

test.skipIf(!NTFY)("ntfy's daily quota is named in a warning", async () => {
  const warned = warnings();
  const rig = await ntfyRig(['--visitor-message-daily-limit', '1']);
  const { hold } = await shop({ channels: [rig.channel({})], fallback: 'inbox' });
  await hold({ order: 1 });
  await hold({ order: 2 });
  await expect.poll(warned).toContain('the daily message quota is used up');
});

test.skipIf(!NTFY)('a topic that ntfy forbids is named in a warning', async () => {
  const warned = warnings();
  const rig = await ntfyRig(['--auth-file', join(scratch(), 'users.db'), '--auth-default-access', 'read-only']);
  const { hold } = await shop({ channels: [rig.channel({})], fallback: 'inbox' });
  await hold({ order: 1 });
  await expect.poll(warned).toContain('may not use the topic');
});

test('any rate limit that goes on is warned of, and cancels nothing', async () => {
  const warned = warnings();
  const post = () => Promise.reject(new DeliveryError('monthly cap', { retryAfter: 3_600_000 }));
  const { hold, status } = await shop({ channels: [{ name: 'chat', destination: 'room', post, update: post }] });
  const id = await hold({ order: 1 });
  await expect.poll(warned).toBe('The channel "chat" is held up by a rate limit: monthly cap');
  expect(await status(id)).toBe('pending');
});

test.for(['rate_limited', 'ratelimited', 'team_added_to_org'])(
  'Slack is tried again after %s in a 200',
  async (error) => {
    const replies = [{ ok: false, error }];
    const service = await mock(/postMessage/, ({ reply }) =>
      reply(replies.shift() ?? { ok: true, channel: 'C1', ts: '1' }, 200, { 'retry-after': '1' }),
    );
    const channel = slack({ token: 'xoxb-1', signingSecret: 's', channel: 'C1', people: {}, apiUrl: service.url });
    const { gate, hold, status } = await shop({ channels: [channel] });
    const id = await hold({ order: 1 });
    await gate.flush();
    expect([service.attempts().length, await status(id)]).toEqual([2, 'pending']);
  },
);

test("a Telegram group's new id is in the warning and in the request", async () => {
  const warned = warnings();
  const moved = {
    ok: false,
    error_code: 400,
    description: 'Upgraded',
    parameters: { migrate_to_chat_id: -1001987654321 },
  };
  const service = await mock(/sendMessage/, ({ path, reply }) => path.endsWith('sendMessage') && reply(moved, 400));
  const { gate, hold } = await shop({
    channels: [telegram({ token: '42:test', chat: -5, people: {}, apiUrl: service.url })],
  });
  const id = await hold({ order: 1 });
  await gate.flush();
  expect((await gate.get(id)).detail).toContain('new id, -1001987654321');
  await expect.poll(warned).toContain('new id, -1001987654321');
});

const CHATS = {
  telegram: (apiUrl) => telegram({ token: '42:test', chat: -5, people: {}, apiUrl }),
  slack: (apiUrl) => slack({ token: 'xoxb-1', signingSecret: 's', channel: 'C1', people: {}, apiUrl }),
  discord: (apiUrl) => discord({ token: 'test-token', channel: '1', people: {}, apiUrl }),
};
const EDIT = /editMessageText|chat\.update|messages\/7/;
const MOVED = { ok: false, error_code: 400, description: 'Upgraded', parameters: { migrate_to_chat_id: -1009 } };

test.for([
  ['telegram', MOVED, 400, /^The channel "telegram" is failing: .* new id, -1009$/],
  ['telegram', { ok: false, error_code: 403, description: 'Forbidden: bot was kicked' }, 403, /bot was kicked/],
  ['slack', { ok: false, error: 'token_revoked' }, 200, /token_revoked/],
  ['discord', { code: 50001, message: 'Missing Access' }, 403, /Missing Access/],
  ['telegram', { ok: false, error_code: 400, description: 'Bad Request: message to edit not found' }, 400, /^$/],
  ['slack', { ok: false, error: 'message_not_found' }, 200, /^$/],
  ['discord', { code: 10008, message: 'Unknown Message' }, 404, /^$/],
] as const)(
  "a refusal of a message's last edit is warned of, unless it was deleted: %s %j",
  async ([chat, refusal, status, warning]) => {
    const warned = warnings();
    const service = await mock(EDIT, ({ path, reply }) => {
      if (EDIT.test(path)) reply(refusal, status);
      else if (/message/i.test(path)) reply({ ok: true, result: { message_id: 7 }, channel: 'C1', ts: '7', id: '7' });
    });
    const { gate, hold } = await shop({ channels: [CHATS[chat](service.url)] });
    const ids = [await hold({ order: 1 }), await hold({ order: 2 })];
    await gate.flush();
    for (const id of ids) await gate.deny(id, ada);
    await gate.flush();
    await gate.close();
    expect(service.attempts()).toHaveLength(2);
    expect(warned()).toMatch(warning);
  },
);

test('a Telegram token that a proxy quotes as in a URL is in no warning', async () => {
  const warned = warnings();
  const refusal = { ok: false, error_code: 404, description: 'No route to /bot42%3Ahush' };
  const service = await mock(/sendMessage/, ({ reply }) => reply(refusal, 404));
  const { hold } = await shop({ channels: [telegram({ token: '42:hush', chat: 5, people: {}, apiUrl: service.url })] });
  await hold({ order: 1 });
  await expect.poll(warned).toContain('No route');
  expect(warned()).not.toContain('hush');
});

test("ntfy's web app can read the reply to a tap, taken or not", async () => {
  const service = await mock(/POST/, ({ reply }) => reply({}));
  const channel = ntfy({ url: service.url, topic: 'ada', as: 'ada', inbox: 'https://inbox.example' });
  const { api, gate, token } = await served({ channels: [channel] });
  await guarded(await gate(await token('agent'))).call({}, { wait: 0 });
  await expect.poll(() => service.received).toHaveLength(1);
  const fromApp = { origin: service.url, 'sec-fetch-site': 'cross-site' };
  for (const expected of [200, 401]) {
    const { status, headers } = await api(
      'POST /v1/channels/ntfy',
      undefined,
      JSON.parse(service.received[0]).actions[0].body,
      fromApp,
    );
    expect([status, headers.get('access-control-allow-origin')]).toEqual([expected, '*']);
  }
  const { status, headers } = await api('POST /v1/channels/renamed', undefined, 'secret', fromApp);
  expect([status, headers.get('access-control-allow-origin')]).toEqual([404, '*']);
});
