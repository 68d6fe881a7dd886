import { commandBefore, isOperandAfter } from '../command.js';
import { canHideInText, readsAsOperand } from '../meaning.js';
import { spaced } from '../patterns.js';
import { type Findings, matchAt, noFindings } from '../span.js';
import { ValueReader } from '../value.js';
import { beforeSecret } from './known-operands.js';

/** Each pattern is compiled when its word is first met, since every hook loads this file. */
let byFirstWord: Map<string, string | RegExp> | undefined;

function leadAt(text: string, word: string, offset: number): string {
  byFirstWord ??= new Map(
    Object.entries(beforeSecret()).flatMap(([words, rest]) =>
      words.split(' ').map((one) => [one, one + rest] as const),
    ),
  );
  const known = byFirstWord.get(word);
  if (known === undefined) return '';
  const pattern = typeof known === 'string' ? spaced(known, 'y') : known;
  byFirstWord.set(word, pattern);
  return matchAt(pattern, text, offset);
}

/** The command ends, or goes on with a flag. */
const ENDS_COMMAND = /["']?[ \t]{0,40}(?:$|[;&|\r\n]|(?<=\s)(?:[-/]-?[a-zA-Z]|\d?>))/y;

/** The variable that the value may be given to, as in `setx NAME`. After a `$`, it is only read. */
const ASSIGNED = /(?<![\w$])(\w+)["']?\s+$/;

const NEVER_PROSE = /^(?:qpdf|pdftk|\w+_pw)$/;

/** The operands that are secrets by their place in a known command. */
export function amongProgramOperands(text: string): Findings {
  // Every such command has several words, and most texts are one.
  if (!/[ \t(]/.test(text)) return noFindings();
  const found = noFindings();
  const values = new ValueReader(text);
  for (const { 0: word, index } of text.matchAll(/\w+/g)) {
    const lead = leadAt(text, word, index);
    if (!lead) continue;
    const command = commandBefore(text, index);
    // To pdftk, `cat` is an operation.
    if (isOperandAfter(command.trimStart().startsWith('pdftk ') ? command.replace(' cat ', ' ') : command)) continue;
    const { start, end, quoted } = values.read(index + lead.length, true);
    const value = text.slice(start, end);
    // In a sentence, the next word is only a word.
    const isAlone = quoted || NEVER_PROSE.test(word) || end === text.length || matchAt(ENDS_COMMAND, text, end) !== '';
    found.slots.push(start);
    if ((quoted || !readsAsOperand(value)) && canHideInText(value, isAlone ? 'certain' : 'possible'))
      found.secrets.push({ start, end, variable: ASSIGNED.exec(lead.slice(-120))?.[1] });
  }
  return found;
}
