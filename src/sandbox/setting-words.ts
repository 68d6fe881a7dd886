// The paths and names that a variable or a setting spells. A word too many costs a check, and one too few a program that runs unasked.
import { delimiter } from 'node:path';
import { homeDirectory } from '../util/home.js';

/** With `~` and variables filled in, as a shell does, and many programs do for a path in their settings. */
export const expanded = (text: string): string =>
  text
    .replace(/(?<![\w/.-])~([\w.-]*)(?=\/|$)/g, (whole, user) =>
      !user || user === process.env.USER ? homeDirectory() : whole,
    )
    .replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare, braced) => process.env[bare ?? braced] ?? whole);

/** A path that is joined to its option, as in `-F/path` and `@/path`. */
const JOINED_PATH = /^(?:-\w*|@)([/~].*)/s;

/** With each `${NAME:-default}` filled in. */
const withDefaults = (text: string): string =>
  text.replace(/\$\{(\w+):?[-=]((?:\$\{\w+\}|[^{}])*)\}/g, (_, name, otherwise) => process.env[name] || otherwise);

const SHELL_WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s=!;&|<>()`"'])+/gs;
const QUOTED = /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/gs;

const unquoted = (word: string): string =>
  word.replace(QUOTED, (_, double, single, escaped) => double?.replace(/\\(["\\$`])/g, '$1') ?? single ?? escaped);

/** What is quoted can be a command again, as in `sh -c '…'` and `"$(…)"`, so its words count too. */
function shellWords(text: string): string[] {
  const words = [text, ...text.split(/\$\(|`/).slice(1)].flatMap((command) => command.match(SHELL_WORD) ?? []);
  return [...new Set(words)].flatMap((word) => {
    const bare = unquoted(word);
    return bare === word ? word : [bare, ...shellWords(bare)];
  });
}

/** The words of a setting that is a path, a list of paths or a shell command. */
export function wordsIn(value: string): string[] {
  const written = withDefaults(value);
  const text = expanded(written);
  // A shell does not split the home directory at a space, but does split a variable that holds a command.
  const ofShell = [...shellWords(text), ...shellWords(written).map(expanded)];
  const words = [...text.split(delimiter), ...text.split(/[\s:=,'"]/), ...ofShell];
  const joined = words.flatMap((word) => JOINED_PATH.exec(word)?.[1] ?? []).map(expanded);
  return [...new Set([...words, ...joined])];
}
