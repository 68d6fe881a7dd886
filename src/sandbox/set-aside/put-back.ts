import { randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { messageOf } from '../../core/errors.js';
import { atPath, type FileState, remove, writeState } from '../safe-files.js';
import type { Change } from './change.js';
import { isSummary, makeWritable, RENAMED } from './states.js';

export function putFile(path: string, state: FileState | undefined): void {
  makeWritable(dirname(path));
  if (state) writeState(path, state, `.holdpoint-${randomUUID().slice(0, 8)}`);
  else remove(path);
}

/** Throws nothing, so that one file that cannot be put back does not spare the others. */
export function putBack({ path, before, after }: Change, workspace: string, say: (message: string) => void): void {
  const notice = `${relative(workspace, path)} runs by itself outside the sandbox`;
  try {
    if (isSummary(after)) {
      makeWritable(dirname(path));
      remove(path + RENAMED);
      atPath(path, (pinned) => renameSync(pinned, pinned + RENAMED));
      say(`${notice}, and is too large or cannot be read. It is now ${relative(workspace, path)}${RENAMED}.`);
    }
    putFile(path, isSummary(before) ? undefined : before);
  } catch (error) {
    say(`${notice}, and could not be put back: ${messageOf(error)}`);
  }
}
