import { answersPrompt, isOnlyForSudo, readsSecret, USES_INPUT } from './input-readers.js';
import { inputsIn } from './inputs.js';
import { canHideInText } from './meaning.js';
import type { Findings, Span } from './span.js';
import { inputByLook, PIPES_TO_CODE } from './unlisted.js';

/** These read `user:password`. */
const TAKES_USER_FIRST = /\b(?:chg?passwd|newusers)\b/;

/** The secret in what is given to a command that reads one. */
function secretIn(given: string, offset: number, command: string): Span[] {
  if (isOnlyForSudo(command) && /\s|\\n/.test(given)) return [];
  const from = TAKES_USER_FIRST.test(command) ? given.indexOf(':') + 1 : 0;
  return canHideInText(given.slice(from), 'certain') ? [{ start: offset + from, end: offset + given.length }] : [];
}

/** Secrets that a command is given on its standard input. */
export function onStandardInput(text: string): Findings | undefined {
  const inputs = inputsIn(text);
  if (inputs.length === 0) return undefined;
  const { secrets, slots }: Findings = { secrets: [], slots: [] };
  const runsText = PIPES_TO_CODE.test(text);
  for (const { start, end, command, isAll = false } of inputs) {
    const given = text.slice(start, end).replace(/\\n$/, '');
    const isReader = readsSecret(command);
    if (answersPrompt(given, command, isAll)) secrets.push({ start, end: start + given.length });
    else if (!isReader && !runsText && !USES_INPUT.test(command)) secrets.push(...inputByLook(given, start, command));
    if (!isReader) continue;
    slots.push(start);
    secrets.push(...secretIn(given, start, command));
  }
  return { secrets, slots };
}
