/**
 * A multi-pack index names packs by paths that git does not check, and `git maintenance` deletes each one that it finds
 * unused, even another repository's. The index is only a cache, so one that git did not write is removed.
 */
import { closeSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { openExactly } from '../../files/no-links.js';
import { entriesOf, realPath, remove, statOf } from '../safe-files.js';

/** Enough for the names of twenty thousand packs, which come first. */
const START = 1 << 20;
const [HEADER, ROW] = [12, 12];
const AT = { chunks: 6, packs: 8 };

function namesOnlyOwnPacks(start: Buffer): boolean {
  const idAt = (row: number) => start.toString('latin1', HEADER + row * ROW, HEADER + row * ROW + 4);
  const chunks = Array.from({ length: start.readUInt8(AT.chunks) }, (_, row) => idAt(row));
  if (chunks.lastIndexOf('PNAM') !== 0) return false;
  const count = start.readUInt32BE(AT.packs);
  // git reads that many names, even past the end of their chunk.
  const names = start.toString('latin1', Number(start.readBigUInt64BE(HEADER + 4))).split('\0', count + 1);
  return names.length > count && !names.slice(0, count).some((name) => name.includes('/'));
}

function isPlain(file: string): boolean {
  let fd: number | undefined;
  try {
    fd = openExactly(file);
    const start = Buffer.allocUnsafe(START);
    return namesOnlyOwnPacks(start.subarray(0, readSync(fd, start, 0, START, 0)));
  } catch {
    // It is cut short, or cannot be read.
    return false;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** It follows the removal of links, which opens the directories. */
export function removeForgedPackLists(gitDirectory: string): void {
  const whole = join(gitDirectory, 'objects/pack/multi-pack-index');
  const layers = entriesOf(`${whole}.d`).flatMap(({ name }) =>
    /^[\w-]+\.midx$/.test(name) ? `${whole}.d/${name}` : [],
  );
  for (const file of [whole, ...layers])
    if (statOf(file)?.isFile() && realPath(file) === file && !isPlain(file)) remove(file);
}
