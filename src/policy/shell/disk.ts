import { accessSync, constants, readdirSync, readFileSync, statSync } from 'node:fs';
import { type Entry, entryAt, followLinks } from './paths.js';

const MAX_TEXT_BYTES = 1 << 20;
const MAX_LISTED = 50_000;

/** These lead to one place for the process that asks and to another for the shell, so they are never followed. */
export const PER_PROCESS = /^\/(?:dev\/(?:fd|stdin|stdout|stderr)|proc\/(?:self|thread-self|\d+))(?:\/|$)/;

/** Of those, the files that only tell something about a process, and lead nowhere. */
export const PROCESS_FACT = /^\/proc\/[^/]+\/(?!cwd|root|fd|task|map_files)[^/]+$/;

const UNTIDY = /^(?!\/)|\/\.{0,2}(?:\/|$)/;

interface Node {
  entry: Entry;
  children: Map<string, Node> | undefined;
}

const NOTHING: Node = { entry: 'missing', children: undefined };

/** The file system as it is before the command runs. What it remembers lasts for one verdict. */
export class Disk {
  readonly #root: Node = { entry: 'directory', children: undefined };

  #listed = 0;

  /** The path's directories must be resolved already. */
  readonly entry = (path: string): Entry => this.#walk(path, false).entry;

  resolve(path: string, followLast = true): string {
    // Nearly every path is tidy and passes no link, and so is where it leads.
    if (!UNTIDY.test(path) && typeof this.#walk(path, true).entry === 'string') return path;
    return followLinks(path, this.entry, followLast);
  }

  /** Goes down a path until it ends, nothing is there, or a link is met that should stop it. */
  #walk(path: string, stopAtLink: boolean): Node {
    let node = this.#root;
    for (let start = 1; start < path.length; ) {
      if (node.entry === 'missing') return node;
      if (node.entry === 'file') return NOTHING;
      if (stopAtLink && typeof node.entry !== 'string') return node;
      const slash = path.indexOf('/', start);
      const end = slash < 0 ? path.length : slash;
      const name = path.slice(start, end);
      node.children ??= new Map();
      let child = node.children.get(name);
      if (!child) {
        const reached = path.slice(0, end);
        child = { entry: PER_PROCESS.test(reached) ? 'special' : entryAt(reached), children: undefined };
        node.children.set(name, child);
      }
      node = child;
      start = end + 1;
    }
    return node;
  }

  names(directory: string): string[] {
    const names = this.entry(directory) === 'directory' ? (attempt(() => readdirSync(directory)) ?? []) : [];
    this.#listed += names.length + 10;
    if (this.#listed > MAX_LISTED) throw new Error('its wildcards pass over too many files');
    return names;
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
