import { createHmac } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { discord } from '../../src/channels/discord/index.js';
import { webhook } from '../../src/channels/index.js';
import { slack } from '../../src/channels/slack/index.js';
import { telegram } from '../../src/channels/telegram/index.js';
import { ACCOUNTS, INBOX, mock, openSocket, PEOPLE, replyTo } from './mock.js';

const common = { people: PEOPLE, inbox: INBOX };
const shown = (text: string, values: string[], link?: string) => ({
  text,
  values,
  link,
  buttons: values.map((value) => value.split(':')[0]),
});
const valueIn = (message, button: string) => message.values[message.buttons.indexOf(button)];
const tapping = (press) => ({
  press,
  tap: (message, button) => press(valueIn(message, button), ACCOUNTS.ada),
  tapAs: (message, who) => press(valueIn(message, 'approve'), ACCOUNTS[who]),
});

export async function slackRig(overHttp = false) {
  const [posts, replies]: any[][] = [[], []];
  const service = await mock(/chat\.postMessage/, ({ path, body, headers, reply }) => {
    const form = Object.fromEntries(new URLSearchParams(body));
    if (path === '/apps.connections.open') {
      const isRight = headers.authorization === 'Bearer xapp-test';
      return reply(
        isRight ? { ok: true, url: service.url.replace('http', 'ws') } : { ok: false, error: 'invalid_auth' },
      );
    }
    if (path === '/chat.postMessage') return reply({ ok: true, channel: 'C1', ts: `${posts.push(form) - 1}.0` });
    if (path === '/chat.update') posts[Number(form.ts)] = form;
    else replies.push(form.text ?? JSON.parse(form.view).private_metadata);
    reply({ ok: true });
  });
  service.sockets.on('connection', (socket) => Object.assign(socket, { isReady: true }).send('{"type":"hello"}'));
  let last: any;
  function signed(payload: object, secret = 'signing', timestamp = Math.floor(Date.now() / 1000)) {
    const body = new URLSearchParams({ payload: JSON.stringify(payload) }).toString();
    const signature = `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`;
    return {
      method: 'POST',
      body,
      headers: { 'x-slack-signature': signature, 'x-slack-request-timestamp': `${timestamp}` },
    };
  }
  const action = (value: string, id: string) => ({
    type: 'block_actions',
    user: { id },
    trigger_id: 't',
    actions: [{ action_id: 'a', value }],
  });
  const interact = (payload: object) =>
    replyTo(replies, async () =>
      overHttp
        ? last.receive(new Request(service.url, signed(payload)))
        : (await openSocket(service.sockets)).send(JSON.stringify({ type: 'interactive', envelope_id: 'e', payload })),
    );
  async function forge(message) {
    const payload = action(valueIn(message, 'approve'), ACCOUNTS.ada);
    for (const init of [signed(payload, 'other'), signed(payload, 'signing', 1)]) {
      if ((await last.receive(new Request(service.url, init))).status !== 401) throw new Error('It was taken.');
    }
  }
  return {
    ...service,
    posts,
    signed,
    action,
    ...tapping((value, id) => interact(action(value, id))),
    forge: overHttp ? forge : undefined,
    note: (private_metadata, value) =>
      interact({
        type: 'view_submission',
        user: { id: ACCOUNTS.ada },
        view: { private_metadata, state: { values: { note: { note: { value } } } } },
      }),
    channel(routing) {
      const answers = overHttp ? { signingSecret: 'signing' } : { appToken: 'xapp-test' };
      last = slack({ ...common, token: 'xoxb-test', channel: 'C1', apiUrl: service.url, ...answers, ...routing });
      return last;
    },
    messages: () =>
      posts
        .filter(({ blocks }) => blocks)
        .map(({ blocks }) => {
          const [, rich, { elements = [] } = {}] = JSON.parse(blocks);
          return shown(
            rich.elements[0].elements[0].text,
            elements.flatMap(({ value }) => value ?? []),
            elements.at(-1)?.url,
          );
        }),
  };
}

export async function telegramRig() {
  const [posts, replies, updates]: any[][] = [[], [], []];
  let answerPoll = () => {};
  const service = await mock(
    /sendMessage/,
    ({ path, body, reply }) => {
      const sent = JSON.parse(body || '{}');
      const ok = (result) => reply({ ok: true, result });
      const values = sent.reply_markup?.inline_keyboard?.flat() ?? [];
      if (sent.text?.length > 4096 || values.some(({ callback_data }) => Buffer.byteLength(callback_data) > 64)) {
        return reply({ ok: false, error_code: 400, description: 'too long' }, 400);
      }
      if (path.endsWith('/getUpdates')) {
        answerPoll = () => {
          if (updates.length <= (sent.offset ?? 0)) return;
          answerPoll = () => {};
          ok(updates.slice(sent.offset));
        };
        return answerPoll();
      }
      if (path.endsWith('/editMessageText')) posts[sent.message_id] = sent;
      else if (sent.entities || sent.parse_mode) return ok({ message_id: posts.push(sent) - 1 });
      else if (sent.text) replies.push(sent.text);
      ok(true);
    },
    (error_code) => ({ ok: false, error_code, description: 'No', parameters: { retry_after: 1 } }),
  );
  const update = (fields: object) =>
    replyTo(replies, () => {
      updates.push({ update_id: updates.length, ...fields });
      answerPoll();
    });
  return {
    ...service,
    posts,
    ...tapping((data, id) => update({ callback_query: { id: 'q', from: { id: Number(id) }, data } })),
    note: (asked, text) =>
      update({
        message: { from: { id: 101 }, chat: { id: 5 }, text, reply_to_message: { from: { id: 42 }, text: asked } },
      }),
    channel: (routing) => telegram({ ...common, token: '42:test', chat: 5, apiUrl: service.url, ...routing }),
    messages: () =>
      posts
        .filter(({ entities }) => entities)
        .map(({ text, reply_markup }) =>
          shown(
            text,
            reply_markup.inline_keyboard.flat().map(({ callback_data }) => callback_data),
            /inbox: (\S+)$/.exec(text)?.[1],
          ),
        ),
  };
}

export async function discordRig() {
  const [posts, replies]: any[][] = [[], []];
  const service = await mock(/POST .*messages$/, ({ path, body, reply }) => {
    const limit = { total: 1000, remaining: 1000, reset_after: 60_000, max_concurrency: 1 };
    if (path === '/v10/gateway/bot') return reply({ url: gateway, shards: 1, session_start_limit: limit });
    const sent = JSON.parse(body);
    if (sent.content?.length > 2000) return reply({ code: 50035, message: 'Invalid Form Body' }, 400);
    if (path.endsWith('/messages')) return reply({ id: `${posts.push(sent) - 1}` });
    if (path.endsWith('/callback')) replies.push(sent.data.content ?? sent.data.custom_id);
    else posts[Number(path.split('/').at(-1))] = sent;
    reply({});
  });
  const gateway = service.url.replace('http', 'ws');
  service.sockets.on('connection', (socket) => {
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: 45_000 } }));
    socket.on('message', (message) => {
      if (JSON.parse(String(message)).op === 1) return socket.send('{"op":11}');
      const ready = { op: 0, s: 1, t: 'READY', d: { session_id: 's', resume_gateway_url: gateway } };
      Object.assign(socket, { isReady: true }).send(JSON.stringify(ready));
    });
  });
  const interact = (id: string, data: object) =>
    replyTo(replies, async () => {
      const d = { id: '1', token: 't', member: { user: { id } }, data };
      (await openSocket(service.sockets)).send(JSON.stringify({ op: 0, s: 2, t: 'INTERACTION_CREATE', d }));
    });
  return {
    ...service,
    posts,
    ...tapping((custom_id, id) => interact(id, { custom_id })),
    note: (custom_id, value) => interact(ACCOUNTS.ada, { custom_id, components: [{ components: [{ value }] }] }),
    channel: (routing) => discord({ ...common, token: 'bot-test', channel: '9', apiUrl: service.url, ...routing }),
    messages: () =>
      posts
        .filter(({ components }) => components)
        .map(({ content, components }) => {
          const buttons = components[0]?.components ?? [];
          return shown(
            content,
            buttons.flatMap(({ custom_id }) => custom_id ?? []),
            buttons.at(-1)?.url,
          );
        }),
  };
}

export const SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;

export async function webhookRig() {
  const events: any[] = [];
  const service = await mock(/POST/, ({ body, headers, reply }) =>
    reply(events.push(new Webhook(SECRET).verify(body, headers))),
  );
  const about = (subject: string) => JSON.stringify(events.filter(({ data }) => data.subject === subject));
  return {
    ...service,
    events,
    channel: (options) => webhook({ url: service.url, secret: SECRET, events: ['call.*'], ...options }),
    messages: () =>
      events.filter(({ type }) => type === 'call.pending').map(({ data }) => shown(about(data.subject), [])),
  };
}
