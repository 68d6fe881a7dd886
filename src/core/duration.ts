import { HoldpointError } from './errors.js';

/** Milliseconds since the epoch, by the store's clock. */
export type Instant = number;

/** Milliseconds, or text such as `'300ms'`, `'4h'` and `'1h30m'`. */
export type Duration = number | string;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS = { w: 7 * DAY, d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };
const PART = /(\d+(?:\.\d+)?) ?(ms|s|m|h|d|w) ?/gy;
const LONGEST = 36_500 * DAY;

/** Whole milliseconds, or `undefined` for what is not a duration. Text needs a unit, unless it is `'0'`. */
export function parseDuration(duration: unknown): number | undefined {
  if (typeof duration === 'number') return duration >= 0 ? Math.min(Math.ceil(duration), LONGEST) : undefined;
  if (typeof duration !== 'string') return undefined;
  const text = duration.trim().toLowerCase();
  if (text === '0') return 0;
  const parts = [...text.matchAll(PART)];
  if (text === '' || parts.map(([part]) => part).join('') !== text) return undefined;
  return parseDuration(parts.reduce((sum, [, n, unit]) => sum + Number(n) * UNITS[unit as keyof typeof UNITS], 0));
}

export function toMilliseconds(duration: Duration, name: string): number {
  const milliseconds = parseDuration(duration);
  if (milliseconds !== undefined) return milliseconds;
  throw new HoldpointError(
    'misuse',
    `${name} must be a duration such as "300ms", "50s" or "4h", not "${String(duration)}".`,
  );
}

const WORDS: [string, number][] = [
  ['day', DAY],
  ['hour', HOUR],
  ['minute', MINUTE],
  ['second', SECOND],
];

/** An exact duration in words: `24 hours`, `30 days`, `90 seconds`. */
export function durationInWords(milliseconds: number): string {
  const fits = ([word, size]: [string, number]) =>
    milliseconds % size === 0 && !(word === 'day' && milliseconds === DAY);
  const [word, size] = WORDS.find(fits) ?? ['millisecond', 1];
  const count = milliseconds / size;
  return `${count} ${word}${count === 1 ? '' : 's'}`;
}
