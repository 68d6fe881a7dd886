import type { Span } from './span.js';

export const betweenOperators = (text: string) => text.matchAll(/[^;&|<>()]+/g);

/** The stretches of a password that can be masked. A shell's operators in it stay visible. */
export function* piecesOf(password: string, offset: number): Iterable<Span> {
  if (/\$[({]|^\$[A-Z_]+$|\/\.\.\/|:\/\//.test(password)) return;
  // A shell would end the URL at an operator, so a word after one may be a program or a file.
  for (const { 0: piece, index } of betweenOperators(password)) {
    if (index === 0 || !/^[a-z.~]+\d?$|[${/\\]/.test(piece))
      yield { start: offset + index, end: offset + index + piece.length };
  }
}
