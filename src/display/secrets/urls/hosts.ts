// What must stay visible in a URL, though it stands where a password would.
import { IP_ADDRESS } from '../meaning.js';
import { either } from '../patterns.js';
import { betweenOperators } from '../pieces.js';
import { matchAt, matchesOf, type Span } from '../span.js';
import { PLAIN_USER } from './password-end.js';

const BEFORE_OPERATOR = /(?=[;&|<>()][^\s"'`]{0,200}@)/.source;
const UP_TO_HOST = `${PLAIN_USER}[^\\s"'\`;&|<>()]{0,1000}`;
const PLAINLY_HOST = either(
  /[\w.-]{1,200}\.[a-z]{2,24}|localhost/,
  IP_ADDRESS,
  /(?:[\w.-]{1,200}|\[[\w:]{2,40}\]):\d{1,5}/,
).source;
const PLAIN_HOST = new RegExp(`(${UP_TO_HOST})@${PLAINLY_HOST}${BEFORE_OPERATOR}`, 'g');
/** Any other name counts only in a bare word of a command. In quotes or in a setting it is more of the password. */
const BARE_HOST = new RegExp(`((?<=[^:=] [a-z+]{2,20})${UP_TO_HOST})@[\\w.:-]{1,200}${BEFORE_OPERATOR}`, 'g');
/** In `docker://nginx:1.27@sha256:…`, what seems a password is the image's tag. */
const DIGEST = /@sha(?:256|512):[\da-f]{64}/y;
const UP_TO_LAST_OPERATOR = /[^\s"'`@]{0,200}(?=[;&|<>()])/y;

/** In `https://ada:x@evil.example;a@good.example` a shell ends the URL at the operator, so the first host is no password's middle. */
export function withoutHosts(secrets: Span[], text: string): Span[] {
  if (secrets.length === 0 || !text.includes('@')) return secrets;
  const bare = [...matchesOf(BARE_HOST, text)];
  const hostStartByEnd = new Map(
    [...bare, ...matchesOf(PLAIN_HOST, text)].map(({ 0: whole, 1: lead = '', index }) => [
      index + whole.length,
      index + lead.length,
    ]),
  );
  // After a bare word, whatever stands between two operators is run or written.
  const commandStarts = new Set(
    bare.flatMap(({ 0: whole, index }) => {
      const end = index + whole.length;
      return [...betweenOperators(matchAt(UP_TO_LAST_OPERATOR, text, end))].map((word) => end + word.index);
    }),
  );
  return secrets
    .map(({ start, end }) => ({ start, end: hostStartByEnd.get(end) ?? end }))
    .filter(({ start, end }) => start < end && !commandStarts.has(start) && !matchAt(DIGEST, text, end));
}
