import { Listings } from './listings.js';

/** Whether a path is sought, is a directory on the way to one that is, or neither. */
export type Relevance = (path: string) => 'sought' | 'on the way' | undefined;

const MAX_DIRECTORIES = 100;
/** A sought directory is listed, and so are the levels under it. */
const MAX_DEPTH_INSIDE = 4;
/** A directory's further subdirectories come last, so that one crowded place does not use up the search. */
const FAIR_SHARE = 5;

/** The symbolic links in, and on the way to, the places that are sought, as they were at one time. */
export class LinkSearch {
  readonly links: string[] = [];
  /** The plain files in those places, if they were asked for. */
  readonly files: string[] = [];
  readonly #listings = new Listings();

  constructor(roots: string[], relevance: Relevance, withFiles = false) {
    const ahead = roots.map((directory) => ({ directory, depth: 0 }));
    const last: typeof ahead = [];
    while (this.#listings.times.size < MAX_DIRECTORIES) {
      const next = ahead.shift() ?? last.shift();
      if (!next) break;
      const { directory, depth } = next;
      let added = 0;
      if (this.#listings.times.has(directory)) continue;
      for (const entry of this.#listings.list(directory)) {
        const isLink = entry.isSymbolicLink();
        // Package managers link every program there, often to a workspace's own sources.
        if ((!isLink && !entry.isDirectory() && !withFiles) || entry.name === 'node_modules') continue;
        const path = `${directory === '/' ? '' : directory}/${entry.name}`;
        const found = depth > 0 ? 'sought' : relevance(path);
        if (!found) continue;
        if (isLink) this.links.push(path);
        else if (!entry.isDirectory()) {
          this.files.push(path);
          continue;
        }
        const inside = found === 'sought' ? depth + 1 : 0;
        if (inside <= MAX_DEPTH_INSIDE)
          (depth > 0 && ++added > FAIR_SHARE ? last : ahead).push({ directory: path, depth: inside });
      }
    }
  }

  isCurrent(): boolean {
    return this.#listings.areCurrent();
  }
}
