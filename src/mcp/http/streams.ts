import type { IncomingMessage } from 'node:http';
import { backoff } from '../../core/backoff.js';
import { sleep } from '../../util/timeout.js';
import type { Message } from '../message.js';
import { isEventStream, isTransient, messagesIn, type StreamCursor, TooLargeError } from './send.js';

const RETRY_MS = 1000;
const RECONNECT = { first: 100, longest: 30_000 };
/** With the back-off, some 15 seconds. */
const MAX_FAILURES = 7;

/** Sends the GET that opens a stream, or that resumes one. */
export type OpenStream = (lastEventId: string | undefined) => Promise<IncomingMessage>;

interface Following {
  open: OpenStream;
  signal: AbortSignal;
  cursor: StreamCursor;
}

/** A stream that is cut ends as one that is closed does: proxies cut them, and the spec treats both alike. */
async function* untilItEnds(stream: IncomingMessage, cursor: StreamCursor): AsyncGenerator<Message> {
  try {
    yield* messagesIn(stream, cursor);
  } catch (error) {
    if (error instanceof TooLargeError) throw error;
  }
}

/** Opens the stream again after the server's delay, and tries on while the server is away. */
async function reopen(
  { open, signal, cursor }: Following,
  maxFailures: number,
  atOnce = false,
): Promise<IncomingMessage> {
  for (let failures = 1; ; failures++) {
    if (!atOnce || failures > 1) await sleep(Math.max(cursor.retryMs, backoff(RECONNECT, failures)), { signal });
    signal.throwIfAborted();
    const response = await open(cursor.lastEventId).catch((error) => {
      if (failures >= maxFailures) throw error;
    });
    if (!response) continue;
    const { statusCode = 0, headers } = response;
    if (statusCode === 200 && isEventStream(headers)) return response;
    response.resume();
    if (!isTransient(statusCode) || failures >= maxFailures) {
      throw new Error(`its response broke off, and resuming it got HTTP ${statusCode}`);
    }
  }
}

/** The messages of a request's response, resumed for as long as the server's event ids allow. */
export async function* resumed(first: IncomingMessage, open: OpenStream, signal: AbortSignal): AsyncGenerator<Message> {
  const cursor: StreamCursor = { retryMs: RETRY_MS };
  for (let stream = first; ; stream = await reopen({ open, signal, cursor }, MAX_FAILURES)) {
    yield* untilItEnds(stream, cursor);
    if (cursor.lastEventId === undefined) return;
  }
}

/** Follows the stream of messages that the server initiates, for as long as it offers one. */
export async function follow(open: OpenStream, signal: AbortSignal, take: (message: Message) => void): Promise<void> {
  const cursor: StreamCursor = { retryMs: RETRY_MS };
  try {
    for (let isFirst = true; ; isFirst = false) {
      const stream = await reopen({ open, signal, cursor }, Infinity, isFirst);
      for await (const message of untilItEnds(stream, cursor)) take(message);
    }
  } catch {
    // It offers none, or the session is over.
  }
}
