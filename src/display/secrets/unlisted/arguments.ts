// For a program that is not listed, a word is a secret if it looks like a chosen password, or if it has a digit and
// stands where a password does. An id looks just like a key, and to hide one misleads a reviewer, so `-k` or `-t` says nothing
// except in a login.

import { commandBefore } from '../command.js';
import { canHideInText } from '../meaning.js';
import { namesTarget } from '../names.js';
import { either, inOrder } from '../patterns.js';
import { TAKES_NAME } from '../programs/other-programs.js';
import { type Findings, matchesOf, noFindings } from '../span.js';
import {
  BEFORE_NON_ARGUMENT,
  IS_COMMAND,
  mayHoldSecret,
  NAMES_SECRET,
  NAMES_TARGET,
  PIPES_TO_CODE,
  speaksOfLogin,
} from './cues.js';
import { type Look, lookOf } from './look.js';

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

const FLAG_BEFORE = /\s(--?[a-zA-Z][\w.-]*|\/[a-z]{1,2})(?: |\\\r?\n)+$/;

/** Secrets among the arguments of any program. */
export function byLook(text: string): Findings {
  const found = noFindings();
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
    const end = index + whole.length;
    found.secrets.push({ start: end - word.length, end, variable: /(\w+) +$/.exec(command)?.[1] });
  }
  return found.secrets.length > 0 && PIPES_TO_CODE.test(text) ? noFindings() : found;
}
