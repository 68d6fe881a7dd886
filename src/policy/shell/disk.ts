import { accessSync, constants, readdirSync, readFileSync, statSync } from 'node:fs';
import { type Entry, entryAt, followLinks } from './paths.js';

const MAX_TEXT_BYTES = 1 << 20;

/** These lead to one place for the process that asks and to another for the shell, so they are never followed. */
export const PER_PROCESS = /^\/(?:dev\/(?:fd|stdin|stdout|stderr)|proc\/(?:self|thread-self|\d+))(?:\/|$)/;

/** The file system as it is before the command runs. What it remembers lasts for one analysis. */
export class Disk {
  readonly #entries = new Map<string, Entry>();

  /** The path's directories must be resolved already. */
  readonly entry = (path: string): Entry => {
    let entry = this.#entries.get(path);
    if (entry === undefined) {
      const parent = this.#entries.get(path.slice(0, path.lastIndexOf('/')));
      if (parent === 'missing' || parent === 'file') entry = 'missing';
      else entry = PER_PROCESS.test(path) ? 'special' : entryAt(path);
      this.#entries.set(path, entry);
    }
    return entry;
  };

  resolve(path: string, followLast = true): string {
    return followLinks(path, this.entry, followLast);
  }

  names(directory: string): string[] {
    return this.entry(directory) === 'directory' ? (attempt(() => readdirSync(directory)) ?? []) : [];
  }

  canEnter(directory: string): boolean {
    return (
      this.entry(directory) === 'directory' && attempt(() => accessSync(directory, constants.X_OK) ?? true) === true
    );
  }

  text(path: string): string | undefined {
    if (this.entry(path) !== 'file') return undefined;
    return attempt(() => (statSync(path).size > MAX_TEXT_BYTES ? undefined : readFileSync(path, 'utf8')));
  }
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
