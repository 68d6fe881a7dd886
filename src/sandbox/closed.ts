/**
 * A command can close a directory to the search for what must be protected, and the next can open it again. So a path
 * that cannot be reached is never taken for absent. These go by the error, since a mode may have changed again by now.
 */
import { type Dirent, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { entryAt, followLinks } from '../files/paths.js';
import { hasCode, ifPresent } from '../util/system-errors.js';
import { statOf } from './safe-files.js';

export const CLOSED = Symbol('closed');

function unlessClosed<T>(look: () => T): T | typeof CLOSED | undefined {
  return ifPresent(() => {
    try {
      return look();
    } catch (error) {
      if (hasCode(error, 'EACCES')) return CLOSED;
      throw error;
    }
  });
}

export const mayExist = (path: string): boolean =>
  unlessClosed(() => lstatSync(path, { throwIfNoEntry: false })) !== undefined;

export const listing = (path: string): Dirent[] | typeof CLOSED =>
  unlessClosed(() => readdirSync(path, { withFileTypes: true })) ?? [];

/** The nearest directory at or above a path that can be reached, if it is the user's: no command can open another. */
export function closedAt(path: string): string[] {
  const stats = statOf(path);
  if (!stats) return closedAt(dirname(path));
  return stats.uid === process.getuid?.() ? [path] : [];
}

/** Where a path leads, if anywhere. A closed directory on the way stands for all that is in it. */
export function reach(path: string, onClosed = closedAt): string[] {
  const real = unlessClosed(() => realpathSync.native(path));
  if (real === CLOSED) return onClosed(followLinks(path, entryAt));
  return real ? [real] : [];
}
