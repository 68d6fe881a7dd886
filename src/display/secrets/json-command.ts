// A command that is given as JSON: a list of arguments, or an object that holds one.
import type { Json, JsonObject } from '../../core/json.js';
import { readsSecret } from './stdin/readers.js';

/** How far into a list of arguments its program and subcommand may be, behind such wrappers as `docker exec`. */
export const LEADING_WORDS = 10;

export const FLAG = /^[-/][\w-]{1,60}$/;

/** What is read before an argument: the list's start, which names the program and its subcommand, and the last word. */
export function leadOf(list: Json[], index: number, program = ''): string {
  const last = Math.max(index - 1, 0);
  const words = [program, ...list.slice(0, Math.min(last, LEADING_WORDS)), ...list.slice(last, index)];
  return words.map((word) => (typeof word === 'string' ? `${word.slice(0, 100)} ` : ' ')).join('');
}

/** `{ command: 'mysql', args: […] }` */
export function programBeside(object: JsonObject, key: string): string | undefined {
  if (!/^(?:args|arguments|argv)$/.test(key)) return undefined;
  const program = object.command ?? object.cmd ?? object.program ?? object.executable;
  return typeof program === 'string' ? program : '';
}

/** `{ command: 'docker login --password-stdin', stdin: '…' }` */
export function isSecretInput(object: JsonObject, key: string): boolean {
  if (key !== 'stdin' && key !== 'input') return false;
  const words = [object.command, object.cmd, object.argv, object.args].flat();
  const command = words.filter((word) => typeof word === 'string').join(' ');
  return command.length < 1000 && !/[;&|\n]/.test(command) && readsSecret(command);
}
