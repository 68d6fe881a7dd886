import { statSync } from 'node:fs';

/** What all the names of a file have in common, if it has more than one. */
export function sharedIdentity(path: string): string | undefined {
  try {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    return stats?.isFile() && stats.nlink > 1n ? `${stats.dev}:${stats.ino}` : undefined;
  } catch {
    return undefined;
  }
}
