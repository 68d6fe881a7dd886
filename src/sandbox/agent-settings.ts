import { dirname, join, relative } from 'node:path';
import { isWithin } from '../files/paths.js';
import type { Host } from '../hosts/host.js';
import { locate } from '../hosts/locate.js';
import { reach } from './closed.js';
import type { Substitute } from './confinement.js';
import { type Directories, privateDirectory } from './directories.js';
import type { Repository } from './git/repository.js';
import { Placeholders } from './placeholders.js';
import { isWithinAny, passesThroughAny, trace } from './programs.js';
import { entriesOf, type FileState, filesUnder, readState, realPath, statOf, writeState } from './safe-files.js';
import { contentOf, isSameState } from './set-aside/states.js';

/** These are no settings, and are too large to copy. */
const PASSED_THROUGH = /^(worktrees|node_modules)$/;

/**
 * Keeps a command from the settings that the running agent loads from the workspace, which it may read again at any
 * moment. A directory that git tracks is shown as a private copy, since git fails on a file that it cannot replace.
 */
export class AgentSettings {
  readonly readOnly: string[] = [];
  readonly substitutes: Substitute[] = [];
  /** Directories that exist only to be mounted on. */
  readonly placeholders: string[] = [];
  /** The files that could switch the hook off. No change to one comes out. */
  readonly fixed: string[];
  readonly #host: Host | undefined;
  readonly #directories: Directories;
  readonly #placeholders: Placeholders;
  readonly #copies: { path: string; source: string; files: Map<string, FileState> }[] = [];
  #ways: ReturnType<typeof trace>[] = [];

  constructor(host: Host | undefined, directories: Directories) {
    this.#directories = directories;
    this.#placeholders = new Placeholders(directories);
    this.fixed = (host?.files.settings ?? [])
      .filter((path) => !path.startsWith('~'))
      .map((path) => join(directories.workspace, path));
    this.#host = host;
  }

  async protect(repository: Repository | undefined, writable: string[], canMount: boolean): Promise<void> {
    // A place in `write` may hold the user's own settings, as `~/.config` does opencode's.
    const named = writable.filter((place) => place !== this.#directories.workspace && place !== this.#directories.temp);
    if (named.length > 0)
      this.fixed.push(...userSettingsOf(this.#host).filter((path) => passesThroughAny(path, named)));
    // Seatbelt protects a path whether or not it exists.
    if (!canMount) return void this.readOnly.push(...this.fixed);
    this.#ways = this.fixed.map(trace);
    const isExposed = (path: string) => isWithinAny(path, writable) && !writable.includes(path);
    const parents = [...new Set(this.fixed.map(dirname))].filter((parent) => isExposed(trace(parent).end));
    const index = parents.length > 0 && repository && readState(join(repository.gitDirectory, 'index'));
    for (const path of parents) {
      const real = realPath(path);
      const isTracked = real && index && contentOf(index).includes(`${relative(repository.root, real)}/`);
      if (isTracked && statOf(real)?.isDirectory()) this.#copy(real);
      else await this.#makeReadOnly(path);
    }
    const covered = [...this.readOnly, ...this.substitutes.map(({ path }) => path)];
    const files = this.fixed.flatMap((path) => reach(path));
    this.readOnly.push(...files.filter((path) => isExposed(path) && !isWithinAny(path, covered)));
  }

  /** Whether it is one of the fixed files, wherever links have put that, or lies on the way to one. */
  isFixed(path: string): boolean {
    return this.#ways.some(({ end, way }) => isWithin(path, end) || way.includes(path));
  }

  /** What has changed in the private copies since the last look. `undefined` is a file that was removed. */
  changes(): [path: string, state: FileState | undefined][] {
    return this.#copies.flatMap((copy) => {
      const [before, after] = [copy.files, filesIn(copy.source)];
      copy.files = after;
      const names = [...new Set([...before.keys(), ...after.keys()])].filter(
        (name) => !isSameState(before.get(name), after.get(name)),
      );
      return names.map((name): [string, FileState | undefined] => [join(copy.path, name), after.get(name)]);
    });
  }

  release(): Promise<void> {
    return this.#placeholders.release();
  }

  async #makeReadOnly(path: string): Promise<void> {
    if (await this.#placeholders.hold(path)) {
      this.placeholders.push(path);
      this.substitutes.push({ path, source: this.#placeholders.contents() });
      return;
    }
    const [real] = reach(path);
    if (!real) return;
    this.readOnly.push(real);
    this.#passThrough(real, /^worktrees$/);
  }

  #copy(path: string): void {
    const source = privateDirectory(this.#directories.control, `settings-${this.#copies.length}`);
    const files = filesIn(path);
    for (const [name, state] of files) writeState(join(source, name), state);
    this.#copies.push({ path, source, files });
    this.substitutes.push({ path, source, writable: true });
    this.#passThrough(path, PASSED_THROUGH);
  }

  #passThrough(directory: string, names: RegExp): void {
    for (const entry of entriesOf(directory)) {
      const path = join(directory, entry.name);
      if (entry.isDirectory() && names.test(entry.name))
        this.substitutes.push({ path, source: path, writable: entry.name === 'worktrees' });
    }
  }
}

/** The user's own copies of the files that could switch the hook off, for all projects. */
const userSettingsOf = (host: Host | undefined): string[] =>
  host?.files.settings.map((path) => locate(host, path.replace(/^(~\/)?/, '~/'))) ?? [];

function filesIn(directory: string): Map<string, FileState> {
  const paths = entriesOf(directory).flatMap(({ name }) =>
    PASSED_THROUGH.test(name) ? [] : filesUnder(join(directory, name)),
  );
  return new Map(
    paths.flatMap((path) => {
      const state = readState(path);
      return state ? [[relative(directory, path), state]] : [];
    }),
  );
}
