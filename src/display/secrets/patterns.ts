// Builds a long pattern from parts that have names. A string is taken as a pattern's source.

type Part = RegExp | string;

const sourceOf = (part: Part) => (typeof part === 'string' ? part : part.source);

/** Any one of the parts, as a group. */
export const either = (...parts: Part[]) => new RegExp(`(?:${parts.map(sourceOf).join('|')})`);

/** The parts one after another. None may have a `|` outside a group. */
export const inOrder = (parts: Part[], flags?: string) => new RegExp(parts.map(sourceOf).join(''), flags);

/** One word of a command, without quotes around it. */
export const WORD = '[^\\s;&|<>()`]{1,200}';

/** What parts two words in a shell. */
export const GAP = /(?:[ \t]|\\\r?\n){1,40}/y;

/** A pattern that begins at a word, and in which a space stands for whatever parts two words in a shell. */
export function spaced(source: string, flags?: string): RegExp {
  return new RegExp(`\\b(?:${source.replaceAll(' ', `${GAP.source}(?![ \\t])`)})`, flags);
}
