import { dirname, join, relative } from 'node:path';
import { openExactly, unlockDirectory } from '../../files/no-links.js';
import { isWithin } from '../../files/paths.js';
import { mayExist } from '../closed.js';
import type { Plan, Substitute } from '../confinement.js';
import { type Directories, privateDirectory } from '../directories.js';
import { outsidePath } from '../places.js';
import { isWithinAny } from '../programs.js';
import { entriesOf, makeDirectory, remove, statOf } from '../safe-files.js';
import { HostView } from './host-view.js';
import { kernelSetting } from './tools.js';

export const SUPPORT = '/run/holdpoint';

/** The sandbox has its own of these. */
const OWN = ['/proc', '/dev', '/run', '/tmp'];

/** git's `store` helper replaces its file whenever the user's own git makes a transfer. */
const OFTEN_REPLACED = /\/(\.git-|git\/)credentials$/;

type Mount = [path: string, args: string[]];

interface Setting {
  directories: Directories;
  hasOverlays: boolean;
  /** A directory for overlays' scratch space, on the caches' file system. */
  work: string;
  /** Passes an open file to bubblewrap, and gives its number there. */
  pass(fd: number): number;
}

/** The entries of `/tmp` and `/run` that hold something that the command needs. The rest of those stays out of sight. */
function neededEntries({ needed, writable }: Plan, { temp }: Directories): string[] {
  const entries = [...needed, ...writable].flatMap((path) => /^\/(tmp|run(\/user\/\d+)?)\/[^/]+/.exec(path)?.[0] ?? []);
  const isOurs = (entry: string) => /^\/(tmp\/holdpoint-(run-.*|\d+)|run\/holdpoint)$/.test(entry);
  const isEntry = (entry: string) => !/\/\.\.?$/.test(entry);
  // What a command has made under the same name keeps that name.
  const isShadowed = (entry: string) =>
    outsidePath(entry, temp) !== entry && !writable.some((path) => isWithin(path, entry));
  return [...new Set(entries)].filter(
    (entry) => isEntry(entry) && !isOurs(entry) && !isShadowed(entry) && !writable.includes(entry) && statOf(entry),
  );
}

/** The directories between a writable place and a protected path. Renaming one would carry the path out of protection. */
function directoriesAbove(path: string, writable: string[]): string[] {
  const parent = dirname(path);
  if (writable.includes(parent) || !isWithinAny(parent, writable)) return [];
  return [...directoriesAbove(parent, writable), parent];
}

/** A mount that shows one directory of a writable substitute as it is, and so keeps it from being renamed. */
function partOf(layers: Substitute[], path: string): Substitute | undefined {
  const [nearest] = layers.filter((each) => isWithin(path, each.path)).sort((a, b) => b.path.length - a.path.length);
  if (!nearest?.writable || nearest.path === path) return undefined;
  return { path, source: join(nearest.source, relative(nearest.path, path)), writable: true };
}

/**
 * Removes a link that a command has left on the way to a mount point, in a layer that lasts from one command to the
 * next. Before 0.12, bubblewrap follows it out of the sandbox, and makes the point there.
 */
function clearWay({ path, source }: Substitute, point: string): void {
  let reached = source;
  for (const name of relative(path, point).split('/')) {
    // bubblewrap can enter a directory that a command has closed.
    unlockDirectory(reached);
    reached = join(reached, name);
    const stats = statOf(reached);
    if (stats?.isSymbolicLink()) remove(reached);
    if (!stats?.isDirectory()) return;
  }
}

/** Turns a plan into bubblewrap's arguments for the file system. */
export function mountArguments(plan: Plan, { directories, hasOverlays, work, pass }: Setting): string[] {
  const { temp, support, control } = directories;
  const covered = [...plan.hidden, ...plan.substitutes.map(({ path }) => path)];
  const view = new HostView(hasOverlays ? privateDirectory(control, 'empty') : undefined, covered);
  // By descriptor, since a process that is already inside could swap the source for a link to anywhere.
  const bind = ({ path, source, writable }: Substitute): Mount => [
    path,
    [writable ? '--bind-fd' : '--ro-bind-fd', String(pass(openExactly(source))), path],
  ];
  const same = (writable: boolean) => (path: string) => bind({ path, source: path, writable });

  // With an index, the kernel lets only one command at a time use an overlay's upper layer.
  const canShareUpper = kernelSetting('/sys/module/overlay/parameters/index') !== 'Y';
  const cache = ({ path, source }: Substitute, index: number): Mount =>
    canShareUpper && view.canOverlay(path) && view.canOverlay(source) && !isWithin(source, path)
      ? [path, ['--overlay-src', path, '--overlay', source, privateDirectory(work, `${index}`), path]]
      : bind({ path, source, writable: true });

  const needed = neededEntries(plan, directories);
  const shown = [
    ...entriesOf('/')
      .map(({ name }) => `/${name}`)
      .filter((path) => !OWN.includes(path)),
    ...needed,
  ];
  const base = shown.map((path): Mount => [path, view.show(path)]);
  for (const path of [...needed, temp].filter((each) => each.startsWith('/tmp/'))) {
    const point = join(temp, path.slice('/tmp'.length));
    if (statOf(path)?.isDirectory()) makeDirectory(point);
    else remove(point);
  }

  const isShown = (path: string) => isWithinAny(path, [...shown, ...plan.writable]);
  const isOpenToSockets = (path: string) => !view.isOverlaid(path) || isWithinAny(path, plan.writable);
  const sockets = view.sockets().filter(isOpenToSockets);
  const secret = [...new Set([...plan.hidden, ...sockets])].filter((path) => isShown(path) && mayExist(path));
  const isCovered = (path: string) =>
    secret.some(
      (other) =>
        other !== path &&
        isWithin(path, other) &&
        !plan.writable.some((place) => isWithin(place, other) && isWithin(path, place)),
    );
  const hidden = secret.filter((path) => !isCovered(path));
  const hiddenDirectories = hidden.filter((path) => statOf(path)?.isDirectory());
  // A mount for each entry is too slow for every directory that has a hidden file.
  const rebuilt = [...new Set(hidden.filter((path) => OFTEN_REPLACED.test(path)).map(dirname))].filter(
    (path) => view.isBound(path) && !isWithinAny(path, plan.writable),
  );
  const isLeft = (path: string) => isShown(path) && !isCovered(path) && !hidden.includes(path);
  const readOnly = plan.readOnly.filter((path) => isLeft(path) && mayExist(path));
  const substitutes = plan.substitutes.filter(({ path }) => isLeft(path));
  const replaced = substitutes.map(({ path }) => path);
  // A place in `write` may hold the workspace, whose path must lead to it for the next command too.
  const held = isWithinAny(directories.workspace, hidden) ? [] : [directories.workspace];
  const pinned = [...hidden, ...readOnly, ...replaced, ...held]
    .flatMap((path) => directoriesAbove(path, plan.writable))
    .concat(plan.pinned.filter((path) => statOf(path)?.isDirectory()))
    .filter((path) => !isWithinAny(path, [...replaced, ...readOnly]));
  const layers = [...readOnly.map((path) => ({ path, source: path })), ...substitutes];
  const above = [...hidden, ...readOnly].flatMap((path) => directoriesAbove(path, [...plan.writable, ...replaced]));
  const pinnedInSubstitutes = [...new Set(above)].flatMap((path) =>
    isWithinAny(path, hidden) ? [] : (partOf(layers, path) ?? []),
  );
  for (const { source } of pinnedInSubstitutes) makeDirectory(source);
  const lasting = [...plan.caches, ...substitutes.filter(({ path, source, writable }) => writable && path !== source)];
  for (const point of [...hidden, ...substitutes.flatMap(({ path, writable }) => (writable ? [] : path))])
    for (const layer of lasting) if (point !== layer.path && isWithin(point, layer.path)) clearWay(layer, point);

  const mounts: Mount[] = [
    bind({ path: '/tmp', source: temp, writable: true }),
    bind({ path: SUPPORT, source: support }),
    ...base,
    ...rebuilt.map((path): Mount => [path, ['--tmpfs', path, ...view.showEntries(path)]]),
    ...plan.caches.filter(({ path }) => isLeft(path)).map(cache),
    ...[...new Set([...plan.writable, ...pinned])].map(same(true)),
    ...readOnly.map(same(false)),
    ...[...substitutes, ...pinnedInSubstitutes, ...plan.substitutes.filter(({ path }) => isWithin(path, SUPPORT))].map(
      bind,
    ),
    ...hidden.map(
      (path): Mount => [path, hiddenDirectories.includes(path) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path]],
    ),
  ];
  // root may write to much of /proc with no capability at all.
  const proc = process.getuid?.() === 0 ? ['--ro-bind', '/proc', '/proc'] : ['--proc', '/proc'];
  return [
    ...[...proc, '--dev', '/dev'],
    ...mounts.sort(([a], [b]) => a.length - b.length).flatMap(([, args]) => args),
    ...[...hiddenDirectories, ...rebuilt, '/'].flatMap((path) => ['--remount-ro', path]),
  ];
}
