import { basename, normalize } from 'node:path/posix';
import { literal } from './argument.js';
import type { CommandLine } from './facts.js';
import { fillLine, parseOptions } from './options.js';
import { findProgram, UNKNOWN, unversioned } from './programs/index.js';

const INTERPRETER = /^(?:source|\.|python|node|bun|tsx|ts-node|ruby|perl|php|(?:ba|da|z|k)?sh)$/;

export const isInterpreter = (program: string) => INTERPRETER.test(unversioned(program));

/**
 * What an interpreter runs, as a program of its own. For a deny or an ask, `python -m alembic downgrade` is
 * `alembic downgrade`, and `bash deploy.sh prod` is `./deploy.sh prod`.
 */
export function interpretedAsProgram({ program = '', flags, values, words }: CommandLine): CommandLine[] {
  const interpreter = unversioned(program);
  if (!INTERPRETER.test(interpreter)) return [];
  const module = interpreter === 'python' ? values?.find(([flag]) => flag === '-m')?.[1] : undefined;
  if (module !== undefined) return [...linesOf(module, words), ...linesOf(`${module.replaceAll('.', '/')}.py`, words)];
  const [script, ...args] = words;
  // Any other word is one of its subcommands.
  if (interpreter === 'bun' && !script?.includes('.')) return [];
  // With these, the code is inline, or is only checked.
  const runsNoScript = interpreter.endsWith('sh') ? /^-[cn]$/ : /^(?:-[ceE]|--eval|--print|--check)$/;
  return script === undefined || flags.some((flag) => runsNoScript.test(flag)) ? [] : linesOf(script, args);
}

/** A program with these words as its arguments. */
export function linesOf(path: string, words: CommandLine['words']): CommandLine[] {
  const program = basename(path);
  const line: CommandLine = { program, calledAs: path, words: [], flags: [], unsorted: words };
  const known = words.filter((word) => word !== undefined);
  fillLine(
    line,
    parseOptions(
      findProgram(program) ?? UNKNOWN,
      known.map((word) => literal(word)),
    ),
  );
  // What is not known may stand anywhere, and be anything.
  return known.length === words.length ? [line] : [line, { ...line, words: [undefined], moreFlags: true }];
}

export const EXTENSION = /\.(?:[cm]?[jt]s|sh|py|rb|pl|php|phar|exe|cmd|bat)$/;

const fromAnywhere = (path: string) =>
  `/${normalize(path)
    .replace(/^(?:\.\.\/)+|^\//, '')
    .replace(EXTENSION, '')}`;

/** `seed.js` may be `scripts/seed.js`, seen from another directory. `src/index.js` is not `tools/index.js`. */
export function mayBeSameScript({ calledAs: one }: CommandLine, { calledAs: other }: CommandLine): boolean {
  if (one === undefined || other === undefined) return true;
  const [ours, theirs] = [fromAnywhere(one), fromAnywhere(other)];
  return ours.endsWith(theirs) || theirs.endsWith(ours);
}
