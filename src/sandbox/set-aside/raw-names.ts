import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { basename, dirname } from 'node:path';
import { ifPresent } from '../../util/system-errors.js';
import { atPath } from '../safe-files.js';

/** Visits the files whose names are not UTF-8 and read as that path's. The path itself reaches none of them. */
export function mapRawNames<T>(path: string, visit: (raw: Buffer, stats: Stats) => T): T[] {
  const name = basename(path);
  if (!name.includes('\uFFFD')) return [];
  function visitIn(directory: string): T[] {
    return readdirSync(directory, 'buffer')
      .filter((each) => each.toString() === name && !each.equals(Buffer.from(name)))
      .flatMap((each) => {
        const raw = Buffer.concat([Buffer.from(`${directory}/`), each]);
        const stats = lstatSync(raw, { throwIfNoEntry: false });
        return stats && !stats.isDirectory() ? [visit(raw, stats)] : [];
      });
  }
  return ifPresent(() => atPath(path, (pinned) => visitIn(dirname(pinned)))) ?? [];
}
