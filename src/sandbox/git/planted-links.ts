import {
  chmodSync,
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { O_PATH } from '../../files/no-links.js';
import { hasCode, ifPresent } from '../../util/system-errors.js';
import { atPath, type FileState, isFaithful, LARGEST_TEXT, readAndClose, statOf } from '../safe-files.js';
import { hasObeyedName, isObeyed } from './not-refs.js';
import { isStrayRef, LONGEST_REF } from './ref-names.js';
import { ownTables, TABLE_LIST } from './table-lists.js';

/** No path is long enough to reach further, and a command can nest directories deeper than the stack allows. */
const DEEPEST = 2048;
const READ_AT_ONCE = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

interface Part {
  ofSubmodule: boolean;
  holdsRefs: boolean;
}

/** `undefined` unless it is a plain file that can be read at once. `readState` would refuse a path through a descriptor. */
function stateAt(path: Buffer): FileState | undefined {
  try {
    return readAndClose(openSync(path, READ_AT_ONCE), LARGEST_TEXT);
  } catch {
    return undefined;
  }
}

const refStart = Buffer.alloc(LONGEST_REF);

function holdsStrayRef(path: Buffer): boolean {
  let fd: number | undefined;
  try {
    fd = openSync(path, READ_AT_ONCE);
    return isStrayRef(refStart.toString('latin1', 0, readSync(fd, refStart)));
  } catch (error) {
    // A process can hold a lease on it until later. What is closed to us is closed to git.
    return hasCode(error, 'EAGAIN');
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** The repository keeps its own refs, unless the list is too large for git to have written it. */
function dropForeignTables(path: Buffer): void {
  const list = stateAt(path);
  if (list && 'bytes' in list) {
    const own = ownTables(list.bytes);
    if (own.equals(list.bytes)) return;
    unlinkSync(path);
    writeFileSync(path, own, { flag: 'wx', mode: list.mode });
  } else if (lstatSync(path).size > LARGEST_TEXT) unlinkSync(path);
}

/** By descriptor and by bytes, so that no mode or name hides a link. */
function sweep(
  path: Buffer | string,
  ownName: string,
  part: Part,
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
        if (depth < DEEPEST && !isSkipped?.(entry.name)) sweep(child(), entry.name, part, depth + 1);
      } else if (
        !entry.isFile() ||
        (part.ofSubmodule && isOfRepository(entry.name, child)) ||
        (part.holdsRefs && holdsStrayRef(child()))
      )
        ifPresent(() => unlinkSync(child()));
      else if (ownName === 'reftable' && entry.name === TABLE_LIST) ifPresent(() => dropForeignTables(child()));
    }
  } finally {
    closeSync(fd);
  }
}

/**
 * git outside would write through a link or a stray ref that was planted among the shared files, or wait on a pipe.
 * Loose objects are many, so a directory of them is passed over if it has not changed since `clearAt`.
 * Among a submodule's, `.gitmodules` can name any directory as another submodule's, so none may look like a repository, or hold one's settings.
 */
export function removePlanted(directory: string, ofSubmodule = false, clearAt = 0): void {
  const isStillClear = (name: string) =>
    !ofSubmodule &&
    directory.endsWith('/objects') &&
    /^[0-9a-f]{2}$/.test(name) &&
    (statOf(join(directory, name))?.ctimeMs ?? clearAt) < clearAt;
  // `git gc` takes a link there for a stale entry, and empties what it leads to. An entry with a `HEAD` is searched as a
  // git directory of its own. git writes in the others too.
  function isSearchedApart(bytes: string): boolean {
    const name = Buffer.from(bytes, 'latin1').toString();
    return isFaithful(name) && statOf(join(directory, name, 'HEAD'))?.isFile() === true;
  }
  const isSkipped = directory.endsWith('/worktrees') ? isSearchedApart : isStillClear;
  const part = { ofSubmodule, holdsRefs: /\/(refs|worktrees)$/.test(directory) };
  ifPresent(() => atPath(directory, (pinned) => sweep(pinned, basename(directory), part, 0, isSkipped)));
}
