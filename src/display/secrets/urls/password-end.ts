// The end of a URL's password, where a shell or a URL parser would take it for something else.
import { hasCasesAndDigit, IP_ADDRESS } from '../meaning.js';
import { either } from '../patterns.js';
import { betweenOperators } from '../pieces.js';
import { afterLead, matchesOf, type Span } from '../span.js';
import { PORT } from './passwords.js';

/** After one of these, the user is rather a host. */
const NO_PORT = `(?!${PORT}[/?#\\\\])`;
export const PLAIN_USER = /:\/\/(?!git@)[^\s/\\?#:"'`[]{0,100}:/.source;
/** Nothing in it expands or assigns, so a shell takes it and the `@host` after it for one name. */
const PATH = /[\w+!%^*~,.:#?/-]{1,200}={0,2}/.source;
const HOST_FOLLOWS = /(?=@[\w[/])/.source;
const AFTER_OPERATOR = new RegExp(`(${PLAIN_USER}${NO_PORT}[^\\s"'\`@]{0,200}[;&|<>()])(${PATH})${HOST_FOLLOWS}`, 'g');

/** In `ada:a@b/`, what seems a host has no dot. In `ada%40example.com:12/`, no host's name has an escaped `@`. */
const SEEMING_HOST = either(
  /[^\s/\\?#"'`@]{1,200}@(?!localhost)[\w-]{1,30}/,
  /(?<=%40[\w.-]{1,100}:)(?:\d{1,5}|\{\w{1,30}\})/,
).source;
const SECOND_HOST_FOLLOWS = `(?=@${either(/[\w.-]{1,200}\.[a-z]{2}|[\w-]{1,60}:\d|localhost|[[/]/, IP_ADDRESS).source})`;
const AFTER_SEEMING_HOST = new RegExp(`(${PLAIN_USER}${SEEMING_HOST}/)[\\w+=-]{6,200}${SECOND_HOST_FOLLOWS}`, 'g');

/** A database's host is often a bare name. On the web or in a repository's address, `@main` is rather a version. */
const OF_SERVICE = /(?<!(?:https?|ssh|ftps?|wss?|git|hg|svn|file|docker|oci))/.source;
const BEFORE_BARE_HOST = new RegExp(`(${OF_SERVICE}${PLAIN_USER}${SEEMING_HOST}/)[\\w+=-]{1,200}(?=@[\\w$])`, 'gi');

/** A mail address or a bare name as the user. A program takes that for the host, and `12` in `:12/Xk9@` for the port. */
const SEEMING_USER = either(/[\w.+-]{1,64}@[\w.-]{1,100}/, /(?!localhost)[a-z][\w-]{0,63}/).source;
const AFTER_SEEMING_PORT = new RegExp(
  `(://(?!git@)${SEEMING_USER}:\\d{0,5}/)[\\w+=/-]{1,200}${SECOND_HOST_FOLLOWS}`,
  'g',
);

/** A user that a template or a program fills in. Its spaces and quotes would end a plain URL. */
const FILLED_IN = either(
  /\$?\{\{[\w. -]{1,99}\}\}|#\{[\w.]{1,99}\}|<%=[\w. ]{1,99}%>/,
  /["'] ?\+ ?[\w.]{1,99} ?\+ ?["']/,
).source;
const AFTER_FILLED_IN_USER = new RegExp(`(://${FILLED_IN}:${NO_PORT})[\\w+!%^*~,.=/-]{1,9999}(?=@)`, 'g');

/**
 * In `ada:a&b/word@db` a shell would run `b/word@db`. No name that matters has an `@` in it, so the last one is masked.
 * The operator, the slashes and any plain directory stay, and tell the reviewer that a file may be run or written there.
 */
function* afterOperator(text: string): Iterable<Span> {
  for (const { 1: lead = '', 2: path = '', index } of matchesOf(AFTER_OPERATOR, text)) {
    if (/\$[({]|.:\/\//.test(lead + path)) continue;
    for (const { 0: name, index: at } of path.matchAll(/[^/]+/g)) {
      const start = index + lead.length + at;
      if (at + name.length === path.length || hasCasesAndDigit(name)) yield { start, end: start + name.length };
    }
  }
}

// A plain word, or a path with a plain directory in it, is shown, since a server may act on it.
const hasLetterAndDigit = (word: string) => /\d/.test(word) && /[a-z]/i.test(word);
const isGeneratedPath = (path: string) => hasCasesAndDigit(path) && !/(?:^|\/)[A-Z]?[a-z]{3,}\d*\//.test(path);

const IN_QUOTES = new RegExp(
  `((["'])[\\w+:.-]{1,40}${PLAIN_USER}${NO_PORT}[^\\s"'\`@;&|<>()]{0,1000})([;&|<>()][^\\s"'\`@]{1,1000})@[^\\s"'\`]{1,300}\\2`,
  'g',
);
/** Text that leaves no quote open, and has no comment or substitution in which a quote would count differently. */
const CLOSES_QUOTES = /^(?!.*(?:<<|\$['({]))(?:[^"'`#\\]|\\.|'[^']*'|"[^"`\\]*")*$/s;
const LONGEST_LEAD = 2000;
const MAY_RUN_QUOTED = /\b(?:eval|exec|xargs|ssh|su|watch|trap|alias|\w{0,2}sh)(?![\w:+-])|\s-(?:\w?c|-command)\b/;

/** In `'postgres://ada:a(b/Xk9)c@db'` the quotes make the operators plain text, so a generated word between two is no file. */
function* betweenQuotedOperators(text: string): Iterable<Span> {
  for (const { 1: lead = '', 3: rest = '', index } of matchesOf(IN_QUOTES, text)) {
    if (index > LONGEST_LEAD || MAY_RUN_QUOTED.test(text)) return;
    if (!CLOSES_QUOTES.test(text.slice(0, index)) || /\$[({]/.test(lead + rest) || rest.includes('://')) continue;
    for (const { 0: piece, index: at } of betweenOperators(rest)) {
      // A program that is not known may still run the text, so what is plainly a path stays.
      if (!isGeneratedPath(piece) || /^[.~/$]|\.\./.test(piece)) continue;
      for (const name of piece.matchAll(/[^/]+/g)) {
        const start = index + lead.length + at + name.index;
        if (hasCasesAndDigit(name[0])) yield { start, end: start + name[0].length };
      }
    }
  }
}

export function passwordEnds(text: string): Span[] {
  if (!text.includes('@')) return [];
  const after = (pattern: RegExp, isPassword: (word: string) => boolean) =>
    [...afterLead(pattern, text)].filter(({ start, end }) => isPassword(text.slice(start, end)));
  return [
    ...afterOperator(text),
    ...betweenQuotedOperators(text),
    ...after(AFTER_SEEMING_HOST, hasLetterAndDigit),
    ...after(BEFORE_BARE_HOST, hasCasesAndDigit),
    ...after(AFTER_SEEMING_PORT, isGeneratedPath),
    ...after(AFTER_FILLED_IN_USER, (word) => !word.includes('/../')),
  ];
}
