import { closeSync, lstatSync, openSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { HoldpointError } from '../../core/errors.js';
import { homeDirectory } from '../../util/home.js';
import { makeDirectory } from '../directory.js';

export const IN_MEMORY = ':memory:';

/** The file that a location names. A leading `~/` is expanded, because no shell reads an agent's settings. */
export function absolutePath(location: string): string {
  const path = location.trim();
  if (path === '') throw new HoldpointError('invalid_config', 'The path of the store is empty. Name a file.');
  // Only the scheme is shown: the rest may hold a password.
  const scheme = /^[^/\\]{2,}:\/\//.exec(path)?.[0];
  if (scheme) {
    throw new HoldpointError('invalid_config', `A ${scheme} URL is not a store that can be opened. Name a file.`);
  }
  return resolve(path.startsWith('~/') ? join(homeDirectory(), path.slice(2)) : path);
}

/** Makes the file, private to its owner, if there is none. Returns its real path, so that links share one key. */
export function ensureFile(path: string): string {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (!existing) {
    makeDirectory(dirname(path), 0o700);
    // Never for a file that exists: closing any descriptor drops the locks that this process holds on it.
    closeSync(openSync(path, 'a', 0o600));
  } else if (!existing.isFile()) {
    const what = existing.isDirectory() ? 'a directory' : 'not a regular file';
    throw new HoldpointError('invalid_config', `The store ${path} is ${what}. Name a file, such as holdpoint.db.`);
  }
  return realpathSync.native(path);
}

function identityOf(path: string, stat = statSync): bigint | undefined {
  const stats = stat(path, { bigint: true, throwIfNoEntry: false });
  // Only the log is ever empty in a store that is whole.
  return stats && (stats.size > 0 || path.endsWith('-wal')) ? stats.ino : undefined;
}

/**
 * Notes the files of an open store, and returns a check that names one that has since been emptied, deleted or replaced.
 * SQLite would go on writing to such a file, which no other process can see. `given` is the path before its links were
 * followed, which is the one that the next process will open.
 */
export function trackFiles(path: string, given: string): () => string | undefined {
  const checks: [file: string, identify: () => bigint | undefined][] = [
    // A link in the file's own place is a replacement too: the next process would keep its log beside the link's target.
    [path, () => identityOf(path, lstatSync)],
    [`${path}-wal`, () => identityOf(`${path}-wal`)],
    [`${path}-shm`, () => identityOf(`${path}-shm`)],
  ];
  // By the log, since a hard link is the same file with a log of its own.
  if (given !== path) checks.push([given, () => identityOf(given) && identityOf(`${realpathSync.native(given)}-wal`)]);
  const files = checks.map(([file, identify]) => ({ file, identify, identity: identify() }));
  return () => files.find(({ identify, identity }) => identity !== undefined && identify() !== identity)?.file;
}

/** Returns a check of whether a store's log has become shorter since the last look. */
export function trackLogSize(path: string): () => boolean {
  let last = 0;
  return () => {
    const size = statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0;
    const hasShrunk = size < last;
    last = size;
    return hasShrunk;
  };
}

/** SQLite would take an empty file, such as a copy that failed, for a new store. */
export function isStoreFile(path: string): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > 0;
}
