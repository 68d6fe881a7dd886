import { readFileSync, statSync } from 'node:fs';

const MAX_FILE_BYTES = 1024 * 1024;

/** A settings file's text. What it throws completes "The file cannot be read:". */
export function readText(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new Error('it does not exist');
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > MAX_FILE_BYTES) throw new Error('it is larger than the limit of 1 MiB');
  const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  if (text.includes('\0')) throw new Error('it is not UTF-8 text');
  return text;
}
