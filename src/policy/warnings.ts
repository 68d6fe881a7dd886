// What is probably a slip, and still lets a policy load.
import type { KeyPath, Mistake } from '../config/mistake.js';
import { listOf, type OneOrMore } from '../config/one-or-more.js';
import { DECISIONS } from '../core/verdict.js';
import { renamingOf } from '../hosts/index.js';
import { HOOKS_NAMESPACE } from '../hosts/tools/mapping.js';
import { misspellingIn } from '../shell/misspelling.js';
import { strayIn } from '../shell/stray-text.js';
import { hookToolMeant, PLAIN_READING } from './as-meant.js';
import type { Matcher, PolicyDocument } from './document.js';
import { nameDoubt, pathDoubt } from './doubts.js';
import { about, ineffective, placed, type TextKey, textsOf } from './mistakes.js';

function textDoubt(key: TextKey, text: string): string | undefined {
  if (key === 'path') return pathDoubt(text);
  if (key === 'command') return strayIn(PLAIN_READING.command(text));
  return key === 'host' ? undefined : nameDoubt(text, key);
}

function* doubtfulTexts(matcher: Matcher, place: KeyPath, restrictive: boolean): Generator<Mistake> {
  for (const { key, text, at } of textsOf(matcher, place)) {
    const message = restrictive ? about(key, text, textDoubt(key, text)) : ineffective(key, text);
    if (message) yield { at, message };
  }
}

/** Tools that go by a coding agent's own name, which hooks replace. */
function* renamedTools(matcher: Matcher, place: KeyPath, restrictive: boolean): Generator<Mistake> {
  for (const [name, at] of placed(matcher.tool, [...place, 'tool'])) {
    const ours = renamingOf(name)?.as;
    if (!ours) continue;
    const result = restrictive && hookToolMeant(name, matcher) ? `stands for every "${ours}"` : 'matches none';
    yield { at, message: `among a coding agent's calls, "${name}" ${result}. Did you mean "${ours}"?` };
  }
}

function* misspeltCommands({ command }: Matcher, place: KeyPath): Generator<Mistake> {
  for (const [text, at] of placed(command, [...place, 'command'])) {
    const message = misspellingIn(PLAIN_READING.command(text));
    if (message) yield { at, message };
  }
}

/** Only a warning, since one policy may serve Windows machines too. */
function* driveLetters({ path }: Matcher, place: KeyPath): Generator<Mistake> {
  if (process.platform === 'win32') return;
  for (const [text, at] of placed(path, [...place, 'path'])) {
    if (/^[A-Za-z]:\//.test(text))
      yield { at, message: `the path "${text}" has a drive letter, and matches nothing on this system.` };
  }
}

function* doubtsAbout(
  matchers: OneOrMore<Matcher> | undefined,
  at: KeyPath,
  restrictive: boolean,
  isCoding: boolean,
): Generator<Mistake> {
  for (const [matcher, place] of placed(matchers, at)) {
    const { namespace, except } = matcher;
    const isForHooks = namespace === undefined ? isCoding : listOf(namespace).includes(HOOKS_NAMESPACE);
    yield* doubtfulTexts(matcher, place, restrictive);
    if (isForHooks) yield* renamedTools(matcher, place, restrictive);
    yield* misspeltCommands(matcher, place);
    yield* driveLetters(matcher, place);
    yield* doubtsAbout(except, [...place, 'except'], !restrictive, isForHooks);
  }
}

/** What lets nothing more through, or may be right after all: no entry lists all that its program takes. */
export function* warningsIn({ rules = [], extends: bases }: PolicyDocument): Generator<Mistake> {
  const isCoding = listOf(bases).some((base) => /^coding(?:-\w+)?$/.test(base));
  for (const [index, rule] of rules.entries()) {
    for (const decision of DECISIONS)
      yield* doubtsAbout(rule[decision], ['rules', index, decision], decision !== 'allow', isCoding);
  }
}
