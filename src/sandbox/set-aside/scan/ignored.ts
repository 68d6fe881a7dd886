// Reads only the plainest lines of `.gitignore`, since to start git would slow every command. In doubt, nothing is ignored.
import { basename, dirname, join, relative } from 'node:path';
import { isFaithful, statOf } from '../../safe-files.js';
import { watchedText } from '../states.js';

/** A file that cannot be read, or is a link, could bring anything back. */
function rulesIn(directory: string): string[] {
  const file = join(directory, '.gitignore');
  return statOf(file) ? (watchedText(file)?.split(/\r?\n/) ?? ['!*']) : [];
}

/** Whether a rule with `!` could match the name, going by the plain text with which its last part begins and ends. */
function mayInclude(rule: string, name: string): boolean {
  if (!/^\ufeff?!/.test(rule)) return false;
  if (/[[\\\0\ufeff]/.test(rule)) return true;
  const plain = basename(rule.slice(1).trimEnd()).toLowerCase().split(/[*?]/);
  return name.startsWith(plain[0] as string) && name.endsWith(plain.at(-1) as string);
}

/** Whether git surely passes over a directory, whose name is in lower case. */
export function isIgnored(path: string): boolean {
  const name = basename(path);
  for (let directory = dirname(path); ; directory = dirname(directory)) {
    const spellings = [name, `**/${name}`, `/${relative(directory, path)}`.replace(/[*?[\\]/g, '\\$&')];
    const ignores = (rule: string) => isFaithful(rule) && spellings.includes(rule.replace(/\/$/, ''));
    const last = rulesIn(directory).findLast((rule) => ignores(rule) || mayInclude(rule, name));
    if (last !== undefined) return ignores(last);
    if (directory === '/' || statOf(join(directory, '.git'))) return false;
  }
}

/** Whether a directory has git pass over all that is in it, as a virtual environment does. */
export function ignoresAll(directory: string): boolean {
  const rules = rulesIn(directory);
  return rules.includes('*') && !rules.some((rule) => rule.includes('!'));
}
