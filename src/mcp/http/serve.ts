import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { HoldpointError, messageOf } from '../../core/errors.js';
import { log } from '../../display/warn.js';
import { readAtMost } from '../../util/read-at-most.js';
import {
  errorMessage,
  type Id,
  INTERNAL_ERROR,
  INVALID_REQUEST,
  isRequest,
  type Message,
  statelessVersionOf,
} from '../message.js';
import { headerMismatch } from '../results.js';
import type { Settings } from '../settings.js';
import type { Connect } from '../transport.js';
import { MAX_MESSAGE_BYTES, validate } from '../validate.js';
import { type HttpClient, HttpClients } from './clients.js';
import { endToEnd, mismatchedHeader, SESSION_HEADER } from './headers.js';
import type { RemoteServer } from './remote.js';
import { Reply } from './reply.js';

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

class Refused extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** A web page can reach a loopback port, under its own origin or under a name of its own that it points there. */
function checkOrigin({ headers: { host = '', origin } }: IncomingMessage): void {
  if (!LOOPBACK.test(host)) throw new Refused(403, 'The Host header does not name this machine.');
  if (origin !== undefined && !LOOPBACK.test(origin.replace(/^https?:\/\//, ''))) {
    throw new Refused(403, 'The Origin header does not name this machine.');
  }
}

async function bodyOf(request: IncomingMessage): Promise<string> {
  if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '')) {
    throw new Refused(415, 'The body must be application/json.');
  }
  const bytes = await readAtMost(MAX_MESSAGE_BYTES, request.iterator({ destroyOnReturn: false }));
  if (!bytes) throw new Refused(413, 'The body is larger than the limit of 16 MiB.');
  return bytes.toString().trim();
}

/** Without a session, only their credentials tell clients apart. */
function keyOf({ headers }: IncomingMessage, session = headers[SESSION_HEADER]): string {
  return session === undefined ? `stateless ${headers.authorization}` : `session ${session}`;
}

/** Streamable HTTP towards clients. With a `remote` the sessions are that server's, and otherwise they are made here. */
class HttpServer {
  readonly #clients: HttpClients;
  readonly #remote: RemoteServer | undefined;

  constructor(clients: HttpClients, remote: RemoteServer | undefined) {
    this.#clients = clients;
    this.#remote = remote;
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      checkOrigin(request);
      if (request.url?.split('?')[0] !== '/mcp') throw new Refused(404, 'The gateway is at /mcp.');
      if (request.method === 'POST') await this.#post(request, response);
      else if (request.method !== 'GET' && request.method !== 'DELETE') throw new Refused(405, 'Use POST.');
      else if (this.#remote) await this.#pipe(request, response, this.#remote);
      else await this.#manage(request, response);
    } catch (error) {
      request.resume();
      refuse(new Reply(request, response), null, error);
    }
  }

  async #post(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const validated = validate(await bodyOf(request));
    if (!('message' in validated)) return new Reply(request, response).refuse(400, validated.reply);
    const { message } = validated;
    const reply = new Reply(request, response, message);
    const id = isRequest(message) ? message.body.id : null;
    const header = mismatchedHeader(message, request.headers);
    if (header) return reply.refuse(400, headerMismatch(id, header));
    try {
      const opening = message.body.method === 'initialize' || message.body.method === 'server/discover';
      await this.#clientFor(request, response, message).use(
        (connection) => {
          if (opening) connection.renew();
          return connection.receive(message, reply);
        },
        id === null || opening ? undefined : reply,
      );
      reply.end();
    } catch (error) {
      refuse(reply, id, error);
    }
  }

  #clientFor(request: IncomingMessage, response: ServerResponse, message: Message): HttpClient {
    const named = request.headers[SESSION_HEADER] !== undefined;
    if (!this.#remote && named) return this.#known(request);
    if (!this.#remote && message.body.method === 'initialize') {
      const session = randomUUID();
      const client = this.#add(keyOf(request, session), false);
      response.setHeader(SESSION_HEADER, session);
      return client;
    }
    if (!this.#remote && isRequest(message) && statelessVersionOf(message) === undefined) {
      throw new Refused(400, 'Begin with "initialize", and send its Mcp-Session-Id with each later request.');
    }
    return this.#clients.find(keyOf(request)) ?? this.#add(keyOf(request), !named);
  }

  #add(key: string, shared: boolean): HttpClient {
    const client = this.#clients.add(key, shared);
    if (!client) throw new Refused(503, 'The gateway has too many clients.');
    return client;
  }

  #known(request: IncomingMessage): HttpClient {
    const client = this.#clients.find(keyOf(request));
    if (!client) throw new Refused(404, 'There is no such session.');
    return client;
  }

  async #manage(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.headers[SESSION_HEADER] === undefined) throw new Refused(405, 'Without a session, use POST.');
    const client = this.#known(request);
    if (request.method === 'DELETE') {
      await this.#clients.remove(keyOf(request));
      response.end();
      return;
    }
    client.listenOn(new Reply(request, response));
    await client.use(() => once(response, 'close').then());
  }

  /** Neither GET nor DELETE carries a message to the server, so neither is judged. */
  async #pipe(request: IncomingMessage, response: ServerResponse, remote: RemoteServer): Promise<void> {
    const gone = new AbortController();
    response.once('close', () => gone.abort());
    const { method = 'GET' } = request;
    const answer = await remote.send({ method, headers: endToEnd(request.headers), signal: gone.signal });
    const { statusCode = 502 } = answer;
    // A server that refuses to end a session, with 405, has still been told that its client is leaving.
    if (method === 'DELETE' && request.headers[SESSION_HEADER] && (statusCode < 300 || statusCode === 405)) {
      await this.#clients.remove(keyOf(request));
    }
    response
      .writeHead(statusCode, { ...remote.mask.headers(endToEnd(answer.headers)), 'x-accel-buffering': 'no' })
      .flushHeaders();
    const masked = Readable.from(remote.mask.body(answer)).on('data', (chunk: Buffer) => {
      if (chunk.includes('list_changed')) this.#clients.find(keyOf(request))?.use(async (each) => each.forgetTools());
    });
    // Either side may hang up, and the other then sees the same.
    await pipeline(masked, response).catch(() => {});
  }
}

function refuse(reply: Reply, id: Id | null, error: unknown): void {
  const [status, code] = error instanceof Refused ? [error.status, INVALID_REQUEST] : [502, INTERNAL_ERROR];
  reply.refuse(status, errorMessage(id, code, messageOf(error)));
}

export interface Listening {
  port: number;
  connect: Connect;
  /** The server, if it is one over HTTP. */
  remote: RemoteServer | undefined;
}

/** Serves clients on this machine at `/mcp`, until `stop` aborts. */
export async function serveHttp({ port, connect, remote }: Listening, settings: Settings, stop: AbortSignal) {
  const clients = new HttpClients(connect, settings, stop);
  const handler = new HttpServer(clients, remote);
  const server = createServer((request, response) => handler.handle(request, response));
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
    throw new HoldpointError('invalid_config', `Cannot listen on port ${port}: ${messageOf(error)}.`);
  });
  log(`The gateway is at http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`);

  if (!stop.aborted) await once(stop, 'abort');
  server.close();
  await clients.close();
  server.closeAllConnections();
}
