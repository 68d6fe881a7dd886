import { resolve, sep } from 'node:path';
import { Disk } from '../files/disk.js';
import { homeDirectory } from '../util/home.js';

export function segmentsOf(path: string): string[] {
  return path.split(sep).filter((segment) => segment !== '');
}

/** The disk as one verdict sees it. Nothing that is learnt from it is kept for the next. */
export class Places {
  readonly disk = new Disk();
  readonly #named: string;
  readonly #known = new Map<object, unknown>();
  #workspace: string | undefined;
  #home: string | undefined;

  constructor(workspace: string) {
    this.#named = workspace;
  }

  // The directories that patterns start from, with links resolved. A call that has no path never looks at the disk.

  get workspace(): string {
    this.#workspace ??= this.disk.resolve(resolve(this.#named));
    return this.#workspace;
  }

  get home(): string {
    this.#home ??= this.disk.resolve(resolve(homeDirectory()));
    return this.#home;
  }

  remember<T>(key: object, work: (places: Places) => T): T {
    if (!this.#known.has(key)) this.#known.set(key, work(this));
    return this.#known.get(key) as T;
  }
}
