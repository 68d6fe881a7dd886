// Programs trim, unescape and search their words in ways of their own, so a quiet read has only words that leave them no room.
import type { StrictArguments } from './strict-flags.js';

/** A name goes into the path of an API, where `..` leads to another. `__complete` starts a program's shell completion. */
const NAME = /^(?!__|.*\.\.)[\w.,:/=@*+-]*$/;

/** The flags whose values are not names. */
const TAKES_TEXT =
  /^--(format|output|query|filters?|filter-pattern|prefix|selector|field-selector|sort-by|for|since|until)$/;

/** Before it parses its arguments, kubectl finds `--kuberc=` and `-v=` anywhere in a word. A kuberc can set any flag. */
const INNER_FLAG = /.-(-[\w-]*|v)=/s;

/** The kubectl that comes with gcloud first skips the flags that it does not know, and so reads `-l -1sURL` as `-s URL`. */
const LIKE_SHORT_FLAGS = /^-(?!\d+$)[\s\d]/;

export function hasPlainWords(argv: readonly string[], flags: StrictArguments['flags'], names: string[]): boolean {
  const values = flags.flatMap(([flag, value]) => (TAKES_TEXT.test(flag) ? [] : value));
  const holdsFlag = (word: string) => INNER_FLAG.test(word) || LIKE_SHORT_FLAGS.test(word);
  return [...names, ...values].every((name) => NAME.test(name)) && !argv.some(holdsFlag);
}
