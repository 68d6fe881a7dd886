import type { Span } from '../span.js';
import { withoutHosts } from './hosts.js';
import { passwordEnds } from './password-end.js';
import { urlPasswords } from './passwords.js';

/** The passwords in a URL that has been decoded or unquoted, by the same rules as in plain text. */
export const passwordsInUrl = (url: string): Span[] => [
  ...withoutHosts([...urlPasswords(url)], url),
  ...passwordEnds(url),
];
