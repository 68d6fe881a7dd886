import { randomUUID } from 'node:crypto';
import { renameSync, unlinkSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { messageOf } from '../../core/errors.js';
import { atPath, type FileState, remove, statOf, writeState } from '../safe-files.js';
import type { Change } from './change.js';
import { mapRawNames } from './raw-names.js';
import { isSummary, makeWritable, RENAMED } from './states.js';

const unusedName = () => `.holdpoint-${randomUUID().slice(0, 8)}`;

export function putFile(path: string, state: FileState | undefined): void {
  makeWritable(dirname(path));
  if (state) writeState(path, state, unusedName());
  else remove(path);
}

function rename(path: string, name: string): string {
  makeWritable(dirname(path));
  atPath(path, (pinned) => renameSync(pinned, join(dirname(pinned), name)));
  return join(dirname(path), name);
}

/** Gives the new paths of a file whose content is not at hand, and of those whose names read the same. */
function renameUnread(path: string): string[] {
  makeWritable(dirname(path));
  const others = mapRawNames(path, (raw, stats, directory) => {
    const name = unusedName() + RENAMED;
    if (stats.isSymbolicLink()) unlinkSync(raw);
    else renameSync(raw, join(directory, name));
    return stats.isSymbolicLink() ? [] : [join(dirname(path), name)];
  }).flat();
  if (!statOf(path)) return others;
  remove(path + RENAMED);
  return [...others, rename(path, basename(path) + RENAMED)];
}

/** Needs no free space, and no name that a command could have blocked. Says what became of the file. */
function takeAway(path: string, workspace: string): string {
  try {
    // A link is followed under any name.
    if (statOf(path)?.isSymbolicLink() === false)
      return `It is now ${relative(workspace, rename(path, unusedName() + RENAMED))}.`;
  } catch {
    // Even a new name can need space.
  }
  remove(path);
  return 'It was removed.';
}

/** Says whether the new version is out of its place. Throws nothing, so that one such file does not spare the others. */
export function putBack({ path, before, after }: Change, workspace: string, say: (message: string) => void): boolean {
  const notice = `${relative(workspace, path)} runs by itself outside the sandbox`;
  const putOld = () => putFile(path, isSummary(before) ? undefined : before);
  try {
    if (isSummary(after)) {
      const names = renameUnread(path).map((each) => relative(workspace, each));
      say(`${notice}, and is too large or cannot be read. It is now ${names.join(', ') || 'removed'}.`);
    }
    putOld();
    return true;
  } catch (error) {
    const failure = `${notice}, and could not be put back: ${messageOf(error)}.`;
    let fate: string | undefined;
    try {
      fate = takeAway(path, workspace);
      putOld();
    } catch {
      // The first error has the cause.
    }
    say(`${failure} ${fate ?? 'It is still in place.'}`);
    return fate !== undefined;
  }
}
