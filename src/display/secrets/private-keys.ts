import { looksRandom } from './meaning.js';
import { matchAt, matchesOf, type Span } from './span.js';

const KEY_BEGINS = /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
/** Line ends, however they are escaped or quoted, a diff's markers, and the headers of an encrypted key. */
const BETWEEN_LINES =
  /(?:(?:Proc-Type|DEK-Info|Version): [\w,. -]{1,60}|\\{1,2}[nr]|\n-(?!-)|\+(?=\s)|[\s"',]){0,200}/y;
const BASE64 = /[A-Za-z\d+/=]+/y;

function isKeyMaterial(line: string): boolean {
  return looksRandom(line) || line.endsWith('=') || (!/^\/|^[a-z]+\//.test(line) && /[A-Z]|^[^/]{12}|\d\d/.test(line));
}

/** The first and last lines stay, and so does everything from the first line that is not part of a key. */
export function* privateKeys(text: string): Iterable<Span> {
  for (const { 0: header, index } of matchesOf(KEY_BEGINS, text)) {
    let end = index + header.length;
    let start: number | undefined;
    for (;;) {
      const from = end + matchAt(BETWEEN_LINES, text, end).length;
      const line = matchAt(BASE64, text, from);
      if (!isKeyMaterial(line)) break;
      start ??= from;
      end = from + line.length;
    }
    if (start !== undefined) yield { start, end };
  }
}
