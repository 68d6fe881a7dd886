import { visible } from '../display/visible.js';

/** Standard output carries the protocol, so all that is said to a person goes to standard error. */
export function warn(text: string): void {
  process.stderr.write(`holdpoint: ${visible(text)}\n`);
}
