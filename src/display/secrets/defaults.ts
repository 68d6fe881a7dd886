// In `${NAME:-word}`, the word stands in the variable's place, and is a secret if it would be one there.
import { execAt, matchAt, matchesOf, type Span } from './span.js';

const DEFAULT = /\$\{([A-Za-z_]\w{0,100}):?([-=])([^\s"'`$;&|<>(){}\\]+)\}/g;
const VARIABLE = /\$\{?(\w+)/g;

export function readMoreThanOnce(text: string): Set<string> {
  const [seen, again] = [new Set<string>(), new Set<string>()];
  for (const { 1: name = '' } of text.matchAll(VARIABLE)) (seen.has(name) ? again : seen).add(name);
  return again;
}

/** The defaults in which `find` sees a secret when each is put in its variable's place. It must give its spans in order. */
export function inDefaults(text: string, find: (text: string) => Span[]): Span[] {
  const defaults = [...matchesOf(DEFAULT, text)];
  if (defaults.length === 0) return [];
  const found = find(text.replace(DEFAULT, '$3'));
  const reused = readMoreThanOnce(text);
  let [dropped, next] = [0, 0];
  return defaults.flatMap(({ 0: whole, 1: name = '', 2: operator, 3: word = '', index }) => {
    const from = index - dropped;
    dropped += whole.length - word.length;
    while ((found[next]?.end ?? Infinity) <= from) next++;
    const secret = found[next];
    // With `=` the variable keeps the word, and another command may act on it.
    if (!secret || secret.start >= from + word.length || (operator === '=' && reused.has(name))) return [];
    const shift = index + whole.length - 1 - word.length - from;
    return { start: Math.max(secret.start, from) + shift, end: Math.min(secret.end, from + word.length) + shift };
  });
}

const AFTER_OPERATOR = /(?<=\$\{\w{1,100}:(?:[-=+?][ \t\\"']{0,44}|(?=[-+?])))/y;

/** In `${TOKEN:+destroy}` the word is no value under a name. It stands wherever the variable does. */
export const isInExpansion = (text: string, offset: number) => execAt(AFTER_OPERATOR, text, offset) !== null;

export const COMMAND_START = /(?:^|(?<!\\\r?)[;&\n])[ \t]{0,40}/.source;
export const NO_OP = /:(?: "?\$\{[^{}\n]{1,300}\}"?){0,20} "?/.source;
const SETS_DEFAULT = new RegExp(`(?<=${COMMAND_START}${NO_OP})\\$\\{\\w{1,100}:?=`, 'y');

/** `: ${NAME:=word}` is an assignment, and no use of the variable. */
export const onlySetsDefault = (text: string, offset: number) => matchAt(SETS_DEFAULT, text, offset) !== '';
