import { UncertainError } from '../../core/errors.js';
import type { Json } from '../../core/json.js';
import {
  cancellation,
  isResponse,
  META,
  type Message,
  messageFrom,
  metaOf,
  ownId,
  paramsOf,
  type RequestMessage,
  withParams,
} from '../message.js';
import type { Client } from '../transport.js';

/** How long a cancelled request may still be answered. Most servers never answer one. */
const LAST_WORD_MS = 1000;

const SUBSCRIPTION = `${META}subscriptionId`;

interface Open {
  request: RequestMessage;
  /** The request as the server knows it. */
  sent: RequestMessage;
  client: Client;
  resolve(response: Message): void;
  reject(error: Error): void;
}

function renamed(request: RequestMessage): RequestMessage {
  const id = ownId();
  const meta = metaOf(request);
  const copy = messageFrom({ ...request.body, id });
  if (meta.progressToken === undefined) return copy;
  return withParams(copy, { ...paramsOf(request), _meta: { ...meta, progressToken: id } });
}

/** A notification about a renamed request, under the names that the client gave. */
function restored(message: Message, { body }: RequestMessage, progressToken: Json | undefined): Message {
  const params = { ...paramsOf(message) };
  if (params.progressToken !== undefined) params.progressToken = progressToken ?? null;
  else params._meta = { ...metaOf(message), [SUBSCRIPTION]: body.id };
  return messageFrom({ ...message.body, params });
}

/** Matches what a server writes on its one stream with the requests that it is about. */
export class Router {
  readonly #byId = new Map<Json | undefined, Open>();
  readonly #byToken = new Map<Json | undefined, Open>();
  readonly #write: (message: Message) => void;

  constructor(write: (message: Message) => void) {
    this.#write = write;
  }

  get idle(): boolean {
    return this.#byId.size === 0;
  }

  async request(request: RequestMessage, client: Client, signal?: AbortSignal): Promise<Message> {
    // Stateless clients share a server, and each counts its ids from the same start.
    const clashes = this.#byId.has(request.body.id) || this.#byToken.has(metaOf(request).progressToken);
    const sent = clashes ? renamed(request) : request;
    const { id } = sent.body;
    const token = metaOf(sent).progressToken;
    let lastWord: NodeJS.Timeout | undefined;
    const cancel = () => {
      this.#write(cancellation(id, signal?.reason));
      const error = new UncertainError('It was cancelled while the server was working on it.');
      lastWord = setTimeout(() => this.#byId.get(id)?.reject(error), LAST_WORD_MS);
    };
    try {
      return await new Promise((resolve, reject) => {
        const open = { request, sent, client, resolve, reject };
        this.#byId.set(id, open);
        if (token !== undefined) this.#byToken.set(token, open);
        this.#write(sent);
        signal?.addEventListener('abort', cancel);
      });
    } finally {
      clearTimeout(lastWord);
      signal?.removeEventListener('abort', cancel);
      this.#byId.delete(id);
      this.#byToken.delete(token);
    }
  }

  /** Whether the message was dealt with. A response that nobody awaits is dropped: the client has had its answer. */
  deliver(message: Message): boolean {
    if (isResponse(message)) {
      const open = this.#byId.get(message.body.id);
      open?.resolve(open.sent === open.request ? message : messageFrom({ ...message.body, id: open.request.body.id }));
      return true;
    }
    const open =
      message.body.method === 'notifications/progress'
        ? this.#byToken.get(paramsOf(message).progressToken)
        : this.#byId.get(metaOf(message)[SUBSCRIPTION]);
    if (!open) return false;
    const { request, sent, client } = open;
    client.send(sent === request ? message : restored(message, request, metaOf(request).progressToken));
    return true;
  }

  failAll(error: Error): void {
    for (const open of this.#byId.values()) open.reject(error);
  }
}
