import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { objectOf } from '../../core/json.js';
import {
  HEADER_MISMATCH,
  isResponse,
  METHOD_NOT_FOUND,
  type Message,
  MISSING_CAPABILITY,
  statelessVersionOf,
  UNSUPPORTED_VERSION,
} from '../message.js';
import type { Client, HttpOrigin } from '../transport.js';
import { isEventStream } from './send.js';

const KEEP_ALIVE_MS = 10_000;

/** From 2026-07-28, some errors have a status of their own. */
const STATUS_OF_ERROR = new Map([
  [METHOD_NOT_FOUND, 404],
  [HEADER_MISMATCH, 400],
  [MISSING_CAPABILITY, 400],
  [UNSUPPORTED_VERSION, 400],
]);

/** The response to one HTTP request: plain JSON, unless something must be said before the answer or it takes long. */
export class Reply implements Client {
  readonly http: HttpOrigin;
  readonly #response: ServerResponse;
  readonly #stateless: boolean;
  #status: number | undefined;
  #headers: IncomingHttpHeaders = {};

  constructor(request: IncomingMessage, response: ServerResponse, message?: Message) {
    this.#response = response;
    this.#stateless = message !== undefined && statelessVersionOf(message) !== undefined;
    const gone = new AbortController();
    const keepAlive = setInterval(
      () => (this.open ? this.#write(':\n\n') : clearInterval(keepAlive)),
      KEEP_ALIVE_MS,
    ).unref();
    response.once('close', () => {
      clearInterval(keepAlive);
      if (!response.writableEnded) gone.abort();
    });
    this.http = {
      headers: request.headers,
      gone: gone.signal,
      answered: (status, headers) => {
        this.#status = status;
        this.#headers = headers;
        if (status === 200 && isEventStream(headers)) this.openStream();
      },
    };
  }

  get open(): boolean {
    return !this.#response.writableEnded && !this.#response.destroyed;
  }

  send(message: Message): void {
    if (!this.open) return;
    const last = isResponse(message);
    if (last && !this.#response.headersSent) {
      const headers = { ...this.#headers, 'content-type': 'application/json' };
      this.#response.writeHead(this.#statusOf(message), headers).end(message.text);
      return;
    }
    this.#write(`event: message\ndata: ${message.text}\n\n`);
    if (last) this.#response.end();
  }

  /** Turns the request down with this status, unless a server has given one. */
  refuse(status: number, error: Message): void {
    if (this.#status === undefined || this.#status < 300) this.#status = status;
    this.send(error);
  }

  /** Ends a response that has no answer to carry: to a notification, or to a request that was cancelled. */
  end(): void {
    if (!this.open) return;
    if (!this.#response.headersSent) this.#response.writeHead(202, this.#headers);
    this.#response.end();
  }

  openStream(): void {
    if (this.#response.headersSent) return;
    const streaming = { 'content-type': 'text/event-stream', 'cache-control': 'no-cache', 'x-accel-buffering': 'no' };
    this.#response.writeHead(200, { ...this.#headers, ...streaming }).flushHeaders();
  }

  #write(text: string): void {
    if (!this.open) return;
    this.openStream();
    this.#response.write(text);
  }

  #statusOf({ body }: Message): number {
    if (body.error === undefined) return 200;
    return this.#status ?? ((this.#stateless && STATUS_OF_ERROR.get(objectOf(body.error).code as number)) || 200);
  }
}
