import { rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Directories, privateDirectory, shortHash } from './directories.js';
import { isAlive, withLock } from './lock.js';
import { entriesOf, type FileState, readState, remove, statOf, textState, writeState } from './safe-files.js';
import { isSameState } from './set-aside/states.js';

/** It ignores itself, so git outside neither shows its directory nor cleans that away. */
const MARKER = '.gitignore';
const MARKER_STATE = textState('# Holdpoint removes this when its sandboxed commands have ended.\n/.gitignore\n');

export const isPlaceholderMarker = (path: string, state: FileState | undefined): boolean =>
  basename(path) === MARKER && isSameState(state, MARKER_STATE);

const HEAD = 'ref: refs/heads/holdpoint-placeholder\n';

/** A copy of the project, as by `cp -r`, takes this along. Nobody wants it there. */
export const isPlaceholderHead = (path: string, state: FileState): boolean =>
  path.endsWith('/.git/HEAD') && isSameState(state, textState(HEAD));

const isMarked = (directory: string) => isSameState(readState(join(directory, MARKER)), MARKER_STATE);

/** Directories that are made only to be mounted on. Each lasts while any command of the workspace has it mounted. */
export class Placeholders {
  readonly #directories: Directories;
  readonly #user: string;
  readonly #held: string[] = [];

  constructor(directories: Directories) {
    this.#directories = directories;
    this.#user = `${process.pid}-${basename(directories.control)}`;
  }

  /** Makes sure that the path exists, and says whether it is no more than a placeholder. */
  hold(path: string): Promise<boolean> {
    return this.#withUsers(path, (users) => {
      if (!statOf(path)) writeState(join(path, MARKER), MARKER_STATE);
      if (!isMarked(path)) return false;
      writeFileSync(join(users, this.#user), '');
      this.#held.push(path);
      return entriesOf(path).length === 1;
    });
  }

  /** What a command sees there. It looks like a repository, which even `git clean -fdx` does not try to remove. */
  contents(): string {
    const directory = privateDirectory(this.#directories.control, 'placeholder');
    for (const name of ['objects', 'refs']) privateDirectory(directory, '.git', name);
    writeFileSync(join(directory, '.git/HEAD'), HEAD);
    return directory;
  }

  async release(): Promise<void> {
    for (const path of this.#held.splice(0)) {
      await this.#withUsers(path, (users) => {
        rmSync(join(users, this.#user), { force: true });
        if (entriesOf(users).some(({ name }) => isAlive(Number.parseInt(name, 10))) || !isMarked(path)) return;
        remove(entriesOf(path).length === 1 ? path : join(path, MARKER));
      });
    }
  }

  #withUsers<T>(path: string, work: (users: string) => T): Promise<T> {
    const users = privateDirectory(this.#directories.workspaceState, 'placeholders', shortHash(path));
    return withLock(`${users}.lock`, () => work(users));
  }
}
