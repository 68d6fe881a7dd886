/**
 * The user's `git fetch` goes on into submodules, with the user's keys, and a `.gitmodules` can make it do so every time.
 * From an address that a command chose, it would bring a hidden repository into the workspace.
 */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { privateDirectory, shortHash } from '../directories.js';
import { statOf } from '../safe-files.js';
import type { Settings } from './config.js';
import { wasFetched } from './partial-clones.js';

const OF_REMOTE = /^remote\.(.+)\.[^.]+$/s;
export const FOR_PUSHES = /^remote\..+\.pushurl$/s;
const NAMES_REMOTE = /^branch\..+\.remote$/s;

/** Those from which the gate has allowed no fetch. git takes a remote's name for one if it has none, or begins with `/`. */
function unknownAddresses(settings: Settings, workspaceState: string): string[] {
  return [...settings]
    .flatMap(([key, values]) => (NAMES_REMOTE.test(key) ? values : (OF_REMOTE.exec(key)?.[1] ?? [])))
    .flatMap((name) => (!name.startsWith('/') && settings.get(`remote.${name}.url`)) || [name])
    .filter((url) => url !== '.' && !wasFetched(workspaceState, url));
}

/** The settings with no remotes, if one of those is at such an address. */
export function withoutUnknownRemotes(settings: Settings, workspaceState: string): Settings {
  if (unknownAddresses(settings, workspaceState).length === 0) return settings;
  return new Map([...settings].filter(([key]) => !OF_REMOTE.test(key) && !NAMES_REMOTE.test(key)));
}

/** An address for pushes is marked, so that one of the user's does not vouch for a fetch from it. */
const choicesIn = (settings: Settings, workspaceState: string): string[] => [
  ...unknownAddresses(settings, workspaceState),
  ...[...settings].flatMap(([key, urls]) => (FOR_PUSHES.test(key) ? urls.map((url) => `${key}\0${url}`) : [])),
];

const recordsOf = (workspaceState: string, file: string) => join(workspaceState, 'chosen-remotes', shortHash(file));

/** Notes those that a command has put in a nested repository's settings, since a later one can make that a submodule. */
export function recordChosen(workspaceState: string, file: string, before: Settings, after: Settings): void {
  const earlier = new Set(choicesIn(before, workspaceState));
  for (const url of new Set(choicesIn(after, workspaceState)))
    if (!earlier.has(url)) writeFileSync(join(privateDirectory(recordsOf(workspaceState, file)), shortHash(url)), '');
}

/** Whether a file of settings still has one. It is read only if it ever had. */
export function hasChosen(workspaceState: string, file: string, read: () => Settings | undefined): boolean {
  const records = recordsOf(workspaceState, file);
  if (!statOf(records)) return false;
  const settings = read();
  return !settings || choicesIn(settings, workspaceState).some((url) => statOf(join(records, shortHash(url))));
}
