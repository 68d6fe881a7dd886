import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';

export const MAX_FILE_BYTES = 1024 * 1024;

/** A settings file's text. What it throws completes "The file cannot be read:". */
export function readText(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new Error('it does not exist');
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > MAX_FILE_BYTES) throw new Error('it is larger than the limit of 1 MiB');
  const bytes = readFileSync(file);
  // UTF-16 without its mark is valid UTF-8, with a NUL in every other byte.
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('it is not UTF-8 text. Save the file as UTF-8');
  return new TextDecoder().decode(bytes);
}
