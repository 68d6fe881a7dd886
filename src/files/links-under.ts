import type { Dirent } from 'node:fs';
import { Recent } from '../core/recent.js';
import { Listings } from './listings.js';

/** A hook pays for a walk on every call. */
const MAX_WALKED = { directories: 48, entries: 2500 };
/** Package managers link every program under `node_modules`, often to a workspace's own sources. */
const NOT_WALKED = /\/(?:node_modules|__pycache__|\.git\/(?!hooks$)[^/]+)$/;
/** A directory that holds one of these is a cache or a virtual environment. */
const MARKS_GENERATED = ['CACHEDIR.TAG', 'pyvenv.cfg'];

const walks = new Recent<{ links: string[]; listings: Listings }>(64);

/** As `packages` and `apps` do. Settings lie at the top of a project, and seldom among its sources. */
const groupsProjects = (entries: Dirent[]) =>
  entries.every((entry) => !entry.isFile() || /^(?:\.|readme)/i.test(entry.name));

function walk(root: string, listings: Listings): string[] {
  const links: string[] = [];
  const [ahead, last]: [string[], string[]] = [[root], []];
  for (let seen = 0; seen < MAX_WALKED.entries && listings.times.size < MAX_WALKED.directories; ) {
    const directory = ahead.shift() ?? last.shift();
    if (directory === undefined) break;
    const entries = listings.list(directory);
    seen += entries.length;
    if (directory !== root && entries.some(({ name }) => MARKS_GENERATED.includes(name))) continue;
    const queue = directory === root || groupsProjects(entries) ? ahead : last;
    for (const entry of entries) {
      if (entry.isFile()) continue;
      const path = `${directory}/${entry.name}`;
      if (NOT_WALKED.test(path)) continue;
      if (entry.isSymbolicLink()) links.push(path);
      else if (entry.isDirectory()) queue.push(path);
    }
  }
  return links;
}

/** The symbolic links in a directory's nearest subdirectories. The same array means that none has changed. */
export function linksUnder(root: string): readonly string[] {
  const last = walks.get(root);
  if (last?.listings.areCurrent()) return last.links;
  const listings = new Listings();
  return walks.set(root, { links: walk(root, listings), listings }).links;
}
