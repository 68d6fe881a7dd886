import { closeSync, constants, lstatSync, type Stats } from 'node:fs';
import { resolve } from 'node:path';
import { openExactly, pathOfOpen } from '../files/no-links.js';
import { entryAt, followLinks } from '../files/paths.js';
import { codeOf } from '../util/system-errors.js';

/** An absolute path with one character for each of its bytes, since a file's name need not be valid UTF-8. */
export type RawPath = string;

export const rawPath = (path: string): RawPath => Buffer.from(path).toString('latin1');
export const bytesOf = (path: RawPath): Buffer => Buffer.from(path, 'latin1');
export const textOf = (path: RawPath): string => bytesOf(path).toString();

/** The path need not exist. */
export const realPath = (path: string): string => followLinks(resolve(path), entryAt);

/** Whether the error says that the file is gone, was swapped, or is closed to us or leased, and not that the machine is failing. */
export const isOutOfReach = (error: unknown): boolean =>
  ['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'EPERM', 'ENXIO', 'ENAMETOOLONG', 'EAGAIN'].includes(codeOf(error));

export function statOf(path: RawPath): Stats | undefined {
  try {
    return lstatSync(bytesOf(path), { throwIfNoEntry: false });
  } catch (error) {
    if (isOutOfReach(error)) return undefined;
    throw error;
  }
}

/** Gives `work` a name for the directory that goes on meaning it, even if a link is put in its place. */
export async function inDirectory<T>(path: RawPath, work: (pinned: RawPath, fd: number) => T | Promise<T>): Promise<T> {
  const fd = openExactly(bytesOf(path), constants.O_DIRECTORY);
  try {
    return await work(pathOfOpen(fd, path), fd);
  } finally {
    closeSync(fd);
  }
}
