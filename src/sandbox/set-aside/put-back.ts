import { randomUUID } from 'node:crypto';
import { renameSync, unlinkSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { messageOf } from '../../core/errors.js';
import { atPath, type FileState, remove, statOf, writeState } from '../safe-files.js';
import type { Change } from './change.js';
import { mapRawNames } from './raw-names.js';
import { isSummary, makeWritable } from './states.js';

/** A version that cannot be kept elsewhere gets this ending, under which nothing runs it at the workspace's top. */
const RENAMED = '.set-aside';

const unusedName = () => `.holdpoint-${randomUUID().slice(0, 8)}`;

export function putFile(path: string, state: FileState | undefined): void {
  makeWritable(dirname(path));
  if (state) writeState(path, state, unusedName());
  else remove(path);
}

/** Below the top, a file can run under any name, as when a hook runs all that is in a directory. */
function moveToTop(pinned: string | Buffer, top: string, name = unusedName()): string {
  makeWritable(top);
  atPath(join(top, name + RENAMED), (target) => renameSync(pinned, target));
  return name + RENAMED;
}

function move(path: string, top: string, name?: string): string {
  makeWritable(dirname(path));
  return atPath(path, (pinned) => moveToTop(pinned, top, name));
}

/** Gives the new names of a file whose content is not at hand, and of those whose names read the same. */
function moveUnread(path: string, top: string): string[] {
  makeWritable(dirname(path));
  const others = mapRawNames(path, (raw, stats) => {
    try {
      if (!stats.isSymbolicLink()) return [moveToTop(raw, top)];
    } catch {
      // As from another file system. No later step could name it.
    }
    unlinkSync(raw);
    return [];
  }).flat();
  if (!statOf(path)) return others;
  if (dirname(path) !== top) return [...others, move(path, top)];
  remove(path + RENAMED);
  return [...others, move(path, top, basename(path))];
}

/** Needs no free space, and no name that a command could have blocked. Says what became of the file. */
function takeAway(path: string, top: string, shown: (name: string) => string): string {
  try {
    // A link is followed under any name.
    if (statOf(path)?.isSymbolicLink() === false) return `It is now ${shown(move(path, top))}.`;
  } catch {
    // Even a new name can need space.
  }
  remove(path);
  return 'It was removed.';
}

interface Places {
  workspace: string;
  /** For a hidden file, a hidden directory to move it to. At the workspace's top, any command could read it. */
  hiding: string | undefined;
}

/** Says whether the new version is out of its place. Throws nothing, so that one such file does not spare the others. */
export function putBack({ path, before, after }: Change, places: Places, say: (message: string) => void): boolean {
  const { workspace, hiding } = places;
  const top = hiding ?? workspace;
  const shown = (name: string) => join(hiding ?? '', name);
  const notice = `${relative(workspace, path)} runs by itself outside the sandbox`;
  const putOld = () => putFile(path, isSummary(before) ? undefined : before);
  try {
    if (isSummary(after)) {
      const names = moveUnread(path, top).map(shown);
      say(`${notice}, and is too large or cannot be read. It is now ${names.join(', ') || 'removed'}.`);
    }
    putOld();
    return true;
  } catch (error) {
    const failure = `${notice}, and could not be put back: ${messageOf(error)}.`;
    let fate: string | undefined;
    try {
      // It may be the user's only copy, and the hidden directory may be on another file system.
      if (!(hiding && isSummary(after))) {
        fate = takeAway(path, top, shown);
        putOld();
      }
    } catch {
      // The first error has the cause.
    }
    say(`${failure} ${fate ?? 'It is still in place.'}`);
    return fate !== undefined;
  }
}
