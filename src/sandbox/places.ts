import { mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { configDirectory, stateDirectory } from '../config/directories.js';
import { isWithin } from '../files/paths.js';
import { homeDirectory } from '../util/home.js';
import { ifPresent } from '../util/system-errors.js';
import { mayExist } from './closed.js';
import { SandboxUnavailable } from './confinement.js';
import { isWithinAny, passesThroughAny, trace } from './programs.js';
import { entriesOf, realHome, realPath, statOf } from './safe-files.js';
import { resolvePlace } from './written-places.js';

export const fromHome = (path: string): string => path.replace(/^~(?=\/|$)/, homeDirectory());

/** Holdpoint runs things from there while it sets up a sandbox. */
const holdsTemp = (directory: string) => isWithin(realPath('/tmp') ?? '/tmp', directory);

/** Why a directory cannot be a sandbox's workspace, if it cannot. */
export function refusalOf(workspace: string): string | undefined {
  if (isWithin(realHome(), workspace))
    return `${workspace} takes in the whole home directory, so making it writable would confine nothing. Work in a project's directory.`;
  if (holdsTemp(workspace)) return `${workspace} holds every program's temporary files. Work in a project's directory.`;
  const own = [stateDirectory(), configDirectory()].map((path) => realPath(path) ?? path);
  return isWithinAny(workspace, own) ? `${workspace} is one of Holdpoint's own directories.` : undefined;
}

/** The directories that the policy's `write` names. */
export const placesNamed = (workspace: string, write: readonly string[]): string[] =>
  write.map((path) => resolve(workspace, fromHome(path).replace(/\/\*\*?$/, '')));

/** The workspace, the temp directory, and the policy's `write`. */
export function writablePlaces(workspace: string, temp: string, more: readonly string[]): string[] {
  const refusal = refusalOf(workspace);
  if (refusal) throw new SandboxUnavailable(refusal);
  const places = [workspace, temp];
  for (const path of placesNamed(workspace, more).sort((a, b) => a.length - b.length)) {
    // What lies in a writable place is writable already, and could have been made a link to anywhere.
    if (isWithinAny(path, places)) continue;
    if (!statOf(path) && !resolvePlace(dirname(path)).isSteered) ifPresent(() => mkdirSync(path));
    const { real, isSteered } = resolvePlace(path);
    if (real && !isSteered && !holdsTemp(real) && !isWithinAny(real, places)) places.push(real);
  }
  // Only what exists can be hidden, and Holdpoint would obey the policy, channels and compiled code that a command put there.
  if (passesThroughAny(configDirectory(), places))
    ifPresent(() => mkdirSync(configDirectory(), { recursive: true, mode: 0o700 }));
  return places;
}

/**
 * The links and directories that a command could replace, and so change what these paths lead to. `fixed` are places
 * that it cannot change. Throws where holding those in place would not be enough.
 */
export function waysTo(paths: readonly string[], writable: string[], fixed: string[]): string[] {
  const isChangeable = (path: string) => isWithinAny(path, writable) && !isWithinAny(path, fixed);
  const ways = paths.flatMap((path) => {
    const { end, way } = trace(path);
    if (writable.includes(end))
      throw new SandboxUnavailable(
        `Holdpoint's store or key lies directly in ${end}, where a command could plant files beside it. Give it a directory of its own.`,
      );
    const missing = way.find((each) => isChangeable(each) && !mayExist(each));
    if (missing && end !== path)
      throw new SandboxUnavailable(
        `${path} leads through a link to ${missing}, which a command could make and so change the rules that it runs under. The user must make that, or remove the link.`,
      );
    return way.filter((each) => isChangeable(each) && statOf(each));
  });
  return [...new Set(ways)];
}

/** Where a path that a command writes leads outside. On Linux its `/tmp` is the session's temp directory. */
export function outsidePath(path: string, temp: string): string {
  const entry = /^\/tmp\/([^/]+)/.exec(path)?.[1];
  if (path === '/tmp' && process.platform === 'linux') return temp;
  if (!entry || isWithin(path, temp)) return path;
  const stats = statOf(join(temp, entry));
  const isEmpty = stats?.isDirectory() ? entriesOf(join(temp, entry)).length === 0 : stats?.size === 0;
  // An empty one with a namesake outside is only the point on which that is mounted.
  return !stats || (isEmpty && statOf(`/tmp/${entry}`)) ? path : temp + path.slice('/tmp'.length);
}
