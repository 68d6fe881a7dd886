import { appendFileSync, statSync, utimesSync } from 'node:fs';
import { type Instant, SECOND } from '../core/duration.js';
import { type RawPath, rawPath, textOf } from './paths.js';
import { outputOf, start } from './programs.js';

/** The coarsest times that a file system keeps. */
export const TIME_STEP = 2 * SECOND;
/** Each costs `find` a comparison for every directory. Any others are walked, and what is found there is dropped. */
const MOST_SKIPPED = 64;

/** The time by the clock that stamps files, which need not be this process's. */
export function fileTime(marker: string): Instant {
  // Not by rewriting it, which has ext4 flush it.
  appendFileSync(marker, '', { mode: 0o600 });
  utimesSync(marker, 0, 0);
  return statSync(marker).ctimeMs;
}

/**
 * The paths whose inode may have changed since then, parents first. No program can set that time back.
 * `find` walks several times as fast as Node, and unlike git's index it sees modes, empty directories and `.git`.
 */
export async function touchedSince(since: Instant, roots: RawPath[], skipped: RawPath[], marker: string) {
  const seconds = Math.max(since - TIME_STEP, 0) / SECOND;
  utimesSync(marker, seconds, seconds);
  const skips = skipped
    .toSorted((a, b) => a.length - b.length)
    .slice(0, MOST_SKIPPED)
    .flatMap((path) => ['-path', textOf(path).replace(/[\\*?[]/g, '\\$&'), '-o']);
  const pruning = skips.length > 0 ? ['-type', 'd', '(', ...skips.slice(0, -1), ')', '-prune', '-o'] : [];
  const args = [marker, ...roots.map(textOf), ...pruning, '-cnewer', marker, '-print0'];
  // It exits with 1 if a file vanishes under it, too. So the marker, which is newer than itself, shows that it ran.
  const [first, ...paths] = (await outputOf(start('find', args, {}, [0, 1]))).toString('latin1').split('\0');
  if (first !== rawPath(marker)) throw new Error('find failed: it must understand -cnewer and -print0');
  return paths.slice(0, -1);
}
