import { Analysis, MAX_LENGTH } from './analysis.js';
import type { ShellPart, ShellSetting } from './facts.js';
import { fileLikeness } from './likeness.js';
import { parse } from './syntax.js';
import { walkScript } from './walk.js';

/** What a bash command would do, as far as can be told without running it. Never throws, and gives at least one part. */
export function analyseShell(command: string, setting: ShellSetting): ShellPart[] {
  const analysis = new Analysis(setting);
  const whole = { start: 0, end: command.length };
  if (command.length > MAX_LENGTH) analysis.unclear(whole, `it is longer than ${MAX_LENGTH} characters`);
  if (command.includes('\0')) analysis.unclear(whole, 'it holds a NUL character, which shells treat in different ways');
  try {
    const scope = { cwd: setting.cwd, variables: new Map(), functions: new Map() };
    walkScript(parse(command.slice(0, MAX_LENGTH)), [scope], analysis, command);
    for (const analyse of analysis.uncalled.values()) if (!analysis.exhausted) analyse();
    analysis.changes.review();
  } catch (error) {
    analysis.unclear(whole, `it could not be analysed (${error instanceof Error ? error.message : error})`);
  }
  const { parts } = analysis;
  for (const part of parts) {
    if (part.unclear !== undefined) part.likeness = undefined;
    else if (part.program === undefined) part.likeness = fileLikeness(part);
  }
  return parts.length > 0 ? parts : [{ ...whole, words: [], flags: [], effects: ['read'], paths: [] }];
}
