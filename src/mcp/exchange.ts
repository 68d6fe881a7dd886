import {
  type Message,
  messageFrom,
  metaOf,
  notification,
  paramsOf,
  type RequestMessage,
  statelessVersionOf,
} from './message.js';
import type { Client } from './transport.js';

/** One request of the client's, from its arrival to its one answer. */
export class Exchange implements Client {
  request: RequestMessage;
  /** Settles when the client has had its answer, or has cancelled. */
  readonly over: Promise<void>;
  /** Settles when the request has been held, sent on or answered. */
  readonly placed: Promise<void>;
  readonly #client: Client;
  readonly #cancel = new AbortController();
  #end: (() => void) | undefined;
  #place!: () => void;
  #reports = 0;
  #sent = false;

  constructor(request: RequestMessage, client: Client) {
    this.request = request;
    this.#client = client;
    this.over = new Promise((resolve) => {
      this.#end = resolve;
    });
    this.placed = new Promise((resolve) => {
      this.#place = resolve;
    });
    // Before 2026-07-28 hanging up is no cancellation. Still, what has not begun would run with nobody to hear of it.
    const hungUp = () => (statelessVersionOf(request) === undefined ? this.cancelUnlessSent() : this.cancel());
    client.http?.gone?.addEventListener('abort', hungUp);
    if (client.http?.gone?.aborted) hungUp();
  }

  get http(): Client['http'] {
    return this.#client.http;
  }

  /** Aborts when the client cancels. */
  get signal(): AbortSignal {
    return this.#cancel.signal;
  }

  markSent(): void {
    this.#sent = true;
    this.#place();
  }

  /** Tells a client that asked for progress that its call is held. */
  reportWaiting(message: string): void {
    this.#place();
    const { progressToken } = metaOf(this.request);
    if (progressToken === undefined || !this.#end) return;
    this.#client.send(notification('notifications/progress', { progressToken, progress: this.#reports++, message }));
  }

  /** Passes on what the server says about the request. Progress must rise, so its count goes on from the hold's. */
  send(message: Message): void {
    if (this.#reports === 0 || message.body.method !== 'notifications/progress') {
      this.#client.send(message);
      return;
    }
    const params = { ...paramsOf(message) };
    if (typeof params.progress === 'number') params.progress += this.#reports;
    if (typeof params.total === 'number') params.total += this.#reports;
    this.#client.send(messageFrom({ ...message.body, params }));
  }

  answer(response: Message): void {
    if (this.#end) this.#client.send(response);
    this.#finish();
  }

  cancel(reason?: unknown): void {
    if (!this.#end) return;
    this.#finish();
    this.#cancel.abort(reason);
  }

  cancelUnlessSent(): void {
    if (!this.#sent) this.cancel();
  }

  #finish(): void {
    this.#place();
    this.#end?.();
    this.#end = undefined;
  }
}
