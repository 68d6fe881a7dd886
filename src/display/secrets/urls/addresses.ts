// Passwords before an `@`, in addresses that are no plain URL.
import { either } from '../patterns.js';
import { piecesOf } from '../pieces.js';
import type { Span } from '../span.js';

const PIECE = /[^\s:"'`;&|<>$]+/.source;
const PASSWORD = `${PIECE}(?::${PIECE})?`;
const HOST = /[\w.-]{1,200}/.source;
const USER = /[\w.-]{1,100}:/.source;
/** Otherwise the user is a host, and a port or a path follows it. */
const NO_PORT = /(?!\d*[/?#\\])/.source;
/** As a path, `//tmp:a/../bin/rm@b/c` leads elsewhere. */
const NO_WAY_UP = /(?!(?:[^\s:]*:)?[^\s:]*\/\.\.\/)/.source;
const QUOTES = /(?:\\?["'])/.source;
const WINDOWS_DOMAIN = /[A-Z]{1,15}\\{1,2}/.source;

const ORACLE_HINT = /oracle:|sqlplus|sqlldr|expdp|impdp|rman /;
const ORACLE_TOOL = `\\b(?:sqlplus|sqlldr|expdp|impdp|rman target) (?:-\\w{1,8} ){0,3}(?:userid=)?${QUOTES}{0,2}`;
const ORACLE_USER = `(?:oracle:(?:thin|oci):|${ORACLE_TOOL})[\\w#]{1,100}/`;
const PROXY_HINT = /proxy|-x /i;
const PROXY_SETTING = either(/_(?:proxy|PROXY)=/, /\s--proxy[ =]/, /\bcurl -x /).source;

interface Form {
  /** A quick way past most text. */
  hint: RegExp;
  before: string;
  password?: string;
  after?: string;
}

const FORMS: Form[] = [
  // Go's database drivers.
  { hint: /@(?:tcp|unix)\(/, before: '(?<![\\w:/])\\w{1,100}:(?!//)', after: '@(?:tcp|unix)\\(' },
  { hint: /mysql|dsn/i, before: '(?<![\\w:/])\\w{1,100}:(?!/)', after: '@/\\w' },
  // An address without its scheme, which a port or a path after the host tells from `image:tag@digest`.
  {
    hint: /@[\w.-]{1,200}:[\d/]/,
    before: `(?:^|[\\s"'=]|:pserver:)\\w{1,100}:${NO_PORT}`,
    after: `@${HOST}:(?:\\d{2,5}\\b|/)`,
  },
  { hint: ORACLE_HINT, before: ORACLE_USER },
  {
    hint: ORACLE_HINT,
    before: `${ORACLE_USER}${QUOTES}{1,2}`,
    password: /(?!\$)[^\s"'`;&|<>(){}\\]{1,200}/.source,
    after: `${QUOTES}{1,2}@`,
  },
  // A share, as `mount` takes it.
  { hint: /[ "']\/\//, before: `[ "']//(?:\\w{1,30};)?[\\w-]{1,100}:(?!\\d*/)` },
  // A URL or share that begins at its slashes, as any value. A port or a path tells it from a comment such as `//author:ada@example.com`.
  {
    hint: /@[\w.-]{1,200}[:/]/,
    before: `(?:^|[\\s"'\`=(,>[])//(?:\\w{1,30};)?[\\w.%+-]{0,100}:${NO_PORT}${NO_WAY_UP}`,
    after: `@${HOST}(?::\\d{2,5}\\b|/)`,
  },
  { hint: PROXY_HINT, before: `${PROXY_SETTING}["']?(?:(?:https?://)?[\\w-]{1,15}\\\\{1,2})?${USER}(?!//)` },
  { hint: /:\/\/[A-Z]/, before: `(?:(?:smb|cifs)://[A-Z]{1,15}/|://${WINDOWS_DOMAIN})${USER}` },
  { hint: /sips?:/, before: '\\bsips?:[\\w.+-]{1,100}:' },
  // A data source's name, which its settings tell from `github:owner/repo@branch`.
  {
    hint: /\?\w{1,40}=/,
    before: `(?:^|[\\s"'=])\\w{1,100}:${NO_PORT}`,
    after: `@${HOST}/[\\w/]{1,200}\\?\\w{1,40}=`,
  },
  // Code may go on with the host in its next string.
  {
    hint: /["']@/,
    before: `://[\\w.-]{0,100}:${NO_PORT}(?![{%]|\\d+${QUOTES})`,
    after: `${QUOTES}[\\s+.\\\\]{1,100}f?${QUOTES}@`,
  },
  // Java escapes each colon when it writes a `.properties` file.
  { hint: /\\:\/\//, before: `\\\\://[\\w.-]{0,100}\\\\:${NO_PORT}` },
  { hint: /redis/, before: 'rediss?://' },
  // A URL inside another's query.
  { hint: /%2F%2F/, before: '%3A%2F%2F[\\w.-]{0,100}%3A', password: '(?:[\\w.~-]|%(?!2F|40)){1,2000}', after: '%40' },
];

const PATTERNS = FORMS.map(({ hint, before, password = PASSWORD, after = '@' }) => ({
  hint,
  pattern: new RegExp(`(${before})(${password})${after}`, 'g'),
}));

const QUOTED_PROXY = new RegExp(`(${PROXY_SETTING}["']${USER}(?!//))([^\\s"'\`@]{1,200})@`, 'g');

export function* addressPasswords(text: string): Iterable<Span> {
  // In quotes, a password may hold a shell's operators.
  for (const { 1: lead = '', 2: password = '', index } of PROXY_HINT.test(text) ? text.matchAll(QUOTED_PROXY) : [])
    yield* piecesOf(password, index + lead.length);
  for (const { hint, pattern } of PATTERNS) {
    for (const { 1: lead = '', 2: password = '', index } of hint.test(text) ? text.matchAll(pattern) : []) {
      yield { start: index + lead.length, end: index + lead.length + password.length };
    }
  }
}
