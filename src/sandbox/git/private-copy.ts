import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isWithin } from '../../files/paths.js';
import { GIT_SHARED } from '../../undo/git/layout.js';
import { ifPresent } from '../../util/system-errors.js';
import type { Substitute } from '../confinement.js';
import { privateDirectory, sandboxState, shortHash, workspaceStatePath } from '../directories.js';
import { withLock } from '../lock.js';
import {
  filesUnder,
  makeDirectory,
  readState,
  readText,
  remove,
  statOf,
  textState,
  writeState,
} from '../safe-files.js';
import { withoutUnknownRemotes } from './chosen-remotes.js';
import { editConfig, parseConfig, startsNothing } from './config.js';
import { noteHidden } from './hidden-entries.js';
import { followMove } from './moved-trees.js';
import { removeForgedPackLists } from './pack-lists.js';
import { removePlanted } from './planted-links.js';
import { isStrayRef } from './ref-names.js';
import { type GitDirectory, gitDirectoriesIn, mayBeWorkingTree, type Repository } from './repository.js';
import type { Git } from './run.js';
import { SweptDirectories } from './swept-directories.js';
import { type Stamps, syncFiles } from './sync-files.js';
import { Worktrees } from './worktrees.js';

export interface SyncOptions {
  /** No git is at work for this command. */
  ended?: boolean;
  /** The paths that the command cannot see. */
  hidden?: string[];
}

/**
 * What a command sees in place of the repository's git directory. A read-only `config` would not hold, since a new
 * `commondir` redirects it. So the real directory is never in reach, and files are copied out by name.
 */
export class PrivateCopy {
  readonly #git: Git;
  readonly #repository: Repository;
  readonly #real: string;
  readonly #workspace: string;
  readonly #state: string;
  readonly #copy: string;
  readonly #worktrees: Worktrees;
  /** The real git directories, as the last sync left them. */
  #present: GitDirectory[] | undefined;

  constructor(git: Git, repository: Repository, workspace: string) {
    const { common } = repository;
    this.#repository = repository;
    const stats = statOf(common);
    this.#git = git;
    this.#real = common;
    this.#workspace = workspace;
    // Every command in every worktree shares one copy. A repository that is made anew gets another.
    this.#state = sandboxState('repositories', shortHash(common, stats?.ino, stats?.birthtimeMs));
    this.#copy = privateDirectory(this.#state, 'copy');
    this.#worktrees = new Worktrees(repository, this.#copy, workspace);
  }

  /** The mounts that put the copy in place. The real data is mounted in it, so git's own locking works across both sides. */
  substitutes(hidden: string[]): Substitute[] {
    const all = this.#present ?? gitDirectoriesIn(this.#real);
    const shared = all
      .filter(({ name, linked }) => !linked && !this.#worktrees.isOutOfReach(name, all, hidden))
      .flatMap(({ name }) => {
        makeDirectory(join(this.#real, name, 'logs'));
        return GIT_SHARED.map((each) => join(name, each)).filter((each) =>
          statOf(join(this.#real, each))?.isDirectory(),
        );
      });
    for (const name of shared) makeDirectory(join(this.#copy, name));
    this.#worktrees.noteMounts(shared, all);
    const mounts = shared.map((name) => ({ path: join(this.#real, name), source: join(this.#real, name) }));
    return [{ path: this.#real, source: this.#copy }, ...mounts].map((mount) => ({ ...mount, writable: true }));
  }

  /** Brings both sides into step, and returns what stood in the way. */
  sync({ ended = false, hidden }: SyncOptions = {}): Promise<unknown[]> {
    return withLock(join(this.#state, 'lock'), () => {
      const found = gitDirectoriesIn(this.#real);
      // First, since a command can make any later step fail.
      if (ended) this.#clearShared(found);
      const file = join(this.#state, 'stamps.json');
      const stored = ifPresent(() => readFileSync(file, 'utf8')) ?? '{}';
      const stamps = new Map<string, Stamps>(Object.entries(JSON.parse(stored)));
      if (hidden) this.#noteHidden(hidden, stamps);
      const all = ended && this.#takeOutNew(found, stamps) ? gitDirectoriesIn(this.#real) : found;
      const removed = all.filter(
        ({ name, linked }) => ended && linked && stamps.has(name) && this.#worktrees.removeIfDone(name),
      );
      const present = all.filter(({ name }) => !removed.some((each) => isWithin(name, each.name)));
      this.#present = present;
      for (const name of stamps.keys()) if (!present.some((each) => each.name === name)) this.#forget(name, stamps);
      const reader = { git: this.#git, workspaceState: workspaceStatePath(this.#workspace) };
      const errors = present.flatMap(({ name, linked }) => {
        const [real, copy] = [join(this.#real, name), join(this.#copy, name)];
        if (!statOf(copy)?.isDirectory()) stamps.delete(name);
        if (!stamps.has(name)) stamps.set(name, {});
        const pair = { real, copy, linked, stamps: stamps.get(name) as Stamps, bases: this.#bases(name) };
        if (name !== '.') followMove(reader, pair, this.#workspace, this.#real);
        return syncFiles(this.#git, pair);
      });
      const updated = JSON.stringify(Object.fromEntries(stamps));
      if (updated === stored) return errors;
      writeFileSync(`${file}.new`, updated);
      renameSync(`${file}.new`, file);
      return errors;
    });
  }

  #clearShared(all: GitDirectory[]): void {
    const names = all.flatMap(({ name, linked }) => (linked ? [] : name));
    const swept = new SweptDirectories(join(this.#state, 'swept'), this.#real);
    for (const name of names)
      for (const part of GIT_SHARED)
        removePlanted(join(this.#real, name), part, name === '.' ? { swept } : { ofSubmodule: true });
    for (const name of names) removeForgedPackLists(join(this.#real, name));
    swept.save();
  }

  #noteHidden(hidden: string[], stamps: Map<string, Stamps>): void {
    const { root, gitDirectory } = this.#repository;
    const name = relative(this.#real, gitDirectory) || '.';
    const paths = hidden.filter((path) => isWithin(path, root)).map((path) => relative(root, path));
    const index = stamps.get(name)?.index;
    // Forgetting how the real index looked has it copied in again.
    if (noteHidden(this.#bases(name), paths) && index) index[0] = '';
  }

  #bases(name: string): string {
    return join(this.#state, 'bases', shortHash(name));
  }

  #forget(name: string, stamps: Map<string, Stamps>): void {
    stamps.delete(name);
    remove(join(this.#copy, name));
    rmSync(this.#bases(name), { recursive: true, force: true });
  }

  /** Gives the real repository the worktrees and submodules that were added inside, with settings of our own making. Says whether there were any. */
  #takeOutNew(before: GitDirectory[], stamps: Map<string, Stamps>): boolean {
    const known = [...before];
    for (const { name, linked } of gitDirectoriesIn(this.#copy)) {
      const over = known.flatMap((each) => (isWithin(name, each.name) ? each.name : []));
      const parent = over.sort((a, b) => b.length - a.length)[0] ?? '.';
      const isInPlace = (linked ? /^worktrees\/[^/]+$/ : /^modules\//).test(relative(parent, name));
      if (stamps.has(name) || !isInPlace || statOf(join(this.#real, name))) continue;
      if (!linked && !this.#worktrees.isOfOwnTree(parent, known)) continue;
      const [real, copy] = [join(this.#real, name), join(this.#copy, name)];
      const head = readText(join(copy, 'HEAD')) ?? '';
      if (isStrayRef(head)) continue;
      if (!(linked ? this.#worktrees.takeOut(name) : this.#takeOutSubmodule(real, copy))) continue;
      writeState(join(real, 'HEAD'), textState(head));
      known.push({ name, linked });
    }
    return known.length > before.length;
  }

  #takeOutSubmodule(real: string, copy: string): boolean {
    const settings = parseConfig(this.#git, readText(join(copy, 'config')) ?? '');
    const tree = resolve(real, settings?.get('core.worktree')?.at(-1) ?? '/');
    if (!settings || !mayBeWorkingTree(tree, this.#workspace, this.#real)) return false;
    const plain = new Map([...settings].filter(([key, values]) => startsNothing(key, values)));
    // Its worktrees would obey `core.worktree` too, from another directory. Their own settings stay inside anyway.
    plain.delete('extensions.worktreeconfig');
    const kept = withoutUnknownRemotes(plain, workspaceStatePath(this.#workspace));
    writeState(
      join(real, 'config'),
      textState(editConfig(this.#git, '', kept.set('core.worktree', [relative(real, tree)]))),
    );
    for (const name of ['objects', 'refs']) makeDirectory(join(real, name));
    for (const path of GIT_SHARED.flatMap((name) => filesUnder(join(copy, name)))) {
      const state = readState(path);
      if (state && 'bytes' in state) writeState(join(real, relative(copy, path)), state);
    }
    for (const part of GIT_SHARED) removePlanted(real, part, { ofSubmodule: true });
    removeForgedPackLists(real);
    return true;
  }
}
