import { request as httpRequest, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { createParser } from 'eventsource-parser';
import { messageOf, NotExecutedError, UncertainError } from '../../core/errors.js';
import { type Message, ownId, parseMessage } from '../message.js';
import { withoutMirrors } from './headers.js';

const MAX_RESPONSE_BYTES = 256 * 1024 * 1024;
const LINGER_MS = 1000;

export class TooLargeError extends Error {}

export interface Sending {
  method: string;
  headers: IncomingHttpHeaders;
  body?: string;
  signal: AbortSignal;
}

/** Not `fetch`: that gives up on a quiet stream after five minutes, and cannot say whether a failed request left. */
export function send(url: URL, { method, headers, body, signal }: Sending): Promise<IncomingMessage> {
  const secure = url.protocol === 'https:';
  return new Promise((resolve, reject) => {
    let connected = false;
    const request = (secure ? httpsRequest : httpRequest)(url, { method, headers, signal }, resolve);
    request.on('socket', (socket) => {
      connected = request.reusedSocket;
      if (connected) return;
      socket.once(secure ? 'secureConnect' : 'connect', () => {
        connected = true;
      });
    });
    request.on('error', (error: NodeJS.ErrnoException) => {
      const why = messageOf(error) || error.code;
      if (connected) reject(new UncertainError(`The connection to the MCP server was lost: ${why}.`));
      else reject(new NotExecutedError(`The MCP server at ${url.host} cannot be reached: ${why}.`));
    });
    // Node reports neither a response nor an error for a 101.
    request.on('upgrade', (_, socket) => {
      socket.destroy();
      reject(new UncertainError('The MCP server answered by switching to another protocol.'));
    });
    request.end(body);
  });
}

/** The status of a ping with a request's headers. It tells a refusal of that request from a refusal of all. */
export async function pingStatus(
  post: (ping: Sending) => Promise<IncomingMessage>,
  sent: IncomingHttpHeaders,
  signal: AbortSignal,
): Promise<number | undefined> {
  const body = JSON.stringify({ jsonrpc: '2.0', id: ownId(), method: 'ping' });
  const headers = { ...withoutMirrors(sent), 'content-type': 'application/json' };
  const response = await post({ method: 'POST', headers, body, signal }).catch(() => undefined);
  return response?.resume().statusCode;
}

export const isTransient = (status: number) => status >= 500 || [408, 409, 429].includes(status);

/** These turn a request away. Any other may come after it was acted on, as 303 does, or a proxy's 408 or 499. */
export const REFUSING_STATUSES = new Set([
  301, 307, 308, 400, 401, 402, 403, 404, 405, 406, 407, 410, 411, 412, 413, 414, 415, 417, 421, 422, 426, 428, 429,
  431, 451,
]);

export function isEventStream(headers: IncomingHttpHeaders): boolean {
  return /^text\/event-stream\b/i.test(headers['content-type'] ?? '');
}

/** A stream's last event id, and the server's delay before reconnecting. */
export interface StreamCursor {
  lastEventId?: string;
  retryMs: number;
}

/** Takes a body piece by piece, and calls back with each text that may be a message. */
interface Splitter {
  feed(chunk: string): void;
  end?(): void;
}

function eventSplitter(found: (text: string) => void, cursor: StreamCursor | undefined): Splitter {
  const parser = createParser({
    onEvent({ id, event = 'message', data }) {
      if (cursor && id) cursor.lastEventId = id;
      if (event === 'message') found(data.trim());
    },
    onRetry(milliseconds) {
      if (cursor) cursor.retryMs = milliseconds;
    },
  });
  let last = '\n';
  return {
    feed(chunk) {
      // The parser holds back a last CR, in case LF follows.
      const lines = (last + chunk).replace(/\r\n?/g, '\n');
      // It drops the id of an event that has no data, so an empty line of data goes before each id.
      parser.feed(lines.replaceAll('\ni', '\ndata\ni').slice(1));
      last = chunk.at(-1) ?? last;
    },
  };
}

/** A JSON body is one message, but some servers stream one to a line. The first line tells which. */
function jsonSplitter(found: (text: string) => void): Splitter {
  let rest = '';
  let byLine: boolean | undefined;
  return {
    feed(chunk) {
      rest += chunk;
      if (byLine === false || !chunk.includes('\n')) return;
      const lines = rest.split('\n');
      byLine ??= parseMessage(lines[0] as string) !== undefined;
      if (!byLine) return;
      rest = lines.pop() as string;
      for (const line of lines) found(line);
    },
    end: () => found(rest),
  };
}

/** The messages in a response, as they come. */
export async function* messagesIn(response: IncomingMessage, cursor?: StreamCursor): AsyncGenerator<Message> {
  const texts: string[] = [];
  const found = (text: string) => texts.push(text);
  const taken = () => texts.splice(0).flatMap((text) => parseMessage(text) ?? []);
  const splitter = isEventStream(response.headers) ? eventSplitter(found, cursor) : jsonSplitter(found);
  let unsplit = 0;
  // Unlike the stream's own decoder, it drops a byte order mark.
  const decoder = new TextDecoder();
  try {
    for await (const bytes of response.iterator({ destroyOnReturn: false })) {
      const chunk = decoder.decode(bytes, { stream: true });
      splitter.feed(chunk);
      unsplit = texts.length > 0 ? 0 : unsplit + chunk.length;
      if (unsplit > MAX_RESPONSE_BYTES) throw new TooLargeError('it sent a message larger than the limit of 256 MiB');
      yield* taken();
    }
    splitter.end?.();
    yield* taken();
  } finally {
    // The end of a stream usually follows its answer at once, and the connection can then be used again.
    response.resume();
    setTimeout(() => response.complete || response.destroy(), LINGER_MS).unref();
  }
}
