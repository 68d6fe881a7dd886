// A URL's password in quotes of its own, as in `https://$USER:'a/B1'@example.com`.

import { matchAt, matchesOf, type Span } from '../span.js';
import { passwordsInUrl } from './decoded.js';
import { USER } from './passwords.js';

const QUOTES = /(?:\\?["']){1,5}/y;
const UP_TO_QUOTE = /[^\s"'`]*(?<!\\)/y;
const UP_TO_HOST = /[\w+=/-]{0,200}@[^\s"'`]{0,300}/y;
/** The quote rather closed a string, or opens around a variable. */
const IS_CODE = /^[$,;&|<>()\]}]|^[+.].*(?:[+.]$|[;,(])/;

/** A program gets the URL without the quotes, so it is read that way: a host or a port in it is still shown. */
export function* quotedPasswords(text: string): Iterable<Span> {
  if (!text.includes('@') || !/:\\?["']/.test(text)) return;
  for (const { 0: lead, 1: scheme = '', index } of matchesOf(USER, text)) {
    const opening = index + lead.length + 1;
    const start = opening + matchAt(QUOTES, text, opening).length;
    if (start === opening) continue;
    const quoted = matchAt(UP_TO_QUOTE, text, start);
    if (IS_CODE.test(quoted)) continue;
    const restStart = start + quoted.length + matchAt(QUOTES, text, start + quoted.length).length;
    const rest = matchAt(UP_TO_HOST, text, restStart);
    const before = `${scheme}${lead}:`;
    const url = before + quoted + rest;
    const pieces = [
      { inUrl: before.length, inText: start, length: quoted.length },
      { inUrl: before.length + quoted.length, inText: restStart, length: rest.length },
    ];
    for (const secret of passwordsInUrl(url)) {
      for (const { inUrl, inText, length } of pieces) {
        const [from, to] = [Math.max(secret.start - inUrl, 0), Math.min(secret.end - inUrl, length)];
        if (from < to) yield { start: inText + from, end: inText + to };
      }
    }
  }
}
