/**
 * A reftable repository lists its tables of refs by paths that git does not check. git reads each, and deletes it on
 * compacting them, even if it is another repository's.
 */
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText, statOf } from '../safe-files.js';

export const TABLE_LIST = 'tables.list';

/** A list without the tables that lie in another directory. */
export function ownTables(list: Buffer): Buffer {
  const lines = list.toString('latin1').split(/(?<=\n)/);
  return Buffer.from(lines.filter((line) => !line.includes('/')).join(''), 'latin1');
}

/** Makes a directory with links to the tables that another has now, and a list that no command can change. */
export function linkTables(from: string, to: string): void {
  const list = readText(join(from, TABLE_LIST));
  if (list === undefined) return;
  const names = new Set(list.match(/^[\w-]+\.(ref|log)$/gm)?.filter((name) => statOf(join(from, name))?.isFile()));
  mkdirSync(to);
  for (const name of names) symlinkSync(join(from, name), join(to, name));
  writeFileSync(join(to, TABLE_LIST), [...names].map((name) => `${name}\n`).join(''));
}
