import type { IncomingHttpHeaders } from 'node:http';
import { unescape as decode } from 'node:querystring';
import { secrecyOf } from '../../display/secrets/names.js';

/** A shorter one could be an ordinary part of a message. */
const SHORTEST = 16;
const MOST_REMEMBERED = 32;

/** Servers escape a token's punctuation: in JSON, in JSON within JSON, or as in a URL. */
function patternOf(token: string): string {
  return token.replace(/^[^a-z\d]+/i, '').replace(/[^a-z\d]/gi, (sign) => {
    const hex = sign.charCodeAt(0).toString(16).padStart(2, '0');
    return `(?:\\\\*\\x${hex}|(?:\\\\+u00|%)${hex})`;
  });
}

/** The credentials in the gateway's own settings: its URL's user and password, and headers and parameters named as secrets. */
export function secretsIn({ username, password, searchParams }: URL, headers: IncomingHttpHeaders): string[] {
  const [user, pass] = [decode(username), decode(password)];
  const named = [...Object.entries(headers), ...searchParams]
    .filter(([name]) => secrecyOf(name) ?? secrecyOf(`_${name.toUpperCase().replaceAll('-', '_')}`))
    // Without a scheme such as `Bearer`, or a cookie's name.
    .flatMap(([, value]) => String(value).split(/[\s;,]+/))
    .map((word) => word.replace(/^[\w.-]{1,15}=(?=[^=])/, ''));
  return [...named, pass || user, Buffer.from(`${user}:${pass}`).toString('base64')];
}

/**
 * A server may quote a token, as in an error, and a client that had it could go around the gateway.
 * Earlier tokens are masked too, because a refresh need not end them.
 */
export class TokenMask {
  #tokens: string[] = [];
  readonly #lasting: string[];
  #pattern: RegExp | undefined;

  constructor(lasting: string[]) {
    this.#lasting = lasting.filter((secret) => secret.replace(/^[^a-z\d]+/i, '').length >= SHORTEST);
    this.#compile();
  }

  add(token: string): void {
    if (token.length < SHORTEST || this.#tokens.includes(token)) return;
    this.#tokens = [token, ...this.#tokens].slice(0, MOST_REMEMBERED);
    this.#compile();
  }

  #compile(): void {
    const patterns = [...this.#tokens, ...this.#lasting].map(patternOf);
    if (patterns.length > 0) this.#pattern = new RegExp(patterns.join('|'), 'gi');
  }

  text(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, '[token]') : text;
  }

  headers(headers: IncomingHttpHeaders): IncomingHttpHeaders {
    const masked = (value: string | string[] = '') =>
      Array.isArray(value) ? value.map((each) => this.text(each)) : this.text(value);
    return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, masked(value)]));
  }

  /** Holds back a chunk's last word, which may be the start of a token. An event ends in a line break, so none is delayed. */
  async *body(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    const masked = (text: string) => Buffer.from(this.text(text), 'latin1');
    let rest = '';
    for await (const chunk of chunks) {
      const end = chunk.findLastIndex((byte) => byte <= 0x20) + 1;
      if (end > 0) yield masked(rest + chunk.toString('latin1', 0, end));
      rest = (end > 0 ? '' : rest) + chunk.toString('latin1', end);
    }
    yield masked(rest);
  }
}
