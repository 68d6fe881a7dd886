/**
 * git inside would take a tracked file that the sandbox hides for a deleted one, and commit that. So the private index
 * marks such files `skip-worktree`, and the mark is taken off again on the way out.
 *
 * One that a command adds to the index goes out with the mark. The user's git would otherwise read the file, as for a
 * stash, and store it where commands can read.
 */
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type FileState, readState, readText, textState, writeState } from '../safe-files.js';
import { scratchWith } from './index-file.js';
import type { Git } from './run.js';

const listIn = (bases: string, name: 'hidden' | 'marked') =>
  readText(join(bases, name))?.split('\0').filter(Boolean) ?? [];
const joined = (paths: string[]) => paths.map((path) => `${path}\0`).join('');

/** Records the hidden paths, from the working tree's top, and tells whether they are new. */
export function noteHidden(bases: string, paths: string[]): boolean {
  const isNew = joined(listIn(bases, 'hidden')) !== joined(paths);
  if (isNew) writeState(join(bases, 'hidden'), textState(joined(paths)));
  return isNew;
}

/** The tags of `git ls-files -t`. */
const [PLAIN, MARKED, CONFLICTED] = ['H', 'S', 'M'];

type Sides = { real: string; bases: string };
type Entry = { tag: string; path: string };

const tagged = (entries: Entry[], ...tags: string[]) =>
  entries.flatMap(({ tag, path }) => (tags.includes(tag) ? path : []));

/** Lists an index's entries at or below `paths`, and changes the marks that `choose` gives. */
function setMarks(
  git: Git,
  real: string,
  index: FileState | undefined,
  paths: string[],
  choose: (entries: Entry[]) => { on?: string[]; off?: string[] } = () => ({}),
): { index: FileState | undefined; entries: Entry[] } {
  if (!index || 'link' in index || paths.length === 0) return { index, entries: [] };
  const { scratch, run } = scratchWith(git, real, index.bytes);
  try {
    const lines =
      run(['ls-files', '-tz', '--', ...paths])
        ?.split('\0')
        .slice(0, -1) ?? [];
    const entries = lines.map((line) => ({ tag: line.charAt(0), path: line.slice(2) }));
    const { on = [], off = [] } = choose(entries);
    // A split index could get a new shared part, which would go with the scratch repository.
    const mark = (option: string, names: string[]) =>
      run(['update-index', '--no-split-index', option, '-z', '--stdin'], joined(names));
    if (off.length > 0) mark('--no-skip-worktree', off);
    if (on.length > 0) mark('--skip-worktree', on);
    return { index: { ...index, bytes: readFileSync(join(scratch, 'index')) }, entries };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

export function marksForInside(git: Git, { real, bases }: Sides, state: FileState | undefined): FileState | undefined {
  const choose = (entries: Entry[]) => ({ on: tagged(entries, PLAIN) });
  const { index, entries } = setMarks(git, real, state, listIn(bases, 'hidden'), choose);
  const marked = joined(tagged(entries, PLAIN));
  if (marked !== joined(listIn(bases, 'marked'))) writeState(join(bases, 'marked'), textState(marked));
  return index;
}

export function marksForOutside(git: Git, { real, bases }: Sides, state: FileState): FileState | undefined {
  const paths = [...new Set([...listIn(bases, 'hidden'), ...listIn(bases, 'marked')])];
  const entriesOf = (index: FileState | undefined) => setMarks(git, real, index, paths).entries;
  let tracked = new Set<string>();
  const added = (entries: Entry[]) => tagged(entries, PLAIN, CONFLICTED).filter((path) => !tracked.has(path));
  const { index, entries } = setMarks(git, real, state, paths, (entries) => {
    if (entries.length > 0) tracked = new Set(tagged(entriesOf(readState(join(real, 'index'))), PLAIN, CONFLICTED));
    return { on: added(entries), off: tagged(entries, MARKED).filter((path) => tracked.has(path)) };
  });
  // An entry in conflict takes no mark, and nor does one whose name is not UTF-8.
  const [left] = added(entries).length > 0 ? added(entriesOf(index)) : [];
  if (left) throw new Error(`The index has gained ${left}, which the sandbox hides. \`git rm --cached\` takes it out.`);
  return index;
}
