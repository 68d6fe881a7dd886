import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isWithin } from '../../files/paths.js';
import { statOf } from '../safe-files.js';

export interface MountEntry {
  device: string;
  /** The directory of the file system that is shown at `point`. */
  root: string;
  point: string;
  type: string;
}

const decoded = (text = '') => text.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(parseInt(code, 8)));

/** A process's mounts by their points. Of several at one point, the last is the one that shows. */
export function mountsOf(pid: number | 'self'): Map<string, MountEntry> {
  const lines = readFileSync(`/proc/${pid}/mountinfo`, 'utf8').trim().split('\n');
  const entries = lines.map((line): MountEntry => {
    const [, , device = '', root, point] = line.split(' ');
    return { device, root: decoded(root), point: decoded(point), type: line.split(' - ')[1]?.split(' ')[0] ?? '' };
  });
  return new Map(entries.map((entry) => [entry.point, entry]));
}

export function mountAt(mounts: Map<string, MountEntry>, path: string): MountEntry | undefined {
  for (let point = path; ; point = point.slice(0, point.lastIndexOf('/')) || '/') {
    if (mounts.has(point) || point === '/') return mounts.get(point);
  }
}

function isSameFile(one: string, other: string): boolean {
  const [a, b] = [statOf(one), statOf(other)];
  return a !== undefined && a.dev === b?.dev && a.ino === b.ino;
}

/** Where else the files at or under these paths show, if a file system is mounted twice, as WSL's own is under `/mnt/wslg`. */
export function aliasesOf(paths: readonly string[]): string[] {
  const mounts = mountsOf('self');
  const entries = [...mounts.values()];
  return paths.flatMap((path) => {
    const own = mountAt(mounts, path);
    return entries.flatMap((other) => {
      if (other === own || other.device !== own?.device) return [];
      const inner = join(own.root, relative(own.point, path));
      const shared = isWithin(inner, other.root) ? inner : isWithin(other.root, inner) && other.root;
      if (!shared) return [];
      const nameIn = ({ point, root }: MountEntry) => join(point, relative(root, shared));
      // A further mount may cover either name.
      return isSameFile(nameIn(own), nameIn(other)) ? nameIn(other) : [];
    });
  });
}
