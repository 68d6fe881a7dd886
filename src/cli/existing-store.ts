import { statSync } from 'node:fs';
import { HoldpointError } from '../core/errors.js';
import { defaultLocation } from '../store/location.js';
import { type OpenedStore, openStore } from '../store/open.js';
import { absolutePath } from '../store/sqlite/file.js';
import type { SharedOptions } from './options.js';

/** SQLite would take an empty file, such as a copy that failed, for a new store. */
export function isStoreFile(path: string): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > 0;
}

/** Runs `work` on a store itself. A mistyped path must not pass for an empty store that verifies, so none is made. */
export async function withExistingStore<T>(
  options: SharedOptions,
  work: (opened: OpenedStore) => Promise<T>,
): Promise<T> {
  const location = options.store ?? defaultLocation();
  if (!location.includes('://') && !isStoreFile(absolutePath(location))) {
    throw new HoldpointError('not_found', `There is no store at ${absolutePath(location)}.`);
  }
  const opened = await openStore(location, { mustExist: true });
  try {
    return await work(opened);
  } finally {
    await opened.store.close();
  }
}
