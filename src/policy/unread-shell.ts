import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Match } from './match.js';
import type { ShellPart, ShellSetting } from './shell/facts.js';

/** Without an analyser no command is understood, so every one asks. */
export function analyseShell(command: string, _setting: ShellSetting): ShellPart[] {
  const unclear = 'shell commands are not analysed';
  return [{ start: 0, end: command.length, words: [], flags: [], effects: ['execute'], paths: [], unclear }];
}

export const parseCommandPattern = (text: string): string => text;

export const matchesCommand = (_pattern: string, _part: ShellPart): Match => 'maybe';

export function resolvePath(path: string, cwd: string): string {
  const full = resolve(cwd, path);
  return existsSync(full) ? realpathSync(full) : join(resolvePath(dirname(full), cwd), basename(full));
}
