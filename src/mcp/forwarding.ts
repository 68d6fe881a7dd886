import { isDeepStrictEqual } from 'node:util';
import { messageOf, NotExecutedError, UncertainError } from '../core/errors.js';
import type { Json } from '../core/json.js';
import { objectOf } from '../core/json.js';
import { onlyReads } from '../core/verdict.js';
import type { Described } from './describe.js';
import type { Exchange } from './exchange.js';
import type { FollowUps } from './follow-ups.js';
import { type Message, paramsOf, withParams } from './message.js';
import { failureOf } from './results.js';
import type { RequestOptions, Upstream } from './transport.js';

export interface Route {
  upstream: Upstream;
  followUps: FollowUps;
  /** Whether the client has gone. Its session is then stopped, but what is running may finish. */
  left: boolean;
}

/** Sends one call to the server once the gate lets it run, and keeps the response. */
export class Forwarding {
  /** The request that awaits the answer: the first, or its latest follow-up. */
  exchange: Exchange;
  started = false;
  response: Message | undefined;
  readonly #route: Route;

  constructor(exchange: Exchange, route: Route) {
    this.exchange = exchange;
    this.#route = route;
  }

  async run(
    args: Json,
    { tool, definition, assertUnchanged }: Described,
    signal: AbortSignal,
  ): Promise<Json | undefined> {
    const cancel = new AbortController();
    const abort = () => this.#route.left || cancel.abort(this.exchange.signal.reason ?? 'The session was stopped.');
    signal.addEventListener('abort', abort);
    try {
      if (signal.aborted) throw new NotExecutedError('It was cancelled before it was sent.');
      const options = { signal: cancel.signal, inputSchema: definition?.inputSchema, inNewSession: assertUnchanged };
      this.response = await this.#converse(args, options, abort);
    } catch (error) {
      // Nobody need find out whether a lost read took effect, and an `unknown` one could not be repeated.
      throw error instanceof UncertainError && onlyReads(tool.effects ?? []) ? new Error(messageOf(error)) : error;
    } finally {
      signal.removeEventListener('abort', abort);
    }
    const failure = failureOf(this.response);
    if (failure !== undefined) throw new Error(failure);
    return this.response.body.result;
  }

  async #converse(args: Json, options: RequestOptions & { signal: AbortSignal }, abort: () => void): Promise<Message> {
    const { upstream, followUps } = this.#route;
    for (;;) {
      const { exchange } = this;
      const params = paramsOf(exchange.request);
      // The text is always written afresh, so that the server reads the values that were judged and no others.
      const omitted = params.arguments === undefined && isDeepStrictEqual(args, {});
      const request = withParams(exchange.request, omitted ? params : { ...params, arguments: args });
      this.started = true;
      const responding = upstream.request(request, exchange, options);
      exchange.markSent();
      const response = await responding;
      const { resultType, requestState } = objectOf(response.body.result);
      if (resultType !== 'input_required') return response;
      const followUp = followUps.after(exchange, requestState, options.signal);
      exchange.answer(response);
      this.exchange = await followUp;
      this.exchange.signal.addEventListener('abort', abort);
    }
  }
}
