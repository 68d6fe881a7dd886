/** A word after expansion, as far as that can be known before the command runs. */
export interface Argument {
  /** Its value, if that is known. */
  readonly text: string | undefined;
  /** How it was written, for messages. */
  readonly source: string;
  /** What an unknown value is sure to start with. */
  readonly prefix?: string;
  /** It stands for the file names that match this wildcard, in which a backslash quotes. */
  readonly wildcard?: string;
  /** It stands for files that a search finds. All their last names match `name`, and some may match `sought`. */
  readonly found?: { readonly under: readonly Argument[]; readonly name?: string; readonly sought?: readonly string[] };
  /** Oddly named files or links could make it mean other files than those found. */
  readonly loose?: boolean;
  /** It may become any number of words. */
  readonly splits?: boolean;
  readonly numeric?: boolean;
  /** It is a commit's hash, a range that ends in one, or nothing at all. */
  readonly revision?: boolean;
  /** It is a branch's name, or nothing at all. That is one word with no wildcard, but it may look like a flag. */
  readonly branch?: boolean;
  /** For `name=value` after `export` and its kin, the value. */
  readonly assigns?: Argument;
  /** It names the pipe of a process substitution. */
  readonly pipe?: boolean;
}

/** What a program is given on its standard input, or prints. `undefined` is anything else. */
export type Stream =
  | { text: string }
  | { revision: true }
  | { branch: true }
  | { number: true }
  | { file: Argument }
  | { names: Argument; separator: '\n' | '\0' }
  | undefined;

/** What is known of the output of a command that may not run. A word that was counted on could then be missing. */
export function perhaps(output: Stream): Stream {
  return output && ('text' in output || 'number' in output) ? undefined : output;
}

/** The plain name of a variable. */
export const NAME = /^[A-Za-z_]\w*$/;

export const NUMBER: Argument = { text: undefined, source: 'a number', numeric: true };

export function literal(text: string): Argument {
  return { text, source: text };
}

export function unknown(source: string): Argument {
  return { text: undefined, source };
}

/** Positional parameters of which nothing is known. */
export const ANY_WORDS: Argument = { ...unknown('$@'), splits: true };

export const HERE = literal('.');

export function isNumeric(argument: Argument): boolean {
  return argument.text === undefined ? argument.numeric === true : /^\s*[-+]?(?:\d[\w#]*)?\s*$/.test(argument.text);
}

/** Whether a word that is not known could be, or could bring with it, a flag. */
export function mayBeFlag(argument: Argument): boolean {
  if (argument.text !== undefined || argument.numeric || argument.found) return false;
  if (argument.wildcard !== undefined) return argument.wildcard.startsWith('-');
  return argument.splits === true || !argument.prefix || argument.prefix.startsWith('-');
}

/** Text from a command, short enough to stand in a sentence. Masking cannot recognise half a secret, so it is cut before any value. */
export function quoted(text: string): string {
  if (text.length <= 60) return `"${text}"`;
  const start = text.slice(0, 60).replace(/(?<=[\s:=]).*|[\w-]*$/s, '');
  return `"${start.toWellFormed()}…"`;
}

export function notAName(source: string): string {
  return `${quoted(source)} is not the plain name of a variable`;
}
