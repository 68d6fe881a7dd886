import { setMaxListeners } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { messageOf, NotExecutedError, UncertainError } from '../../core/errors.js';
import { isJsonObject, type Json } from '../../core/json.js';
import { within } from '../../util/timeout.js';
import {
  cancellation,
  errorMessage,
  isResponse,
  type Message,
  messageFrom,
  notification,
  type RequestMessage,
  statelessVersionOf,
} from '../message.js';
import { failureOf } from '../results.js';
import type { Client, Connect, RequestOptions, Upstream, UpstreamEvents } from '../transport.js';
import { endToEnd, mirrorHeaders, SESSION_HEADER, VERSION_HEADER, withoutMirrors } from './headers.js';
import { OwnSession } from './own-session.js';
import type { RemoteServer } from './remote.js';
import { isEventStream, messagesIn, pingStatus, REFUSING_STATUSES } from './send.js';
import { follow, type OpenStream, resumed } from './streams.js';

const HTTP_ERROR = -32000;
const RENEW_MS = 55_000;
const FINISH_MS = 5000;
const GOODBYE_MS = 1000;

/** The error in the body of a refused request, or else one that names the status. */
async function refusalIn(response: IncomingMessage, { body }: RequestMessage): Promise<Message> {
  for await (const message of messagesIn(response)) {
    if (isJsonObject(message.body.error)) return messageFrom({ ...message.body, id: body.id });
  }
  return errorMessage(body.id, HTTP_ERROR, `The MCP server answered with HTTP ${response.statusCode}.`);
}

/**
 * A server over Streamable HTTP. A client that came over HTTP keeps its own session with it, through its headers.
 * For one that came over stdio, this keeps the session and listens to the server's own stream.
 */
class HttpUpstream implements Upstream {
  readonly local = false;
  readonly #server: RemoteServer;
  readonly #events: UpstreamEvents;
  readonly #session = new OwnSession();
  readonly #closing = new AbortController();
  readonly #open = new Set<Promise<Message>>();
  /** Requests wait for this, so that none overtakes `notifications/initialized`. */
  #initialized: Promise<unknown> = Promise.resolve();
  #renewing: Promise<void> | undefined;
  #listening: AbortController | undefined;

  constructor(server: RemoteServer, events: UpstreamEvents) {
    this.#server = server;
    this.#events = events;
    setMaxListeners(0, this.#closing.signal);
  }

  async request(
    request: RequestMessage,
    client: Client,
    { signal, ...options }: RequestOptions = {},
  ): Promise<Message> {
    const hangUp = new AbortController();
    const abort = () => hangUp.abort();
    const cancel = () => {
      // From 2026-07-28, hanging up is the cancellation.
      if (statelessVersionOf(request) !== undefined) return abort();
      const quiet = { send() {}, http: client.http && { headers: client.http.headers } };
      within(GOODBYE_MS, this.tell(cancellation(request.body.id, signal?.reason), quiet)).then(abort);
    };
    if (this.#closing.signal.aborted) throw new NotExecutedError('The connection to the MCP server is closed.');
    signal?.addEventListener('abort', cancel);
    this.#closing.signal.addEventListener('abort', abort);
    const responding = this.#deliver(request, client, options, hangUp.signal);
    this.#open.add(responding);
    try {
      return await responding;
    } finally {
      this.#open.delete(responding);
      signal?.removeEventListener('abort', cancel);
      this.#closing.signal.removeEventListener('abort', abort);
    }
  }

  async tell(message: Message, client: Client): Promise<void> {
    const posting = this.#post(message, client, undefined, this.#closing.signal);
    if (message.body.method === 'notifications/initialized' && !client.http) {
      this.#initialized = posting.then(
        () => this.#listen(),
        () => {},
      );
    }
    const { statusCode = 0 } = (await posting).resume();
    if (statusCode >= 300) throw new Error(`The MCP server answered with HTTP ${statusCode}.`);
  }

  async close(force: AbortSignal): Promise<void> {
    await within(FINISH_MS, Promise.allSettled(this.#open), { signal: force });
    this.#closing.abort();
    this.#listening?.abort();
    if (this.#session.id === undefined) return;
    const sending = { method: 'DELETE', headers: this.#headersFor(), signal: AbortSignal.timeout(GOODBYE_MS) };
    await within(
      GOODBYE_MS,
      this.#server.send(sending).then((response) => response.resume()),
    );
  }

  #headersFor(client?: Client): IncomingHttpHeaders {
    const theirs = client?.http ? withoutMirrors(endToEnd(client.http.headers)) : this.#session.headers;
    return { accept: 'application/json, text/event-stream', ...theirs };
  }

  async #post(message: Message, client: Client, inputSchema: Json | undefined, signal: AbortSignal) {
    const headers: IncomingHttpHeaders = {
      ...this.#headersFor(client),
      ...mirrorHeaders(message, inputSchema),
      'content-type': 'application/json',
    };
    if (message.body.method === 'initialize' && !client.http) delete headers[SESSION_HEADER];
    const runsTool = message.body.method === 'tools/call';
    const response = await this.#server.send({ method: 'POST', headers, body: message.text, signal }, { runsTool });
    client.http?.answered?.(response.statusCode ?? 0, this.#server.mask.headers(endToEnd(response.headers)));
    // A client over HTTP gets the status, and begins a new session itself.
    if (response.statusCode === 404 && client.http?.headers[SESSION_HEADER] !== undefined) {
      this.#events.lost('The MCP server has ended the session.');
    }
    return response;
  }

  /** Some servers also answer 404 when a tool that ran found nothing. Only a session that is gone refuses a ping too. */
  async #isSessionGone(sent: IncomingHttpHeaders, signal: AbortSignal): Promise<boolean> {
    return (await pingStatus((ping) => this.#server.send(ping), sent, signal)) === 404;
  }

  /** A server that has forgotten a session has not looked at the request, so it is safe to send in a new one. */
  async #deliver(
    request: RequestMessage,
    client: Client,
    { inputSchema, inNewSession }: RequestOptions,
    signal: AbortSignal,
  ) {
    const madeIn = this.#session.id;
    for (let isRepeat = false; ; isRepeat = true) {
      await Promise.all([this.#initialized, this.#renewing]);
      if (this.#session.id !== madeIn) await inNewSession?.();
      if (signal.aborted) throw new NotExecutedError('It was cancelled before it was sent.');
      const headers = this.#headersFor(client);
      const response = await this.#post(request, client, inputSchema, signal);
      const session = client.http ? undefined : headers[SESSION_HEADER];
      const mayRepeat = response.statusCode === 404 && session !== undefined && !isRepeat;
      if (!mayRepeat || !(await this.#isSessionGone(headers, signal))) {
        return this.#answerIn(response, request, client, headers, signal);
      }
      response.resume();
      if (session !== this.#session.id) continue;
      this.#renewing ??= this.#renewSession().finally(() => {
        this.#renewing = undefined;
      });
    }
  }

  async #renewSession(): Promise<void> {
    const signal = AbortSignal.any([this.#closing.signal, AbortSignal.timeout(RENEW_MS)]);
    const client: Client = { send: this.#events.message };
    const ask = async (request: RequestMessage) =>
      this.#answerIn(await this.#post(request, client, undefined, signal), request, client, this.#headersFor(), signal);
    const version = this.#session.headers[VERSION_HEADER];
    const [initialize, ...lasting] = this.#session.replay();
    try {
      const failure = failureOf(await ask(initialize as RequestMessage));
      if (failure !== undefined) throw new Error(failure);
      if (this.#session.headers[VERSION_HEADER] !== version) {
        const why = 'The MCP server now speaks another version of the protocol, so its client must connect again.';
        this.#events.lost(why);
        throw new Error(why);
      }
      await this.tell(notification('notifications/initialized', {}), client);
      for (const request of lasting) await ask(request);
    } catch (error) {
      throw new NotExecutedError(`The MCP server ended the session, and a new one failed. ${messageOf(error)}`);
    }
    for (const change of this.#session.listChanges()) this.#events.message(change);
  }

  /** `sent` has the request's session, in which alone its response can be resumed. */
  async #answerIn(
    response: IncomingMessage,
    request: RequestMessage,
    client: Client,
    sent: IncomingHttpHeaders,
    signal: AbortSignal,
  ): Promise<Message> {
    const { statusCode = 0, headers } = response;
    const opened = request.body.method === 'initialize' && headers[SESSION_HEADER];
    const resume = this.#streamOpener(opened ? { ...sent, [SESSION_HEADER]: opened } : sent, signal);
    try {
      if (statusCode >= 500) throw new Error(`it answered with HTTP ${statusCode}`);
      if (statusCode >= 300) {
        const refusal = this.#server.withoutToken(await refusalIn(response, request));
        if (request.body.method !== 'tools/call' || REFUSING_STATUSES.has(statusCode)) return refusal;
        throw new Error(failureOf(refusal));
      }
      // A stream has taken the request, so an error there that names none may be followed by the real answer.
      const ids = isEventStream(headers) ? [request.body.id] : [request.body.id, null];
      for await (const message of resumed(response, resume, signal)) {
        if (!isResponse(message)) client.send(this.#server.withoutToken(message));
        else if (ids.some((id) => id === message.body.id)) {
          if (!client.http) this.#session.note(request, message, headers);
          // A client cannot tell which request an error without an id is for, and would wait on.
          const answer = message.body.id === null ? messageFrom({ ...message.body, id: request.body.id }) : message;
          return this.#server.withoutToken(answer);
        }
      }
      throw new Error('its response ended early, and cannot be resumed');
    } catch (error) {
      response.destroy();
      const why = signal.aborted ? 'cancelled' : messageOf(error).replace(/\.$/, '');
      throw new UncertainError(`The MCP server gave no result: ${why}.`);
    }
  }

  #streamOpener(headers: IncomingHttpHeaders, signal: AbortSignal): OpenStream {
    return (lastEventId) => {
      // Node writes a header as Latin-1, and the id must go back as the UTF-8 that came.
      const resuming =
        lastEventId === undefined ? {} : { 'last-event-id': Buffer.from(lastEventId).toString('latin1') };
      return this.#server.send({
        method: 'GET',
        headers: { ...headers, ...resuming, accept: 'text/event-stream' },
        signal,
      });
    };
  }

  #listen(): void {
    this.#listening?.abort();
    if (this.#closing.signal.aborted) return;
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    const take = (message: Message) => isResponse(message) || this.#events.message(this.#server.withoutToken(message));
    void follow(this.#streamOpener(this.#headersFor(), signal), signal, take);
  }
}

export function httpUpstream(server: RemoteServer): Connect {
  return async (events) => new HttpUpstream(server, events);
}
