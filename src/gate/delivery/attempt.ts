import type { Setback } from '../../core/delivery.js';
import { durationInWords, HOUR, SECOND } from '../../core/duration.js';
import { messageOf } from '../../core/errors.js';
import { maskText } from '../../display/mask.js';
import type { Attempt } from './channel.js';

export const DEFAULT_TIMEOUT = 15 * SECOND;
const LONGEST_DETAIL = 300;

/** Thrown by a channel that knows more than that it failed. After any other error, it is tried again with back-off. */
export class DeliveryError extends Error {
  override readonly name = 'DeliveryError';
  /** A rate limit: the milliseconds for which nothing should be sent. */
  readonly retryAfter: number | undefined;
  /** Only a change of set-up will help, so the channel counts as failed at once. */
  readonly permanent: boolean;

  constructor(message: string, { retryAfter, permanent = false }: Omit<Setback, 'detail'> = {}) {
    super(message);
    this.retryAfter = retryAfter;
    this.permanent = permanent;
  }
}

export function setbackOf(error: unknown): Setback {
  const detail = maskText(messageOf(error)).slice(0, LONGEST_DETAIL);
  if (!(error instanceof DeliveryError)) return { detail };
  const { retryAfter, permanent } = error;
  if (retryAfter === undefined) return { detail, permanent };
  return { detail, retryAfter: Math.ceil(Math.min(Math.max(retryAfter || 0, SECOND), HOUR)) };
}

/** Rejects when the time is up or `closing` aborts, whether or not the work heeds its signal. */
export async function attempt<T>(
  work: (attempt: Attempt) => T | Promise<T>,
  timeout: number,
  closing?: AbortSignal,
): Promise<T> {
  closing?.throwIfAborted();
  const ending = new AbortController();
  const { signal } = ending;
  const close = () => ending.abort(closing?.reason);
  const timer = setTimeout(() => ending.abort(new Error(`no reply in ${durationInWords(timeout)}`)), timeout);
  closing?.addEventListener('abort', close);
  try {
    return await new Promise<T>((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason));
      Promise.resolve(work({ signal })).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    closing?.removeEventListener('abort', close);
  }
}
