import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { constants } from 'node:fs';
import { open, realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Tool } from '../client/tool.js';
import type { Preview } from '../core/call.js';
import type { Json } from '../core/json.js';
import { Disk } from '../files/disk.js';
import { lookalikeOf } from '../files/lookalike.js';
import { homeDirectory } from '../util/home.js';

const MAX_HASHED_BYTES = 32 * 1024 * 1024;
const MAX_DIFFED_BYTES = 1024 * 1024;
const MAX_CHANGED_LINES = 2000;

/** A file that a call will change. */
export interface FileChange {
  path: string;
  /**
   * Its text afterwards, given its text now (`''` if it does not exist), or `undefined` if that cannot be told.
   * Without it the file is watched, and no diff is shown.
   */
  after?: (before: string) => string | undefined;
}

interface Reading {
  state: Json;
  /** Absent for what cannot be shown as lines. */
  text?: string;
  /** The name is missing, and this is of the file that a tool may take for it. */
  lookalike?: boolean;
}

async function read(named: string): Promise<Reading> {
  const lookalike = lookalikeOf(named, new Disk());
  return lookalike ? { ...(await readAt(lookalike)), lookalike: true } : readAt(named);
}

async function readAt(path: string): Promise<Reading> {
  const info = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
  });
  if (!info) return { state: 'absent', text: '' };
  const target = await realpath(path);
  // Reading a pipe or a device could hang, or take what was meant for another.
  if (!info.isFile()) return { state: { target, inode: info.ino } };
  if (info.size > MAX_HASHED_BYTES)
    return { state: { target, inode: info.ino, size: info.size, changed: info.ctimeMs } };

  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const chunks: Buffer[] = await file.createReadStream({ end: MAX_HASHED_BYTES }).toArray();
  const bytes = Buffer.concat(chunks);
  const state = { target, sha256: hash('sha256', bytes) };
  const isText = bytes.length <= MAX_DIFFED_BYTES && isUtf8(bytes) && !bytes.includes(0);
  return isText ? { state, text: bytes.toString() } : { state };
}

async function diffOf({ path, after }: Required<FileChange>, { state, text, lookalike }: Reading): Promise<string> {
  if (text === undefined) return 'No diff: what is there now is not a text file of at most 1 MiB.';
  const changed = after(text);
  if (changed === undefined) return 'No diff: the change does not apply exactly to the file as it is now.';
  if (changed === text && state !== 'absent') return 'No diff: the content stays the same.';
  const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import('diff');
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES, headerOptions: FILE_HEADERS_ONLY };
  const from = state === 'absent' ? '/dev/null' : path;
  const remark = lookalike ? 'found under another Unicode form of this name' : undefined;
  const diff =
    changed.length <= MAX_DIFFED_BYTES && createTwoFilesPatch(from, path, text, changed, remark, undefined, options);
  return diff || `No diff: more than ${MAX_CHANGED_LINES} lines or 1 MiB would change.`;
}

/**
 * Ties one call's approval to the content of the files that it changes, and shows the reviewer a diff.
 * `changes` come from the agent's arguments, so a reviewer's edit is still checked against what they were shown.
 */
export function freshFiles(
  changes: readonly FileChange[],
  cwd: string,
): Required<Pick<Tool, 'precondition' | 'preview' | 'editable'>> {
  const files = changes.map(({ path, after }) => ({
    path: resolve(cwd, path.replace(/^~(?=$|\/)/, homeDirectory)),
    after,
  }));
  const readAll = () => Promise.all(files.map(({ path }) => read(path)));
  let latest: Promise<Reading[]> | undefined;
  return {
    editable: true,
    async precondition() {
      latest = readAll();
      return (await latest).map(({ state }) => state);
    },
    async preview() {
      // The diff is drawn from the very reading that was fingerprinted.
      const readings = await (latest ?? readAll());
      const previews: Preview[] = [];
      for (const [index, { path, after }] of files.entries()) {
        if (after) previews.push({ path, diff: await diffOf({ path, after }, readings[index] as Reading) });
      }
      return previews;
    },
  };
}
