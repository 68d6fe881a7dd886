import { dirname, join, resolve } from 'node:path';
import { isWithin } from '../../files/paths.js';
import { entriesOf, readText, realPath, remove, statOf, textState, writeState } from '../safe-files.js';
import { type GitDirectory, isPlainPath, type Repository } from './repository.js';

const worktreesOver = (name: string, all: GitDirectory[]) =>
  all.filter((each) => each.linked && isWithin(name, each.name));

/** What a command may do with a repository's linked worktrees. Each git directory is named by its path from the outermost. */
export class Worktrees {
  readonly #repository: Repository;
  readonly #real: string;
  readonly #copy: string;
  readonly #workspace: string;
  /** The mounts of worktrees' submodules that held something when the command began. */
  #filled: string[] = [];

  constructor(repository: Repository, copy: string, workspace: string) {
    this.#repository = repository;
    this.#real = repository.common;
    this.#copy = copy;
    this.#workspace = workspace;
  }

  /** Whether it is in a worktree that may look deleted from inside, where `git worktree prune` would then empty its submodules. */
  isOutOfReach(name: string, all: GitDirectory[], hidden: string[]): boolean {
    return worktreesOver(name, all).some((worktree) => {
      const marker = this.#markerOf(worktree.name);
      const tree = dirname(marker);
      const isHeld = isWithin(tree, this.#workspace);
      // The workspace shows even if it lies in a hidden directory.
      const isHidden = hidden.some((path) => isWithin(marker, path) && !(isHeld && isWithin(this.#workspace, path)));
      return isHidden || !(isHeld || isWithin(this.#workspace, tree));
    });
  }

  /** Whether it belongs to the command's worktree, or one in the workspace. git in any other would adopt a submodule that it finds there. */
  isOfOwnTree(name: string, all: GitDirectory[]): boolean {
    const worktree = worktreesOver(name, all).at(-1)?.name;
    const marker = worktree ? this.#markerOf(worktree) : this.#real;
    return join(this.#real, worktree ?? '.') === this.#repository.gitDirectory || isWithin(marker, this.#workspace);
  }

  noteMounts(names: string[], all: GitDirectory[]): void {
    this.#filled = names.filter((name) => worktreesOver(name, all).length > 0 && !this.#isEmpty(name));
  }

  /** Follows `git worktree add`, for a worktree in this workspace. */
  takeOut(name: string): boolean {
    const real = join(this.#real, name);
    // The path may be relative, and then starts at the real directory, in whose place the command saw the copy.
    const marker = this.#markerOf(name, this.#copy);
    if (!isWithin(marker, this.#workspace) || !isPlainPath(marker) || realPath(marker) !== marker) return false;
    writeState(join(real, 'gitdir'), textState(`${marker}\n`));
    writeState(join(real, 'commondir'), textState('../..\n'));
    return true;
  }

  /** Follows `git worktree remove`, for a worktree that was in this workspace. */
  removeIfDone(name: string): boolean {
    // git gives up at the first of a submodule's mounts, once it has emptied that.
    const isBegun = this.#filled.some((each) => isWithin(each, name) && this.#isEmpty(each));
    if (!isBegun && statOf(join(this.#copy, name))) return false;
    const marker = this.#markerOf(name);
    if (!isWithin(marker, this.#workspace) || statOf(marker)) return false;
    remove(join(this.#real, name));
    return true;
  }

  /** Where a worktree's `.git` file is, as one side has it. */
  #markerOf(name: string, side = this.#real): string {
    return resolve(this.#real, name, readText(join(side, name, 'gitdir'))?.trimEnd() ?? '');
  }

  #isEmpty(name: string): boolean {
    return entriesOf(join(this.#real, name)).length === 0;
  }
}
