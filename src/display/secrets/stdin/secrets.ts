import { canHideInText } from '../meaning.js';
import { type Findings, noFindings, type Span } from '../span.js';
import { mayHoldSecret, NAMES_TARGET, PIPES_TO_CODE, speaksOfLogin } from '../unlisted/cues.js';
import { lookOf } from '../unlisted/look.js';
import { inputsIn } from './inputs.js';
import { answersPrompt, isOnlyForSudo, readsSecret, USES_INPUT } from './readers.js';

/** These read `user:password`. */
const TAKES_USER_FIRST = /\b(?:chg?passwd|newusers)\b/;

/** These read their own commands or settings, of which one line may log in. */
const READS_DIALOGUE = /^\s*(?:\w*ftp|(?:redis|valkey|keydb)-cli|curl|nc|telnet)\s/;
const LOGIN_LINE =
  /^ *(?:auth (?:\S+ )?|(?:user|login) [^\s=]+ |(?:quote )?pass |user ?= ?"?[^\s:]+:)([^\s"]+)(?="?$)/i;

function secretInDialogue(line: string, offset: number): Span[] {
  const { 0: whole = '', 1: word = '' } = LOGIN_LINE.exec(line) ?? [];
  const end = offset + whole.length;
  return !/[;&|<>]/.test(word) && canHideInText(word, 'certain') ? [{ start: end - word.length, end }] : [];
}

/** The secret in what is given to a command that reads one. */
function secretIn(given: string, offset: number, command: string): Span[] {
  if (isOnlyForSudo(command) && /\s|\\n/.test(given)) return [];
  const from = TAKES_USER_FIRST.test(command) ? given.indexOf(':') + 1 : 0;
  return canHideInText(given.slice(from), 'certain') ? [{ start: offset + from, end: offset + given.length }] : [];
}

/** The secrets in a few words that a command reads on its standard input, one to a line. */
function inputByLook(input: string, offset: number, command: string): Span[] {
  if (!/^\S{8,300}$/.test(input) || !command || !mayHoldSecret(`${command} `) || NAMES_TARGET.test(command)) return [];
  return [...input.matchAll(/(?<=^|\\n)(?:[a-z][\w.-]*:)?([^\\]+)/g)].flatMap(({ 0: line, 1: word = '', index }) => {
    const [look, end] = [lookOf(word), offset + index + line.length];
    // Hex may be a hash.
    const needsCue = look === 'word' || /^[\da-f]+$/.test(word);
    return look && (!needsCue || speaksOfLogin(command)) ? { start: end - word.length, end } : [];
  });
}

/** Secrets that a command is given on its standard input. */
export function onStandardInput(text: string): Findings {
  const inputs = inputsIn(text);
  if (inputs.length === 0) return noFindings();
  const { secrets, slots } = noFindings();
  const runsText = PIPES_TO_CODE.test(text);
  for (const { start, end, command, isAll = false } of inputs) {
    const given = text.slice(start, end).replace(/\\n$/, '');
    const isReader = readsSecret(command);
    if (answersPrompt(given, command, isAll)) secrets.push({ start, end: start + given.length });
    else if (!isReader && !runsText && !USES_INPUT.test(command)) secrets.push(...inputByLook(given, start, command));
    if (!runsText && READS_DIALOGUE.test(command)) secrets.push(...secretInDialogue(given, start));
    if (!isReader) continue;
    slots.push(start);
    secrets.push(...secretIn(given, start, command));
  }
  return { secrets, slots };
}
