import { canHide, looksLikeCredential, readsAsOperand } from './meaning.js';
import { matchAt, type Span } from './span.js';

/** What may follow `key:` when its value is on the lines below. */
const HEADER = /(?:[|>][+\d-]{0,2})?[ \t]{0,40}(?=\r?\n)/y;
/** An indented line of one word, after a diff's marker or a list's dash. */
const LINE = /(\r?\n[+-]? {1,200}(?:- )?)([\w+/.@#%^!~-]+={0,2})[ \t]{0,40}(?=\r?\n|$)/y;

/**
 * The lines of a YAML value that begins below its key. A shell would run each as a command,
 * so it ends at the first that is anything but one word with the look of a credential.
 */
export function secretsBelow(text: string, offset: number): Span[] {
  const spans: Span[] = [];
  LINE.lastIndex = offset + matchAt(HEADER, text, offset).length;
  for (let line = LINE.exec(text); line; line = LINE.exec(text)) {
    const { 1: indent = '', 2: word = '', index } = line;
    const isCredential = looksLikeCredential(word) || (spans.length > 0 && word.endsWith('=='));
    // With a space after it, a program's name reads as a command.
    if (!isCredential || readsAsOperand(word) || !canHide(word, 'certain') || !canHide(`${word} `, 'certain')) break;
    spans.push({ start: index + indent.length, end: index + indent.length + word.length });
  }
  return spans;
}
