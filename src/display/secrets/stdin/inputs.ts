// The text that a script gives to commands on their standard input.
import { commandBefore, isOperandAfter } from '../command.js';
import { isUnlikeCommand } from '../meaning.js';
import { either, inOrder } from '../patterns.js';
import { matchAt, matchesOf, type Span } from '../span.js';
import { ValueReader } from '../value.js';
import { isOnlyForSudo, readsSecret } from './readers.js';

export interface Input extends Span {
  /** The command that reads it, or `''`. */
  command: string;
  /** The command gets nothing else. */
  isAll?: boolean;
}

/** With zsh's `print`. */
const ECHO = /echo(?: {1,9}-[neE]{1,3})?|print(?: -[rnl]{1,3}){0,2}/;
/** With its format, if that only prints the operands. */
const PRINTF = /printf(?: (["']?)(?:%s(?:\\{1,2}n|:)?){1,3}\1)?/;
/** A command that prints, up to its first operand. */
const PRINTS = inOrder([/\b/, either(/yes|Write-Output/, ECHO, PRINTF), /(?: --)? +(?:\$(?='))?/], 'g');
const PIPED_TO = inOrder(
  [
    /(?:\)|; ?\})?/, // The end of a group.
    /(?: 2> ?[\w&/.-]{1,99})?/, // Where errors go.
    /[ \t]*(?:\\\r?\n[ \t]*)?\|(?!\|)&?\s{0,100}/, // The pipe.
    /((?:[^;&|\n\\]|\\.|\\\r?\n){1,1000})/, // Its command.
  ],
  'y',
);
/** These pass their input on, and keep none of it. */
const FILTER = /^(?:cat|base64(?: -d| -D| --decode)?|head -n? ?1|tr -d [\w"'\\ ]{1,20}?)\s*$/;
const MOST_FILTERS = 3;
/** PowerShell prints a string that stands alone. */
const POWERSHELL_TEXT = /(?<=^|[\s=("'])(["'])([^\s"';&|]{1,200})\1(?= ?\|)/g;
/** Python's `run([…], input="…")` and Node's `execSync("…", { input: "…" })`. */
const INPUT_OPTION = /\binput(?: ?= ?|: )b?(["'])([^\s"']{1,500})\1/g;
const CALL_BEFORE = /\w\(\s*(\[?["'][^()]{1,300})$/;
const HERE_STRING = /<<<[ \t]*/g;
/** A here-document of a few lines: a password is often asked for twice, and the old one first. */
const HERE_DOCUMENT = /(?<!<)<<-?[ \t]?(["']?)(\w{1,40})\1([^\n]{0,1000})\n(?=((?:[^\n]*\n){1,20}?)\t*\2(?:\s|$))/g;
const NEXT_ECHO = /; ?(?:sleep [\d.]{1,9}; ?)?echo(?: -n)?/;
const OPERAND = either(/"[^"\n]{0,200}"/, /'[^'\n]{0,200}'/, /(?!\\\s|2>)[^\s;&|<>()"'`]{1,200}/);
/** The rest of `(echo a; echo a)`, or the further operands of `printf`, up to the pipe. */
const MORE_PRINTED = new RegExp(`(?:(?:${NEXT_ECHO.source})? ${OPERAND.source}){1,3}`, 'y');
/** Each word of that, and the quote around it. */
const PRINTED_WORD = /(?<= )(["']?)((?<=["']).*?|[^\s;]+)\1(?=[ ;]|$)/g;
/** What comes before a process substitution that is read as input, or as a secret's file. */
const OPENS_INPUT = /(?:< ?|(?:password|passphrase|token|secret|key)-file[ =]|-key )<\($/;
/** A few lines in one pair of quotes. */
const QUOTED_LINES = /'(?:[^'\n]{0,200}\n){1,20}[^'\n]{0,200}'|"(?:[^"\\\n]{0,200}\n){1,20}[^"\\\n]{0,200}"/y;
const COMMENT = /(?:^|[\s;&|(])#/;
const REST_OF_COMMAND = /["']?[^;&|\n]{0,1000}/y;

/** The command that a pipe at this offset leads to, past any filters. */
function readerAt(text: string, offset: number): string {
  PIPED_TO.lastIndex = offset;
  for (let filters = 0; filters <= MOST_FILTERS; filters++) {
    const command = PIPED_TO.exec(text)?.[1] ?? '';
    if (!FILTER.test(command)) return command;
  }
  return '';
}

/** After an open quote, or in a comment, a quote opens nothing, and the lines that follow it are commands. */
const isSurelyUnquoted = (text: string, offset: number) =>
  offset <= 1000 && !/["'`#\\\n]/.test(text.slice(0, offset).replace(/(?<!\$)'[^'\n]*'|"[^"\\\n$`]*"/g, ''));

function* eachLine(lines: string, offset: number, command: string): Iterable<Input> {
  if (/\n./s.test(lines) && isOnlyForSudo(command)) return;
  for (const { 0: line, index } of lines.matchAll(/[^\t\r\n][^\r\n]*/g))
    yield { start: offset + index, end: offset + index + line.length, command };
}

/** The operands after the first, up to the next command. */
function* furtherOperands(more: string, offset: number, command: string): Iterable<Input> {
  if (!more.startsWith(' ') || !command) return;
  for (const { 1: quote = '', 2: word = '', index } of more.matchAll(PRINTED_WORD)) {
    const start = offset + index + quote.length;
    if (more.lastIndexOf(';', index) < 0) yield { start, end: start + word.length, command };
  }
}

function* printed(text: string): Iterable<Input> {
  const values = new ValueReader(text);
  for (const { 0: lead, index } of text.matchAll(PRINTS)) {
    const before = text.slice(Math.max(0, index - 200), index);
    if (isOperandAfter(before)) continue;
    const operand = index + lead.length;
    const lines = matchAt(QUOTED_LINES, text, operand);
    if (lines && isSurelyUnquoted(text, index))
      yield* eachLine(lines.slice(1, -1), operand + 1, readerAt(text, operand + lines.length));

    const { start, end, quoted } = values.read(operand, true);
    const afterQuote = end + (quoted ? start - operand : 0);
    const more = matchAt(MORE_PRINTED, text, afterQuote);
    const isSubstituted = OPENS_INPUT.test(before) && text[afterQuote] === ')';
    const command = isSubstituted ? commandBefore(text, index) : readerAt(text, afterQuote + more.length);
    const isAll = !lead.startsWith('yes') && /^ *\|/.test(text.substr(afterQuote, 20));
    // A user's name comes before the colon.
    if (!lead.includes('%s:')) yield { start, end, command, isAll };
    yield* furtherOperands(more, afterQuote, command);
  }
}

function* powerShellStrings(text: string): Iterable<Input> {
  for (const { 0: whole, 2: word = '', index } of matchesOf(POWERSHELL_TEXT, text)) {
    const before = text.slice(Math.max(0, index - 100), index);
    // Any other shell would run the word, unless it follows `$name = `.
    if (!isUnlikeCommand(word) && !/\$\w+ = \(?$/.test(before)) continue;
    const command = readerAt(text, index + whole.length);
    // After a program, it is an argument.
    if (command.startsWith('ConvertTo-SecureString') || (/(?:^|[\n;=("']) *$/.test(before) && readsSecret(command)))
      yield { start: index + 1, end: index + 1 + word.length, command };
  }
}

function* inputOptions(text: string): Iterable<Input> {
  for (const { 0: whole, 2: word = '', index } of matchesOf(INPUT_OPTION, text)) {
    const call = CALL_BEFORE.exec(text.slice(Math.max(0, index - 320), index))?.[1] ?? '';
    const [command, end] = [call.replace(/[\s"',[\]{]+/g, ' '), index + whole.length - 1];
    if (!/[;&|]/.test(command) && readsSecret(command)) yield { start: end - word.length, end, command, isAll: true };
  }
}

function* hereStrings(text: string): Iterable<Input> {
  const values = new ValueReader(text);
  for (const { 0: lead, index } of text.matchAll(HERE_STRING)) {
    const { start, end, quoted } = values.read(index + lead.length, true);
    // To `--passphrase-fd 3`, `3<<<` is as the standard input.
    const before = commandBefore(text, index).replace(/-fd[ =](\d)(?= (?:.* )?\1$)/, '-fd 0');
    const command = FILTER.test(before.trimStart())
      ? readerAt(text, end + (quoted ? 1 : 0))
      : before + matchAt(REST_OF_COMMAND, text, end);
    yield { start, end, command, isAll: true };
  }
}

function* hereDocuments(text: string): Iterable<Input> {
  const quotes = new ValueReader(text);
  for (const { 0: lead, 3: rest = '', 4: body = '', index } of text.matchAll(HERE_DOCUMENT)) {
    const [before, start] = [text.slice(Math.max(0, index - 1000), index), index + lead.length];
    // In a comment, or in quotes that close on the same line, it begins no here-document.
    if (COMMENT.test(before.slice(before.lastIndexOf('\n') + 1))) continue;
    if (quotes.isInQuotes(index) && !quotes.isInQuotes(start - 1)) continue;
    yield* eachLine(body, start, commandBefore(text, index) + rest);
  }
}

/** What is echoed into a command, or given to it in a here-string or a here-document. */
export function inputsIn(text: string): Input[] {
  if (!/\||<[<(]|input/.test(text) || !/yes|echo|print|Write-Output|<<|["'] ?\||input/.test(text)) return [];
  return [printed, powerShellStrings, inputOptions, hereStrings, hereDocuments].flatMap((find) => [...find(text)]);
}
