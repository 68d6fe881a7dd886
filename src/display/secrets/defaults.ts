// In `${NAME:-word}`, the word stands in the variable's place, and is a secret if it would be one there.
import { commandBefore } from './command.js';
import { canHideInText, isUnlikeCommand } from './meaning.js';
import { secrecyOf } from './names.js';
import { type Findings, matchAt, matchesOf, type NamedSecret, type Span } from './span.js';
import { mayTakeSecret } from './unlisted.js';
import { ValueReader } from './value.js';

const DEFAULT = /\$\{([A-Za-z_]\w{0,100}):?([-=])([^\s"'`$;&|<>(){}\\]+)\}/g;
const VARIABLE = /\$\{?(\w+)/g;

function readMoreThanOnce(text: string): Set<string> {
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

/** The findings, less those that read `${TOKEN:+destroy}` as a name and its value. The word stands wherever the variable does. */
export function outsideExpansions(found: Findings | undefined, text: string): Findings | undefined {
  const isOutside = (start: number) => {
    AFTER_OPERATOR.lastIndex = start;
    return !AFTER_OPERATOR.test(text);
  };
  return (
    found && { secrets: found.secrets.filter(({ start }) => isOutside(start)), slots: found.slots.filter(isOutside) }
  );
}

const COMMAND_START = /(?:^|(?<!\\\r?)[;&\n])[ \t]{0,40}/.source;
const NO_OP = /:(?: "?\$\{[^{}\n]{1,300}\}"?){0,20} "?/.source;
const SETS_DEFAULT = new RegExp(`(?<=${COMMAND_START}${NO_OP})\\$\\{\\w{1,100}:?=`, 'y');

/** `: ${NAME:=word}` is an assignment, and no use of the variable. */
export const onlySetsDefault = (text: string, offset: number) => matchAt(SETS_DEFAULT, text, offset) !== '';

const ANY_DEFAULT = /(\$\{([A-Za-z_]\w{0,100}):?([-=])(["']?))([^"'`$\\{}\n]{1,200})\4\}/g;
const ECHO = /echo [\w :=-]{0,80}(?:"[\w :=-]{0,80})?/.source;
const ASSIGNMENT = /(?:export |local )?(\w{1,100})\+?="?/.source;
/** Captures the command up to an expansion, and the variable that it sets. */
const SIMPLE_LEAD = new RegExp(`(?<=${COMMAND_START}(${NO_OP}|${ECHO}|${ASSIGNMENT}))`, 'y');
const TAKES_OUTPUT = /[|>`]|[$<]\(/;
/** A variable that no program reads by itself: one capital, or lower-case letters. zsh reads `path`. */
export const OWN_NAME = /[A-Z]\d?|[a-z]{1,30}(?<!path)/.source;
const IS_OWN_NAME = new RegExp(`^(?:${OWN_NAME})$`);

function isWholeArgument(text: string, start: number, end: number): boolean {
  const command = commandBefore(text, start, 300).replace(/"$/, '');
  return /(?:^|[^<>\s] +|=)$/.test(command) && /^"?(?:$|[\s;&|)])/.test(text.substr(end, 2)) && mayTakeSecret(command);
}

/**
 * The defaults of variables that are named as secrets. Any argument can be dressed so, as in `terraform ${TOKEN:-destroy}`,
 * so the word must reach no program, or be unlike anything that a program acts on.
 */
export function* underSecretVariables(text: string, isUsed: (name: string) => boolean): Iterable<NamedSecret> {
  const quotes = new ValueReader(text);
  let [reused, takesOutput]: [Set<string>?, boolean?] = [];
  for (const { 0: whole, 1: opening = '', 2: name = '', 3: operator, 5: word = '', index } of matchesOf(
    ANY_DEFAULT,
    text,
  )) {
    const secrecy = secrecyOf(name);
    if (!secrecy || !canHideInText(word, secrecy)) continue;
    reused ??= readMoreThanOnce(text);
    takesOutput ??= TAKES_OUTPUT.test(text);
    SIMPLE_LEAD.lastIndex = index;
    const [, lead = '', target] = SIMPLE_LEAD.exec(text) ?? [];
    const isKept = target ? IS_OWN_NAME.test(target) || secrecyOf(target) : lead.startsWith(':') || !takesOutput;
    // `$_` is the last argument of the command before.
    if (isUsed(target ?? '_')) continue;
    const isInert = lead && isKept && !quotes.isInQuotes(index - lead.length);
    if (!isInert && !(isUnlikeCommand(word) && isWholeArgument(text, index, index + whole.length))) continue;
    const keepsWord = operator === '=' && (reused.has(name) || onlySetsDefault(text, index));
    if (keepsWord && isUsed(name)) continue;
    const start = index + opening.length;
    yield { start, end: start + word.length, variable: keepsWord ? name : target };
  }
}
