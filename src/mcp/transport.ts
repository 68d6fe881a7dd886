import type { IncomingHttpHeaders } from 'node:http';
import type { Json } from '../core/json.js';
import type { Message, RequestMessage } from './message.js';

export interface HttpOrigin {
  headers: IncomingHttpHeaders;
  /** Aborts if the client hangs up before its answer. */
  gone?: AbortSignal;
  /** Takes the status and the headers with which a server over HTTP answered. */
  answered?(status: number, headers: IncomingHttpHeaders): void;
}

/** The way back to the client, for one message of its own and whatever belongs to it. */
export interface Client {
  send(message: Message): void;
  /** Present if the message came over HTTP. */
  http?: HttpOrigin;
}

export interface RequestOptions {
  /** Cancels the request at the server. */
  signal?: AbortSignal;
  /** A tool call's input schema, which says what HTTP must repeat in headers. */
  inputSchema?: Json;
  /** Runs before the request is sent in a session that began after it was made, and throws to keep it back. */
  inNewSession?(): Promise<void>;
}

/** The server behind the gateway. It fails with `NotExecutedError` only if the message surely had no effect. */
export interface Upstream {
  /** Whether the server is a process on this machine, so that its paths are this machine's. */
  readonly local: boolean;
  /** Resolves with the response. What the server sends about the request before that goes to `client`. */
  request(request: RequestMessage, client: Client, options?: RequestOptions): Promise<Message>;
  /** Passes on a notification or a response. */
  tell(message: Message, client: Client): Promise<void>;
  /** Gives open requests a little time, unless `force` aborts, and then fails them. */
  close(force: AbortSignal): Promise<void>;
}

export interface UpstreamEvents {
  /** A message from the server that belongs to no request. */
  message(message: Message): void;
  /** The server has gone of its own accord. */
  lost(why: string): void;
}

export type Connect = (events: UpstreamEvents) => Promise<Upstream>;
