import { request as httpRequest, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { createParser } from 'eventsource-parser';
import { messageOf, NotExecutedError, UncertainError } from '../../core/errors.js';
import { type Message, parseMessage } from '../message.js';

const MAX_RESPONSE_BYTES = 256 * 1024 * 1024;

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
    request.end(body);
  });
}

export function isEventStream(headers: IncomingHttpHeaders): boolean {
  return /^text\/event-stream\b/i.test(headers['content-type'] ?? '');
}

/** Where a stream had got to, and how soon its server wants to be asked for the rest. */
export interface Bookmark {
  lastEventId?: string;
  retryMs: number;
}

/** The messages in a response, whether it is one JSON body or a stream of events. */
export async function* messagesIn(response: IncomingMessage, bookmark?: Bookmark): AsyncGenerator<Message> {
  const texts: string[] = [];
  const streamed = isEventStream(response.headers);
  const parser = createParser({
    onEvent({ id, event = 'message', data }) {
      if (bookmark && id) bookmark.lastEventId = id;
      if (event === 'message') texts.push(data);
    },
    onRetry(milliseconds) {
      if (bookmark) bookmark.retryMs = milliseconds;
    },
  });

  let unparsed = 0;
  for await (const chunk of response.setEncoding('utf8')) {
    unparsed += chunk.length;
    if (unparsed > MAX_RESPONSE_BYTES) throw new Error('it sent a message larger than the limit of 256 MiB');
    if (!streamed) {
      texts.push(chunk);
      continue;
    }
    parser.feed(chunk);
    if (texts.length > 0) unparsed = 0;
    yield* texts.splice(0).flatMap((text) => parseMessage(text) ?? []);
  }
  const whole = parseMessage(texts.join(''));
  if (whole) yield whole;
}
