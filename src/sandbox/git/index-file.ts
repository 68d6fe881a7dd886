/** git trusts its index: it writes to the paths there unchecked, and enters each repository that is named there. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf, type FileState, readState, readText, realPath } from '../safe-files.js';
import { isSameState } from '../set-aside/states.js';
import { parseConfig } from './config.js';
import { commonOf, isPlainPath } from './repository.js';
import { type Git, SHA256_FORMAT } from './run.js';

const ENTRY_COUNT_AT = 8;
const LEADS_OUT = /^\/|(^|\/)(\.\.|\.git)(\/|$)/i;

/** git ignores the bits above a mode's type. */
const isSubmodule = (line: string) => (Number.parseInt(line, 8) & 0o170000) === 0o160000;

/** `git status` lists each directory that this cache names, wherever that is, and writes the names into the index. */
const mayHaveUntrackedCache = (index: Buffer) => index.includes('UNTR');
/** With `index.threads`, git finds the entries and extensions by these offsets, and so may find others than were checked. */
const mayHaveOffsets = (index: Buffer) => index.includes('EOIE\0\0\0\x18');
const mayHaveCaches = (index: Buffer) => mayHaveUntrackedCache(index) || mayHaveOffsets(index);

/** The other halves of a split index, by name. */
export function sharedIndexes(gitDirectory: string): [name: string, bytes: Buffer][] {
  return entriesOf(gitDirectory).flatMap(({ name }) => {
    const state = name.startsWith('sharedindex.') ? readState(join(gitDirectory, name)) : undefined;
    return state && 'bytes' in state ? [[name, state.bytes]] : [];
  });
}

/** As git decides it, since one index can be read with either hash and name other paths with each. */
function isSha256(git: Git, common: string): boolean {
  const file = join(common, 'config');
  const text = readText(realPath(file) ?? file) ?? '';
  const settings = /objectformat/i.test(text) ? parseConfig(git, text) : undefined;
  const last = (key: string) => settings?.get(key)?.at(-1);
  return last('extensions.objectformat') === 'sha256' && Number(last('core.repositoryformatversion')) === 1;
}

/** A scratch repository in which git reads `index` as it would in `gitDirectory`. The caller removes it. */
export function scratchWith(git: Git, gitDirectory: string, index: Buffer, common = commonOf(gitDirectory)) {
  const format = isSha256(git, common) ? SHA256_FORMAT : '';
  const scratch = git.scratchRepository([], format);
  const shared = sharedIndexes(gitDirectory);
  for (const [name, bytes] of [...shared, ['index', index] as const]) writeFileSync(join(scratch, name), bytes);
  const run = (args: string[], input?: string) =>
    git.text(['-C', scratch, '--work-tree=.', '--literal-pathspecs', ...args], { gitDirectory: scratch, input });
  return { scratch, run, isSplit: shared.length > 0 };
}

/**
 * An index in one piece, with and without its caches, its paths and its submodules. `undefined` if git cannot read
 * it, or if it names a path outside the working tree or a submodule that cannot be looked into. What a sparse one holds
 * depends on objects that a command can replace.
 */
export function checkedIndex(git: Git, gitDirectory: string, index: Buffer, common = commonOf(gitDirectory)) {
  const { scratch, run, isSplit } = scratchWith(git, gitDirectory, index, common);
  try {
    if (isSplit && run(['update-index', '--no-split-index']) === undefined) return undefined;
    const lines = run(['ls-files', '--stage', '-z'])?.split('\0').slice(0, -1);
    const pathOf = (line: string) => line.slice(line.indexOf('\t') + 1);
    const paths = lines?.map(pathOf) ?? [];
    if (!lines || paths.some((path) => LEADS_OUT.test(path))) return undefined;
    const submodules = lines.filter(isSubmodule).map(pathOf);
    const bytes = readFileSync(join(scratch, 'index'));
    // With no objects at hand, git lists nothing for a sparse directory.
    const isSparse = lines.length !== bytes.readUInt32BE(ENTRY_COUNT_AT);
    if (!submodules.every(isPlainPath)) return undefined;
    const isCached = !isSparse && mayHaveCaches(bytes);
    if (isCached && run(['update-index', '--no-untracked-cache', '--force-write-index']) === undefined)
      return undefined;
    const uncached = isCached ? readFileSync(join(scratch, 'index')) : bytes;
    // Offsets can be forged in the bytes that git keeps, such as an object's id.
    return isCached && mayHaveOffsets(uncached) ? undefined : { bytes, uncached, paths, submodules, isSparse };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** A repository's index in one piece and without its caches, if any part has one. */
export function uncachedIndex(git: Git, gitDirectory: string, tries = 3): FileState | undefined {
  const file = join(gitDirectory, 'index');
  const index = readState(file);
  if (!index || 'link' in index) return undefined;
  if (!mayHaveCaches(index.bytes) && !sharedIndexes(gitDirectory).some(([, part]) => mayHaveOffsets(part)))
    return undefined;
  const bytes = checkedIndex(git, gitDirectory, index.bytes)?.uncached;
  // What the user has staged meanwhile would be lost. git's lock is no help, since a command can hold it.
  if (tries > 1 && !isSameState(index, readState(file))) return uncachedIndex(git, gitDirectory, tries - 1);
  return bytes && !bytes.equals(index.bytes) ? { ...index, bytes } : undefined;
}
