import * as fs from 'node:fs';
import { basename, dirname } from 'node:path/posix';
import { messageOf } from '../core/errors.js';
import { unlockDirectory } from '../files/no-links.js';
import { codeOf } from '../util/system-errors.js';
import type { CopyBlob } from './blobs.js';
import type { Checkpoints } from './checkpoints.js';
import { type Delta, type Entry, versionOf } from './entry.js';
import { gitFileAt, isGitObject } from './git/layout.js';
import { bytesOf, inDirectory, type RawPath, statOf } from './paths.js';
import { UNFINISHED } from './scan.js';
import { CHANGED_SINCE } from './steps.js';

export const UNWRITTEN = 'it could not be written';
const OWNER = 0o700;

/** Runs `work` on the path's name in its directory, which is made writable meanwhile. */
function at(path: RawPath, work: (name: Buffer, temporary: Buffer) => unknown): Promise<void> {
  return inDirectory(dirname(path), async (directory, fd) => {
    const { mode } = fs.fstatSync(fd);
    const isClosed = (mode & OWNER) !== OWNER;
    if (isClosed) fs.fchmodSync(fd, mode | OWNER);
    try {
      await work(bytesOf(`${directory}/${basename(path)}`), bytesOf(`${directory}/${UNFINISHED}`));
    } finally {
      if (isClosed) fs.fchmodSync(fd, mode);
    }
  });
}

function remove({ path, before }: Delta): Promise<void> {
  return at(path, (name) => {
    if (before?.kind !== 'directory') return fs.unlinkSync(name);
    fs.rmSync(Buffer.concat([name, Buffer.from(`/${UNFINISHED}`)]), { force: true });
    fs.rmdirSync(name);
  });
}

/** A file appears whole or not at all. */
function put(path: RawPath, entry: Entry, copy: CopyBlob): Promise<void> {
  return at(path, async (name, temporary) => {
    fs.rmSync(temporary, { force: true });
    try {
      if (entry.kind === 'link') fs.symlinkSync(bytesOf(entry.target), temporary);
      if (entry.kind === 'file') {
        const fd = fs.openSync(temporary, 'wx', 0o600);
        await copy(entry.hash, (chunk) => fs.writeFileSync(fd, chunk))
          .then(() => fs.fchmodSync(fd, entry.mode))
          .finally(() => fs.closeSync(fd));
      }
      fs.renameSync(temporary, name);
    } catch (error) {
      fs.rmSync(temporary, { force: true });
      throw error;
    }
  });
}

async function openDirectory({ path, before }: Delta, mode: number): Promise<void> {
  if (before?.kind !== 'directory') await at(path, (name) => fs.mkdirSync(name, OWNER));
  // After `chmod 000` it cannot be opened for reading.
  else if (!(before.mode & 0o400)) unlockDirectory(bytesOf(path));
  await inDirectory(path, (_, fd) => fs.fchmodSync(fd, mode));
}

/**
 * Carries out the steps, which come parents first, and gives those that failed with the reason. All that it replaces
 * is in the last snapshot, and each step is whole, so it can be killed at any point.
 */
export function restore({ index, blobs }: Checkpoints, steps: Delta[]): Promise<Map<RawPath, string>> {
  const failures = new Map<RawPath, string>();
  const isUntouched = ({ path, before }: Delta) => {
    const stats = statOf(path);
    if (before?.kind === 'file') return stats && index.get(path)?.stamp.startsWith(`${versionOf(stats)}/`);
    return before ? before.kind === 'directory' || stats?.isSymbolicLink() : !stats;
  };
  const attempt = async (step: Delta, work: () => Promise<void>) => {
    if (failures.has(step.path)) return;
    if (!isUntouched(step)) return void failures.set(step.path, CHANGED_SINCE);
    await work().catch((error) => failures.set(step.path, `${UNWRITTEN} (${codeOf(error) || messageOf(error)})`));
  };
  const isDirectory = (entry?: Entry) => entry?.kind === 'directory';
  const isInTheWay = ({ before, after }: Delta) => before && (!after || isDirectory(before) !== isDirectory(after));
  const removed = new Set(steps.filter(isInTheWay).map(({ path }) => path));
  // A repository must never have a ref without its objects.
  const goesLast = ({ path }: Delta) => isGitObject(path) && !removed.has(gitFileAt(path)?.directory ?? '');
  const removals = steps.filter(isInTheWay).toReversed();
  const writes = steps.map((step) => (isInTheWay(step) ? { ...step, before: undefined } : step));
  const files = writes.filter(({ after }) => !isDirectory(after));
  const objectsFirst = [
    ...files.filter(({ path }) => isGitObject(path)),
    ...files.filter(({ path }) => !isGitObject(path)),
  ];

  return blobs.read(async (copy) => {
    for (const step of removals) if (!goesLast(step)) await attempt(step, () => remove(step));
    for (const step of writes) {
      const { after } = step;
      if (after?.kind === 'directory') await attempt(step, () => openDirectory(step, after.mode));
    }
    for (const step of objectsFirst) {
      const { path, after } = step;
      if (after) await attempt(step, () => put(path, after, copy));
    }
    const isRepositoryWhole = ![...failures.keys()].some(gitFileAt);
    for (const step of removals) if (goesLast(step) && isRepositoryWhole) await attempt(step, () => remove(step));
    return failures;
  });
}
