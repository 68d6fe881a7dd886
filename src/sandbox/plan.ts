import { writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join, relative } from 'node:path';
import { configDirectory, stateDirectory } from '../config/directories.js';
import type { SandboxSettings } from '../core/sandbox.js';
import { isWithin } from '../files/paths.js';
import { homeDirectory } from '../util/home.js';
import type { AgentSettings } from './agent-settings.js';
import { cachesFor } from './caches.js';
import { reach } from './closed.js';
import type { Confinement, Plan, Substitute } from './confinement.js';
import { type Directories, privateDirectory } from './directories.js';
import { writeStandIns } from './doors/stand-ins.js';
import { proxyVariables, withoutSecrets } from './environment.js';
import { gitVariables, helpersWithoutHttp, ignoreFileOf } from './git/environment.js';
import type { PrivateCopy } from './git/private-copy.js';
import { gitDirectoriesIn, type Repository } from './git/repository.js';
import type { Git } from './git/run.js';
import type { UserSettings } from './git/user-settings.js';
import type { Hidden } from './hidden.js';
import { installDirectory } from './installation.js';
import { aliasesOf } from './linux/mount-table.js';
import { waysTo } from './places.js';
import { isWithinAny, type TrustedPrograms, trace } from './programs.js';
import { npmSettings, redactedSettings } from './redacted.js';
import { entriesOf, readText, statOf } from './safe-files.js';
import { temporaryPathsRead } from './temporary-paths.js';

const IGNORE_FILE = 'git-ignore';

export interface PlanInput {
  confinement: Confinement;
  directories: Directories;
  policy: SandboxSettings;
  writable: string[];
  hidden: Hidden;
  programs: TrustedPrograms;
  git: Git;
  settings: UserSettings;
  repository: Repository | undefined;
  privateCopy: PrivateCopy | undefined;
  agent: AgentSettings;
  /** The command's words and its directory. */
  words: string[];
}

/** Where there are no mounts, the real git directory is written, less all that git obeys. */
function gitSettingsOf({ common }: Repository): string[] {
  const names = ['config', 'config.worktree', 'commondir', 'gitdir', 'hooks'];
  return gitDirectoriesIn(common).flatMap(({ name }) => names.map((each) => join(common, name, each)));
}

/** The files beside a store, such as its key and its log. */
function withSiblings(path: string): string[] {
  if (!statOf(path)?.isFile() || !statOf(`${path}-wal`)) return [path];
  const siblings = entriesOf(dirname(path)).map(({ name }) => join(dirname(path), name));
  return [path, ...siblings.filter((each) => each.startsWith(`${path}-`) || each.startsWith(`${path}.`))];
}

/** The hook runs or obeys these outside, for every call. */
const installedPaths = () => [installDirectory(), process.execPath];

/** Tests whether a path is hidden or read-only for every command, or is a link on the way to one that is read-only. */
export function protectionTest(hidden: string[], { readOnly }: SandboxSettings, writable: string[]) {
  const traces = [...installedPaths(), ...readOnly].map(trace);
  // A writable place shows even if it lies in a hidden directory.
  const places = [...hidden.flatMap(withSiblings), ...traces.map(({ end }) => end)].filter(
    (path) => !writable.some((place) => isWithin(place, path)),
  );
  const ways = new Set(traces.flatMap(({ way }) => way));
  return (path: string): boolean => ways.has(path) || isWithinAny(path, places);
}

/** A command may have made the user's ignore file a link to what only this process can read, such as its variables. */
function usersPatterns({ programs, settings, writable }: PlanInput, top: string, hidden: string[]): string {
  const { end, isSteered } = programs.follow(ignoreFileOf(settings, top));
  const isShown = (!isSteered || isWithinAny(end, writable)) && !isWithinAny(end, hidden);
  return (isShown && readText(end)) || '';
}

/** Decides what one command sees: its files, and its environment but for the proxy. */
export function makePlan(input: PlanInput): {
  plan: Plan;
  withSecrets: string[];
  env(proxyPort: number): NodeJS.ProcessEnv;
} {
  const { confinement, directories, policy, writable, programs, git, repository, privateCopy, agent } = input;
  const { workspace, workspaceState, temp, control, support } = directories;
  const { canMount } = confinement;
  const inside = confinement.supportPath(directories);

  // Holdpoint's state is hidden, so the parts of it that a command needs are shown in its support directory.
  const shown: Substitute[] = [];
  function show(name: string, source: string, isWritable: boolean): string {
    if (!canMount) return source;
    privateDirectory(support, name);
    shown.push({ path: join(inside, name), source, writable: isWritable });
    return join(inside, name);
  }
  const caches = cachesFor(workspaceState, canMount, programs, (directory) => show('caches', directory, true));
  const helpers = helpersWithoutHttp(git);
  const { pnpmStore } = caches;
  const standIns = writeStandIns({ support, inside, programs, canMount, pnpmStore, hidden: input.hidden.chosen });
  const hidden = input.hidden.paths.flatMap(withSiblings);
  // A package in a monorepo obeys the one at the top.
  const npmAbove = hidden.filter((path) => basename(path) === '.npmrc' && isWithin(workspace, dirname(path)));
  const redacted = redactedSettings(control, programs.env, npmAbove).filter(({ path }) => !isWithinAny(path, writable));
  // npm's settings count as credentials, but npm needs the rest of them. No other hidden file is shown as a copy.
  const ofNpm = npmSettings(programs.env).map((path) => programs.follow(path));
  const isRedacted = (path: string) =>
    redacted.some((each) => each.path === path) &&
    (npmAbove.includes(path) || ofNpm.some(({ end, isSteered }) => end === path && !isSteered)) &&
    !input.hidden.chosen.includes(path);

  const top = repository?.root ?? workspace;
  const ignored = [...agent.placeholders, ...hidden.filter((path) => isWithin(path, top))].map(
    (path) => `/${relative(top, path).replace(/[\\*?[ ]/g, '\\$&')}`,
  );
  const originals = [...hidden, ...redacted.map(({ path }) => path)];
  // The workspace may be a second mount of a directory in which its own `.env` passes for another project's.
  const aliases = (canMount ? aliasesOf([...originals, dirname(temp)]) : []).filter(
    (path) => !isRedacted(path) && !writable.some((place) => isWithin(path, place) || isWithin(place, path)),
  );
  const withSecrets = [...originals, ...aliases];
  if (ignored.length > 0)
    writeFileSync(join(support, IGNORE_FILE), [usersPatterns(input, top, withSecrets), ...ignored, ''].join('\n'));

  const own = {
    ...caches.env,
    ...gitVariables(ignored.length > 0 ? { 'core.excludesFile': join(inside, IGNORE_FILE) } : {}),
    ...(helpers && { GIT_EXEC_PATH: show('git-helpers', helpers, false) }),
    GIT_SSH_COMMAND: join(inside, 'bin/ssh'),
    GIT_SSH_VARIANT: 'ssh',
    // A workspace below its repository's top is a mount of its own.
    GIT_DISCOVERY_ACROSS_FILESYSTEM: '1',
    PATH: [join(inside, 'bin'), process.env.PATH].filter(Boolean).join(delimiter),
    TMPDIR: temp,
    HOLDPOINT_SANDBOX: join(inside, 'bin/holdpoint'),
  };
  const passed = withoutSecrets(process.env, policy.env);

  const installed = installedPaths().flatMap((path) => reach(path));
  const trusted = [...installed, ...policy.readOnly.flatMap((path) => reach(path))].filter((path) =>
    isWithinAny(path, writable),
  );
  const agentPlaces = [...agent.readOnly, ...agent.substitutes.map(({ path }) => path)];
  const fixed = [...hidden.filter((path) => isWithinAny(path, writable)), ...trusted, ...agentPlaces];
  const pointer =
    repository && repository.root === workspace && repository.common !== join(workspace, '.git')
      ? [join(workspace, '.git')]
      : [];
  const named = temporaryPathsRead(input.words, Object.values(passed));

  const plan: Plan = {
    writable: canMount ? writable : [...writable, caches.directory, ...(repository ? [repository.common] : [])],
    readOnly: [
      ...trusted,
      ...pointer,
      ...agent.readOnly,
      ...(repository && !canMount ? gitSettingsOf(repository) : []),
    ],
    pinned: canMount
      ? waysTo([...policy.readOnly, configDirectory(), stateDirectory(), ...agent.fixed], writable, fixed)
      : [],
    // With the other sessions' temp directories.
    hidden: [...hidden.filter((path) => !canMount || !isRedacted(path)), dirname(temp), ...aliases],
    substitutes: canMount
      ? [...shown, ...standIns, ...redacted, ...(privateCopy?.substitutes(withSecrets) ?? []), ...agent.substitutes]
      : [],
    caches: caches.layered.filter(({ path }) => !isWithinAny(path, writable)),
    needed: [
      homeDirectory(),
      ...installed,
      ...programs.directories,
      ...(repository ? [repository.common] : []),
      ...named,
    ],
  };
  return { plan, withSecrets, env: (port) => ({ ...passed, ...own, ...proxyVariables(port, canMount) }) };
}
