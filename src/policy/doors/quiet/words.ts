// Programs trim, unescape and search their words in ways of their own, so a quiet read has only words that leave them no room.
import type { StrictArguments } from '../strict-flags.js';

/**
 * With no `:`, `@` or `=`, it cannot be an address, an ARN or a file to load. In the path of an API, `..` leads to
 * another, and `__complete` starts a program's shell completion.
 */
export const isName = (word: string): boolean => /^(?!__|.*\.\.)[\w.,/-]*$/.test(word);

/** What the flags take whose value is not a name. */
const TAKES: [flag: RegExp, value: RegExp][] = [
  // These only choose among the user's own settings.
  [/^--((kube-)?context|profile)$/, /^(?!__)[\w.:/@+-]*$/],
  [/^--(since(-time)?|until)$/, /^[\w.: +-]*$/],
  [/^--(format|output|query|filters?|filter-pattern|prefix|(field-)?selector|sort-by|for)$/, /^/],
];

/** Before it parses its arguments, kubectl finds `--kuberc=` and `-v=` anywhere in a word. A kuberc can set any flag. */
const INNER_FLAG = /.-(-[\w-]*|v)=/s;

/** The kubectl that comes with gcloud first skips the flags that it does not know, and so reads `-l -1sURL` as `-s URL`. */
const LIKE_SHORT_FLAGS = /^-(?!\d+$)[\s\d]/;

export function hasPlainWords(argv: readonly string[], flags: StrictArguments['flags'], names: string[]): boolean {
  const fits = ([flag, value]: [string, string]) =>
    TAKES.find(([name]) => name.test(flag))?.[1].test(value) ?? isName(value);
  const holdsFlag = (word: string) => INNER_FLAG.test(word) || LIKE_SHORT_FLAGS.test(word);
  return names.every(isName) && flags.every(fits) && !argv.some(holdsFlag);
}
