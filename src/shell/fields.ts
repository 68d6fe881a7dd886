import { escapeWildcard, hasWildcard } from '../files/glob/syntax.js';
import type { Argument } from './argument.js';

/** Longer values are taken as unknown, so that doubling a variable again and again costs nothing. */
const MAX_LENGTH = 1 << 18;

/** In a word's outline, these stand for a hash and for a branch's name. */
const [HASH, BRANCH] = ['\0', '\x01'];
const NAMED = '\\w[\\w/~^-]*';
const COMMIT = `(?:${HASH}|(?:origin|upstream)/${BRANCH})(?:[~^]\\d*)*`;
/** Revisions and ranges of them. None starts like a flag or names a file, even if what is not known is empty. */
const REVISIONS = new RegExp(`^(?:${COMMIT}|(?:${COMMIT}|${NAMED})\\.{2,3}(?:${COMMIT}|${BRANCH}|${NAMED})?)$`);

/** Joins the pieces of one word into the arguments that it becomes. */
export class Fields {
  readonly #source: string;
  /** An assignment's value is neither split nor matched against files. */
  readonly #whole: boolean;
  readonly #done: Argument[] = [];
  #pieces: { text: string; pattern?: string }[] = [];
  #unknown: Argument | undefined;
  /** The current argument as `REVISIONS` reads it. Any other unknown piece is a space. */
  #outline = '';

  constructor(source: string, whole: boolean) {
    this.#source = source;
    this.#whole = whole;
  }

  quoted(text: string): void {
    this.#add(text);
  }

  /** Text as it was typed, with its backslashes. */
  bare(typed: string): void {
    const pattern = typed.replace(/\\(.)/gs, (pair, character) => (character === '\n' ? '' : pair));
    if (pattern) this.#add(pattern.replace(/\\(.)/gs, '$1'), this.#whole ? undefined : pattern);
  }

  /** The result of an expansion. */
  value(value: Argument, inQuotes: boolean): void {
    const intact = inQuotes || this.#whole;
    if (value.text !== undefined) {
      if (intact) this.#add(value.text);
      else this.#split(value.text, value);
    } else if (value.wildcard !== undefined && (intact || !value.loose)) {
      this.#add('', value.wildcard);
    } else {
      this.#outline += value.revision ? HASH : value.branch ? BRANCH : ' ';
      this.#addUnknown(value, !intact && !value.numeric);
    }
  }

  /** Ends the current argument, if one has begun. */
  end(): void {
    if (this.#unknown) this.#done.push({ ...this.#unknown, revision: REVISIONS.test(this.#outline) || undefined });
    else if (this.#pieces.length > 0) this.#done.push(this.#known());
    this.#outline = '';
    this.#pieces = [];
    this.#unknown = undefined;
  }

  finish(): Argument[] {
    this.end();
    return this.#done;
  }

  #split(text: string, value: Argument): void {
    if (text.includes('\\') || text.length > 4096) {
      this.#outline += ' ';
      this.#addUnknown({ text: undefined, source: value.source }, true);
      return;
    }
    for (const [index, piece] of text.split(/[ \t\n]+/).entries()) {
      if (index > 0) this.end();
      if (piece) this.#add(piece, piece);
    }
  }

  #add(text: string, pattern?: string): void {
    this.#outline += text.length > 200 || (text === '' && pattern) ? ' ' : text;
    if (!this.#unknown) this.#pieces.push(pattern === undefined ? { text } : { text, pattern });
    else if (text || pattern) this.#addUnknown({ text: undefined, source: '' }, /[*?[]/.test(pattern ?? ''));
  }

  #addUnknown(value: Argument, splits: boolean): void {
    const source = this.#source;
    if (this.#unknown) {
      this.#unknown = { text: undefined, source, prefix: this.#unknown.prefix, splits: splits || this.#unknown.splits };
      return;
    }
    const before = this.#known();
    if (before.text === '' && !(value.found && splits))
      this.#unknown = { ...value, wildcard: undefined, source, splits };
    else if (before.text === '') this.#unknown = { ...value, source, splits, loose: true };
    else this.#unknown = { text: undefined, source, prefix: before.text, splits: splits || before.splits };
  }

  #known(): Argument {
    const source = this.#source;
    let text = '';
    for (const piece of this.#pieces) text += piece.text;
    if (text.length > MAX_LENGTH) return { text: undefined, source, splits: true };
    if (!this.#pieces.some((piece) => piece.pattern !== undefined && /[*?[]/.test(piece.pattern)))
      return { text, source };
    const wildcard = this.#pieces.map((piece) => piece.pattern ?? escapeWildcard(piece.text)).join('');
    return hasWildcard(wildcard) ? { text: undefined, source, wildcard, splits: true } : { text, source };
  }
}
