import { mkdirSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { directoryIn } from '../config/directories.js';
import { homeDirectory } from '../util/home.js';
import { ifPresent } from '../util/system-errors.js';
import type { Substitute } from './confinement.js';
import { privateDirectory } from './directories.js';
import type { TrustedPrograms } from './programs.js';
import { atPath, realPath, statOf } from './safe-files.js';

/** Each cache's name, the variable that moves it, and its usual place in the home directory. */
const caches = () =>
  [
    ['xdg', 'XDG_CACHE_HOME', '.cache'],
    ['npm', 'npm_config_cache', '.npm'],
    ['pnpm', 'PNPM_HOME', join(directoryIn('XDG_DATA_HOME', '.local/share'), 'pnpm')],
    ['yarn', 'YARN_GLOBAL_FOLDER', '.yarn/berry'],
    ['bun', 'BUN_INSTALL_CACHE_DIR', '.bun/install/cache'],
    ['cargo', 'CARGO_HOME', '.cargo'],
    ['go', 'GOMODCACHE', 'go/pkg/mod'],
    ['gradle', 'GRADLE_USER_HOME', '.gradle'],
    ['maven', undefined, '.m2/repository'],
    ['nuget', 'NUGET_PACKAGES', '.nuget/packages'],
  ] as const;

/** It follows no link, and replaces no file. */
function makeIfAbsent(path: string): void {
  if (statOf(path)) return;
  makeIfAbsent(dirname(path));
  ifPresent(() => atPath(path, (pinned) => mkdirSync(pinned, { recursive: true })));
}

export interface Caches {
  /** Over those that the user has. */
  layered: Substitute[];
  /** The directory for those that the user lacks, and the variables that lead there. */
  directory: string;
  env: NodeJS.ProcessEnv;
  pnpmStore: string;
}

/**
 * What a command writes to a package cache is kept apart, for its workspace, so that it cannot poison what the user
 * later runs. `inside` is where the command will see the caches' own directory.
 */
export function cachesFor(
  workspaceState: string,
  canMount: boolean,
  programs: TrustedPrograms,
  inside: (directory: string) => string,
): Caches {
  const directory = privateDirectory(workspaceState, 'caches');
  const seenAt = inside(directory);
  const layered: Substitute[] = [];
  // Chromium will not start without a profile to write, and the user's own is hidden.
  const env: NodeJS.ProcessEnv = { CHROME_CONFIG_HOME: seenAt };
  const places = new Map<string, string>();
  for (const [name, variable, usual] of caches()) {
    const named = variable && (process.env[variable] ?? process.env[variable.toUpperCase()]);
    const place = named && isAbsolute(named) ? named : resolve(homeDirectory(), usual);
    // A command could otherwise have its own layer put over any directory, such as the one with the shell that starts it.
    const { end, isSteered } = programs.follow(place);
    const isUsable = canMount && !isSteered;
    // pnpm notes its store's path in node_modules, and refuses to go on with another, so both sides need the same.
    if (name === 'pnpm' && isUsable && programs.find(name)) makeIfAbsent(end);
    const path = isUsable && realPath(end) === end ? end : undefined;
    places.set(name, path ?? join(seenAt, name));
    if (path) layered.push({ path, source: privateDirectory(workspaceState, 'cache-layers', name) });
    else if (variable) env[variable] = places.get(name);
  }
  return { layered, directory, env, pnpmStore: `${places.get('pnpm')}/store` };
}
