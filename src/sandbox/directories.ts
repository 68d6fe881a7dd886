import { hash } from 'node:crypto';
import { lstatSync, mkdirSync, mkdtempSync, realpathSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stateDirectory } from '../config/directories.js';
import { unlockDirectory } from '../files/no-links.js';
import { SandboxUnavailable } from './confinement.js';

export interface SessionKey {
  namespace: string;
  session: string;
  /** With its links resolved. */
  workspace: string;
}

/** Where the sandbox keeps things for one command. */
export interface Directories {
  workspace: string;
  /** Kept for the workspace, and hidden: caches, open ports, files that were set aside. */
  workspaceState: string;
  /** Kept for the session, and hidden. */
  sessionState: string;
  /** The session's temp directory. */
  temp: string;
  /** For this command alone. It sees only `support`, inside this, and cannot change it. */
  control: string;
  support: string;
}

export const shortHash = (...parts: unknown[]): string => hash('sha256', JSON.stringify(parts)).slice(0, 16);

export function privateDirectory(...parts: string[]): string {
  mkdirSync(join(...parts), { recursive: true, mode: 0o700 });
  return realpathSync.native(join(...parts));
}

export const sandboxState = (...parts: string[]): string => privateDirectory(stateDirectory(), 'sandbox', ...parts);

/** It may not exist. */
export const workspaceStatePath = (workspace: string): string =>
  join(stateDirectory(), 'sandbox', 'workspaces', shortHash(workspace));

export const workspaceStateOf = (workspace: string): string => privateDirectory(workspaceStatePath(workspace));

/** The parent of every session's temp directory. */
export function tempRoot(): string {
  const root = join(realpathSync.native(tmpdir()), `holdpoint-${process.getuid?.()}`);
  mkdirSync(root, { recursive: true, mode: 0o700 });
  // Anybody can make a name in the system's temp directory.
  const stats = lstatSync(root);
  if (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o022) === 0) return root;
  throw new SandboxUnavailable(`${root} is not a private directory of yours. Remove it, or set TMPDIR.`);
}

export function sessionTemp({ namespace, session, workspace }: SessionKey): string {
  return privateDirectory(tempRoot(), shortHash(stateDirectory(), namespace, session, workspace));
}

export const outputPipes = ({ control }: Directories): string[] => [join(control, 'stdout'), join(control, 'stderr')];

export function makeDirectories(key: SessionKey, temp: string): Directories {
  const workspaceState = workspaceStateOf(key.workspace);
  const sessionState = privateDirectory(workspaceState, 'sessions', shortHash(key.namespace, key.session));
  // What has not been used for long is removed, by this time.
  for (const used of [workspaceState, sessionState, temp]) utimesSync(used, new Date(), new Date());
  // An earlier command may have closed it.
  unlockDirectory(temp);
  // Not under TMPDIR, since a socket's path must be short.
  const control = realpathSync.native(mkdtempSync('/tmp/holdpoint-run-'));
  const support = privateDirectory(control, 'support');
  return { workspace: key.workspace, workspaceState, sessionState, temp, control, support };
}
