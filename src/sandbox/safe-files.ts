/**
 * File operations for places that a sandboxed process can change meanwhile. Each refuses a path that has a link in it,
 * even one planted at the last moment, which would otherwise lead Holdpoint to read or write outside.
 */
import {
  closeSync,
  type Dirent,
  fchmodSync,
  fstatSync,
  futimesSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { openExactly, pathOfOpen } from '../files/no-links.js';
import { homeDirectory } from '../util/home.js';
import { ifPresent } from '../util/system-errors.js';

export type FileState = { link: string } | { bytes: Buffer; mode: number; mtime?: number };

/** Node throws on a text of twice this, which a command can make at no cost. */
export const LARGEST_READ = 256 << 20;

/** A larger text could use up the memory once it is split into lines, which ends the process. */
export const LARGEST_TEXT = 16 << 20;

export const statOf = (path: string) => ifPresent(() => lstatSync(path, { throwIfNoEntry: false }));
export const entriesOf = (path: string): Dirent[] => ifPresent(() => readdirSync(path, { withFileTypes: true })) ?? [];
export const realPath = (path: string) => ifPresent(() => realpathSync.native(path));
export const realHome = (): string => realPath(homeDirectory()) ?? homeDirectory();

/** Whether a name that was read as text still names its file, and is short enough for those below it to be reached. */
export const isFaithful = (path: string): boolean => !path.includes('\uFFFD') && Buffer.byteLength(path) < 3000;

/** Gives `work` a name for the path in which nothing but the last part can be replaced. */
export function atPath<T>(path: string, work: (pinned: string) => T): T {
  const fd = openExactly(dirname(path));
  try {
    return work(join(pathOfOpen(fd, dirname(path)), basename(path)));
  } finally {
    closeSync(fd);
  }
}

/** `undefined` unless it is a link, or a regular file of at most that size. */
export function readState(path: string, largest = LARGEST_READ): FileState | undefined {
  const stats = statOf(path);
  if (stats?.isSymbolicLink()) return ifPresent(() => ({ link: atPath(path, (pinned) => readlinkSync(pinned)) }));
  const fd = stats?.isFile() ? ifPresent(() => openExactly(path)) : undefined;
  return fd === undefined ? undefined : readAndClose(fd, largest);
}

/** `undefined` unless it is a regular file of at most that size. */
export function readAndClose(fd: number, largest: number): FileState | undefined {
  try {
    const opened = fstatSync(fd);
    return opened.isFile() && opened.size <= largest
      ? { bytes: readFileSync(fd), mode: opened.mode & 0o777, mtime: opened.mtimeMs / 1000 }
      : undefined;
  } finally {
    closeSync(fd);
  }
}

export function readText(path: string, largest = LARGEST_TEXT): string | undefined {
  const state = readState(path, largest);
  return state && 'bytes' in state ? state.bytes.toString() : undefined;
}

export const textState = (text: string, mode = 0o644): FileState => ({ bytes: Buffer.from(text), mode });

/** Makes a directory and its parents. Whatever else stands in the place of one is removed. */
export function makeDirectory(path: string): void {
  if (statOf(path)?.isDirectory() && realPath(path) === path) return;
  makeDirectory(dirname(path));
  atPath(path, (pinned) => {
    if (statOf(pinned)?.isDirectory() === false) unlinkSync(pinned);
    mkdirSync(pinned, { recursive: true });
  });
}

/** Replaces a file in one step, through `NAME.lock` as git does. It fails with `EEXIST` while git holds that. */
export function writeState(path: string, state: FileState, suffix = '.lock'): void {
  makeDirectory(dirname(path));
  if (statOf(path)?.isDirectory()) remove(path);
  atPath(path, (pinned) => {
    const draft = `${pinned}${suffix}`;
    if ('link' in state) symlinkSync(state.link, draft);
    else writeNew(draft, state);
    try {
      renameSync(draft, pinned);
    } catch (error) {
      rmSync(draft);
      throw error;
    }
  });
}

function writeNew(path: string, { bytes, mode, mtime }: Extract<FileState, { mode: number }>): void {
  const fd = openSync(path, 'wx', 0o600);
  try {
    writeFileSync(fd, bytes);
    fchmodSync(fd, mode);
    if (mtime !== undefined) futimesSync(fd, mtime, mtime);
  } catch (error) {
    // On a full disk it would stay, and git would take it for a lock.
    rmSync(path, { force: true });
    throw error;
  } finally {
    closeSync(fd);
  }
}

/** Removes a file or a tree, if it is there. Node's `rmSync` would follow a link that is swapped in for a directory. */
export function remove(path: string): void {
  const stats = statOf(path);
  if (!stats) return;
  if (stats.isDirectory()) for (const { name } of entriesOf(path)) remove(join(path, name));
  atPath(path, stats.isDirectory() ? rmdirSync : unlinkSync);
}

/** The files and links at or under a path. */
export function filesUnder(path: string, list = entriesOf): string[] {
  const stats = statOf(path);
  if (!stats?.isDirectory()) return stats ? [path] : [];
  const [files, directories] = [[] as string[], [path]];
  // A command can nest directories deeper than the stack allows.
  for (const directory of directories)
    for (const entry of list(directory)) (entry.isDirectory() ? directories : files).push(join(directory, entry.name));
  return files;
}
