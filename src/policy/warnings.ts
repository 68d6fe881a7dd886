// What is probably a slip, and still lets a policy load.
import { existsSync } from 'node:fs';
import type { KeyPath, Mistake } from '../config/mistake.js';
import { listOf, type OneOrMore } from '../config/one-or-more.js';
import { DECISIONS } from '../core/verdict.js';
import { renamingOf } from '../hosts/index.js';
import { HOOKS_NAMESPACE } from '../hosts/tools/mapping.js';
import { misspellingIn } from '../shell/misspelling.js';
import { hookToolMeant, PLAIN_READING } from './as-meant.js';
import type { Matcher, PolicyDocument } from './document.js';
import { about, ineffective, placed, textsOf } from './mistakes.js';

/** A file can have each of these in its name, so none stops a policy from loading. */
const pathDoubts = (): [RegExp, string][] => [
  [/[a-z][\p{Pd}\u2212](?<!-)\w/u, 'has a typographic dash. If "-" is meant, type that'],
  [/[a-z][\p{sc=Cyrl}\p{sc=Grek}]|[\p{sc=Cyrl}\p{sc=Grek}][a-z]/u, 'mixes Latin letters with their lookalikes'],
  [/(?<!\\) [/.]|\* \*|\*\. |^[-*•] /, 'has a space that may not be meant'],
  [
    /(?:\w\$|\.\+|[/.]%|\*\.)$|%(?:[2357][\dA-F]|40)|\*\.\/|\.\(\w+\)$|\.\[[a-z]{3,}\]$|\[\*\*\]/,
    'may be in a notation other than a glob',
  ],
];

function pathDoubt(pattern: string): string | undefined {
  const doubt = pathDoubts().find(([found]) => found.test(pattern));
  return doubt ? `may never match: it ${doubt[1]}` : rareCharacterIn('path', pattern);
}

function toolDoubt(name: string): string | undefined {
  const isBetweenSlashes = /^\/.+\/[a-z]?$/.test(name);
  return isBetweenSlashes
    ? 'may never match: it looks like a regular expression. Write a glob, with "*" and "{a,b}"'
    : rareCharacterIn('tool', name);
}

/** Where no slip is recognised, punctuation that few files and tools have in their names is still worth a word. */
function rareCharacterIn(key: 'path' | 'tool', text: string): string | undefined {
  const literal = text.replace(/\\.|\[[^\]]*\]|\{[^}]*\}|^[A-Za-z]:\/| \| (?=[\w ]+\.\w+$)/g, '');
  const found = (key === 'path' ? /[;:|<>=^"`]|,(?! )/ : /[\s;,|<>=^"'`()!#&]/).exec(literal)?.[0];
  return found && `matches only a name with "${found}" in it. If that is meant, write "[${found}]" in its place`;
}

/** One policy may serve Linux and macOS machines. */
const USUAL_AT_ROOT =
  /^(?:Applications|Library|System|Users|Volumes|private|boot|etc|home|media|mnt|nix|opt|proc|root|run|snap|srv|sys|tmp|usr|var|s?bin|dev|lib\d*)$/i;

/** In a `.gitignore`, a leading slash stands for the project's top. */
function rootDoubt(path: string): string | undefined {
  const [, top, name] = /^(\/+([\w.-]+))(?:\/|$)/.exec(path) ?? [];
  if (!top || !name || USUAL_AT_ROOT.test(name) || existsSync(top)) return undefined;
  return `starts at the file system's root, which has no "${name}". For the workspace's, write "${path.replace(/^\/+/, './')}"`;
}

function textDoubt(key: string, text: string): string | undefined {
  if (key === 'path') return pathDoubt(text) ?? rootDoubt(text);
  return key === 'tool' ? toolDoubt(text) : undefined;
}

function* doubtsAbout(
  matchers: OneOrMore<Matcher> | undefined,
  at: KeyPath,
  restrictive: boolean,
  isCoding: boolean,
): Generator<Mistake> {
  for (const [matcher, place] of placed(matchers, at)) {
    const { command, path, tool, namespace, except } = matcher;
    for (const { key, text, at } of textsOf(matcher, place)) {
      const message = restrictive ? about(key, text, textDoubt(key, text)) : ineffective(key, text);
      if (message) yield { at, message };
    }
    const isForHooks = namespace === undefined ? isCoding : listOf(namespace).includes(HOOKS_NAMESPACE);
    for (const [name, at] of isForHooks ? placed(tool, [...place, 'tool']) : []) {
      const ours = renamingOf(name)?.as;
      const result = restrictive && hookToolMeant(name, matcher) ? `stands for every "${ours}"` : 'matches none';
      if (ours) yield { at, message: `among a coding agent's calls, "${name}" ${result}. Did you mean "${ours}"?` };
    }
    for (const [text, at] of placed(command, [...place, 'command'])) {
      const message = misspellingIn(PLAIN_READING.command(text));
      if (message) yield { at, message };
    }
    // One policy may serve Windows machines too.
    for (const [text, at] of process.platform === 'win32' ? [] : placed(path, [...place, 'path'])) {
      if (/^[A-Za-z]:\//.test(text))
        yield { at, message: `the path "${text}" has a drive letter, and matches nothing on this system.` };
    }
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
