import { hasCasesAndDigit, looksRandom } from '../meaning.js';
import { either, inOrder } from '../patterns.js';
import { piecesOf } from '../pieces.js';
import { matchAt, matchesOf, type Span } from '../span.js';
import { addressPasswords } from './addresses.js';
import { loosePassword } from './loose-password.js';

/** What a shell, a template or the reader fills in. It may hold what would otherwise end a user. */
const FILLED_IN = either(
  /\$\{[^}\n]{1,99}\}/,
  /#?\{[^\s}]{1,99}\}/,
  /\$\([^()\n]{1,99}\)/,
  /`\w[\w -]{0,99}`/,
  /(?!\[masked\])[[<]\w[\w -]{0,99}[\]>]/,
).source;
const QUOTE = /\\?["']/.source;
const QUOTED_PIECE = either(FILLED_IN, QUOTE, /[\w.@%+-]|\$(?![({])/).source;
/** The start of a user that is filled in, or in which quotes open or close. */
const COMPOSED = `[\\w.-]{0,40}(?:${FILLED_IN}|${QUOTE}${QUOTED_PIECE}{1,99}(?!${QUOTED_PIECE}))`;
/**
 * JSON may escape the slashes. A Windows domain may come before the user, if it has no dot to make it a host.
 * The colon in `${NAME:-word}` ends no user. The last colon is left for the next match, since in `http://a,http://ada:…` it ends a scheme.
 */
export const USER = inOrder(
  [
    /(?<=([a-z\d+]{0,20})):(?:\/\/|\\\/\\\/)((?!localhost)[a-z][\w-]{0,14}\\{1,2}(?=\w))?/,
    `((?:${COMPOSED})?${/[^\s/\\?#:"'`[]*/.source})`,
    /(?<!\$\{[^}]{1,99})(?=:)/,
  ],
  'gi',
);
const REST_OF_WORD = /[^\s"'`]*/y;
const AUTHORITY = /[^\s/\\?#"'`]*/y;
/** A port, or a stand-in for one. */
export const PORT = /(?:\d{0,5}|\$\w+|\$?\{\w+\}|<\w+>|%[sd])/.source;
const IS_PORT = new RegExp(`^${PORT}$`);
const SEEMING_HOST = /^@([^\s/\\?#.:"'`]*)([/?#])([^\s@"'`]+)(?=@[\w[$/])/;
const NAMES_HOST = /\.|@|^localhost$/;
const WEB = /https?$|^(?:wss?|ftps?|file|ssh|docker|oci)$/i;
const SERVICE = /^(?:postgres|mysql|mariadb|mssql|sqlserver|mongodb|redis|amqp|nats|clickhouse|socks)/i;
/** A token in place of a user. It has no dot, so it cannot pass for a host. */
const LONE_TOKEN = /(?<=(https?|nats)?):\/\/([\w!%+=~@-]+)(?::|:x-oauth-basic)?@/g;

/**
 * Whether `user:rest` is rather a host, and `rest` its port or path. To mask that would show a reviewer
 * `https://evil.example:[masked]@good.example` for an address at the first of the two.
 */
function isHost(scheme: string, user: string, rest: string): boolean {
  return user.startsWith('git@') || (IS_PORT.test(rest) && (WEB.test(scheme) || NAMES_HOST.test(user)));
}

/** In `https://ada:12/Xk9@example.com` the password may begin like a port. Its end is masked, and what may be a host is shown. */
function mayEndPassword(isWebHost: boolean, path: string, fromAt: string, hasEmptyPort = false): boolean {
  const isGenerated = /^[\w+/=-]+$/.test(path) && /[A-Z]/.test(path) && !/(?:^|\/)[a-z]{3,}\//.test(path);
  // Nobody writes `host:/path`, so there a plain word is a password too. A directory is shown, since a server may act on it.
  const isPassword = isGenerated || (hasEmptyPort && /^[\w+=!%^*~,.-]+$/.test(path));
  return isPassword && !isWebHost && /^@(?:[^\s/]+\.[a-z]{2}|[\w-]+:\d+\b)/.test(fromAt);
}

/** A database's or broker's path has no `@`, so a generated word before one is a password, whatever the host is like. */
const isServicePassword = (scheme: string, path: string) =>
  SERVICE.test(scheme) && /^[\w+/=-]+$/.test(path) && hasCasesAndDigit(path);

/** In `ada:P@ss#1@example.com` a program takes `ss` for the host, so that is shown. What follows it is the password's end. */
function* afterSeemingHost(text: string, at: number): Iterable<Span> {
  const { 0: whole, 1: label = '', 2: mark, 3: rest = '' } = SEEMING_HOST.exec(text.substr(at, 1000)) ?? [''];
  // A fragment is not sent, so to hide one hides nothing that the call does.
  if (mark === '#' || mayEndPassword(NAMES_HOST.test(label), rest, text.substr(at + whole.length, 300)))
    yield* piecesOf(rest, at + whole.length - rest.length);
}

/** The passwords in URLs, of any length, and with characters that should have been escaped. */
export function* urlPasswords(text: string): Iterable<Span> {
  if (!/@|%40/.test(text)) return;
  let [doneUntil, wordEnd, nextAt] = [0, 0, 0];
  for (const { 0: lead, 1: scheme = '', 2: domain = '', 3: user = '', index } of matchesOf(USER, text)) {
    // A browser takes the backslash for a slash, so there only capitals tell a domain from a host.
    if (WEB.test(scheme) && /[a-z]/.test(domain)) continue;
    const start = index + lead.length + 1;
    // Both are kept from one URL to the next, so that a long word is read once.
    if (wordEnd < start) wordEnd = start + matchAt(REST_OF_WORD, text, start).length;
    if (nextAt < start) nextAt = text.indexOf('@', start);
    if (nextAt < 0) break;
    if (start < doneUntil) continue;
    // Only a password near the end of its word can go on past it.
    if (wordEnd - start < 200 && nextAt - start <= 200) {
      const mayBePort = isHost(scheme, user, matchAt(AUTHORITY, text, start));
      yield* loosePassword(text, index, start, mayBePort);
    }
    if (nextAt >= wordEnd) continue;
    const authority = matchAt(AUTHORITY, text, start);
    if (!authority.includes('@') && isHost(scheme, user, authority)) {
      const rest = start + authority.length + 1;
      // No host's name has an escaped `@`.
      const isMailAddress = /%40[^@]*$/.test(user);
      const isWebHost = user.startsWith('git@') || (WEB.test(scheme) && NAMES_HOST.test(user) && !isMailAddress);
      const [path, fromAt] = [text.slice(rest, Math.min(nextAt, rest + 1000)), text.substr(nextAt, 300)];
      const isPassword =
        path.length < 1000 &&
        (mayEndPassword(isWebHost, path, fromAt, authority === '') || isServicePassword(scheme, path));
      if (isPassword) yield { start: rest, end: nextAt };
      continue;
    }
    doneUntil = nextAt + matchAt(AUTHORITY, text, nextAt).lastIndexOf('@');
    const password = text.slice(start, doneUntil);
    // The `@` belongs to a later URL in the same word.
    if (password.includes('://')) doneUntil = start + password.lastIndexOf('://');
    else yield* afterSeemingHost(text, doneUntil);
    yield* piecesOf(password, start);
  }
  for (const { 1: takesToken, 2: token = '', index } of matchesOf(LONE_TOKEN, text)) {
    if (looksRandom(token) || (takesToken && token.length > 5 && /\d|[a-z][A-Z].*[A-Z]/.test(token)))
      yield { start: index + 3, end: index + 3 + token.length };
  }
  yield* addressPasswords(text);
}
