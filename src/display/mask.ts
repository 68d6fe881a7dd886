import { isJsonObject, type Json, type JsonObject, MASK } from '../core/json.js';
import { type Scan, scan } from './secrets/find.js';
import { canHide } from './secrets/meaning.js';
import { describes, type Secrecy, secrecyOf } from './secrets/names.js';
import type { Span } from './secrets/span.js';

/** No secret can be told in less. */
const SHORTEST = 2;
const SCHEME = /^(?:Bearer|Basic|Token) +/i;

export function replaceSpans(text: string, spans: readonly Span[]): string {
  const kept = spans.map(({ start }, index) => text.slice(spans[index - 1]?.end ?? 0, start));
  return [...kept, text.slice(spans.at(-1)?.end ?? 0)].join(MASK);
}

/** Masks one value. Its strings are read together, because one may run a variable that another sets. */
export class Masker {
  readonly #scans = new Map<string, Scan>();
  readonly #used = new Set<string>();

  constructor(whole: Json) {
    this.#read(whole);
  }

  secretsIn(text: string): Span[] {
    return text.length < SHORTEST ? [] : this.#scan(text).secrets(this.#used);
  }

  /** `secrecy`: that of the name which the value stands under. */
  mask(value: Json, secrecy?: Secrecy): Json {
    if (typeof value === 'string') return this.#string(value, secrecy);
    if (typeof value === 'number') return secrecy === 'certain' ? MASK : value;
    if (Array.isArray(value)) {
      return value.map((item, index) => this.mask(item, secrecy ?? this.#secrecyInList(value, index)));
    }
    return isJsonObject(value) ? this.#object(value, secrecy) : value;
  }

  #read(value: Json): void {
    if (typeof value === 'string') {
      if (/[$%]|env/i.test(value)) for (const name of this.#scan(value).uses) this.#used.add(name);
    } else if (typeof value === 'object' && value !== null) {
      for (const item of Object.values(value)) this.#read(item);
    }
  }

  #scan(text: string): Scan {
    const known = this.#scans.get(text) ?? scan(text);
    if (this.#scans.size < 1000) this.#scans.set(text, known);
    return known;
  }

  #string(text: string, secrecy?: Secrecy): string {
    // Cookies are the one kind of secret that is written with semicolons and spaces.
    const bare =
      secrecy &&
      text
        .trim()
        .replace(SCHEME, '')
        .replace(/; (?=[\w.-]{1,100}=)/g, '');
    if (secrecy && canHide(bare ?? '', secrecy)) return MASK;
    const spans = this.secretsIn(text);
    return secrecy && spans.length > 0 && text.startsWith('-----BEGIN ') && isOnlyKey(text, spans)
      ? MASK
      : replaceSpans(text, spans);
  }

  #secrecyOf(name: Json | undefined): Secrecy | undefined {
    return typeof name === 'string' && !this.#used.has(name) ? secrecyOf(name) : undefined;
  }

  /** `['--password', 'x']` in a program's arguments, and `['Authorization', 'x']` among headers. */
  #secrecyInList(list: Json[], index: number): Secrecy | undefined {
    const [name, item] = [list[index - 1], list[index]];
    if (typeof name !== 'string' || typeof item !== 'string') return undefined;
    if (list.length === 2 && /^(?:authorization|cookie|x-[\w-]+)$/i.test(name)) return secrecyOf(name);
    if (!/^-[\w-]{1,60}$/.test(name)) return undefined;
    const line = `${typeof list[0] === 'string' ? list[0].slice(0, 100) : ''} ${name} ${item}`;
    return this.secretsIn(line).at(-1)?.end === line.length ? 'certain' : undefined;
  }

  #object(object: JsonObject, inherited?: Secrecy): JsonObject {
    const taken = new Set(Object.keys(object));
    let repeats = 1;
    const entries = Object.entries(object).map(([key, value]) => {
      const label = /^value$/i.test(key) ? (object.name ?? object.Name ?? object.key ?? object.Key) : undefined;
      const passedOn =
        describes(key) || this.#used.has(key) ? undefined : inherited === 'certain' ? 'likely' : inherited;
      const masked = this.mask(value, this.#secrecyOf(key) ?? this.#secrecyOf(label) ?? passedOn);
      const maskedKey = this.#string(key);
      if (maskedKey === key) return [key, masked];
      // Two keys that mask alike must not become one.
      let unique = maskedKey;
      while (taken.has(unique)) unique = `${maskedKey} (${++repeats})`;
      taken.add(unique);
      return [unique, masked];
    });
    return Object.fromEntries(entries);
  }
}

function isOnlyKey(text: string, spans: Span[]): boolean {
  return /^-----BEGIN [A-Z\d ]+-----\s*\[masked\]\s*-----END [A-Z\d ]+-----\s*$/.test(replaceSpans(text, spans));
}

/** A copy with `[masked]` in place of each secret. What says what a call does is never taken for one. */
export function mask(value: Json): Json {
  return new Masker(value).mask(value);
}

export function maskText(text: string): string {
  return replaceSpans(text, new Masker(text).secretsIn(text));
}
