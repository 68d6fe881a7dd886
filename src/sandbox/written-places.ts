import { realpathSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { stateDirectory } from '../config/directories.js';
import { entryAt, followLinks, isWithin } from '../files/paths.js';
import { sandboxState, shortHash } from './directories.js';
import { entriesOf, realHome, realPath, statOf } from './safe-files.js';

// What a command plants in one workspace, as in a virtual environment, is still on the `PATH` in another.

/** Has a file for each place, named by its hash. The text is for a user who wants to trust the place again. */
const RECORD = 'written-places';

export function recordWritable(places: readonly string[]): void {
  const directory = sandboxState(RECORD);
  for (const place of places) {
    const file = join(directory, shortHash(place));
    // The whole home directory would take in nearly every program, for good.
    if (!statOf(file) && !isWithin(realHome(), place)) writeFileSync(file, `${place}\n`);
  }
}

const recordDirectory = () => join(stateDirectory(), 'sandbox', RECORD);

/** It changes when a place is recorded or trusted again. */
export const recordVersion = (): number | undefined => statOf(recordDirectory())?.mtimeMs;

/** Tests whether a directory has ever been one of a command's writable places. */
export function writtenPlaceTest(): (directory: string) => boolean {
  const hashes = new Set(entriesOf(recordDirectory()).map(({ name }) => name));
  const answers = new Map<string, boolean>();
  return (directory) => {
    if (!answers.has(directory)) answers.set(directory, hashes.has(shortHash(directory)));
    return answers.get(directory) === true;
  };
}

const folded = (path: string) => path.normalize().toLowerCase();

/** Where a place that is to be writable lies, and whether a command could have led its path there, or to nothing. */
export function resolvePlace(path: string): { real: string | undefined; isSteered: boolean } {
  const wasWritable = writtenPlaceTest();
  const written: string[] = [];
  let isSteered = false;
  const end = followLinks(path, (each) => {
    const entry = entryAt(each);
    if (entry !== 'directory' && written.some((place) => isWithin(dirname(each), place))) isSteered = true;
    if (wasWritable(each)) written.push(each);
    return entry;
  });
  const real = realPath(path);
  // A link may have been swapped in since the walk. macOS also corrects the spelling.
  return { real, isSteered: isSteered || (written.length > 0 && folded(real ?? '') !== folded(end)) };
}

/** Where a workspace lies, if it exists. Throws if a command of an enclosing one could have chosen that. */
export function realWorkspace(path: string): string | undefined {
  const { real, isSteered } = resolvePlace(path);
  if (isSteered) throw new Error(`A sandboxed command may have moved or relinked ${path}. Work at its real path.`);
  return real;
}

/** The same for the current directory. Only the shell's `PWD` still tells by which links it was reached. */
export function currentWorkspace(): string {
  const real = realpathSync.native('.');
  const { PWD: named = real } = process.env;
  if (named !== real && isAbsolute(named) && realPath(named) === real) realWorkspace(named);
  return real;
}
