import { isDeepStrictEqual } from 'node:util';
import { UncertainError } from '../core/errors.js';
import type { Json } from '../core/json.js';
import type { Exchange } from './exchange.js';
import { paramsOf } from './message.js';

const PATIENCE_MS = 10 * 60_000;

interface Awaited {
  name: Json | undefined;
  args: Json;
  requestState: Json | undefined;
  settle(next: Exchange | undefined): void;
}

/**
 * A server may answer `input_required`, and the client then sends the call again with that input. Such a follow-up
 * is part of the running call only if it has the same tool, the same arguments and the state that the server gave.
 */
export class FollowUps {
  readonly #awaited = new Set<Awaited>();
  #closed = false;

  after({ request }: Exchange, requestState: Json | undefined, signal: AbortSignal): Promise<Exchange> {
    const { name, arguments: args } = paramsOf(request);
    return new Promise((resolve, reject) => {
      const settle = (next: Exchange | undefined) => {
        this.#awaited.delete(awaited);
        clearTimeout(timer);
        signal.removeEventListener('abort', giveUp);
        if (next) resolve(next);
        else reject(new UncertainError('The server asked the client for input, and none came.'));
      };
      const giveUp = () => settle(undefined);
      const awaited = { name, args: args ?? {}, requestState, settle };
      const timer = setTimeout(giveUp, PATIENCE_MS);
      this.#awaited.add(awaited);
      signal.addEventListener('abort', giveUp);
      if (signal.aborted || this.#closed) giveUp();
    });
  }

  /** Whether a running call took this request as its follow-up. */
  take(exchange: Exchange): boolean {
    const { name, arguments: args, requestState, inputResponses } = paramsOf(exchange.request);
    if (requestState === undefined && inputResponses === undefined) return false;
    const awaited = [...this.#awaited].find(
      (call) => call.name === name && call.requestState === requestState && isDeepStrictEqual(call.args, args ?? {}),
    );
    awaited?.settle(exchange);
    return awaited !== undefined;
  }

  close(): void {
    this.#closed = true;
    for (const awaited of this.#awaited) awaited.settle(undefined);
  }
}
