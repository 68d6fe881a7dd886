import { stateDirectory } from '../config/directories.js';
import { isSwitchedOff } from '../config/switch.js';
import { DAY } from '../core/duration.js';
import { isWithin } from '../files/paths.js';
import { homeDirectory } from '../util/home.js';
import { realPath } from './paths.js';

export const MIB = 2 ** 20;

export const LIMITS = {
  /** git's own packs may be larger. */
  fileBytes: 100 * MIB,
  /** Of one workspace as it stands. */
  workspaceBytes: 2048 * MIB,
  workspaceFiles: 250_000,
  /** Of the earlier versions of one workspace's files. */
  historyBytes: 1024 * MIB,
  /** Of all workspaces together. */
  totalBytes: 10_240 * MIB,
  age: 7 * DAY,
};

/** Nothing of this workspace can be saved. Calls still run, and the user is told. */
export class CannotSave extends Error {}

export class TooManyFiles extends CannotSave {
  constructor() {
    super(`the workspace has more than ${LIMITS.workspaceFiles.toLocaleString('en')} files`);
  }
}

export const isUndoOff = (): boolean => isSwitchedOff('HOLDPOINT_UNDO');

export const isHome = (workspace: string): boolean => isWithin(realPath(homeDirectory()), workspace);

/** Why a workspace is never saved, if it is not. It must be a real path. */
export function refusalOf(workspace: string): string | undefined {
  if (isUndoOff()) return 'HOLDPOINT_UNDO is off';
  if (isHome(workspace)) return 'it is a home directory, or holds one';
  if (isWithin(workspace, realPath(stateDirectory()))) return "it is in Holdpoint's own directory";
  return undefined;
}
