import type { IncomingHttpHeaders } from 'node:http';
import { unescape as decode } from 'node:querystring';
import type { JsonObject } from '../../core/json.js';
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

/** What a server may quote of a header's value: it drops a scheme such as `Bearer`, a cookie's name, quotes and encodings. */
function partsOf(value: string): string[] {
  const basic = /^basic\s+(\S+)$/i.exec(value)?.[1];
  if (basic) {
    const [user = '', ...password] = Buffer.from(basic, 'base64').toString().split(':');
    return [basic, password.join(':') || user];
  }
  return value
    .split(/[\s;,"]+/)
    .flatMap((word) => [word.replace(/^[\w.-]{1,15}=(?=[^=])/, ''), word.replace(/^[^=]*=/, '')])
    .flatMap((part) => [part, decode(part)]);
}

/** The credentials in the gateway's own settings: its URL's user and password, and headers and parameters named as secrets. */
export function secretsIn({ username, password, searchParams }: URL, headers: IncomingHttpHeaders): string[] {
  const login = Buffer.from(`${decode(username)}:${decode(password)}`).toString('base64');
  const valuesIn = (pairs: Iterable<[string, unknown]>) =>
    [...pairs]
      .filter(([name]) => secrecyOf(name) ?? secrecyOf(`_${name.toUpperCase().replaceAll('-', '_')}`))
      .map(([, value]) => String(value));
  // A `+` in a query is a space to some servers, and not to others.
  const query = valuesIn(searchParams).flatMap((value) => [value, value.replaceAll(' ', '+')]);
  return [...query, ...[`Basic ${login}`, ...query, ...valuesIn(Object.entries(headers))].flatMap(partsOf)];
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
    // Longest first, since one may begin with another.
    const patterns = [...new Set([...this.#tokens, ...this.#lasting])]
      .sort((a, b) => b.length - a.length)
      .map(patternOf);
    if (patterns.length > 0) this.#pattern = new RegExp(patterns.join('|'), 'gi');
  }

  text(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, '[token]') : text;
  }

  /** For a message that `text` would break, as where a credential of digits is quoted as a number. */
  json(value: JsonObject): JsonObject {
    const masked = JSON.stringify(value).replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/g, (literal) => {
      const plain = String(JSON.parse(literal));
      const text = this.text(plain);
      return text === plain ? literal : JSON.stringify(text);
    });
    return JSON.parse(masked);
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
