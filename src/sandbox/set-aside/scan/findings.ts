import { isWithin } from '../../../files/paths.js';
import { pathIn } from '../../git/repository.js';
import { trace } from '../../programs.js';
import { type FileState, filesUnder, isFaithful, realPath, statOf } from '../../safe-files.js';
import { list, watchedState } from '../states.js';

/**
 * Why a file is watched. One that counts for several reasons has the last of them, which excuses the fewest changes.
 *
 * - `variables`: an agent loads it into its environment.
 * - `instructions`: it is a link through which an agent or git would read or write what no command may.
 * - `repository`: git reads it as a part of a repository.
 * - `script`: it may be run in any way, so no reading of it shows it to be harmless.
 */
const REASONS = ['variables', 'instructions', 'repository', 'script'] as const;
export type Reason = (typeof REASONS)[number];

/** Stands for a target that cannot be told. It is no git directory, so a pointer that comes to lead there is set aside. */
const UNKNOWN_TARGET = '/proc';

function targetOf(path: string | undefined, workspace: string): string | undefined {
  if (path === undefined) return undefined;
  const { end, way } = trace(path);
  // `/proc/self/cwd` ends elsewhere for git than for us. A name that is not UTF-8 can hide it.
  if (way.some((each) => isWithin(each, '/proc') || !isFaithful(each))) return UNKNOWN_TARGET;
  // A command of another workspace could make one that is missing there, unseen.
  return realPath(path) ?? (isWithin(end, workspace) ? undefined : UNKNOWN_TARGET);
}

/** The files that one scan has found, by their absolute paths, with the links that lead to them. */
export class Findings {
  readonly files = new Map<string, FileState>();
  /** Where each `.git` and `commondir` file leads. */
  readonly pointers = new Map<string, string | undefined>();
  /** The inode and the number of names of each file that has more than one. */
  readonly hardLinks = new Map<string, string>();
  /** The git directories that a command can write, which are all but the workspace's own. */
  readonly gitDirectories = new Set<string>();
  /** Those of the workspace's own repository, with its worktrees and submodules. */
  ownGitDirectories: string[] = [];
  /** For each working tree's top, its own git directories and the tops of its submodules. */
  readonly repositories = new Map<string, { directories: string[]; submodules: string[] }>();
  /** The files of git's settings, which can make others count. */
  readonly settings = new Set<string>();
  /** The paths on the way to a working tree that git's settings or an index name. */
  readonly waysToTrees = new Set<string>();
  /** For each directory on `PATH`, the files that count only for that. */
  readonly programs = new Map<string, string[]>();
  /** What stopped parts of the scan. */
  readonly errors: unknown[] = [];
  /** Whether a path is in the part of the workspace that is watched. No other is added. */
  readonly covers: (path: string) => boolean;
  readonly #workspace: string;
  readonly #reasons = new Map<string, Reason>();
  readonly #followed = new Set<string>();

  constructor(workspace: string, covers: (path: string) => boolean) {
    this.#workspace = workspace;
    this.covers = covers;
  }

  /** Does one part of the scan, and says whether it could. A command that makes it fail must not spare its other files. */
  attempt(part: () => void): boolean {
    try {
      part();
      return true;
    } catch (error) {
      this.errors.push(error);
      return false;
    }
  }

  /** The git directories of the submodules below a working tree, at any depth. */
  submodulesBelow(top: string): string[] {
    const tops = new Set(this.repositories.get(top)?.submodules);
    for (const each of tops) for (const below of this.repositories.get(each)?.submodules ?? []) tops.add(below);
    return [...tops].flatMap((each) => this.repositories.get(each)?.directories ?? []);
  }

  reasonFor(path: string): Reason {
    return this.#reasons.get(path) ?? 'script';
  }

  /** Adds a file, or a link without what it leads to. */
  addAlone(path: string, reason: Reason): FileState | undefined {
    const state = this.files.get(path) ?? this.#read(path);
    const earlier = this.#reasons.get(path) ?? reason;
    if (state) this.#reasons.set(path, REASONS.indexOf(earlier) > REASONS.indexOf(reason) ? earlier : reason);
    return state;
  }

  /** Adds a file, or a link with what it leads to, which runs under the link's name. */
  add(path: string, reason: Reason): void {
    const state = this.addAlone(path, reason);
    if (!state || !('link' in state) || this.#followed.has(reason + path)) return;
    this.#followed.add(reason + path);
    this.addAllAt(path, reason);
  }

  /** Each link on the way to a path decides what the path means. Gives where it ends, whether or not anything is there. */
  addLinksTo(path: string, reason: Reason, { end, way } = trace(path)): string {
    for (const each of way) if (this.covers(each) && statOf(each)?.isSymbolicLink()) this.addAlone(each, reason);
    return end;
  }

  /** Adds the links to a working tree, and gives where it is. */
  addWayToTree(tree: string): string {
    const traced = trace(tree);
    for (const each of traced.way) this.waysToTrees.add(each);
    return this.addLinksTo(tree, 'repository', traced);
  }

  /** Adds the links to a path, and the file or the whole directory at which it ends. Gives that end. */
  addAllAt(path: string, reason: Reason): string {
    const end = this.addLinksTo(path, reason);
    if (end !== this.#workspace && this.covers(end)) for (const each of filesUnder(end, list)) this.add(each, reason);
    return end;
  }

  #read(path: string): FileState | undefined {
    const state = this.covers(path) ? watchedState(path) : undefined;
    if (!state) return undefined;
    this.files.set(path, state);
    const stats = statOf(path);
    if (stats && stats.nlink > 1) this.hardLinks.set(path, `${stats.ino} ${stats.nlink}`);
    if (/\/(\.git|commondir)$/.test(path)) {
      const prefix = path.endsWith('.git') ? 'gitdir: ' : '';
      this.pointers.set(path, targetOf('link' in state ? path : pathIn(path, prefix), this.#workspace));
    }
    return state;
  }
}
