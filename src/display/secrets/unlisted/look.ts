import { readsAsOperand } from '../meaning.js';
import { either } from '../patterns.js';

/**
 * `password`: it has both letter cases, and punctuation that names lack. `generated`: a key, which an id or a hash may
 * also be. `word`: letters and digits, as a weak password and many a name have.
 */
export type Look = 'password' | 'generated' | 'word';

const NOTATION = either(
  /@[\^~v]?\d[\d.x]*(?:(?<=\.\d+)[-+].*)?$/, // A version.
  /@[A-Za-z][\w-]*$|^[a-z.][\w.-]*[@#][\w.-]+$/, // A user at a host, or a target in a package.
  /[\^~#]\d*$/, // A revision or an issue.
  /^[%#@+]|%[\dA-F]{2}|^\d{4}-\d\d/, // A format, a colour, an escape or a time.
  /^[a-z]{2,8}_[^\W_]+$/, // An id that says what it is the id of.
  /\$[A-Z_{]{2}|\$[a-z_]+$|=[^=]|&[&a-z]/, // A variable, a setting or a further command.
);
/** As people choose them: `P@ssw0rd` and `Admin@123`. */
const CHOSEN = /^(?:[pP]@s\w+|[A-Z][a-z]+[@#]\d{3,4})$/;
const SAYS_SO = /pass(?!ed|ing)|secret|changeme|letmein|qwerty|hunter\d/i;

/** Whether it is text in base64 or hex, which may be code. */
function encodesText(word: string): boolean {
  const bytes = Buffer.from(word, /^[\da-f]+$/i.test(word) ? 'hex' : 'base64');
  return /^[\w+/=-]+$/.test(word) && /^[\s\0 -~]{5,}$/.test(bytes.toString('latin1'));
}

/** An identifier is made of words, as `parseV2Int64Value` is. */
function isJumbled(word: string, isMixed: boolean): boolean {
  const inWords = word.match(/[A-Za-z][a-z]{2,}/g)?.join('').length ?? 0;
  const switches = word.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0;
  const isLong = word.length >= 16;
  return inWords < 0.7 * word.length && (isMixed ? isLong || switches > 2 : isLong && switches > 3);
}

/** How much a word of 8 to 64 characters, with a letter and a digit, looks like a secret. */
export function lookOf(word: string): Look | undefined {
  if (!/^(?=.*[a-z])(?=.*\d)[\w!@#%^&*+=~?$./-]{8,64}$/i.test(word)) return undefined;
  if (CHOSEN.test(word)) return 'password';
  if (NOTATION.test(word) || readsAsOperand(word) || encodesText(word)) return undefined;
  const isMixed = word !== word.toLowerCase() && word !== word.toUpperCase();
  if (/[!@#%^&$]/.test(word)) return isMixed ? 'password' : 'generated';
  if (/[^a-z\d/+]/i.test(word))
    return isMixed && !word.includes('.') && isJumbled(word, true) ? 'generated' : undefined;
  return SAYS_SO.test(word) || isJumbled(word, isMixed) ? 'generated' : 'word';
}
