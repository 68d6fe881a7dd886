import { expect, test } from 'vitest';
import { durationInWords, parseDuration, toMilliseconds } from './duration.js';

test.each([
  [0, 0],
  [1.2, 2],
  [Infinity, 36_500 * 86_400_000],
  ['0', 0],
  ['300ms', 300],
  ['1.25s', 1250],
  [' 1 H 30m ', 5_400_000],
  ['1w1d', 8 * 86_400_000],
])('%j is %d milliseconds', (duration, milliseconds) => {
  expect(parseDuration(duration)).toBe(milliseconds);
});

test.each([-1, Number.NaN, null, '', '5', 'h', '-1s', '1h and a bit', '1.s'])('%j is no duration', (duration) => {
  expect(parseDuration(duration)).toBeUndefined();
});

test('an option that is no duration is refused by name', () => {
  expect(toMilliseconds('0', 'wait')).toBe(0);
  const message = 'wait must be a duration such as "300ms", "50s" or "4h", not "soon".';
  expect(() => toMilliseconds('soon', 'wait')).toThrow(expect.objectContaining({ code: 'misuse', message }));
});

test.each([
  [1, '1 millisecond'],
  [1500, '1500 milliseconds'],
  [90_000, '90 seconds'],
  [60_000, '1 minute'],
  [86_400_000, '24 hours'],
  [172_800_000, '2 days'],
])('%d is %s', (milliseconds, words) => {
  expect(durationInWords(milliseconds)).toBe(words);
});
