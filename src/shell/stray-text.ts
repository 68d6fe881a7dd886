// No list of slips is complete, so each word of a `command:` must have a usual shape, or be in quotes.
import { parseCommandPattern } from './pattern-text.js';
import { findProgram } from './programs/index.js';
import { lookUp } from './signature.js';

const PROGRAM = /^(?:[\p{L}\p{N}*][\p{L}\p{N}_.*-]*(?<![.-])|\w+\+\+(?:-\d+)?)$/u;
const SUBCOMMAND = /^[\p{L}\p{N}*]+(?:[-:_./]\.?[\p{L}\p{N}*]+)*$/u;
/** A name, with or without a value. A delimiter is often joined to its letter, as in `paste -sd,`. */
const FLAG = /^--?[A-Za-z\d](?:[-_.:]?[A-Za-z\d])*(?:-?\*|=.+)?$|^-[a-z]*[dFt].$/;
/** Operands have all of ASCII's punctuation, but seldom where a sentence does, or before a flag. */
const STRAY_IN_OPERAND = /[^\p{L}\p{M}\p{N} -~]|\p{Variation_Selector}|[a-z][.!]$|^[^\w\s./~-]-/u;

/** `git_push`, `git.push` or `git/push`, but not `git-lfs`. */
function isJoined(program: string): boolean {
  const [, name = '', word = ''] = /([a-z]+)[^a-z\d]([a-z-]+)$/.exec(program) ?? [];
  const subcommands = findProgram(name)?.subcommands;
  return !!subcommands && !findProgram(program) && lookUp(subcommands, word) !== undefined;
}

/** Completes `the command "…"`, if a word of it is not what programs take there. */
export function strayIn(text: string): string | undefined {
  const { program, calledAs = program, words, given = [] } = parseCommandPattern(text);
  const entry = findProgram(program);
  const suspects = [
    ...((entry || PROGRAM.test(program)) && !isJoined(calledAs) ? [] : [calledAs]),
    ...given.flatMap(({ name, word = name, spellings }) =>
      FLAG.test(word) || (spellings && !word.endsWith('=')) ? [] : word,
    ),
    ...(/\s(- \w+)$/.exec(text)?.slice(1) ?? []),
    ...words.filter((word = '', at) =>
      at === 0 && entry?.subcommands ? !SUBCOMMAND.test(word) : STRAY_IN_OPERAND.test(word),
    ),
  ];
  const unquoted = text.replace(/'[^']*'|"[^"]*"|\S*\\ \S*/g, '');
  const stray = suspects.find((word) => word && unquoted.includes(word));
  return stray && `matches only with "${stray}" just as it is written. If that is meant, put it in quotes`;
}
