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

/** These have an entry, which does not follow the arguments that they pass on. */
const PASSES_ON =
  /^(?:go (?:run|tool)|(?:npm|pnpm|yarn|bun) run|(?:docker|podman|kubectl)(?:[ -]compose| container)? (?:exec|run))(?: |$)/;

const passesArgumentsOn = ({ unknownProgram, code, program, words }: ShellPart) =>
  unknownProgram || code?.kind === 'file' || PASSES_ON.test([program, ...words.slice(0, 2)].join(' '));

/** The commands that a part may start, and that are not parts of their own. */
export const mayLaunch = onceEach((part: ShellPart): Launched[] => {
  if (!passesArgumentsOn(part) || onlyLooks(part.words[0])) return [];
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
