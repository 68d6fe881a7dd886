import type { Dirent } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { absolute, isWithin } from '../../files/paths.js';
import { GIT_SHARED } from '../../undo/git/layout.js';
import { commonOf, findRepository, gitDirectoriesIn, pointerIn, type Repository } from '../git/repository.js';
import { isArmed } from '../git/sync-files.js';
import { fromHome } from '../places.js';
import { isWithinAny, trace } from '../programs.js';
import { entriesOf, type FileState, filesUnder, isFaithful, readText, realPath, statOf } from '../safe-files.js';
import { ignoresAll, isIgnored } from './ignored.js';
import { isInstructions, runsByItself } from './names.js';
import { isStartedByName } from './on-path.js';
import { list, watchedState } from './states.js';
import type { IndexFacts, SettingsFacts } from './working-trees.js';

/** A version that cannot be kept elsewhere gets this ending, under which nothing runs it. */
export const RENAMED = '.set-aside';

/** Installed packages bring their authors' editor settings and hooks, which nothing runs. */
const DEPENDENCIES = /^(node_modules|\.?venv|site-packages|__pycache__)$/;

/** How git's hooks are named. Not all counts where they lie at the workspace's top. */
const HOOK = /^(update|(pre|post|prepare|commit|applypatch|reference|proc|push|sendemail|fsmonitor|p4)-[a-z-]+)$/;

/** Where git keeps the state of a rebase and the like. */
const WORK_IN_PROGRESS = ['rebase-merge', 'rebase-apply', 'sequencer', 'MERGE_RR'];

/** `repository`: git reads it as a part of a repository, and nothing else is known to. A `script` may be run in any way. */
type Role = 'repository' | 'script' | 'variables';

export interface Scan {
  /** The files that run by themselves, by their absolute paths. */
  files: Map<string, FileState>;
  /** Those that may be run in any way, so that no reading of one shows it to be harmless. */
  scripts: Set<string>;
  /** The workspace's `.env` and what it links to, unless they count for another reason too. */
  variables: Set<string>;
  /** The git directories that a command can write, which are all but the workspace's own. */
  gitDirectories: Set<string>;
  /** Where each `.git` and `commondir` file leads. */
  pointers: Map<string, string | undefined>;
  /** The files of git's settings, which can make others count. */
  settings: Set<string>;
  /** The inode and the number of names of each file that has more than one. */
  hardLinks: Map<string, string>;
  /** For each directory on `PATH`, the files that count only for that. */
  programs: Map<string, string[]>;
}

export interface ScanOptions {
  workspace: string;
  repository: Repository | undefined;
  /** The workspace's git directory, if no command can have written its settings. It is searched only where something leads to a part that a command can write. */
  ownGitDirectory: string | undefined;
  /** The files that the user's git settings include. */
  included: string[];
  /** The user's `core.hooksPath`, which each working tree resolves for itself. */
  hooks: string[];
  /** The workspace's directories that are on `PATH`. */
  onPath: string[];
  isProtected(path: string): boolean;
  settingsIn(file: string): SettingsFacts;
  indexIn(gitDirectory: string): IndexFacts;
}

/** A working tree, and those around it whose index a command can write too, since they share its git directory. */
function treesAround(repository: Repository | undefined, common = repository?.common): Repository[] {
  if (!repository || !common) return [];
  if (isWithin(common, repository.root)) return [repository];
  return [repository, ...treesAround(findRepository(dirname(repository.root)), common)];
}

/** The parts of the workspace's own git directory in which a command can put any file. */
const writableIn = (common: string): string[] =>
  gitDirectoriesIn(common).flatMap(({ name }) =>
    [...GIT_SHARED, ...WORK_IN_PROGRESS].map((each) => join(common, name, each)),
  );

const looksLikeGitDirectory = (entries: Dirent[]): boolean =>
  entries.some(({ name }) => name === 'HEAD') && entries.some(({ name }) => name === 'objects' || name === 'commondir');

/** Finds the workspace's files that something outside would run without being told to. */
export function scan(options: ScanOptions): Scan {
  const { workspace, repository, ownGitDirectory, settingsIn, indexIn } = options;
  const found: Scan = {
    files: new Map(),
    scripts: new Set(),
    variables: new Set(),
    gitDirectories: new Set(),
    pointers: new Map(),
    settings: new Set(),
    hardLinks: new Map(),
    programs: new Map(),
  };
  const shared = ownGitDirectory ? writableIn(ownGitDirectory) : [];
  const isPrivate = (path: string) =>
    !!ownGitDirectory && isWithin(path, ownGitDirectory) && !isWithinAny(path, shared);
  const isOurs = (path: string) => isWithin(path, workspace) && !isPrivate(path);
  const around = new Map(treesAround(repository).map(({ root, gitDirectory }) => [root, gitDirectory]));
  /** Where git may be started. Without a git directory, it takes the one that `.git` there leads to. */
  const starts: [root: string, gitDirectory?: string][] = [...around];
  const walked = new Set<string>();
  const searched = new Set<string>();
  const followed = new Set<string>();

  function note(path: string): FileState | undefined {
    if (found.files.has(path)) return found.files.get(path);
    const state = isOurs(path) ? watchedState(path) : undefined;
    if (!state || (path.endsWith(RENAMED) && !('link' in state))) return undefined;
    found.files.set(path, state);
    const stats = statOf(path);
    if (stats && stats.nlink > 1) found.hardLinks.set(path, `${stats.ino} ${stats.nlink}`);
    if (/\/(\.git|commondir)$/.test(path))
      found.pointers.set(
        path,
        'link' in state ? realPath(path) : pointerIn(path, path.endsWith('.git') ? 'gitdir: ' : ''),
      );
    return state;
  }

  function add(path: string, role: Role): void {
    const state = note(path);
    if (state && role === 'script') found.scripts.add(path);
    if (!state || !('link' in state) || followed.has(role + path)) return;
    followed.add(role + path);
    // What a link leads to runs under the link's name.
    addNamed(path, role);
  }

  /** Each link on the way to a path decides what the path means. Gives where it ends, whether or not anything is there. */
  function addLinksTo(path: string): string {
    const { end, way } = trace(path);
    for (const each of way) if (isOurs(each) && statOf(each)?.isSymbolicLink()) note(each);
    return end;
  }

  function addNamed(path: string, role: Role): string {
    const end = addLinksTo(path);
    if (end !== workspace && isOurs(end)) for (const each of filesUnder(end)) add(each, role);
    return end;
  }

  /** A hook is often a link to a tracked script, and so is the whole directory. */
  function addHooks(directory: string): void {
    const end = addLinksTo(directory);
    for (const entry of entriesOf(end)) {
      const mayBeHook =
        end === workspace ? HOOK.test(entry.name) && !entry.isDirectory() : !entry.name.endsWith('.sample');
      const counts = mayBeHook && (isOurs(end) || entry.isSymbolicLink());
      if (counts) addNamed(join(end, entry.name), 'script');
    }
  }

  /** Adds a repository's own files of settings and those that are included, and tells what they say. */
  function addSettings(own: string[]): SettingsFacts[] {
    const facts = new Map<string, SettingsFacts>();
    const files = [...own, ...options.included];
    const queue = [...files];
    for (const file of queue) {
      const end = addNamed(file, own.includes(file) ? 'repository' : 'script');
      // A relative include starts at the file's directory as it was named, even if the file is a link.
      const key = `${realPath(dirname(file))}\0${end}`;
      if (facts.has(key) || !(isWithin(end, workspace) || files.includes(end))) continue;
      const said = settingsIn(file);
      facts.set(key, said);
      found.settings.add(end);
      queue.push(...said.included);
    }
    return [...facts.values()];
  }

  /** `git status` enters every repository that an index names, even one among dependencies, and runs its hooks. */
  function enter(root: string, gitDirectory = found.pointers.get(join(root, '.git')) ?? join(root, '.git')): void {
    const common = commonOf(gitDirectory);
    for (const each of [gitDirectory, common])
      if (isOurs(each) && realPath(each) === each && statOf(each)?.isDirectory()) addGitDirectory(each);
    const facts = addSettings([
      join(common, 'config'),
      join(gitDirectory, 'config'),
      join(gitDirectory, 'config.worktree'),
    ]);
    const tops = [root, ...facts.flatMap(({ trees }) => trees.map((tree) => addLinksTo(absolute(tree, gitDirectory))))];
    const index = indexIn(gitDirectory);
    const submodules = tops.flatMap((top) => index.submodules.map((name) => join(top, name)));
    if (!index.isChecked || !submodules.every(isFaithful)) add(join(gitDirectory, 'index'), 'repository');
    for (const path of submodules) if (isOurs(path) && realPath(path) === path) walk(path);
    addHooks(join(common, 'hooks'));
    const hooks = new Set([...options.hooks, ...facts.flatMap((each) => each.hooks)]);
    // Those of a bare repository, and of one that receives a push, start in the git directory.
    const hookTops = isOurs(gitDirectory) ? [...tops, gitDirectory] : tops;
    for (const top of hookTops) for (const path of hooks) if (path) addHooks(absolute(fromHome(path), top));
  }

  function addGitDirectory(top: string): void {
    for (const { name } of gitDirectoriesIn(top)) {
      const directory = join(top, name);
      if (found.gitDirectories.has(directory)) continue;
      found.gitDirectories.add(directory);
      // git takes the directory in which it is started for a repository, under any name.
      if (!directory.endsWith('/.git')) starts.push([directory, directory]);
      // git writes through a link, as to `COMMIT_EDITMSG`.
      for (const entry of list(directory)) if (entry.isSymbolicLink()) note(join(directory, entry.name));
      for (const each of ['hooks', 'modules', 'worktrees', 'info', ...WORK_IN_PROGRESS]) list(join(directory, each));
      findSubmodules(join(directory, 'modules'));
      const under = (...names: string[]) => names.flatMap((each) => filesUnder(join(directory, each)));
      for (const path of under('config', 'config.worktree', 'commondir')) add(path, 'repository');
      for (const path of under('hooks')) if (!path.endsWith('.sample')) add(path, 'script');
      for (const path of under('info', ...WORK_IN_PROGRESS)) {
        if (!statOf(path)?.isFile()) note(path);
        else if (isArmed(relative(directory, path), () => readText(path) ?? 'exec')) add(path, 'script');
      }
    }
  }

  /** `.gitmodules` can name any directory below `modules` as a submodule's, which `git fetch` then enters. */
  function findSubmodules(directory: string): void {
    const entries = searched.has(directory) || !statOf(directory)?.isDirectory() ? [] : list(directory);
    searched.add(directory);
    if (looksLikeGitDirectory(entries)) addGitDirectory(directory);
    for (const entry of entries) {
      if (entry.isDirectory()) findSubmodules(join(directory, entry.name));
      else if (entry.isSymbolicLink()) note(join(directory, entry.name));
    }
  }

  /** An agent follows a link outside the sandbox, where nothing is hidden. */
  function leadsOutOfReach(link: string): boolean {
    const { end, way } = trace(link);
    return options.isProtected(end) || !isOurs(end) || way.some((each) => !isOurs(each) && !isWithin(workspace, each));
  }

  function walk(directory: string): void {
    if (directory === ownGitDirectory || walked.has(directory)) return;
    walked.add(directory);
    const entries = list(directory);
    const has = (name: string) => entries.some((entry) => entry.name === name);
    if (has('.git') && !around.has(directory)) starts.push([directory]);
    const isGitDirectory = directory.endsWith('/.git') || looksLikeGitDirectory(entries);
    if (isGitDirectory) addGitDirectory(directory);
    for (const entry of entries) {
      const { name } = entry;
      const path = `${directory}/${name}`;
      if (!entry.isDirectory()) {
        if (runsByItself(path.slice(workspace.length), entry.isSymbolicLink())) add(path, 'script');
        else if (name === '.git') add(path, 'repository');
        else if (entry.isSymbolicLink() && isInstructions(name) && leadsOutOfReach(path)) addLinksTo(path);
      } else if (
        name === 'target' ? !has('Cargo.toml') : !DEPENDENCIES.test(name) && !(isGitDirectory && name === 'objects')
      ) {
        walk(path);
      } else if (starts.length > 0 && !/\/\.git\//.test(path.slice(workspace.length)) && !isIgnored(path)) {
        findRepositories(path);
      }
    }
  }

  /** git enters each repository that it adds, and opencode has it add all that is not ignored, after every step. */
  function findRepositories(directory: string): void {
    const entries = list(directory);
    const has = (name: string) => entries.some((entry) => entry.name === name);
    if (has('.git')) walk(directory);
    else if (!has('.gitignore') || !ignoresAll(directory))
      for (const entry of entries) if (entry.isDirectory()) findRepositories(`${directory}/${entry.name}`);
  }

  /** Gives the files that only this search finds. */
  function foundBy(search: () => void): string[] {
    const others = found.files.size;
    search();
    return [...found.files.keys()].slice(others);
  }

  function addPrograms(directory: string): void {
    const end = addLinksTo(directory);
    for (const entry of isOurs(end) ? list(end) : [])
      if (!entry.isDirectory() && isStartedByName(entry.name)) add(join(end, entry.name), 'script');
  }

  walk(workspace);
  for (const [root, gitDirectory] of starts) enter(root, gitDirectory);
  if (starts.length === 0) addSettings([]);
  for (const directory of options.onPath) {
    const programs = foundBy(() => addPrograms(directory));
    found.programs.set(directory, programs);
  }
  found.variables = new Set(foundBy(() => add(join(workspace, '.env'), 'variables')));
  return found;
}
