import type { Logger, LogLevel, WebClientOptions } from '@slack/web-api';
import { HoldpointError } from '../../core/errors.js';
import { peer } from '../../core/peer.js';
import { attempt, DEFAULT_TIMEOUT, DeliveryError } from '../../delivery/attempt.js';
import type { RequestChannel } from '../../delivery/channel.js';
import { type ChatOptions, type Connecting, chatChannel } from '../chat/chat.js';
import type { Respond } from '../chat/taps.js';
import { aborted, baseUrl, bodyOf, refusal, required } from '../service.js';
import { contentOf, LINK_ACTION, noteDialog } from './blocks.js';
import { isSignedBySlack } from './signature.js';

export interface SlackOptions extends ChatOptions {
  /** The bot token, `xoxb-…`. */
  token: string;
  /** The id of the channel to post in. */
  channel: string;
  /** An app-level token, `xapp-…`, to take answers over Socket Mode. */
  appToken?: string;
  /** To take answers over HTTP instead. */
  signingSecret?: string;
  /** Default: Slack's own. */
  apiUrl?: string;
}

interface Interaction {
  type: string;
  user: { id: string };
  trigger_id: string;
  channel?: { id: string };
  actions?: { action_id: string; value?: string }[];
  view?: { private_metadata: string; state: { values: { note?: { note?: { value?: string } } } } };
}

const LONGEST_PAYLOAD = 256 * 1024;
const RATE_LIMITS = /^rate_?limited$/;
const PASSING_ERRORS =
  /^(internal_error|fatal_error|service_unavailable|request_timeout|team_added_to_org|org_login_required)$/;

// At its debug level the library logs whole requests, and its failures are reported from here anyway.
const quiet = () => {};
const logger: Logger = {
  ...{ debug: quiet, info: quiet, warn: quiet, error: quiet, setLevel: quiet, setName: quiet },
  getLevel: () => 'error' as LogLevel,
};

function interpret(error: Error): Error {
  const { message, retryAfter, statusCode, data } = error as Error & {
    retryAfter?: number;
    statusCode?: number;
    data?: { error?: string; response_metadata?: { retryAfter?: number } };
  };
  if (retryAfter !== undefined || statusCode) return refusal(message, statusCode ?? 429, retryAfter);
  if (RATE_LIMITS.test(data?.error ?? '')) return refusal(message, 429, data?.response_metadata?.retryAfter);
  return data?.error ? new DeliveryError(message, { permanent: !PASSING_ERRORS.test(data.error) }) : error;
}

export function slack(options: SlackOptions): RequestChannel<string> {
  const token = required(options.token, "Slack's `token`");
  const channel = required(options.channel, "Slack's `channel`");
  const { appToken, signingSecret, apiUrl } = options;
  if (!appToken && !signingSecret) {
    throw new HoldpointError('misuse', 'Slack needs an app token or a signing secret, or no answer could arrive.');
  }
  const slackApiUrl = apiUrl && baseUrl(apiUrl, '`apiUrl`');
  const webApi = () => peer('@slack/web-api', 'Slack', import('@slack/web-api'));
  const socketMode = () => peer('@slack/socket-mode', "Slack's Socket Mode", import('@slack/socket-mode'));

  // Retries are delivery's business, where they outlast the process.
  const settings = (signal: AbortSignal): WebClientOptions => ({
    ...{ slackApiUrl, logger, retryConfig: { retries: 0 }, rejectRateLimitedCalls: true },
    fetch: (url, init) => fetch(url, { ...(init as RequestInit), signal }),
  });
  const client = async (signal: AbortSignal, as = token) => new (await webApi()).WebClient(as, settings(signal));
  const inert = { unfurl_links: false, unfurl_media: false };

  async function take({ type, user, trigger_id, actions, view, ...from }: Interaction, respond: Respond) {
    const note = type === 'view_submission' ? (view?.state.values.note?.note?.value ?? '') : undefined;
    const action = type === 'block_actions' ? actions?.find(({ action_id }) => action_id !== LINK_ACTION) : undefined;
    const value = note === undefined ? action?.value : view?.private_metadata;
    if (value === undefined) return;
    const text = await respond({ account: user.id, value, note });
    const { chat, views } = await client(AbortSignal.timeout(DEFAULT_TIMEOUT));
    if (text) await chat.postEphemeral({ channel: from.channel?.id ?? channel, user: user.id, text });
    else await views.open({ trigger_id, view: noteDialog(value) });
  }

  async function listen(respond: Respond, { signal, timeout }: Connecting): Promise<void> {
    const { SocketModeClient } = await socketMode();
    const opening = new AbortController();
    const socket = new SocketModeClient({
      appToken: appToken ?? '',
      logger,
      clientOptions: settings(opening.signal),
      // The library's own reconnection ends in an unhandled rejection when the network is down.
      autoReconnectEnabled: false,
    });
    socket.on('interactive', ({ ack, body }) => Promise.allSettled([ack(), take(body, respond)]));
    const lost = new Promise<void>((resolve) => socket.once('disconnected', resolve));
    try {
      // The library rejects with nothing when the socket closes before Slack's greeting.
      const start = () => socket.start().catch((error) => Promise.reject(error ?? new Error('the socket was closed')));
      await attempt(start, timeout, signal);
      await Promise.race([lost, aborted(signal)]);
    } finally {
      opening.abort();
      void socket.disconnect();
    }
  }

  async function receive(request: Request, respond: Respond): Promise<Response> {
    const body = request.method === 'POST' ? await bodyOf(request, LONGEST_PAYLOAD) : undefined;
    if (body === undefined || !isSignedBySlack(request.headers, body, signingSecret ?? '')) {
      return new Response('This was not signed by Slack just now.', { status: 401 });
    }
    const payload = new URLSearchParams(body).get('payload');
    // Slack allows three seconds, and the reply to the person goes separately.
    if (payload) take(JSON.parse(payload), respond).catch(quiet);
    return new Response();
  }

  return chatChannel(
    {
      name: 'slack',
      bot: appToken ?? token,
      chat: channel,
      secrets: [token, appToken, signingSecret],
      fits: (body) => body.length <= 3000,
      load: async () => void (await Promise.all([webApi(), appToken && socketMode()])),
      async send(message, _, signal) {
        const sent = await (await client(signal)).chat.postMessage({ channel, ...contentOf(message), ...inert });
        // A direct message is posted to a person's id, and edited under the conversation's.
        return `${sent.channel} ${sent.ts}`;
      },
      async edit(id, message, signal) {
        const [conversation = '', ts = ''] = id.split(' ');
        return (await client(signal)).chat.update({ channel: conversation, ts, ...contentOf(message) });
      },
      async say(words, { id, accounts }, signal) {
        const text = [words, ...accounts.map((account) => `<@${account}>`)].join(' ');
        const thread = id ? { thread_ts: id.split(' ')[1] ?? '', reply_broadcast: true as const } : {};
        return (await client(signal)).apiCall('chat.postMessage', { channel, text, ...thread, ...inert });
      },
      check: async (signal) => appToken && (await client(signal, appToken)).apps.connections.open(),
      listen: appToken ? listen : undefined,
      receive: signingSecret ? receive : undefined,
      isDeleted: ({ message }) => /\bmessage_not_found\b/.test(message),
      interpret,
    },
    options,
  );
}
