// How a call uses its variables. One that decides what the call does is never masked.
import { slotsIn } from './by-context.js';
import { onlySetsDefault } from './defaults.js';
import { canHideInText, looksLikeCredential, readsAsOperand } from './meaning.js';
import { matchesOf, type NamedSecret } from './span.js';
import { ValueReader } from './value.js';

const VARIABLE_USE =
  /(?:\$\{?|\$env:|%|\bprintenv |\b(?:environ|getenv|env|ENV)(?:\.get)?[.[(]\\?["']?)([A-Za-z_]\w*)/g;
/** A flag such as `--eval` runs only its own value. */
export const RUNS_TEXT = /(?<!--)\b(?:eval|xargs)\s|\$\{!|\|\s{0,9}(?:sudo )?(?:ba|z|da)?sh\b/;

const COPY = /(?<!\w)(\w+)\+?="?\$\{?(\w+)/g;

/** How a call reads a variable: only to pass it on as a secret, or in a way that decides what it does. */
export type Uses = Map<string, 'passed' | 'used'>;

/** A variable that no program reads by itself: one capital, or lower-case letters. zsh reads `path`. */
export const OWN_NAME = /[A-Z]\d?|[a-z]{1,30}(?<!path)/.source;

/** Adds the variables that a text reads. */
export function noteUses(text: string, uses: Uses): void {
  if (text.search(VARIABLE_USE) < 0) return;
  const slots = slotsIn(text);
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
export function* passedAsSecrets(text: string, uses: Uses): Iterable<NamedSecret> {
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
