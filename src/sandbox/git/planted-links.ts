import { chmodSync, closeSync, constants, fstatSync, openSync, readdirSync, unlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { O_PATH } from '../../files/no-links.js';
import { atPath, type FileState, ifPresent, LARGEST_TEXT, readAndClose } from '../safe-files.js';
import { hasObeyedName, isObeyed } from './not-refs.js';

/** No path is long enough to reach further, and a command can nest directories deeper than the stack allows. */
const DEEPEST = 2048;

/** `undefined` unless it is a plain file that can be read at once. `readState` would refuse a path through a descriptor. */
function stateAt(path: Buffer): FileState | undefined {
  try {
    return readAndClose(openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK), LARGEST_TEXT);
  } catch {
    return undefined;
  }
}

/** By descriptor and by bytes, so that no mode or name hides a link. */
function sweep(
  path: Buffer | string,
  ownName: string,
  ofSubmodule: boolean,
  depth: number,
  isSkipped?: (name: string) => boolean,
): void {
  const fd = ifPresent(() => openSync(path, O_PATH | constants.O_DIRECTORY | constants.O_NOFOLLOW));
  if (fd === undefined) return;
  try {
    const directory = `/proc/self/fd/${fd}/`;
    const { mode } = fstatSync(fd);
    if ((mode & 0o700) !== 0o700) ifPresent(() => chmodSync(directory, mode | 0o700));
    const entries = ifPresent(() => readdirSync(directory, { withFileTypes: true, encoding: 'latin1' })) ?? [];
    const has = (name: string) => entries.some((entry) => entry.name === name);
    const isOfRepository = (name: string, at: () => Buffer) =>
      (name === 'HEAD' && ((has('objects') && has('refs')) || has('commondir'))) ||
      (hasObeyedName(ownName, name) && isObeyed(name, stateAt(at())));
    // Files come first, in case a directory cannot be searched.
    for (const entry of entries.toSorted((a, b) => Number(a.isDirectory()) - Number(b.isDirectory()))) {
      const child = () => Buffer.from(directory + entry.name, 'latin1');
      if (entry.isDirectory()) {
        if (depth < DEEPEST && !isSkipped?.(entry.name)) sweep(child(), entry.name, ofSubmodule, depth + 1);
      } else if (!entry.isFile() || (ofSubmodule && isOfRepository(entry.name, child)))
        ifPresent(() => unlinkSync(child()));
    }
  } finally {
    closeSync(fd);
  }
}

/**
 * git outside would write through a link that was planted among the shared files, or wait on a pipe. It never writes a loose object so.
 * Among a submodule's, `.gitmodules` can name any directory as another submodule's, so none may look like a repository, or hold one's settings.
 */
export function removePlanted(directory: string, ofSubmodule = false): void {
  const holdsLooseObjects = (name: string) =>
    !ofSubmodule && directory.endsWith('/objects') && /^[0-9a-f]{2}$/.test(name);
  // `git gc` takes a link there for a stale entry, and empties what it leads to. Each real entry is a git directory of its own.
  const isSkipped = directory.endsWith('/worktrees') ? () => true : holdsLooseObjects;
  ifPresent(() => atPath(directory, (pinned) => sweep(pinned, basename(directory), ofSubmodule, 0, isSkipped)));
}
