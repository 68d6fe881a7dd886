import { realpathSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A file of this installation. The build puts them all in one directory. */
export const installed = (name: string) => realpathSync(fileURLToPath(new URL(name, import.meta.url)));

/** Starts this very Holdpoint with no help from the PATH, which an agent opened from a desktop does not have. */
export const program = (): [node: string, cli: string] => [process.execPath, installed('cli.cjs')];

export const quoted = (word: string) => (/^[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** Whether a word names Holdpoint's command, as this or any other installation has it. */
export function isHoldpoint(word: string): boolean {
  return word === program()[1] || /(^|\/)holdpoint(@[^/]*)?(\/dist\/cli\.c?js)?$/.test(word);
}

/** The words of a command that `quoted` wrote, and roughly those of any other. */
export function wordsOf(command: string): string[] {
  const words = command.match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, (_, a, b, c) => a ?? b ?? c));
}
