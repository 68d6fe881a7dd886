import { commandBefore } from '../command.js';
import { readsAsOperand } from '../meaning.js';
import { either, inOrder } from '../patterns.js';
import { type Findings, matchesOf, noFindings } from '../span.js';
import { IS_COMMAND, mayHoldSecret } from './cues.js';
import { lookOf } from './look.js';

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
export function beforeHost(text: string): Findings {
  if (!text.includes('@')) return noFindings();
  const secrets = [...matchesOf(BEFORE_HOST, text)].flatMap(({ 1: word = '', index }) => {
    const isSecret = /[A-Z]/.test(word) || (lookOf(word) ?? 'word') !== 'word';
    const command = isSecret && !readsAsOperand(word) ? commandBefore(text, index, 300) : '';
    return IS_COMMAND.test(command) && mayHoldSecret(command) ? { start: index, end: index + word.length } : [];
  });
  return { secrets, slots: [] };
}
