// Secrets that are known by the words around them, and not by their own shape.

import { afterNames } from './after-name.js';
import { inBraces } from './connection-strings.js';
import { isInExpansion } from './defaults.js';
import { afterProgramFlags } from './programs/flags.js';
import { amongProgramOperands } from './programs/operands.js';
import { followsOwnFlag } from './programs/other-programs.js';
import { storedSecrets } from './programs/secret-stores.js';
import type { Findings, NamedSecret } from './span.js';
import { sentByExpect } from './stdin/expect.js';
import { onStandardInput } from './stdin/secrets.js';
import { byLook } from './unlisted/arguments.js';
import { beforeHost } from './unlisted/before-host.js';
import { besideUser, keyAsUser } from './unlisted/conventions.js';

function except({ secrets, slots }: Findings, isExcepted: (start: number) => boolean): Findings {
  return { secrets: secrets.filter(({ start }) => !isExcepted(start)), slots: slots.filter((at) => !isExcepted(at)) };
}

const FINDERS = [
  (text: string) => except(afterNames(text), (start) => isInExpansion(text, start)),
  (text: string) => except(afterProgramFlags(text), (start) => followsOwnFlag(text, start)),
  besideUser,
  keyAsUser,
  amongProgramOperands,
  storedSecrets,
  onStandardInput,
  sentByExpect,
  byLook,
  beforeHost,
  inBraces,
];

const findingsIn = (text: string): Findings[] => FINDERS.map((find) => find(text));

/** Every offset at which a secret could stand, in order. */
export function slotsIn(text: string): number[] {
  return findingsIn(text)
    .flatMap(({ slots }) => slots)
    .sort((a, b) => a - b);
}

export function secretsByContext(text: string): NamedSecret[] {
  const found = findingsIn(text).flatMap(({ secrets }) => secrets);
  const ends = new Set(found.map(({ end }) => end));
  // In `mysql -psecret shop`, `secret` is the password, and does not announce another.
  const followsPassword = (start: number) =>
    ends.has(start - 1) && /\s-p(?!ass|w)\w+ $/.test(text.slice(Math.max(0, start - 100), start));
  return found.filter(({ start }) => !followsPassword(start));
}
