// The policy's reasons and labels quote a word of a call, or the start of one, without the flag that showed it to be a secret.

import { type Json, MASK } from './json.js';
import { hiddenIn } from './masked-values.js';

/** Replacing anything shorter would garble ordinary words and amounts. */
export const SHORTEST_SECRET = 4;

/** The longest start of the secret that stands at this offset and ends with one of the secret's words. */
function quotedAt(text: string, offset: number, secret: string): string {
  let length = 0;
  while (length < secret.length && text[offset + length] === secret[length]) length++;
  while (length > 0 && /^[a-z\d]{2}$/i.test(secret.slice(length - 1, length + 1))) length--;
  return secret.slice(0, length);
}

/** A secret, and the parts of it that the policy may take for paths, as in `a:/b/c`. */
function withPaths(secret: string): string[] {
  const parts = secret.length < 1024 ? secret.matchAll(/[:=,;][./~]+([^:=,;]+)/g) : [];
  return [secret, ...Array.from(parts, ([, part = '']) => part)];
}

/** Masks what `shown` hides of `real` wherever a text quotes it. What is `known` to the reader stays. */
export function quotedSecretMasker(real: Json, shown: Json, known: string): (text: string) => string {
  const byStart = new Map<string, string[]>();
  for (const secret of new Set(shown === real ? [] : [...hiddenIn(real, shown)].flatMap(withPaths))) {
    const start = secret.slice(0, SHORTEST_SECRET);
    if (!byStart.get(start)?.push(secret)) byStart.set(start, [secret]);
  }
  if (byStart.size === 0) return (text) => text;
  const visible = `${known} ${JSON.stringify(shown)}`;
  // A plain word may be the sentence's own, and a call must not be able to hide "delete" by naming it as a password.
  // One that is joined to a name, as in `ada:word@db`, is no part of a sentence.
  const mayHide = (quote: string, before = '') =>
    quote.length >= SHORTEST_SECRET &&
    (/[:=]/.test(before) || !/^[A-Z]?[a-z ]+$/.test(quote)) &&
    !visible.includes(quote);

  return (text) => {
    let masked = '';
    for (let at = 0; at < text.length; ) {
      const quote = (byStart.get(text.slice(at, at + SHORTEST_SECRET)) ?? [])
        .map((secret) => quotedAt(text, at, secret))
        .reduce((longest, one) => (one.length > longest.length ? one : longest), '');
      const hides = mayHide(quote, text[at - 1]);
      masked += hides ? MASK : text[at];
      at += hides ? quote.length : 1;
    }
    return masked;
  };
}
