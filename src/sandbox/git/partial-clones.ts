/** git fetches what a partial clone lacks by itself, even for `git status`. So a command may not choose from where. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { privateDirectory, shortHash } from '../directories.js';
import { statOf } from '../safe-files.js';
import type { Settings } from './config.js';
import { isTransferUrl, remoteKey } from './remote-url.js';

/** Either one makes a remote the source of missing objects. */
const PROMISOR = /^(remote\..+)\.(promisor|partialclonefilter)$/s;

/** Other filters name an object, which is for the command to choose. */
const PLAIN_VALUE = /^(true|false|blob:none|blob:limit=\d+[kmg]?|tree:\d+)$/;

const recordOf = (workspaceState: string, url: string) =>
  join(privateDirectory(workspaceState, 'fetched-from'), shortHash(remoteKey(url)));

/** Notes that the gate has allowed a fetch from there. */
export function recordFetch(workspaceState: string, url: string): void {
  writeFileSync(recordOf(workspaceState, url), '');
}

/** `https://other?@host/` only reads as the same address. */
export const wasFetched = (workspaceState: string, url: string): boolean =>
  isTransferUrl(url) && !!statOf(recordOf(workspaceState, url));

export const makesPartial = (key: string, values: string[]): boolean =>
  PROMISOR.test(key) && values.every((value) => PLAIN_VALUE.test(value));

/** Whether the changes have git fetch by itself from an address that the gate has not allowed. */
export function fetchesUnasked(settings: Settings, changes: Settings, workspaceState: string): boolean {
  return [...settings.keys()].some((key) => {
    const remote = PROMISOR.exec(key)?.[1];
    if (!remote || !(changes.has(key) || changes.has(`${remote}.url`))) return false;
    // Without an address, git takes the remote's name for one.
    return !settings.get(`${remote}.url`)?.every((url) => wasFetched(workspaceState, url));
  });
}
