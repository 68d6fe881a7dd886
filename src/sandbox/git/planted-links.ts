import {
  chmodSync,
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readSync,
  type Stats,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { O_PATH } from '../../files/no-links.js';
import { hasCode, ifPresent } from '../../util/system-errors.js';
import { atPath, type FileState, isFaithful, LARGEST_TEXT, readAndClose, statOf } from '../safe-files.js';
import { hasObeyedName, isObeyed } from './not-refs.js';
import { isStrayRef, LONGEST_REF } from './ref-names.js';
import type { SweptDirectories } from './swept-directories.js';
import { ownTables, TABLE_LIST } from './table-lists.js';

/** No path is long enough to reach further, and a command can nest directories deeper than the stack allows. */
const DEEPEST = 2048;
const READ_AT_ONCE = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const LOOSE_OBJECTS = /^[0-9a-f]{2}$/;

interface Rules {
  ofSubmodule: boolean;
  holdsRefs: boolean;
}

/** Decides whether a directory at the top of a part is swept. */
type Enter = (name: string, sweepIt: () => Stats | undefined) => void;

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

/** By descriptor and by bytes, so that no mode or name hides a link. Gives the directory's earlier status, if it held only files. */
function sweep(path: Buffer | string, ownName: string, rules: Rules, depth: number, enter?: Enter): Stats | undefined {
  const fd = ifPresent(() => openSync(path, O_PATH | constants.O_DIRECTORY | constants.O_NOFOLLOW));
  if (fd === undefined) return undefined;
  try {
    const directory = `/proc/self/fd/${fd}/`;
    const stats = fstatSync(fd);
    if ((stats.mode & 0o700) !== 0o700) ifPresent(() => chmodSync(directory, stats.mode | 0o700));
    const entries = ifPresent(() => readdirSync(directory, { withFileTypes: true, encoding: 'latin1' }));
    if (!entries) return undefined;
    const has = (name: string) => entries.some((entry) => entry.name === name);
    const isOfRepository = (name: string, at: () => Buffer) =>
      (name === 'HEAD' && ((has('objects') && has('refs')) || has('commondir'))) ||
      (hasObeyedName(ownName, name) && isObeyed(name, stateAt(at())));
    // Files come first, in case a directory cannot be searched.
    for (const entry of entries.toSorted((a, b) => Number(a.isDirectory()) - Number(b.isDirectory()))) {
      const child = () => Buffer.from(directory + entry.name, 'latin1');
      if (entry.isDirectory()) {
        if (enter) enter(entry.name, () => sweep(child(), entry.name, rules, depth + 1));
        else if (depth < DEEPEST) sweep(child(), entry.name, rules, depth + 1);
      } else if (
        !entry.isFile() ||
        (rules.ofSubmodule && isOfRepository(entry.name, child)) ||
        (rules.holdsRefs && holdsStrayRef(child()))
      )
        ifPresent(() => unlinkSync(child()));
      else if (ownName === 'reftable' && entry.name === TABLE_LIST) ifPresent(() => dropForeignTables(child()));
    }
    return entries.every((entry) => entry.isFile()) ? stats : undefined;
  } finally {
    closeSync(fd);
  }
}

/** Whether an entry of `worktrees` is searched as a git directory of its own. */
function isSearchedApart(worktrees: string, bytes: string): boolean {
  const name = Buffer.from(bytes, 'latin1').toString();
  return isFaithful(name) && statOf(join(worktrees, name, 'HEAD'))?.isFile() === true;
}

interface Options {
  /** `.gitmodules` can name any directory among a submodule's as another's, so none may look like a repository, or hold one's settings. */
  ofSubmodule?: boolean;
  /** Loose objects are many, so a directory of them is passed over if it is as it was last swept. */
  swept?: SweptDirectories;
}

/**
 * Clears one part of a git directory, such as `refs`. git outside would write through a link or a stray ref that was planted
 * there, or wait on a pipe. `git gc` takes a link in `worktrees` for a stale entry, and empties what it leads to.
 */
export function removePlanted(gitDirectory: string, part: string, { ofSubmodule = false, swept }: Options = {}): void {
  const directory = join(gitDirectory, part);
  const enter: Enter = (name, sweepIt) => {
    if (part === 'objects' && swept && LOOSE_OBJECTS.test(name)) swept.sweepIfChanged(`${directory}/${name}`, sweepIt);
    else if (part !== 'worktrees' || !isSearchedApart(directory, name)) sweepIt();
  };
  const rules = { ofSubmodule, holdsRefs: part === 'refs' || part === 'worktrees' };
  ifPresent(() => atPath(directory, (pinned) => sweep(pinned, part, rules, 0, enter)));
}
