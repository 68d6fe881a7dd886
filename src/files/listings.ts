import { type Dirent, readdirSync, statSync } from 'node:fs';

/** A change within this time of the last may leave a directory's time as it was. */
const TIME_GRAIN_MS = 1000;

function changedAt(directory: string): number | undefined {
  try {
    return statSync(directory, { throwIfNoEntry: false })?.ctimeMs;
  } catch {
    return undefined;
  }
}

function entriesOf(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Directories that were listed, and whether they would still list the same. */
export class Listings {
  readonly #startedAt = Date.now();
  readonly times = new Map<string, number | undefined>();

  list(directory: string): Dirent[] {
    this.times.set(directory, changedAt(directory));
    return entriesOf(directory);
  }

  /** A link cannot be made or removed without changing its directory. */
  areCurrent(): boolean {
    for (const [directory, time] of this.times) {
      if ((time ?? 0) > this.#startedAt - TIME_GRAIN_MS || changedAt(directory) !== time) return false;
    }
    return true;
  }
}
