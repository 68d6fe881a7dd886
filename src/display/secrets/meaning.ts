// Whoever writes a call also chooses what looks like a secret in it. These tell a value that only
// proves who is calling from one that says what the call does, which a reviewer must see.
import { ACTS_ON_OPERANDS } from './command.js';
import type { Secrecy } from './names.js';
import { either } from './patterns.js';

const PROGRAM = either(
  ACTS_ON_OPERANDS,
  /sudo|eval|exec|sh|bash|zsh|python3?|node|perl|ruby/,
  /curl|wget|ssh|nc|git|npm|npx|docker|kubectl|terraform|aws/,
  /reboot|shutdown|poweroff|halt|mkfs/,
  /drop (?:table|database)|delete from/,
).source;
const STARTS_PROGRAM = new RegExp(`^${PROGRAM}\\s|[;&|]${PROGRAM}(?![\\w-])`, 'i');
const SUBSTITUTION = /[<>]\([a-z./]|\$\{/;
const SHELL_SYNTAX = either(
  /[;&|<>\n]|\$\(|`/, // An operator or a substitution.
  /\s[-/~$.]\S|\s[/~.*]$/, // A flag, a path or a variable as a further word.
  /\w\(/, // A call.
  /:\/\/|@[\w-]{1,63}\.\w/, // An address.
);
/** A variable or a placeholder, which holds no secret itself. */
const REFERENCE = /^(?:\$[A-Z_][A-Z\d_]*|\$[a-z_]+|\$\d|%\w+%|\{\{.*|<[\w -]+>|\[masked\])$/;
const PLACE = either(
  /^[/~]$|^~?\/[\w.*/ -]*$/, // From the root or the home.
  /^\.\.?(?:\/|$)|\/\.\.(?:\/|$)/, // From here, or by way of a parent.
  /^[a-zA-Z]:\\/, // On a Windows drive.
  /^[a-zA-Z][a-zA-Z\d+]{1,20}:\/\//, // A URL.
  /^@[/~.]/, // A file, as curl names one.
  /^[*?.]+$/, // A wildcard.
);
const USER_AT = /[\w.+=-]{1,64}@/.source;
const DOTTED_NAME = /(?:[a-z\d_-]{1,63}\.){1,8}[a-z]{2,12}/.source;
export const IP_ADDRESS = /\d{1,3}(?:\.\d{1,3}){3}/.source;
const HOST_OR_FILE = new RegExp(`^(?:${USER_AT})?(?:${DOTTED_NAME}|${IP_ADDRESS})(?:[:/]|$)`);
/** A name in a path that is a word, words joined by capitals, a number or empty. */
const PLAIN_SEGMENT = /(?:^|\/)(?:[a-z_-]{3,99}|(?:[A-Z][a-z]{1,30}){2,9}|[A-Z][a-z]{2,99}|\d{0,99})(?:\/|$)/;
/** A generated password may hold a `*`. A pattern for files has one at an end, or has a directory or an extension. */
const GENERATED_WITH_STAR = /^(?=.{0,63}[a-z])(?=.{0,63}[A-Z])(?=.{0,63}\d)[\w!@#%^][\w!@#%^*+=-]{6,62}[\w!@#%^=]$/;
const KEYWORD = /^(?:-|stdin|true|false|null|nil|none|undefined|await|new|yield|function|string|str|number|boolean)$/i;

/** Whether it has the mix of characters that generated secrets have, and words and paths lack. */
export function looksRandom(value: string): boolean {
  const sample = value.slice(0, 200);
  const share = (pattern: RegExp) => (sample.match(pattern)?.length ?? 0) / sample.length;
  return sample.length >= 20 && /^[\w+/=-]+$/.test(sample) && share(/[A-Z\d]/g) > 0.25 && share(/\//g) < 0.15;
}

export function looksLikeCredential(value: string): boolean {
  return looksRandom(value) || (/^\S{4}/.test(value) && /\d|\S:\S/.test(value) && !/\s/.test(value));
}

export const hasCasesAndDigit = (word: string) => /[a-z]/.test(word) && /[A-Z]/.test(word) && /\d/.test(word);

/** One word that nobody would name a program or a statement, for where the text might be run instead. */
export function isUnlikeCommand(value: string): boolean {
  const isMixed = /[!@#%^]/.test(value) || hasCasesAndDigit(value);
  return isMixed && /^\w[\w!@#%^+.:-]{5,200}=*$/.test(value) && !readsAsOperand(value);
}

function substitutes(value: string): boolean {
  const opening = value.indexOf('$(');
  return (
    SUBSTITUTION.test(value) ||
    (opening >= 0 && value.includes(')', opening)) ||
    value.indexOf('`') < value.lastIndexOf('`')
  );
}

function readsAsCommand(value: string): boolean {
  return substitutes(value) || STARTS_PROGRAM.test(value) || (/\s/.test(value) && SHELL_SYNTAX.test(value));
}

/** Whether it could be a host, an address, a file or a flag, were the name before it only a decoy. */
export function readsAsOperand(value: string): boolean {
  // A path with a digit in it still has a plain word for a directory or a file, as `src/App2` has and `aB3/x9` has not.
  const mayBePath = value.includes('/') && (!/\d/.test(value) || PLAIN_SEGMENT.test(value));
  return isSurelyOperand(value) || (mayBePath && !looksRandom(value));
}

/** For after a flag that names a password, where a slash alone does not make a path. */
export function isSurelyOperand(value: string): boolean {
  // A flag can be made to look random, as `-oProxyCommand=A/BCDEFGH` does.
  if (value.startsWith('-')) return true;
  if (GENERATED_WITH_STAR.test(value)) return false;
  return HOST_OR_FILE.test(value) || (/^\$|\*|^[~.]*\/|\/[^/]*\.\w{1,5}$/.test(value) && !looksRandom(value));
}

/** Whether a value that stands under a secret's name can be hidden without hiding anything else. */
export function canHide(value: string, secrecy: Secrecy): boolean {
  if (value === '' || KEYWORD.test(value) || REFERENCE.test(value) || readsAsCommand(value)) return false;
  if (PLACE.test(value) && !looksRandom(value)) return false;
  if (secrecy === 'possible') return looksLikeCredential(value);
  return secrecy === 'certain' || !/^[\d._,]+$/.test(value);
}

/** In the middle of a text, it may be closed beyond the value's end. */
const OPENS_SUBSTITUTION = /\$\(|`/;

export function canHideInText(value: string, secrecy: Secrecy): boolean {
  return !OPENS_SUBSTITUTION.test(value) && canHide(value, secrecy);
}
