/**
 * A reftable repository lists its tables of refs by paths that git does not check. git reads each, and deletes it on
 * compacting them, even if it is another repository's.
 */
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText, statOf } from '../safe-files.js';

export const TABLE_LIST = 'tables.list';

/** The tables that are named as git names them, and so lie in the list's own directory. */
const tablesIn = (list: string) => list.split('\n').filter((line) => /^[\w-]+\.(ref|log)$/.test(line));
const listOf = (names: string[]) => names.map((name) => `${name}\n`).join('');

/** A list with only those. */
export const ownTables = (list: Buffer): Buffer => Buffer.from(listOf(tablesIn(list.toString('latin1'))));

/** The tables that a directory has now, if it has a list. */
export function tablesAt(directory: string): string[] | undefined {
  const list = readText(join(directory, TABLE_LIST));
  return list === undefined ? undefined : tablesIn(list).filter((name) => statOf(join(directory, name))?.isFile());
}

/** Makes a directory with links to the tables that another has now, and a list that no command can change. */
export function linkTables(from: string, to: string): void {
  const names = tablesAt(from);
  if (!names) return;
  mkdirSync(to);
  for (const name of new Set(names)) symlinkSync(join(from, name), join(to, name));
  writeFileSync(join(to, TABLE_LIST), listOf(names));
}
