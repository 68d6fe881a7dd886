import { HoldpointError } from '../../core/errors.js';
import type { DurableDesk, RequestChannel, Routing } from '../../delivery/channel.js';
import type { CallView } from '../../protocol/views.js';
import { alertText, cardOf, LABELS, LINK_LABEL, type MessageLimits } from '../chat/card.js';
import { partSender } from '../chat/parts.js';
import { mayStillApprove, type Person, reviewerOf, titlesOf } from '../chat/people.js';
import { resultInWords } from '../chat/taps.js';
import { aborted, baseUrl, bodyOf, httpUrl, postJson, required, TRIAL_TEXT } from '../service.js';
import { answerTopicFor, followTopic } from './answer-topic.js';
import { nameRefusal } from './refusals.js';

export interface NtfyOptions extends Routing {
  /** Default: `ntfy`. */
  name?: string;
  /** The ntfy server. */
  url: string;
  topic: string;
  /** An access token that may write to the topic. */
  token?: string;
  /** Whose topic it is. Every tap counts as theirs, so without this no buttons are sent. */
  as?: Person;
  /** The inbox's address, for a link. Default: the public URL of the server that delivers. */
  inbox?: string;
  /** Where the phone can reach this channel's `receive`. Default: its route on the server, which is also the inbox. */
  answerUrl?: string;
  /** A second topic, to which the phone posts its taps. Default: `TOPIC-answers`, if there is no address to send them to. */
  answerTopic?: string;
}

type Action = { verb: 'approve' | 'deny'; id: string; digest: string; askedAt: number | null };

const PRIORITY = { silent: 1, quiet: 2, high: 4 };
const LONGEST_ANSWER = 100;
/** Far less than ntfy takes: the buttons are on the notification, which a phone cuts short. */
const LIMITS: MessageLimits = { fits: (body) => Buffer.byteLength(body) <= 1000, parts: { size: 3600, most: 20 } };

/** The web app sends a tap from ntfy's origin. The secret in its body is all that counts, so any page may read the reply. */
const READABLE = { 'access-control-allow-origin': '*' };

export function ntfy(options: NtfyOptions): RequestChannel<string> {
  const { name = 'ntfy', only, after, remind, timeout } = options;
  const url = baseUrl(options.url, "ntfy's `url`");
  if (new URL(url).pathname !== '/') {
    // A topic there would show the JSON as text, secrets of the buttons included.
    throw new HoldpointError('misuse', "ntfy's `url` is the server's alone. Give the rest as `topic`.");
  }
  const topic = required(options.topic, "ntfy's `topic`");
  const headers: Record<string, string> = options.token ? { authorization: `Bearer ${options.token}` } : {};
  const by = options.as === undefined ? undefined : reviewerOf(options.as, 'ntfy');
  const audience = options.for ?? (by && titlesOf(by));
  let inbox = options.inbox && baseUrl(options.inbox, '`inbox`');
  let answerUrl = options.answerUrl && httpUrl(options.answerUrl, '`answerUrl`');
  let desk: DurableDesk;
  const answerTopic =
    options.answerTopic === undefined ? answerTopicFor(topic) : required(options.answerTopic, '`answerTopic`');
  if (answerTopic === topic || (options.answerTopic && answerUrl)) {
    throw new HoldpointError('misuse', "ntfy's answers need either an address or a topic of their own.");
  }
  const topicUrl = `${url}/${encodeURIComponent(answerTopic)}`;
  if (options.answerTopic) answerUrl = topicUrl;

  const publish = (fields: object, signal: AbortSignal) =>
    postJson(url, JSON.stringify({ topic, ...fields }), headers, signal).catch(nameRefusal);

  const sendParts = partSender(({ id, title, body }, signal) =>
    publish({ sequence_id: id, title, message: body, priority: PRIORITY.quiet }, signal),
  );

  /** A message with the same sequence id replaces the one before it, so a repeat is harmless. */
  async function show(request: CallView, signal: AbortSignal, heading?: string): Promise<void> {
    const { id, digest, status, askedAt = null, expiresAt = 0 } = request;
    const { title, body, verbs, link, parts } = cardOf(request, LIMITS, inbox);
    await sendParts(parts, signal);
    const wantsYes = !by || mayStillApprove(request, by);
    const actions: object[] = [];
    for (const verb of by && answerUrl ? verbs : []) {
      if (verb === 'explain' || (verb === 'approve' && !wantsYes)) continue;
      const secret = await desk.issue({ verb, id, digest, askedAt } satisfies Action, expiresAt);
      actions.push({ action: 'http', label: LABELS[verb], method: 'POST', url: answerUrl, body: secret, clear: true });
    }
    if (link && verbs.length > 0) actions.push({ action: 'view', label: LINK_LABEL, url: link });
    const priority = status === 'pending' && wantsYes ? PRIORITY.high : PRIORITY.silent;
    await publish({ sequence_id: id, title: heading ?? title, message: body, priority, actions }, signal);
  }

  async function take(secret: string | undefined): Promise<Response> {
    const action = secret ? ((await desk.redeem(secret)) as Action | undefined) : undefined;
    const request = action && (await desk.get(action.id));
    if (!by || !action || !request || request.askedAt !== action.askedAt) {
      return new Response('This button has been used, has expired or is unknown.', { status: 401, headers: READABLE });
    }
    const result = await desk[action.verb]({ id: action.id, digest: action.digest }, by);
    return new Response(resultInWords(action.verb, request, result), {
      status: result.accepted ? 200 : 409,
      headers: READABLE,
    });
  }

  return {
    name,
    destination: `ntfy ${url} ${topic} ${by?.name}`,
    routing: { only, for: audience, after, remind, timeout },
    open(given) {
      desk = given;
      inbox ??= desk.inbox;
      // A gate that shares the work with a server must send the same buttons.
      const server = desk.inbox ?? inbox;
      answerUrl ??= server ? `${server.replace(/\/+$/, '')}/v1/channels/${encodeURIComponent(name)}` : topicUrl;
    },
    post: (request, { signal }) => show(request, signal).then(() => request.id),
    update: (request, _, { signal }) => show(request, signal),
    remind: (request, _, { signal, escalated }) => show(request, signal, alertText(request, escalated)),
    listener: by && {
      account: `ntfy ${topicUrl} ${name} ${by.name}`,
      run: (signal) => (answerUrl === topicUrl ? followTopic(topicUrl, headers, take, signal) : aborted(signal)),
    },
    async receive(tap) {
      if (tap.method !== 'POST') return new Response('Use POST.', { status: 405, headers: { allow: 'POST' } });
      return take(await bodyOf(tap, LONGEST_ANSWER));
    },
    async trial({ signal }) {
      await publish({ title: 'Holdpoint', message: TRIAL_TEXT }, signal);
      return by ? undefined : 'Without `as`, notifications have no buttons.';
    },
  };
}
