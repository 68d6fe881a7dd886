import { homedir } from 'node:os';
import { resolve, sep } from 'node:path';
import { Disk } from './shell/disk.js';

export function contains(directory: string, path: string): boolean {
  return path === directory || path.startsWith(directory.endsWith(sep) ? directory : directory + sep);
}

export function segmentsOf(path: string): string[] {
  return path.split(sep).filter((segment) => segment !== '');
}

/** The directories that patterns start from, with links resolved. */
export interface Places {
  workspace: string;
  home: string;
  /** Where an absolute path in a pattern leads. */
  follow(path: string): string;
  /** Remembers what was worked out from the disk, for as long as these places are kept. */
  remember<T>(key: object, work: () => T): T;
}

const KEPT_MS = 1000;
let latest: { key: string; until: number; places: Places } | undefined;

/** A call's own paths are resolved every time. What the policy's patterns point at is kept for a second. */
export function placesOf(workspace: string): Places {
  const key = `${workspace}\0${homedir()}`;
  if (latest?.key === key && performance.now() < latest.until) return latest.places;
  const known = new Map<object, unknown>();
  const disk = new Disk();
  const places: Places = {
    workspace: disk.resolve(resolve(workspace)),
    home: disk.resolve(resolve(homedir())),
    follow: (path) => disk.resolve(path),
    remember<T>(key: object, work: () => T) {
      if (!known.has(key)) known.set(key, work());
      return known.get(key) as T;
    },
  };
  latest = { key, until: performance.now() + KEPT_MS, places };
  return places;
}
