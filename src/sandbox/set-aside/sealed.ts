// The watched files that no command can change, since all see them hidden or read-only. To put one back would uncover it.
import { statOf } from '../safe-files.js';

/** Each one's identity. The mount that covers a file lasts until that is replaced. */
export type Sealed = Map<string, string>;

/** `undefined` if nothing can be seen there. A link, or a file that can be written by a second name, gives ''. */
function identityOf(path: string): string | undefined {
  const stats = statOf(path);
  return stats && (stats.isFile() && stats.nlink === 1 ? `${stats.ino} ${stats.birthtimeMs}` : '');
}

export function sealedAmong(paths: Iterable<string>, isProtected: (path: string) => boolean): Sealed {
  const identities = [...paths].filter(isProtected).map((path) => [path, identityOf(path) ?? ''] as const);
  return new Map(identities.filter(([, identity]) => identity !== ''));
}

/** One that cannot be seen still is, since a background process can close its directory at any moment. */
export function isStillSealed(sealed: Sealed | undefined, path: string): boolean {
  const was = sealed?.get(path);
  return was !== undefined && (identityOf(path) ?? was) === was;
}
