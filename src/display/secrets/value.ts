import { matchAt, type Span } from './span.js';

export interface Value extends Span {
  quoted: boolean;
}

const OPENING_QUOTE = /\\{0,3}["']/y;
const QUOTED = { '"': /[^"\\\n]*(?:\\.[^"\\\n]*){0,4096}/y, "'": /[^'\n]*/y };
const QUOTED_WITH_ESCAPES = /[^"'\\\n]*/y;
/** Ends where a shell, a URL's query or a list would end it. */
const BARE = /(?![[{])[^\s"'`;&|<>(){}\\,]+/y;
const BARE_TO_END_OF_WORD = /(?![[{])[^\s"'`;&|<>()\\]+/y;

/** Reads the values in one text. It follows the quotes, so it is quickest when asked from left to right. */
export class ValueReader {
  readonly #text: string;
  #position = 0;
  /** The quotes that are open there, outermost first. */
  #open = '';

  constructor(text: string) {
    this.#text = text;
  }

  /** `alone`: the value ends a line of settings, where commas and braces are ordinary characters. */
  read(offset: number, alone = false): Value {
    const text = this.#text;
    const opening = matchAt(OPENING_QUOTE, text, offset);
    const start = offset + opening.length;
    // In `echo "token=";evil;"x"` the quote closes a string, and what follows it is outside.
    if (opening && !this.#closes(start - 1)) {
      const body = opening === '"' || opening === "'" ? QUOTED[opening] : QUOTED_WITH_ESCAPES;
      const end = start + matchAt(body, text, start).length;
      if (text.startsWith(opening, end)) return { start, end, quoted: true };
    }
    const bare = matchAt(alone ? BARE_TO_END_OF_WORD : BARE, text, start);
    const beginsSubstitution = bare.endsWith('$') && /[({]/.test(text[start + bare.length] ?? '');
    return { start, end: start + bare.length - (beginsSubstitution ? 1 : 0), quoted: false };
  }

  isInQuotes(offset: number): boolean {
    return this.#openAt(offset) !== '';
  }

  #closes(offset: number): boolean {
    return this.#openAt(offset).includes(this.#quoteAt(offset));
  }

  #openAt(offset: number): string {
    const text = this.#text;
    for (; this.#position < offset; this.#position++) {
      const quote = this.#quoteAt(this.#position);
      const depth = quote ? this.#open.indexOf(quote) : -1;
      this.#open = depth < 0 ? this.#open + quote : this.#open.slice(0, depth);
      if (text[this.#position] === '\n') this.#open = '';
    }
    return this.#open;
  }

  /** An escaped quote pairs only with another escaped one. */
  #quoteAt(offset: number): string {
    const character = this.#text[offset];
    if (character !== '"' && character !== "'") return '';
    return this.#text[offset - 1] === '\\' ? '\\' : character;
  }
}
