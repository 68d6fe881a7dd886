import { Disk } from '../files/disk.js';
import { homeDirectory } from '../util/home.js';
import { literal } from './argument.js';
import type { CommandLine } from './facts.js';
import { identify } from './invoke.js';
import { fillLine, parseOptions } from './options.js';
import { findPattern } from './programs/find.js';
import { findProgram, UNKNOWN } from './programs/index.js';
import { parse } from './syntax.js';
import { isFamiliarVerb } from './terms.js';

export type CommandPattern = CommandLine & {
  program: string;
  /** Another reading, where what was taken for a subcommand may be a flag's value, as in `gh --repo a/b`. */
  withoutSubcommands?: CommandPattern;
};

const LIST = 'looks like a list. Write [first, second]';
const ONE_PROGRAM = 'must be one program with its subcommands and flags, such as "git push --force"';

/** Claude Code's way to write "and any arguments". In `npm run db:*` it is a wildcard for a script's name. */
const COLON_STAR = /^(\S+|(?:git|npm|cargo|go|docker) \S+|.* --?[\w-]+):\*$/;

export const withoutColonStar = (text: string): string => text.replace(COLON_STAR, '$1');

/** Text that would load and never match. Each is looked for outside quotes. They are slow to make, so not at the start. */
const mistakes = (): [RegExp, string][] => [
  [
    /[\p{Pd}\u2212](?<!-)|\s[\u02d7\u2043\u2500\u2796\u30fc\uff70]/u,
    'has a typographic dash. Type "-" or "--" instead',
  ],
  [
    /(?:^\S*|\s-[\w-]*)(?:[\uff01-\uff5e]|(?<=[a-z])[\p{sc=Cyrl}\p{sc=Grek}]|[\p{sc=Cyrl}\p{sc=Grek}](?=[a-z]))/u,
    'has a lookalike of a Latin letter. Type it again',
  ],
  [/…|(?<=\s)\.\.\.$/, 'needs no "...". Further arguments match already'],
  [/^(?:[$>%#•-]|\d+\.) /, 'starts with a prompt or a bullet. Leave it out'],
  [/^!/, 'starts with "!". Leave it out, or use "except"'],
  [/`/, 'has backticks. Leave them out'],
  [/\$(?!HOME\b)[({\w]/, 'has a variable, which is not expanded. Write its value, or "*"'],
  [/(?:^|\s)(?!-\w)[^\s,]+(?<!=),(?: |$)/, LIST],
  [/(?:^|\s)[\w:-]*\{[\w:-]+(?:,[\w:-]+)+\}(?!\S)/, 'has braces, which are not expanded. Write [first, second]'],
  [/\s--?[a-z][\w-]*\/--?[a-z]/, LIST],
  [/^-\w/, 'starts with a dash. Begin with the program, and in a list put a space after the "-"'],
  [/(?:^|\s)<\w|\s\[[-\w.]+\]|\s\{[a-z]{3,}\}(?!\S)/, 'has a placeholder. Write "*", or leave it out'],
  [COLON_STAR, 'needs no ":*". Further arguments match already'],
  [/^\^|\\s[+*]|\\b$/, 'looks like a regular expression. Write the words, and "*" for any text'],
];

/** In a command, the shell has expanded it already. */
const withHome = (word: string) => word.replace(/^(?:~|\$HOME)(?=\/|$)/, () => new Disk().resolve(homeDirectory()));

/** Reads the text of a `command:` matcher. Throws an error that says what is wrong with it. */
export function parseCommandPattern(text: string): CommandPattern {
  const script = parse(text);
  const command = script.commands[0]?.command;
  if (
    script.errors?.length ||
    script.commands.length !== 1 ||
    command?.type !== 'Command' ||
    !command.name ||
    command.prefix.length + command.redirects.length > 0
  ) {
    throw new Error(`"${text}" ${ONE_PROGRAM}`);
  }
  const { name, calledAs } = identify(command.name.value);
  const args = command.args.map((word) => literal(withHome(word.type === 'Word' ? word.value : word.text)));
  // Whatever follows a pattern's words matches already.
  if (args.at(-1)?.text === '*') args.pop();
  const pattern: CommandPattern = { program: name, words: [], flags: [], calledAs };
  if (name === 'find') return { ...pattern, ...findPattern(args.map(({ text = '' }) => text)) };
  const entry = findProgram(name) ?? UNKNOWN;
  const options = parseOptions(entry, args);
  fillLine(pattern, options);
  const flat = parseOptions({ ...entry, subcommands: undefined }, args);
  if (flat.ambiguous.some(({ text = '' }) => options.subcommands.includes(text) && !isFamiliarVerb(text))) {
    pattern.withoutSubcommands = { program: name, words: [], flags: [], calledAs };
    fillLine(pattern.withoutSubcommands, flat);
  }
  return pattern;
}

/** As `parseCommandPattern`, for what a person wrote. */
export function checkCommandPattern(text: string): void {
  if (/[“”‘’„]|(?:^|\s)«/.test(text)) throw new Error(`${text} has curly quotes. Use straight ones, or none`);
  const unquoted = text.replace(/'[^']*'|"[^"]*"/g, '_');
  const mistake = mistakes().find(([pattern]) => pattern.test(unquoted));
  if (mistake) throw new Error(`"${text}" ${mistake[1]}`);
  // After a short flag a comma may be its value, as in `cut -d, -f1`, so there a program must follow.
  const afterComma = /\s-\w+, (\S+)/.exec(unquoted)?.[1];
  if (afterComma && findProgram(afterComma)) throw new Error(`"${text}" ${LIST}`);
  const { program, given = [] } = parseCommandPattern(text);
  // A program's help lists a flag as `-f, --force`.
  const [, start, short, long] = /^(.*) (-\w), (--?[\w-]+)/.exec(unquoted) ?? [];
  const nameOf = (flag = '') => parseCommandPattern(`${start} ${flag}`).given?.at(-1)?.name ?? flag;
  if (start && nameOf(short) === nameOf(long)) throw new Error(`"${text}" has one flag twice. Write only "${long}"`);
  // A space is meant if it is escaped, or is in the name of a macOS application.
  if (/\s/.test(program) && !/\\ |\.app\//.test(text)) throw new Error(`"${text}" ${ONE_PROGRAM}`);
  if (!findProgram(program) && findProgram(program.toLowerCase()))
    throw new Error(`"${text}" has capitals in its program's name. Write "${program.toLowerCase()}"`);
  // `-force` would be read as the letters f, o, r, c and e.
  for (const { word = '', name } of given) {
    // Java and Terraform take `-version` and `-help` as written.
    if (name === word || /^-(?:version|help)$/.test(word) || !/^-[a-z-]{4,}$/.test(word)) continue;
    const doubled = parseCommandPattern(text.replace(` ${word}`, ` -${word}`)).given;
    if (doubled?.some(({ spellings }) => spellings?.includes(`-${word}`)))
      throw new Error(`"${text}" lacks a dash. Write "-${word}"`);
  }
}
