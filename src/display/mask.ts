import { isJsonObject, type Json, type JsonObject, MASK } from '../core/json.js';
import { Recent } from '../core/recent.js';
import { findSecrets } from './secrets/find.js';
import { FLAG, isSecretInput, LEADING_WORDS, leadOf, programBeside } from './secrets/json-command.js';
import { canHide } from './secrets/meaning.js';
import { describes, type Secrecy, secrecyOf } from './secrets/names.js';
import { replaceSpans, type Span } from './secrets/span.js';
import { isActedOn, noteUses, type Uses } from './secrets/variables.js';

/** No secret can be told in less. */
const SHORTEST = 4;
const SCHEME = /^(?:Bearer|Basic|Token) +/i;
const BETWEEN_COOKIES = /; (?=[\w.-]{1,100}=)/g;
const ONLY_A_KEY = /^-----BEGIN [A-Z\d ]+-----\s*\[masked\]\s*-----END [A-Z\d ]+-----\s*$/;
/** A number inside a secret object is more often an amount than a secret. */
const WITHIN = { certain: 'likely', likely: 'likely', possible: 'possible' } as const;

/** The same keys, names and reasons come by in every entry. */
const harmless = new Recent<true>(1024);
const LONGEST_REMEMBERED = 128;

/** Masks one value. Its strings are read together, because one may run a variable that another sets. */
export class Masker {
  readonly #uses: Uses = new Map();

  constructor(whole: Json) {
    this.#read(whole);
  }

  secretsIn(text: string): Span[] {
    const isPlain = text.length <= LONGEST_REMEMBERED && this.#uses.size === 0;
    if (text.length < SHORTEST || (isPlain && harmless.get(text))) return [];
    const secrets = findSecrets(text, this.#uses);
    if (isPlain && secrets.length === 0) harmless.set(text, true);
    return secrets;
  }

  /** `secrecy`: that of the name which the value stands under. `program`: what a list is the arguments of. */
  mask(value: Json, secrecy?: Secrecy, program?: string): Json {
    if (typeof value === 'string') return this.#string(value, secrecy);
    if (typeof value === 'number') return secrecy === 'certain' ? MASK : value;
    if (Array.isArray(value)) {
      return value.map(
        (item, index) =>
          this.#partlyMasked(value, index, program) ??
          this.mask(item, secrecy ?? this.#secrecyInList(value, index, program)),
      );
    }
    return isJsonObject(value) ? this.#object(value, secrecy) : value;
  }

  #read(value: Json): void {
    if (typeof value === 'string') {
      noteUses(value, this.#uses);
    } else if (typeof value === 'object' && value !== null) {
      for (const item of Object.values(value)) this.#read(item);
    }
  }

  #string(text: string, secrecy?: Secrecy): string {
    // Cookies are the one kind of secret that is written with semicolons and spaces.
    if (secrecy && canHide(text.trim().replace(SCHEME, '').replace(BETWEEN_COOKIES, ''), secrecy)) return MASK;
    const masked = replaceSpans(text, this.secretsIn(text));
    return secrecy && ONLY_A_KEY.test(masked) ? MASK : masked;
  }

  #isActedOn(name: string, value: Json): boolean {
    return isActedOn(typeof value === 'string' ? value : '', this.#uses.get(name));
  }

  /** `['--password', 'x']` in a program's arguments, and `['Authorization', 'x']` among headers. */
  #secrecyInList(list: Json[], index: number, program?: string): Secrecy | undefined {
    const [name, item] = [list[index - 1], list[index]];
    if (typeof name !== 'string' || typeof item !== 'string') return undefined;
    if (list.length === 2 && /^(?:authorization|cookie|x-[\w-]+)$/i.test(name)) return secrecyOf(name);
    const isOperand = program !== undefined && index <= LEADING_WORDS && /^\S{4,200}$/.test(item);
    // The name may be only a decoy, such as another flag's value, and then a flag after it is obeyed.
    if (item.startsWith('-') || !(isOperand || FLAG.test(name))) return undefined;
    const lead = leadOf(list, index, program);
    const last = this.secretsIn(lead + item).at(-1);
    return last?.start === lead.length && last.end === lead.length + item.length ? 'certain' : undefined;
  }

  /** `['mysql', '-px']` and `['curl', '-u', 'ada:x']`, where only the words before say that a part is a secret. */
  #partlyMasked(list: Json[], index: number, program?: string): string | undefined {
    const [name, item] = [list[index - 1], list[index]];
    const followsFlag = typeof name === 'string' && FLAG.test(name);
    if (typeof item !== 'string' || !(followsFlag || /^(?:-\S{2}|\/\w{1,2}:)/.test(item))) return undefined;
    const lead = leadOf(list, index, program);
    const spans = this.secretsIn(lead + item).filter(({ start }) => start > lead.length);
    const own = spans.map(({ start, end }) => ({ start: start - lead.length, end: end - lead.length }));
    return own.length > 0 ? this.#string(replaceSpans(item, own)) : undefined;
  }

  #object(object: JsonObject, inherited?: Secrecy): JsonObject {
    const taken = new Set(Object.keys(object));
    let repeats = 1;
    const entries = Object.entries(object).map(([key, value]) => {
      // `{ name: 'API_TOKEN', value: '…' }`
      const label = /^value$/i.test(key) ? (object.name ?? object.Name ?? object.key ?? object.Key) : undefined;
      const name = typeof label === 'string' ? label : key;
      const passedOn = inherited && !describes(key) ? WITHIN[inherited] : undefined;
      const own = isSecretInput(object, key) ? 'certain' : secrecyOf(name);
      const program = Array.isArray(value) ? programBeside(object, key) : undefined;
      const masked = this.mask(value, this.#isActedOn(name, value) ? undefined : (own ?? passedOn), program);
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

/** A copy with `[masked]` in place of each secret. What says what a call does is never taken for one. */
export function mask(value: Json): Json {
  return new Masker(value).mask(value);
}

export function maskText(text: string): string {
  return replaceSpans(text, new Masker(text).secretsIn(text));
}
