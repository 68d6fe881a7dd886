import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { followLinks, isWithin } from '../../files/paths.js';
import { ifPresent } from '../../util/system-errors.js';
import { type Directories, privateDirectory, workspaceStatePath } from '../directories.js';
import { isAlive } from '../lock.js';
import { entriesOf, type FileState, readState, statOf } from '../safe-files.js';
import { runsByItself } from './names.js';
import type { Findings } from './scan/findings.js';
import { type Sealed, sealedAmong } from './sealed.js';
import { isSameState } from './states.js';

/** How the watched files stood when no command's change was among them. */
export interface Baseline extends Pick<Findings, 'files' | 'pointers' | 'hardLinks' | 'programs'> {
  at: number;
  sealed?: Sealed;
}

type Kept = Baseline & { pid: number; control: string };

const isRunning = ({ pid, control }: Kept): boolean => isAlive(pid) && !!statOf(control);

/**
 * A command's baseline is on disk until its last review. One that starts meanwhile, or after that supervisor has died,
 * takes it over, since what it finds in the workspace may be the other's work.
 */
export class Baselines {
  readonly #workspace: string;
  readonly #directory: string;
  readonly #control: string;
  readonly #file: string;

  constructor({ workspace, workspaceState, control }: Directories) {
    this.#workspace = workspace;
    this.#directory = privateDirectory(workspaceState, 'baselines');
    this.#control = control;
    this.#file = join(this.#directory, basename(control));
  }

  begin(look: () => Findings, isProtected: (path: string) => boolean): Baseline {
    const earlier = keptIn(this.#directory);
    const own = { at: Date.now(), ...look() };
    leaveOutUnreviewed(own.files, this.#workspace);
    // Another command may have begun or ended during the look.
    const others = [...earlier, ...keptIn(this.#directory)].sort((a, b) => b.at - a.at);
    // What a command changes in a part that was never seen could not be noticed.
    if (others.length === 0 && own.errors.length > 0) throw own.errors[0];
    const baseline: Baseline = others[0] ?? own;
    const sealed = [...sealedAmong(baseline.files.keys(), isProtected)];
    // What is hidden can differ between commands, as when one closes a directory.
    baseline.sealed = new Map(sealed.filter(([path, id]) => others.every((other) => other.sealed?.get(path) === id)));
    addPrograms(baseline, own);
    this.keep(baseline);
    for (const other of others)
      if (!isRunning(other)) rmSync(join(this.#directory, basename(other.control)), { force: true });
    return baseline;
  }

  keep({ at, files, pointers, hardLinks, programs, sealed }: Baseline): void {
    const kept: Kept = { at, files, pointers, hardLinks, programs, sealed, pid: process.pid, control: this.#control };
    writeFileSync(`${this.#file}.new`, serialize(kept));
    renameSync(`${this.#file}.new`, this.#file);
  }

  release(): void {
    rmSync(this.#file, { force: true });
  }
}

/** A workspace may lie in another, or hold one. What a running command of that one has changed there is not the user's either. */
function leaveOutUnreviewed(files: Baseline['files'], workspace: string): void {
  const kept = new Map<string, Kept[]>([[workspace, []]]);
  for (const [path, state] of [...files]) {
    for (let top = dirname(path); top !== '/'; top = dirname(top)) {
      if (!kept.has(top)) kept.set(top, keptFor(top).filter(isRunning));
      for (const other of kept.get(top) ?? []) {
        const before = other.files.get(path);
        if (before) files.set(path, before);
        else if (runsByItself(path.slice(top.length), 'link' in state)) files.delete(path);
      }
    }
  }
}

function keptFor(workspace: string): Kept[] {
  const directory = join(workspaceStatePath(workspace), 'baselines');
  return statOf(directory) ? keptIn(directory) : [];
}

/** A command with another `PATH` did not look at these, and the user's own must not pass for new. */
function addPrograms(baseline: Baseline, { programs, files }: Baseline): void {
  for (const [directory, paths] of programs) {
    if (baseline.programs.has(directory)) continue;
    baseline.programs.set(directory, paths);
    for (const path of paths) {
      const state = baseline.files.get(path) ?? files.get(path);
      if (state) baseline.files.set(path, state);
    }
  }
}

function keptIn(directory: string): Kept[] {
  return entriesOf(directory).flatMap(({ name }) => {
    const bytes = name.endsWith('.new') ? undefined : ifPresent(() => readFileSync(join(directory, name)));
    // A power cut can leave it empty.
    return bytes?.length ? [deserialize(bytes)] : [];
  });
}

/** What a file holds, unless it or a link on the way to it has a change that a review may yet take back. */
export function settledContent(file: string): { content: Buffer | undefined } | undefined {
  const baselines: [workspace: string, Baseline][] = [];
  const states = new Map<string, FileState | undefined>();
  let isSettled = true;
  // Each step is read once, so that the same reading is compared, followed and returned.
  const end = followLinks(file, (path) => {
    const state = readState(path);
    states.set(path, state);
    if (baselines.some(([workspace, { files }]) => isWithin(path, workspace) && !isSameState(files.get(path), state)))
      isSettled = false;
    // Any directory on the way may be a running command's workspace.
    for (const kept of keptFor(path)) baselines.push([path, kept]);
    return state && 'link' in state ? state : 'directory';
  });
  const state = states.get(end);
  return isSettled ? { content: state && 'bytes' in state ? state.bytes : undefined } : undefined;
}
