import { analyseShell } from './analyse.js';
import type { CommandLine } from './facts.js';

const MOST_WORDS = 200;
/** The command may run on another machine, so this project's files say nothing of it. */
const ELSEWHERE = { cwd: '/nonexistent', home: '/nonexistent' };

/** These arguments as a program's own entry reads them, and then the other ways that it knows to say the same. */
export function readByEntry(program: string, args: CommandLine['words']): CommandLine[] {
  const known = [program, ...args.slice(0, MOST_WORDS)].filter((word) => word !== undefined);
  const [part] = analyseShell(known.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' '), ELSEWHERE);
  return part?.program === program ? [part, ...(part.synonyms ?? [])] : [];
}
