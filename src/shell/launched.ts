import type { Argument } from './argument.js';
import type { CommandLine, ShellPart } from './facts.js';
import { linesOf } from './interpreted.js';
import { onceEach } from './memo.js';
import { packageName } from './package-names.js';
import { synonymsOf } from './synonyms.js';
import { onlyLooks } from './terms.js';

// No list holds every program that starts another, as `doppler run --` and `pdm run` do. So where nothing says what a program
// does with its arguments, a command may begin at any of their words.

const MOST_STARTS = 64;
const MOST_WORDS = 2000;

/** These have an entry, which does not follow the arguments that they pass on. */
const PASSES_ON = /^(?:go (?:run|tool)|tox (?:exec|e)|(?:npm|pnpm|yarn|bun) run)(?: |$)/;
const HAS_SCRIPTS = /^(?:npm|pnpm|yarn|bun)$/;
/** These take a host, a container or an image, and then a command to run there. */
const RUNS_ELSEWHERE =
  /^(?:ssh|gh (?:codespace|cs) ssh|(?:docker|podman|nerdctl|kubectl|oc)(?:-compose)?(?: \S+)* (?:exec|run|debug))(?: |$)/;

const BEFORE_COMMAND = /^(?:run|exec|x|tool|--|-c|--command|--run)$/;
const BEFORE_PROSE = /^(?:-m|--(?:message|title|body|description|summary|comment|notes?|text|prompt))$/;
const BEFORE_NAMES = /^(?:which|whereis|type|man|install|add|p?grep|ls|cat)$/;
const PROGRAM = /^@?[\w./][\w./@:^~+-]*$/;
/** A package's version, or an image's tag. */
const VERSION = /(?<=.)@[^/]*$|:(?:\d[\w.-]*|latest)$/;

/** In inline code, the arguments of a function that starts a process, where they begin with a string. */
const STARTS_PROCESS =
  /\b(?:system|exec(?:File)?(?:Sync)?|spawn(?:Sync)?|[pP]open|run|call|check_call|check_output) ?\(\s*(\[?\s*f?["'`][^()]{1,1000})/g;

export interface Launched {
  line: CommandLine;
  /** It stands where a command may. After `install` or within a sentence, a name alone is a package or a topic. */
  isInPlace: boolean;
}

type Words = CommandLine['words'];
/** Words that are sure to hold a command, those of a program that may start one, or quoted text that may be prose. */
type Origin = 'command' | 'arguments' | 'text';

/** The commands that a part may start, and that are not parts of their own. */
export const mayLaunch = onceEach((part: ShellPart): Launched[] => {
  const opening = [part.program, ...part.words.slice(0, 8)].join(' ');
  const isElsewhere = RUNS_ELSEWHERE.test(opening);
  const passesOn = part.unknownProgram || part.code?.kind === 'file' || PASSES_ON.test(opening);
  if (part.code?.kind === 'inline') return startedByCode(part);
  if (!isElsewhere && (!passesOn || onlyLooks(part.words[0]))) return [];

  const args = part.args ?? [];
  const scripts = args.flatMap((argument, at) =>
    BEFORE_PROSE.test(args[at - 1]?.text ?? '') ? [] : scriptIn(argument),
  );
  if (isElsewhere && part.input !== undefined) scripts.push(part.input);
  const given = args.map(({ text }) => text);
  const starts = [
    ...startsIn(given, isElsewhere ? 'command' : 'arguments'),
    ...scripts.flatMap(commandsIn).flatMap((words) => startsIn(words, isElsewhere ? 'command' : 'text')),
  ];
  return starts.slice(0, MOST_STARTS).flatMap(({ name, words, at, origin }) => {
    // A launcher may take the `--` for itself, as in `composer exec phpunit -- --group slow`.
    const rest = words.slice(words[at + 1] === '--' ? at + 2 : at + 1);
    return launchesOf(name.replace(VERSION, ''), rest, takesCommandAfter(words.slice(0, at), origin));
  });
});

/** A program with these words, under each of its names. */
function launchesOf(program: string, words: Words, isInPlace: boolean): Launched[] {
  return linesOf(program, words)
    .flatMap((line) => [line, ...synonymsOf(line)])
    .map((line) => ({ line, isInPlace }));
}

/** `os.system("git push -f")` and `run(["git", "push", "-f"])`. Code is not analysed, so this sees only what is spelt out. */
function startedByCode({ args = [], input }: ShellPart): Launched[] {
  const code = [...args.map(({ text }) => text), input].join('\n');
  return [...code.matchAll(STARTS_PROCESS)]
    .flatMap(({ 1: given = '' }) => commandsIn(given.replace(/^\[?\s*f?|,\s*|[[\]]/g, ' ')))
    .flatMap((words) => startsIn(words, 'text'))
    .slice(0, MOST_STARTS)
    .flatMap(({ name, words, at }) => launchesOf(name, words.slice(at + 1), at === 0));
}

/** What a package manager hands on to one of the package's scripts. */
export const scriptArguments = onceEach(({ program = '', code, words, args = [] }: ShellPart): string[] => {
  if (code?.kind !== 'project' || !HAS_SCRIPTS.test(program)) return [];
  const given = args.flatMap(({ text }) => text ?? []);
  const [script = ''] = words.slice(words[0] === 'run' ? 1 : 0);
  return given.slice(given.indexOf(script) + 1).filter((word) => word !== '--');
});

/** The words that could name a program. */
function startsIn(words: Words, origin: Origin) {
  return words.flatMap((word = '', at) => {
    const name = packageName(word.replace(/^--(?:entrypoint|command|exec)=/, ''));
    return PROGRAM.test(name) ? [{ name, words, at, origin }] : [];
  });
}

/** Flags that are not known hide where a launcher's own arguments end, so any later word may be its command. */
function takesCommandAfter(before: Words, origin: Origin): boolean {
  if (BEFORE_COMMAND.test(before.at(-1) ?? '')) return true;
  if (origin === 'text') return before.every((word) => word === undefined || word.includes('='));
  if (origin === 'arguments' && before.at(-1)?.startsWith('-')) return false;
  return !before.some((word = '') => BEFORE_NAMES.test(word));
}

/** An argument of several words may be a whole script, also as the value in `--command="…"`. */
function scriptIn({ text, source }: Argument): string[] {
  const written = text ?? source;
  const [, flag = '', value = written] = /^(--[\w-]+)=(.*)/s.exec(written) ?? [];
  return /\s/.test(value) && !BEFORE_PROSE.test(flag) ? [value] : [];
}

/** Split roughly, since the text may be prose, or for another shell. A word with a variable in it is not known. */
function commandsIn(script: string): Words[] {
  return script
    .replace(/\\\n|["'\\]/g, '')
    .split(/[\n;&|()`]+/, MOST_WORDS)
    .map((command) => command.trim().split(/\s+/, MOST_WORDS))
    .map((words) => words.map((word) => (word.includes('$') ? undefined : word)));
}
