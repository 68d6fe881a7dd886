import { randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import { basename, dirname, join, normalize, relative, resolve } from 'node:path';
import { messageOf } from '../../core/errors.js';
import { isWithin } from '../../files/paths.js';
import { GIT_SHARED } from '../../undo/git/layout.js';
import type { Directories } from '../directories.js';
import { changedSettings, parseConfig, startsNothing } from '../git/config.js';
import { fetchesUnasked, makesPartial } from '../git/partial-clones.js';
import { removePlanted } from '../git/planted-links.js';
import { gitDirectoriesIn, mayBeWorkingTree, type Repository } from '../git/repository.js';
import type { Git } from '../git/run.js';
import type { UserSettings } from '../git/user-settings.js';
import { isPlaceholderHead, isPlaceholderMarker } from '../placeholders.js';
import type { TrustedPrograms } from '../programs.js';
import { atPath, type FileState, isFaithful, remove, writeState } from '../safe-files.js';
import { type Baseline, Baselines } from './baseline.js';
import type { KnownVersions } from './known-versions.js';
import { runsByItself } from './names.js';
import { directoriesOnPath } from './on-path.js';
import { RENAMED, type Scan, type ScanOptions, scan } from './scan.js';
import { contentOf, isSameState, isSummary, makeWritable } from './states.js';
import { setsOnlyData } from './variables.js';
import { indexFacts, settingsFacts } from './working-trees.js';

/** A version of a file that was kept out of the workspace. */
export interface SetAside {
  path: string;
  before: FileState | undefined;
  after: FileState;
}

/** Whether a change, made after that time, was no command's work. */
export type Spares = (change: SetAside, since: number) => Promise<boolean>;

const CONFIG = /\/config(\.worktree)?$/;

/** A command's own `config` stays in place if git finds no harm in it, which must not make it a known version of a script. */
const withoutConfigs = (files: Map<string, FileState>) => [...files].filter(([path]) => !CONFIG.test(path));

/** A background process can go on making new links, and to remove one uncovers nothing. */
const MOST_LOOKS = 20;

export function putFile(path: string, state: FileState | undefined): void {
  makeWritable(dirname(path));
  if (state) writeState(path, state, `.holdpoint-${randomUUID().slice(0, 8)}`);
  else remove(path);
}

function decidesWhatCounts({ path, before, after }: SetAside, { settings, pointers }: Scan): boolean {
  return 'link' in after || (before !== undefined && 'link' in before) || settings.has(path) || pointers.has(path);
}

/** Notices the files that run by themselves and that a command has made or changed, and takes them back. */
export class SelfRunningFiles {
  readonly #git: Git;
  readonly #repository: Repository | undefined;
  readonly #versions: KnownVersions;
  readonly #workspaceState: string;
  readonly #options: ScanOptions;
  readonly #baselines: Baselines;
  readonly #say: (message: string) => void;
  readonly #isProtected: (path: string) => boolean;
  readonly #isInherited: boolean;
  #before: Baseline;

  constructor(
    { directories, programs, say }: { directories: Directories; programs: TrustedPrograms; say(message: string): void },
    {
      git,
      settings,
      repository,
      versions,
    }: { git: Git; settings: UserSettings; repository: Repository | undefined; versions: KnownVersions },
    isProtected: (path: string) => boolean,
  ) {
    const { workspace, workspaceState } = directories;
    this.#git = git;
    this.#repository = repository;
    this.#versions = versions;
    this.#workspaceState = workspaceState;
    this.#say = say;
    this.#isProtected = isProtected;
    this.#options = {
      workspace,
      repository,
      ownGitDirectory: settings.isTrusted ? repository?.common : undefined,
      included: settings.included,
      hooks: settings.every('core.hookspath'),
      onPath: directoriesOnPath(workspace, programs.directories),
      isProtected,
      settingsIn: (file) => settingsFacts(git, workspaceState, file),
      indexIn: (gitDirectory) => indexFacts(git, workspaceState, gitDirectory),
    };
    this.#baselines = new Baselines(directories);
    this.#before = this.#baselines.begin(() => scan(this.#options));
    this.#isInherited = 'control' in this.#before;
    versions.begin(settings, withoutConfigs(this.#before.files));
  }

  /** Puts back what was there at the last look. */
  async takeBack(isSpared: Spares): Promise<SetAside[]> {
    const at = Date.now();
    let now = scan(this.#options);
    // What was there may come back, as after `git stash`.
    this.#versions.accept(
      withoutConfigs(this.#before.files).filter(([path, state]) => !isSameState(state, now.files.get(path))),
    );
    let changes = await this.#changesIn(now, isSpared);
    const first: SetAside[] = [];
    for (let looks = 1; ; looks++) {
      // To put one of these back can bring another to light.
      const next = changes.filter(
        (each) => decidesWhatCounts(each, now) && !first.some(({ path }) => path === each.path),
      );
      if (!next.some(({ before }) => before || looks < MOST_LOOKS)) break;
      for (const change of next) this.#putBack(change);
      first.push(...next);
      now = scan(this.#options);
      changes = await this.#changesIn(now, isSpared);
    }
    this.#separateHardLinks(now);
    for (const change of changes) this.#putBack(change);
    for (const directory of now.gitDirectories)
      for (const path of GIT_SHARED.map((name) => join(directory, name)))
        if (!this.#isSheltered(path)) removePlanted(path);

    // Never from a later look, which would take in what a background process has just written again.
    const { files, pointers, hardLinks, programs } = now;
    for (const path of files.keys()) if (this.#isDrawnIn(path)) files.delete(path);
    for (const { path, before } of changes) {
      if (before) files.set(path, before);
      else files.delete(path);
      pointers.set(path, this.#before.pointers.get(path));
    }
    this.#before = { at, files, pointers, hardLinks, programs };
    this.#baselines.keep(this.#before);
    return [...new Map([...first, ...changes].map((change) => [change.path, change])).values()].filter(
      ({ path, after }) => !isSummary(after) && !isPlaceholderHead(path, after),
    );
  }

  /** A command that never ran passes on a baseline that it took over. */
  end(hasRun: boolean): void {
    if (hasRun || !this.#isInherited) this.#baselines.release();
  }

  async #changesIn(now: Scan, isSpared: Spares): Promise<SetAside[]> {
    const changes: SetAside[] = [];
    for (const [path, after] of now.files) {
      if (this.#isDrawnIn(path)) continue;
      const [before, target] = [this.#before.files.get(path), now.pointers.get(path)];
      if (!isSameState(before, after)) {
        const change = { path, before, after };
        if (!this.#isHarmless(change, now) && !(await isSpared(change, this.#before.at))) changes.push(change);
      } else if (target && this.#mayHaveChanged(path, target) && !this.#isVetted(target, now)) {
        changes.push({ path, before: undefined, after });
      }
    }
    return changes;
  }

  /** A command can make a hidden or read-only file count, as by naming it as a hook. To take that back would remove it. */
  #isDrawnIn(path: string): boolean {
    return !this.#before.files.has(path) && this.#isSheltered(path);
  }

  /** Not one that counts by its name, or lies in a `.git`: another command may have made it before it was hidden. */
  #isSheltered(path: string): boolean {
    const name = path.slice(this.#options.workspace.length);
    return this.#isProtected(path) && !runsByItself(name, true) && !/\/\.git(\/|$)/.test(name);
  }

  /** A pointer that is as it was can lead elsewhere through a link, or among the shared refs, where nothing is searched. */
  #mayHaveChanged(pointer: string, target: string): boolean {
    if (target !== this.#before.pointers.get(pointer)) return true;
    const common = this.#repository?.common;
    if (!common || !isWithin(target, common)) return false;
    // No command sees the submodules of a linked worktree.
    return !gitDirectoriesIn(common).some(
      ({ name, linked }) => linked && isWithin(target, join(common, name, 'modules')),
    );
  }

  /** Through a second name, a later command could write a file that it sees read-only or copied, and that is spared for that. */
  #separateHardLinks({ files, hardLinks }: Scan): void {
    for (const [path, links] of hardLinks) {
      const state = files.get(path) as FileState;
      if (links === this.#before.hardLinks.get(path) || isSummary(state) || this.#isDrawnIn(path)) continue;
      this.#putBack({ path, before: state, after: state });
      hardLinks.delete(path);
    }
  }

  /** One file that cannot be put back does not spare the others. */
  #putBack({ path, before, after }: SetAside): void {
    const name = relative(this.#options.workspace, path);
    try {
      if (isSummary(after)) {
        makeWritable(dirname(path));
        remove(path + RENAMED);
        atPath(path, (pinned) => renameSync(pinned, pinned + RENAMED));
        this.#say(
          `${name} runs by itself outside the sandbox, and is too large or cannot be read. It is now ${name}${RENAMED}.`,
        );
      }
      putFile(path, isSummary(before) ? undefined : before);
    } catch (error) {
      this.#say(`${name} runs by itself outside the sandbox, and could not be put back: ${messageOf(error)}`);
    }
  }

  /** Whether it is a git directory whose settings are watched, or out of reach. */
  #isVetted(target: string | undefined, { gitDirectories, files }: Scan): boolean {
    if (target === undefined || !isFaithful(target)) return false;
    if (gitDirectories.has(target))
      return ![...files.keys()].some((path) => isWithin(path, target) && this.#isDrawnIn(path));
    const common = this.#repository?.common;
    return !!common && gitDirectoriesIn(common).some(({ name }) => join(common, name) === target);
  }

  #isHarmless({ path, before, after }: SetAside, now: Scan): boolean {
    const [name, directory] = [basename(path), dirname(path)];
    if (now.variables.has(path) && setsOnlyData({ path, before, after })) return true;
    if (isSummary(after)) return false;
    if (isPlaceholderMarker(path, after)) return true;
    if (name !== '.git' && !now.gitDirectories.has(directory)) return this.#versions.has(path, after);
    // A text can be harmless to git, and a program to a shell.
    if (now.scripts.has(path) && !this.#versions.has(path, after)) return false;
    if (name === '.git') return 'bytes' in after && this.#isVetted(now.pointers.get(path), now);
    if ('link' in after) return false;
    if (name === 'commondir') return this.#isVetted(now.pointers.get(path), now);
    if (!CONFIG.test(path)) return false;
    const [was, is] = [before, after].map((state) => parseConfig(this.#git, state ? contentOf(state).toString() : ''));
    // `..` after a link leads elsewhere than it reads.
    const isInside = (tree: string) =>
      tree === normalize(tree) &&
      isFaithful(tree) &&
      mayBeWorkingTree(resolve(directory, tree), this.#options.workspace, this.#repository?.common);
    const isPlain = ([key, values]: [string, string[]]) =>
      startsNothing(key, values) ||
      (key === 'core.worktree' && values.every(isInside)) ||
      // git fetches from a remote's first address, and reads `config` first.
      (name === 'config' && makesPartial(key, values));
    if (!was || !is) return false;
    const changes = changedSettings(was, is);
    return [...changes].every(isPlain) && !fetchesUnasked(is, changes, this.#workspaceState);
  }
}
