// Reading and comparing files that a command may have made unreadable, huge or no files at all.
import { type Dirent, readdirSync } from 'node:fs';
import { unlockDirectory } from '../../files/no-links.js';
import { hasCode, ifPresent } from '../../util/system-errors.js';
import { type FileState, readState, realPath, statOf, textState } from '../safe-files.js';
import { mapRawNames } from './raw-names.js';

/** A larger file is known by its size and time alone. */
const LARGEST_KEPT = 16 << 20;

/** Stands for a file whose content is not at hand. No real file has this mode. */
const summaryOf = (text: string): FileState => textState(text, -1);
export const isSummary = (state: FileState | undefined): boolean => !!state && 'mode' in state && state.mode === -1;

/** A directory that cannot be listed can still be passed through, so one that a command has closed is opened again. */
export function list(directory: string): Dirent[] {
  // With the `.`, it also fails for one that can be listed but not entered.
  const read = () => readdirSync(`${directory}/.`, { withFileTypes: true });
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'EACCES')) makeWritable(directory);
    return ifPresent(read) ?? [];
  }
}

export function makeWritable(directory: string): void {
  const stats = statOf(directory);
  if (stats?.isDirectory() && (stats.mode & 0o700) !== 0o700) ifPresent(() => unlockDirectory(directory));
}

/** A process that holds a lease on a file makes it unreadable, for as long as it likes. */
export function readUnlessLeased(path: string): FileState | undefined {
  try {
    return readState(path, LARGEST_KEPT);
  } catch (error) {
    if (hasCode(error, 'EAGAIN')) return undefined;
    throw error;
  }
}

/** `undefined` unless it is a file whose content is at hand. */
export function watchedText(path: string): string | undefined {
  const state = readUnlessLeased(path);
  return state && 'bytes' in state ? state.bytes.toString() : undefined;
}

/** A program can be run without being readable, and a pipe can give any text, so every such file has a state. */
export function watchedState(path: string): FileState | undefined {
  const raw = mapRawNames(path, (_, { ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`);
  if (raw.length > 0) return summaryOf([...raw, statOf(path)?.ctimeMs].join());
  const state = readUnlessLeased(path);
  const stats = state ? undefined : statOf(path);
  return (stats?.isFile() || stats?.isFIFO()) && realPath(path) === path
    ? summaryOf(`${stats.size} ${stats.ctimeMs}`)
    : state;
}

export function isSameState(one: FileState | undefined, other: FileState | undefined): boolean {
  if (!one || !other) return one === other;
  if ('link' in one || 'link' in other) return 'link' in one && 'link' in other && one.link === other.link;
  return one.bytes.equals(other.bytes) && (one.mode & 0o100) === (other.mode & 0o100);
}

export const contentOf = (state: FileState): Buffer => ('link' in state ? Buffer.from(state.link) : state.bytes);
