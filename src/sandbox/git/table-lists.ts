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

/** Makes a directory with links to the tables that another has now, and a list that no command can change. */
export function linkTables(from: string, to: string): void {
  const list = readText(join(from, TABLE_LIST));
  if (list === undefined) return;
  const names = tablesIn(list).filter((name) => statOf(join(from, name))?.isFile());
  mkdirSync(to);
  for (const name of new Set(names)) symlinkSync(join(from, name), join(to, name));
  writeFileSync(join(to, TABLE_LIST), listOf(names));
}
