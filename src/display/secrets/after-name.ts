import { AMONG_OPERANDS } from './command.js';
import { canHideInText, isSurelyOperand, looksLikeCredential, readsAsOperand } from './meaning.js';
import { SECRET_HINT, type Secrecy, secrecyOf } from './names.js';
import { execAt, type Findings, matchAt, type NamedSecret, type Span } from './span.js';
import { ValueReader } from './value.js';
import { secretsBelow } from './yaml-block.js';

/** Captures the name that ends at an offset. In `\nTOKEN` the n belongs to the escape. */
const NAME_BEFORE = /(?<=(?:\\[nrt]|^|[^\w.\\-])([\w.-]{2,100}))/y;
const HINTED_END = new RegExp(`(?:${SECRET_HINT.source})[\\w.-]{0,100}`, 'gi');
const ASSIGNS = /(?:\\{0,3}["']\]?)?(?:[ \t]{0,40}(?:[:?]=|=>|=(?![=~])|\+=|:(?!:|\/\/))[ \t]{0,40})/y;
const SCHEME = /(?:Bearer|Basic|Token|Bot|ApiKey|Negotiate) +/iy;
/** As in `rails credentials:edit`. */
const SUBCOMMAND =
  /(?:[gs]et|unset|add|create|generate|edit|update|rotate|reset|show|list|access|diff|revoke|remove|delete|destroy|prune|clear)(?!\S)/y;
const MORE_WORDS = /(?: [A-Za-z]{1,20}){1,3}(?=\r?\n|$)/y;
const NEXT_COOKIE = /; ?(?=[\w.-]{1,100}=)/y;
const COOKIE_NAME = /[\w.-]{1,100}=(?![=\s"']|$)/y;
const STARTS_LINE = /(?:^|(?<!\\\r?)\n)[ \t+-]*(?:export )?["']?$/;
const ENDS_IN_HOST = /@[a-z\d.-]{1,253}\.[a-z]{2,12}(?:[:/]|$)/;
/** To these, `--secret` gives the name of one that is stored. */
const STORES_SECRETS =
  /\b(?:gcloud|kubectl|pulumi|buildah|podman|docker (?:buildx?|service|compose))\s(?:[^;&|\n]|\\\n)*$/;

/** What comes before a name that is itself a value, as in `name: DB_PASSWORD`, `key="ApiKey"` or `ParameterKey=Password`. */
const LABEL = /(?:name|key)\\{0,3}["']? ?[:=] ?\\{0,3}["']?$/i;
/** From such a name to the value in the field that follows it. */
const TO_VALUE_FIELD =
  /\\{0,3}["']?,?(?:\s|(?<=\n)[+-](?= {2})){0,80}\\{0,3}["']?(?:parameter)?value\\{0,3}["']?(?:: ?| = |=(?! ))/iy;

/** How a name introduces its value: where the value begins, and whether they may be two unrelated words. */
interface Introduction {
  at: number;
  apart: boolean;
  secrecy: Secrecy;
}

function introduction(text: string, name: string, start: number): Introduction | undefined {
  const end = start + name.length;
  const previous = text[start - 1] ?? '';
  const secrecy = name === 'key' && /[?&]/.test(previous) ? 'possible' : secrecyOf(name);
  // `/password:x` is a flag on Windows, and `/password` alone a path.
  const isSwitch = previous === '/' && text[start - 2] === ' ' && /[:=]/.test(text[end] ?? '');
  if (!secrecy || (/[/$]/.test(previous) && !isSwitch)) return undefined;
  if (previous === '<' && text[end] === '>') return { at: end + 1, apart: true, secrecy };
  const toValue = matchAt(TO_VALUE_FIELD, text, end);
  if (toValue && LABEL.test(text.slice(Math.max(0, start - 20), start)))
    return { at: end + toValue.length, apart: true, secrecy };
  const sign = matchAt(ASSIGNS, text, end);
  // `TOKEN= reboot` sets nothing and runs something.
  if (/^\+?=\s/.test(sign)) return undefined;
  // Code, as in `token += next`.
  if (/\s\+/.test(sign) && !/["']/.test(text[end + sign.length] ?? '')) return undefined;
  if (sign === ':' && matchAt(SUBCOMMAND, text, end + 1)) return undefined;
  // A test's report.
  if (name === 'PASS' && sign.startsWith(':')) return undefined;
  if (isSwitch) return { at: end + 1, apart: false, secrecy: secrecy === 'likely' ? 'certain' : secrecy };
  if (sign) return { at: end + sign.length, apart: !/^\+?=$/.test(sign), secrecy };
  const gap = matchAt(/[ \t]{1,40}(?:is )?/y, text, end);
  if (!gap) return undefined;
  const at = end + gap.length;
  if (name.startsWith('-')) return { at, apart: true, secrecy };
  const isSetting = /^(?:password|bearer)$|_/i.test(name) || gap.endsWith('is ');
  if (!isSetting || secrecy !== 'certain') return undefined;
  return { at, apart: true, secrecy: text[at] === "'" ? secrecy : 'possible' };
}

class Finder implements Findings {
  readonly secrets: NamedSecret[] = [];
  readonly slots: number[] = [];
  readonly #text: string;
  readonly #values: ValueReader;
  /** A value that is shown is searched again for secrets inside it. This bounds how much is read twice. */
  #rereads: number;

  constructor(text: string) {
    this.#text = text;
    this.#values = new ValueReader(text);
    this.#rereads = text.length + 10_000;
  }

  afterNames(): this {
    const text = this.#text;
    HINTED_END.lastIndex = 0;
    while (HINTED_END.test(text)) {
      const name = execAt(NAME_BEFORE, text, HINTED_END.lastIndex)?.[1] ?? '';
      const start = HINTED_END.lastIndex - name.length;
      const lead = introduction(text, name, start);
      if (lead) HINTED_END.lastIndex = Math.max(HINTED_END.lastIndex, this.#take(name, start, lead));
    }
    return this;
  }

  /** Returns where the search goes on. */
  #take(name: string, nameStart: number, { at, apart, secrecy }: Introduction): number {
    const text = this.#text;
    const before = text.slice(Math.max(0, nameStart - 120), nameStart);
    if (name === '--secret' && STORES_SECRETS.test(before)) return at;
    const startsLine = !name.startsWith('-') && STARTS_LINE.test(before.slice(-40));
    const below = startsLine && text.slice(nameStart, at).includes(':') ? secretsBelow(text, at) : [];
    for (const line of below) this.secrets.push(line);
    if (below.length > 0) return (below.at(-1) as Span).end;

    const scheme = matchAt(SCHEME, text, at);
    const value = this.#values.read(at + scheme.length, startsLine);
    if (/cookie$/i.test(name) && matchAt(COOKIE_NAME, text, value.start)) return this.#takeCookies(value.start);

    let { start, end } = value;
    if (value.quoted) start += matchAt(SCHEME, text, start).length;
    else if (startsLine && apart && end > start) end += matchAt(MORE_WORDS, text, end).length;
    const isBare = !value.quoted && !startsLine;
    // `token=x@example.com` is also an address.
    const host = isBare && name !== name.toUpperCase() ? text.slice(start, end).search(ENDS_IN_HOST) : -1;
    if (host >= 0) end = start + host;
    const secret = text.slice(start, end);
    const isInUrl = /:\/\/\S*[?&;:]$/.test(before) && text[end] === '(';
    const isCode = !value.quoted && !isInUrl && (/^\$?\(/.test(text.slice(end, end + 2)) || secret.endsWith('['));
    const spansWords = apart || /\s|^\$/.test(secret);
    const isOperand = !startsLine && spansWords && AMONG_OPERANDS.test(before);
    const mayBeOperand =
      isBare && apart && !scheme && (/^-.*(?:pass|pw)/i.test(name) ? isSurelyOperand : readsAsOperand)(secret);

    if (!isOperand) this.slots.push(start);
    if (!isCode && !isOperand && !mayBeOperand && canHideInText(secret, secrecy)) {
      this.secrets.push({ start, end, variable: apart ? undefined : name });
      return end;
    }
    this.#rereads -= end - start;
    return this.#rereads > 0 ? at : end;
  }

  #takeCookies(offset: number): number {
    const text = this.#text;
    for (let position = offset, isFirst = true; ; isFirst = false) {
      const name = matchAt(COOKIE_NAME, text, position);
      if (!name) return position;
      const { start, end } = this.#values.read(position + name.length);
      const value = text.slice(start, end);
      const variable = name.slice(0, -1);
      // Outside quotes the semicolon ends a command, and what follows sets a variable.
      const isSecret = isFirst || SECRET_HINT.test(variable) || /^[^/]*$/.test(value) || looksLikeCredential(value);
      this.slots.push(start);
      if (isSecret && canHideInText(value, 'certain')) this.secrets.push({ start, end, variable });
      const separator = matchAt(NEXT_COOKIE, text, end);
      if (!separator) return end;
      position = end + separator.length;
    }
  }
}

/** The values that stand under a secret's name. */
export function afterNames(text: string): Findings {
  return new Finder(text).afterNames();
}
