import { inBraces } from './braced.js';
import { besideUser, keyAsUser } from './conventions.js';
import { inDefaults, OWN_NAME, onlySetsDefault, outsideExpansions, underSecretVariables } from './defaults.js';
import { inEncodedUrls } from './encoded-url.js';
import { sentByExpect } from './expect.js';
import { afterProgramFlags } from './flags.js';
import { inLists } from './lists.js';
import { canHideInText, looksLikeCredential, readsAsOperand } from './meaning.js';
import { afterNames } from './named.js';
import { amongProgramOperands } from './operands.js';
import { withoutOtherPrograms } from './other-programs.js';
import { passwordEnds, withoutHosts } from './password-end.js';
import { quotedPasswords } from './quoted-password.js';
import { inPgpassLines, shapedSecrets } from './shapes.js';
import { type Findings, matchesOf, merged, type NamedSecret, type Span } from './span.js';
import { onStandardInput } from './stdin.js';
import { storedSecrets } from './stored.js';
import { beforeHost, byLook } from './unlisted.js';
import { ValueReader } from './value.js';

const VARIABLE_USE =
  /(?:\$\{?|\$env:|%|\bprintenv |\b(?:environ|getenv|env|ENV)(?:\.get)?[.[(]\\?["']?)([A-Za-z_]\w*)/g;
/** A flag such as `--eval` runs only its own value. */
const RUNS_TEXT = /(?<!--)\b(?:eval|xargs)\s|\$\{!|\|\s{0,9}(?:sudo )?(?:ba|z|da)?sh\b/;

const COPY = /(?<!\w)(\w+)\+?="?\$\{?(\w+)/g;

/** How a call reads a variable: only to pass it on as a secret, or in a way that decides what it does. */
export type Uses = Map<string, 'passed' | 'used'>;

const FINDERS = [
  (text: string) => outsideExpansions(afterNames(text), text),
  (text: string) => withoutOtherPrograms(afterProgramFlags(text), text),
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

const namedSecrets = (text: string): Findings[] => FINDERS.flatMap((find) => find(text) ?? []);

function secretsIn(text: string): NamedSecret[] {
  const found = namedSecrets(text).flatMap(({ secrets }) => secrets);
  const ends = new Set(found.map(({ end }) => end));
  // In `mysql -psecret shop`, `secret` is the password, and does not announce another.
  const followsPassword = (start: number) =>
    ends.has(start - 1) && /\s-p(?!ass|w)\w+ $/.test(text.slice(Math.max(0, start - 100), start));
  return found.filter(({ start }) => !followsPassword(start));
}

/** Adds the variables that a text reads. */
export function noteUses(text: string, uses: Uses): void {
  if (text.search(VARIABLE_USE) < 0) return;
  const slots = namedSecrets(text)
    .flatMap(({ slots }) => slots)
    .sort((a, b) => a - b);
  let next = 0;
  for (const { 1: name = '', index } of text.matchAll(VARIABLE_USE)) {
    if (onlySetsDefault(text, index)) continue;
    while ((slots[next] ?? Infinity) < index) next++;
    uses.set(name, slots[next] === index ? (uses.get(name) ?? 'passed') : 'used');
  }
  // What is copied to a variable that is used is itself used.
  for (const { 1: to = '', 2: from = '' } of [...text.matchAll(COPY)].reverse()) {
    if (uses.get(to) === 'used') uses.set(from, 'used');
  }
}

/** Whether the call's use of a variable makes its value part of what the call does. */
export function isActedOn(value: string, use: 'passed' | 'used' | undefined): boolean {
  return use === 'used' || (use === 'passed' && (/\s/.test(value) || readsAsOperand(value)));
}

const OWN_VARIABLE = new RegExp(`(?<=(?:^|[;&\\n(]) {0,40}(?:export |local )?)(${OWN_NAME})\\+?=`, 'g');

/** The values of variables whose names say nothing, and which the call uses only as secrets. */
function* passedAsSecrets(text: string, uses: Uses): Iterable<NamedSecret> {
  if (uses.size === 0 || RUNS_TEXT.test(text)) return;
  const values = new ValueReader(text);
  for (const { 0: lead, 1: variable = '', index } of matchesOf(OWN_VARIABLE, text)) {
    if (uses.get(variable) !== 'passed') continue;
    const { start, end } = values.read(index + lead.length, true);
    const value = text.slice(start, end);
    if (text[end] !== '(' && looksLikeCredential(value) && canHideInText(value, 'certain'))
      yield { start, end, variable };
  }
}

function secretsAsWritten(text: string, uses: Uses): Span[] {
  const named = [
    ...secretsIn(text),
    ...inLists(text, secretsIn),
    ...passedAsSecrets(text, uses),
    ...underSecretVariables(text, (name) => uses.get(name) === 'used'),
  ];
  const runsText = named.length > 0 && RUNS_TEXT.test(text);
  const isInert = ({ start, end, variable = '', isOwnArgument }: NamedSecret) => {
    const value = text.slice(start, end);
    const mayBeRun = runsText && (/\s/.test(value) || (!isOwnArgument && /^[a-z]+$/.test(value)));
    return !isActedOn(value, uses.get(variable)) && !mayBeRun;
  };
  const shaped = withoutHosts(shapedSecrets(text), text);
  return merged([
    ...shaped,
    ...passwordEnds(text),
    ...quotedPasswords(text),
    ...inEncodedUrls(text),
    ...inPgpassLines(text),
    ...named.filter(isInert),
  ]);
}

/** Where the secrets in a text are, in order. */
export function findSecrets(text: string, uses: Uses): Span[] {
  const find = (written: string) => secretsAsWritten(written, uses);
  return merged([...find(text), ...inDefaults(text, find)]);
}
