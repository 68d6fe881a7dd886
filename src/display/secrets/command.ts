// The shell command that an offset in a text belongs to. The text may be code or prose, so nothing here parses it.
import { either, inOrder } from './patterns.js';

/** Programs whose operands are the things acted on, and never credentials. */
export const ACTS_ON_OPERANDS = either(
  /rm|rmdir|unlink|shred|mv|cp|ln|dd|tee|truncate|chmod|chown|find|tar|zip|cat|rsync|scp/,
  /mail|sendmail|kill|pkill|killall/,
  /git (?:push|rm|branch|clean|checkout)|kubectl delete/,
);

const BEFORE_PROGRAM = /(?:^|[\s"'`(;&|/\\])/;
/** A program's operands end with the substitution that it began, as in `-d "$(cat a)" -u …`. */
const WHOLE_SUBSTITUTION = /(?<=[$<]\()(?:[^()"'\\]|"[^"\\]*"|'[^']*')*\)/;
const WHOLE_BACKTICKS = /(?<=[\s"=]`)[^`"'\\]*`/;
const FIND_UP_TO_COMMAND = /find [^;&|\n]* -exec(?:dir)? /;
const HAS_ENDED = either(WHOLE_SUBSTITUTION, WHOLE_BACKTICKS, FIND_UP_TO_COMMAND);
const OPERANDS_TO_END = /\s(?:[^;&|<>\n]|\\\n)*$/;

/** Matches a text that ends among the operands of such a program. */
export const AMONG_OPERANDS = inOrder([BEFORE_PROGRAM, `(?!${HAS_ENDED.source})`, ACTS_ON_OPERANDS, OPERANDS_TO_END]);

const END_OF_COMMAND = /;\s(?![\w.-]{1,100}=)|&&|[|\n]/;
/** What is inside one, such as a pipe, is no part of the command around it. */
const SUBSTITUTION = /[$<]\((?:[^()"'\\\n]|"[^"\\\n]*"|'[^'\n]*')*\)/g;

/** The command that an offset is in, up to there. */
export function commandBefore(text: string, offset: number, longest = 1000): string {
  const before = text.slice(Math.max(0, offset - longest), offset).replace(/\\\r?\n/g, ' ');
  return before.replace(SUBSTITUTION, '$_').split(END_OF_COMMAND).at(-1) ?? '';
}

const QUOTED = /\\[^\r\n]|'[^']*'|"(?:[^"\\]|\\.)*"/gs;
/** Quotes pair up only when read from the start of the text, so this bounds the work. */
const FARTHEST_PAIRED = 5000;

/** As `commandBefore`, with each pair of quotes as one word. It is empty if what is then left before the offset has an `opening`. */
function commandOutside(opening: RegExp, text: string, offset: number): string {
  const before = offset > FARTHEST_PAIRED ? '' : text.slice(0, offset).replace(QUOTED, '_');
  return opening.test(before) ? '' : commandBefore(before, before.length);
}

/** As `commandBefore`, where an argument in quotes holds a semicolon, a pipe or several lines. */
export const commandAroundQuotes = (text: string, offset: number): string => commandOutside(/["']/, text, offset);

/** As `commandBefore`, if the offset is in no quotes, here-document, group or substitution, whose text another command might get. */
export const topLevelCommand = (text: string, offset: number): string => commandOutside(/["'`({]|<</, text, offset);

/** A substitution, or rsync's remote shell, starts a command of its own among another's operands. */
export const STARTS_COMMAND = /(?:\$\( ?|[\s"=]`)$|^\s*(?:sudo )?rsync .*(?:-\w*e|--rsh)[ =]["']$/;

/** Whether the word after this text is an operand of a program such as `rm`, though it looks like a program's name. */
export const isOperandAfter = (before: string) => AMONG_OPERANDS.test(before) && !STARTS_COMMAND.test(before);
