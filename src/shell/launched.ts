import type { CommandLine, ShellPart } from './facts.js';
import { linesOf } from './interpreted.js';
import { onceEach } from './memo.js';
import { synonymsOf } from './synonyms.js';
import { onlyLooks } from './terms.js';

// No list holds every program that starts another, as `doppler run --` and `pdm run` do. So where nothing says what a program
// does with its arguments, a command may begin at any of them.

const MOST_LEADING = 24;
const BEFORE_COMMAND = /^(?:run|exec|x|tool|--|-c|--command|--run)$/;
const TAKES_SCRIPT = /^(?:-c|--command|--run)$/;

export interface Launched {
  line: CommandLine;
  /** It stands where launchers take their command. Elsewhere, a name alone is more often a package or a topic. */
  isInPlace: boolean;
}

/** Go's entry knows that these run code, but not which program that is. */
const runsGoProgram = ({ program, words }: ShellPart) => program === 'go' && /^(?:run|tool)$/.test(words[0] ?? '');

/** The commands that a part may start, and that are not parts of their own. */
export const mayLaunch = onceEach((part: ShellPart): Launched[] => {
  if (!(part.unknownProgram || runsGoProgram(part)) || onlyLooks(part.words[0])) return [];
  const words = (part.args ?? []).flatMap(({ text }, at, args) =>
    text !== undefined && TAKES_SCRIPT.test(args[at - 1]?.text ?? '') ? text.split(/[\s;&|]+/) : [text],
  );
  return words.slice(0, MOST_LEADING).flatMap((word = '', at) => {
    if (!/^[\w./][\w./@+-]*$/.test(word)) return [];
    // A launcher may take the `--` for itself, as in `composer exec phpunit -- --group slow`.
    const rest = words.slice(words[at + 1] === '--' ? at + 2 : at + 1);
    const isInPlace = at === 0 || BEFORE_COMMAND.test(words[at - 1] ?? '');
    return linesOf(word.replace(/@[^/]*$/, ''), rest)
      .flatMap((line) => [line, ...synonymsOf(line)])
      .map((line) => ({ line, isInPlace }));
  });
});
