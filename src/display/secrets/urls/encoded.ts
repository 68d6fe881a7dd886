// A URL that is percent-encoded, as one is in another's query.

import { merged, type Span } from '../span.js';
import { passwordsInUrl } from './decoded.js';

/** Encoders differ in what they leave as it is. Each redirect that passes a URL on encodes it again, up to three times here. */
const ENCODED_SCHEME_END = /%(?:25){0,2}3A\/\/|(?::|%(?:25){0,2}3A)%(?:25){0,2}2F/i;
const WORD = /[\w.~%!*()+:/@=,-]+/g;
const ESCAPE = /%([\dA-F]{2})/gi;

/** Moves spans of the decoded word, which are in order, to where they are written. */
function asWritten(spans: Span[], word: string, offset: number): Span[] {
  const escapes = word.matchAll(ESCAPE);
  let [next, added] = [escapes.next().value, 0];
  function place(at: number): number {
    for (; next && next.index < at + added; next = escapes.next().value) added += 2;
    return offset + at + added;
  }
  return spans.map(({ start, end }) => ({ start: place(start), end: place(end) }));
}

/** The passwords in encoded URLs, by the same rules as in plain ones. */
export function inEncodedUrls(text: string, depth = 3): Span[] {
  if (depth === 0 || !ENCODED_SCHEME_END.test(text)) return [];
  return [...text.matchAll(WORD)].flatMap(({ 0: word, index }) => {
    if (!ENCODED_SCHEME_END.test(word)) return [];
    const url = word.replace(ESCAPE, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
    const found = [...passwordsInUrl(url), ...inEncodedUrls(url, depth - 1)];
    return asWritten(merged(found), word, index);
  });
}
