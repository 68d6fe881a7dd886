// For a program that is not listed, a word is a secret if it looks like a chosen password, or if it has a digit and
// stands where a password does. An id looks just like a key, and to hide one misleads a reviewer, so `-k` or `-t` says nothing
// except in a login.

import { AMONG_OPERANDS, commandBefore } from './command.js';
import { type Look, lookOf } from './look.js';
import { canHideInText, readsAsOperand } from './meaning.js';
import { namesTarget } from './names.js';
import { TAKES_NAME } from './other-programs.js';
import { either, inOrder } from './patterns.js';
import { type Findings, matchesOf, type Span } from './span.js';

/** Words that say that a command handles a secret, in a subcommand, a flag or a program's name. */
const NAMES_SECRET = new RegExp(
  either(
    /pass(?:w|ph|code|\b)|pwd?\b|psk|\bpin\b/,
    /secret|token|cred|licen[cs]e|key(?:s?\b|chain|store|ring)/,
    /(?<!o)auth(?!or\b)|log-?[io]n|sign-?in|unlock|unseal|crypt(?!setup)/,
  ),
  'i',
);
const NAMES_ACCOUNT = /user|account|admin|connect|join|register|wifi|vpn|\s-[uUhH]\s|--(?:host|server)/i;
const VERB = either(
  /rm|del|delete|remove|destroy|drop|purge|forget/,
  /revoke|rotate|disable|expire|kill|stop|cancel/,
  /get|show|describe|inspect|list|attach|generic/,
);
/** What follows such a verb is what it acts on. */
const NAMES_TARGET = inOrder([/[\s:-]/, VERB, /(?![^\s:-])/], 'i');
const TEXT_TOOL = either(
  /[ef]?grep|rg|ag|sed|awk|jq|yq|diff|head|tail|wc|sort|uniq|cut|tr/,
  /git|gpg2?|apt-key|go|cargo|pytest|jest|vitest/,
  /echo|printf|test|ls|cd|mkdir|touch|pwsh|powershell(?:\.exe)?/,
  /xxd|od|base\d\d|(?:md5|sha\d*)sum/,
);
/** These take patterns, code, revisions, key ids and text, and no secrets. */
const TAKES_TEXT = inOrder([/(?:^|[\s/(])/, TEXT_TOOL, /(?:\s|$)/], 'i');
const LAUNCH_FLAGS = '(?: -[ugilpoFJ] [^\\s-]\\S*| -\\w+)*';
/** The next word is a program, a host or a here-string. */
const BEFORE_NON_ARGUMENT = new RegExp(
  `(?:^|\\s)(?:(?:<<<|sudo|nohup|npx|bunx|uvx|(?:ba|z)?sh|python[\\d.]*|node|ssh)${LAUNCH_FLAGS}|ssh${LAUNCH_FLAGS} [^\\s-]\\S*) +$`,
);
/** A program and its arguments, as against a line of code or of a table. */
const IS_COMMAND = inOrder([
  /^\s*(?:[$>] |-? ?(?:run|command): |RUN )?/, // A prompt, or what leads a command in CI or a Dockerfile.
  /(?:\w+=\S* +)*/, // Variables.
  /[a-z./~][\w./~+-]*/, // The program.
  /(?: +(?![=:{(])[^\s(){}]+)* *$/, // Its arguments.
]);
export const PIPES_TO_CODE =
  /(?<!--)\beval\s|\|\s{0,9}(?:sudo )?(?:xargs|(?:ba|z|da)?sh|python[\d.]*|node|perl|ruby)\b/;

const mayHoldSecret = (command: string) => !TAKES_TEXT.test(command) && !AMONG_OPERANDS.test(command);

/** Whether the word after this is an argument that names no program, host or thing to act on. */
export const mayTakeSecret = (command: string) =>
  mayHoldSecret(command) && !BEFORE_NON_ARGUMENT.test(command) && !NAMES_TARGET.test(command);

const speaksOfLogin = (command: string) => NAMES_SECRET.test(command) || NAMES_ACCOUNT.test(command);

/** The secrets in a few words that a command reads on its standard input, one to a line. */
export function inputByLook(input: string, offset: number, command: string): Span[] {
  if (!/^\S{8,300}$/.test(input) || !command || !mayHoldSecret(`${command} `) || NAMES_TARGET.test(command)) return [];
  return [...input.matchAll(/(?<=^|\\n)(?:[a-z][\w.-]*:)?([^\\]+)/g)].flatMap(({ 0: line, 1: word = '', index }) => {
    const [look, end] = [lookOf(word), offset + index + line.length];
    // Hex may be a hash.
    const needsCue = look === 'word' || /^[\da-f]+$/.test(word);
    return look && (!needsCue || speaksOfLogin(command)) ? { start: end - word.length, end } : [];
  });
}

const PASSWORD_FLAG = /^[-/](?:[pPwW]|[a-z]p|pas|\w*pwd?)$/;
/** A flag that is about a secret, and whose value may be its name or its id. */
const ABOUT_SECRET =
  /(?:id|name|file|path|type|keys|secrets?|add|rm|(?:^-?|ssh|gpg|kms|host|cache|object|public)-key)$/i;

const LOGS_IN = /\slog-?in\s/;
/** A subcommand that sets or takes a password: `user:password`, `upwd` and `+login`. */
const PASSWORD_SUBCOMMAND = /\S +(?:(?:[a-z]+:)?[a-z]*(?:passw(?:or)?d|passphrase|pwd)|\+login) (?:\w\S* )?$/;
const MAY_HAVE_SUBCOMMAND = /(?:passw(?:or)?d|passphrase|pwd|\+login) (?:\w\S* )?$/;
/** Such a subcommand that is neither a program nor English, and then a user. */
const SUBCOMMAND_AND_USER = /(?::[a-z]*passw(?:or)?d| upwd|\+login) \w\S* $/;
/** The letters after which many programs take `user:password`. An image's tag and a volume follow others. */
const CREDENTIALS_FLAG = /^-[aAcCn]$/;

const hasBothCases = (word: string) => /[a-z]/.test(word) && /[A-Z]/.test(word);

function isAnnounced(look: Look, word: string, flag: string, command: string): boolean {
  if (NAMES_SECRET.test(flag))
    return !ABOUT_SECRET.test(flag) && !namesTarget(flag) && (look !== 'word' || !/key/i.test(flag));
  if (/^-[tk]$/.test(flag)) return LOGS_IN.test(command) && (look !== 'word' || hasBothCases(word));
  if (!PASSWORD_FLAG.test(flag)) return false;
  return (
    look !== 'word' ||
    (((/p/i.test(flag) && /[A-Z]/.test(word)) || speaksOfLogin(command)) && !TAKES_NAME.test(command))
  );
}

/** `--name=`, `name=`, `-p` and `/p:`. */
const ATTACHED_FLAG = either(
  /--?[a-zA-Z][\w.-]{0,40}=/,
  /[a-z]\w{0,40}=/,
  /-[a-z](?=[A-Z\d])|-[A-Z]/,
  /\/[a-zA-Z]{1,9}:/,
);
const QUOTE_AND_USER = /["']?(?:[a-z][\w.-]{0,40}[:,%](?!\/))?/;
const QUOTED_OR_BARE = either(/(?<=["'])[^\s"'`]{8,64}(?=["'])/, /[^\s"'`;&|<>()\\]{8,64}/);
/** A word with a digit: the flag that it is attached to or the user that leads it, and then the rest. */
const CANDIDATE = inOrder(
  [
    /(?<=[ \t])(?=\S{0,99}\d)/,
    `(${ATTACHED_FLAG.source})?(${QUOTE_AND_USER.source})(${QUOTED_OR_BARE.source})`,
    /(?![^\s"';&|)])/,
  ],
  'g',
);

const PASSWORD_BEFORE_HOST = either(
  /[^\s"'`;&|<>()\\/:]{8,64}/,
  /(?<=:)[\w+/=]{8,64}(?=@[a-z][\w-]{0,62}\.[a-z])/, // Base64, where a domain tells it from `github:owner/repo@branch`.
);

/** `ada:pw@host` and `ada/pw@host`, where a digit or a capital tells it from a path or an image. */
const BEFORE_HOST = inOrder(
  [
    /(?<= ["']?(?:\w{1,40}\/(?=\w+:))?\w{1,40}[:/])/, // The user, perhaps after a domain.
    `(?=[^\\s@]{0,63}\\d)(${PASSWORD_BEFORE_HOST.source})`,
    /@(?!sha\d|v?\d+(?:\.\d+){0,2}(?![\d.])|latest|main|master)(?=\w)/, // A host, and not a digest, a version or a branch.
  ],
  'g',
);

/** Passwords between a user and a host, with no scheme before them. */
export function beforeHost(text: string): Findings | undefined {
  if (!text.includes('@')) return undefined;
  const secrets = [...matchesOf(BEFORE_HOST, text)].flatMap(({ 1: word = '', index }) => {
    const isSecret = /[A-Z]/.test(word) || (lookOf(word) ?? 'word') !== 'word';
    const command = isSecret && !readsAsOperand(word) ? commandBefore(text, index, 300) : '';
    return IS_COMMAND.test(command) && mayHoldSecret(command) ? { start: index, end: index + word.length } : [];
  });
  return { secrets, slots: [] };
}

const FLAG_BEFORE = /\s(--?[a-zA-Z][\w.-]*|\/[a-z]{1,2})(?: |\\\r?\n)+$/;

/** Secrets among the arguments of any program. */
export function byLook(text: string): Findings | undefined {
  let found: Findings | undefined;
  for (const { 0: whole, 1: attached, 2: lead = '', 3: word = '', index } of matchesOf(CANDIDATE, text)) {
    const before = text.slice(Math.max(0, index - 80), index);
    const flag = attached?.replace(/[=:]$/, '') ?? FLAG_BEFORE.exec(before)?.[1];
    const mayBeOperand = !flag && (hasBothCases(word) ? MAY_HAVE_SUBCOMMAND : SUBCOMMAND_AND_USER).test(before);
    // Most words with a digit are neither a flag's value nor a chosen password, and a large file has very many.
    const look = flag || mayBeOperand || /[!@#%^&$]/.test(word) ? lookOf(word) : undefined;
    // In `ada%pw`, only the end is the password.
    if (!look || /^[a-z]+%/.test(word) || !canHideInText(word, 'certain')) continue;
    const command = commandBefore(text, index, 300);
    if (!IS_COMMAND.test(command) || !mayHoldSecret(command) || BEFORE_NON_ARGUMENT.test(command)) continue;
    const followsUser = /[:,%]$/.test(lead) && /^-[uU]$|user/.test(flag ?? '');
    const isSecret =
      (look === 'password' && (flag ? !/^-[ce]$/.test(flag) : !NAMES_TARGET.test(command))) ||
      (look === 'generated' && followsUser) ||
      (lead.endsWith(':') && CREDENTIALS_FLAG.test(flag ?? '') && hasBothCases(word)) ||
      (mayBeOperand && PASSWORD_SUBCOMMAND.test(command) && !NAMES_TARGET.test(command)) ||
      (flag !== undefined && isAnnounced(look, word, flag, command));
    if (!isSecret) continue;
    if (!found && PIPES_TO_CODE.test(text)) return undefined;
    found ??= { secrets: [], slots: [] };
    const end = index + whole.length;
    found.secrets.push({ start: end - word.length, end, variable: /(\w+) +$/.exec(command)?.[1] });
  }
  return found;
}
