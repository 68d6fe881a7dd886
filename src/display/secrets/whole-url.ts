import { passwordEnds, withoutHosts } from './password-end.js';
import type { Span } from './span.js';
import { urlPasswords } from './url.js';

/** The passwords in a URL that has been decoded or unquoted, by the same rules as in plain text. */
export const passwordsInUrl = (url: string): Span[] => [
  ...withoutHosts([...urlPasswords(url)], url),
  ...passwordEnds(url),
];
