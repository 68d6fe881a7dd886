import { AMONG_OPERANDS, commandAroundQuotes, commandBefore, STARTS_COMMAND, topLevelCommand } from '../command.js';
import { canHideInText } from '../meaning.js';
import { GAP, spaced } from '../patterns.js';
import { type Findings, matchAt, noFindings, type Span } from '../span.js';
import { ValueReader } from '../value.js';
import { secretFlags } from './known-flags.js';

// These are compiled when first needed, since every hook loads this file.
let anyFlag: RegExp | undefined;
let anyProgram: RegExp | undefined;
let knownFlags: { flag: RegExp; program: RegExp }[] | undefined;

/** Quick ways past most text. The flags come first, since their pattern compiles in a tenth of the time. */
function mayGiveSecret(text: string): boolean {
  anyFlag ??= new RegExp(
    `\\s(?:${secretFlags()
      .map(([flag]) => flag)
      .join('|')})`,
  );
  if (!anyFlag.test(text)) return false;
  if (!anyProgram) {
    const names = secretFlags().map(([, name]) => name.replace('(?= $)', ''));
    anyProgram = new RegExp(`\\b(?:${names.join('|').replaceAll(' ', '\\s[\\s\\\\]*')})\\b`);
  }
  return anyProgram.test(text);
}

const FLAG = /(?<=\s)(?:-\d?[a-zA-Z-]|\/[a-zA-Z]{1,2}[: ])/g;
/** In `-u "ada:my pass"` the secret goes on to the end of a quote that began before it. */
function restOfQuote(flag: number, lead: string, values: ValueReader): Span | undefined {
  const opening = lead.search(/["']/);
  const [whole, start] = [opening < 0 ? undefined : values.read(flag + opening), flag + lead.length];
  // A cookie ends at its semicolon.
  return whole?.quoted && whole.end > start && !lead.startsWith('-b') ? { start, end: whole.end } : undefined;
}

/** The values of the flags that take a secret in the program that they are given to. */
export function afterProgramFlags(text: string): Findings {
  if (text.search(FLAG) < 0 || !mayGiveSecret(text)) return noFindings();
  knownFlags ??= secretFlags().map(([flag, name]) => ({
    flag: new RegExp(flag, 'y'),
    program: spaced(`(?:${name})\\b`),
  }));
  const found = noFindings();
  const values = new ValueReader(text);
  for (const { index } of text.matchAll(FLAG)) {
    const candidates = knownFlags.filter(({ flag }) => matchAt(flag, text, index));
    if (candidates.length === 0) continue;
    const knownIn = (command: string) => candidates.find(({ program }) => program.test(command));
    const near = commandBefore(text, index);
    const command = knownIn(near) ? near : commandAroundQuotes(text, index);
    const known = knownIn(command);
    if (!known) continue;
    const at = command.search(known.program);
    const own = STARTS_COMMAND.test(command.slice(0, at)) ? command.slice(at) : command;
    // The program's own arguments may be named like programs, as in `mysql -u mail`.
    const isFirst = own.replace(/^\s*(?:sudo )?/, '').search(known.program) === 0 && !/[;&(`]/.test(own);
    if (!isFirst && AMONG_OPERANDS.test(own.replace(/\bzip /, ''))) continue;
    const flag = matchAt(known.flag, text, index);
    const lead = /^-[\w-]+ *$/.test(flag) ? flag + matchAt(GAP, text, index + flag.length) : flag;
    // Without a value, such a flag makes the program prompt.
    if (/\s$/.test(lead) && /^-(?:-[a-z]|\w(?:\s|$))/.test(text.substr(index + lead.length, 3))) continue;
    const { start, end } = restOfQuote(index, lead, values) ?? values.read(index + lead.length, true);
    found.slots.push(start);
    if (!canHideInText(text.slice(start, end), 'certain')) continue;
    const isOwnArgument = topLevelCommand(text, index).trimStart().search(known.program) === 0;
    found.secrets.push({ start, end, isOwnArgument });
  }
  return found;
}
