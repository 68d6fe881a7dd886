import { dirname, resolve } from 'node:path';
import { isWithinAny } from './programs.js';

const TEMPORARY = /\/(tmp|run\/current-system)\b[^\s'"`:;|&<>()$*]*/g;
const MADE_IN_TEMP =
  /(?:>\|? *|(?:\b(?:tee|touch|mkdir)(?: +-\w+)*| -o| --output)[ =]+)['"]?(\/tmp\/[^\s'"`:;|&<>()$*]+)/g;

/**
 * The paths in the machine's `/tmp` that a command names, which it is shown read-only. One that it plainly makes is
 * left out, or an old `/tmp/test.log` of the user's would fail `npm test > /tmp/test.log`.
 */
export function temporaryPathsRead(words: readonly string[], values: (string | undefined)[]): string[] {
  const made = [...words.join(' ').matchAll(MADE_IN_TEMP)].map(([, path]) => resolve(path as string));
  const entries = made.filter((path) => dirname(path) === '/tmp');
  const pathsIn = (text = '') => text.match(TEMPORARY) ?? [];
  return [
    ...words.flatMap((word) => pathsIn(word)).filter((path) => !isWithinAny(path, entries)),
    ...values.flatMap((value) => pathsIn(value)),
  ];
}
