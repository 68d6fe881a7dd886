/**
 * git inside would take a tracked file that the sandbox hides for a deleted one, and commit that. So the private index
 * marks such files `skip-worktree`, and the mark is taken off again on the way out.
 *
 * One that a command adds to the index goes out with the mark. The user's git would otherwise read the file, as for a
 * stash, and store it where commands can read. For the same reason, the marks that the user set go out as they were.
 */
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type FileState, readState, readText, statOf, textState, writeState } from '../safe-files.js';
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

/** The tags of `git ls-files -v`, which are in lower case for an entry that is marked `assume-unchanged`. */
const [PLAIN, MARKED, CONFLICTED] = ['H', 'S', 'M'];

type Sides = { real: string; bases: string };
type Entry = { tag: string; isAssumed: boolean; path: string };
/** The paths for each option of `git update-index`. */
type Marks = { [option in `--${'' | 'no-'}${'skip-worktree' | 'assume-unchanged'}`]?: string[] };

const tagged = (entries: Entry[], ...tags: string[]) =>
  entries.flatMap(({ tag, path }) => (tags.includes(tag) ? path : []));

/** Lists an index's entries at or below `paths`, and changes the marks that `choose` gives. */
function setMarks(
  git: Git,
  real: string,
  index: FileState | undefined,
  paths: string[],
  choose: (entries: Entry[]) => Marks = () => ({}),
): { index: FileState | undefined; entries: Entry[] } {
  if (!index || 'link' in index || paths.length === 0) return { index, entries: [] };
  const { scratch, run } = scratchWith(git, real, index.bytes);
  try {
    const lines =
      run(['ls-files', '-vz', '--', ...paths])
        ?.split('\0')
        .slice(0, -1) ?? [];
    const entries = lines.map((line) => ({
      tag: line.charAt(0).toUpperCase(),
      isAssumed: /^[a-z]/.test(line),
      path: line.slice(2),
    }));
    // A split index could get a new shared part, which would go with the scratch repository.
    for (const [option, names] of Object.entries(choose(entries)))
      if (names.length > 0) run(['update-index', '--no-split-index', option, '-z', '--stdin'], joined(names));
    return { index: { ...index, bytes: readFileSync(join(scratch, 'index')) }, entries };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

export function marksForInside(git: Git, { real, bases }: Sides, state: FileState | undefined): FileState | undefined {
  const choose = (entries: Entry[]): Marks => {
    const plain = tagged(entries, PLAIN);
    // In a sparse checkout, git takes `skip-worktree` off each file that exists.
    const isSparse = plain.length > 0 && statOf(join(real, 'info/sparse-checkout'));
    return { '--skip-worktree': plain, '--assume-unchanged': isSparse ? plain : [] };
  };
  const { index, entries } = setMarks(git, real, state, listIn(bases, 'hidden'), choose);
  const marked = joined(tagged(entries, PLAIN));
  if (marked !== joined(listIn(bases, 'marked'))) writeState(join(bases, 'marked'), textState(marked));
  return index;
}

/** Whether the user's git would take `skip-worktree` off again. */
const dropsMarks = (git: Git, gitDirectory: string): boolean =>
  git.text(['config', '--bool', 'core.sparseCheckout'], { gitDirectory, readsSettings: true }) === 'true\n';

export function marksForOutside(git: Git, { real, bases }: Sides, state: FileState): FileState | undefined {
  const paths = [...new Set([...listIn(bases, 'hidden'), ...listIn(bases, 'marked')])];
  const entriesOf = (index: FileState | undefined) => setMarks(git, real, index, paths).entries;
  let before = new Map<string, Entry>();
  const isTracked = (path: string) => (before.get(path)?.tag ?? MARKED) !== MARKED;
  const added = (entries: Entry[]) => tagged(entries, PLAIN, CONFLICTED).filter((path) => !isTracked(path));
  /** Those that are, or are not, marked `assume-unchanged`, and were the opposite for the user. */
  const assumedAs = (entries: Entry[], isAssumed: boolean) =>
    entries.flatMap(({ path, ...now }) =>
      now.isAssumed === isAssumed && !!before.get(path)?.isAssumed !== isAssumed ? path : [],
    );
  const unmarked = (entries: Entry[]) => [...added(entries), ...assumedAs(entries, false)];
  const { index, entries } = setMarks(git, real, state, paths, (entries) => {
    if (entries.length > 0) before = new Map(entriesOf(readState(join(real, 'index'))).map((old) => [old.path, old]));
    return {
      '--no-skip-worktree': tagged(entries, MARKED).filter(isTracked),
      '--skip-worktree': added(entries),
      '--no-assume-unchanged': assumedAs(entries, true),
      '--assume-unchanged': assumedAs(entries, false),
    };
  });
  const gained = entries.find(({ path }) => !before.has(path));
  if (gained && dropsMarks(git, real)) throw gainedError(gained.path);
  // An entry in conflict takes no mark, and nor does one whose name is not UTF-8.
  const [left] = unmarked(entries).length > 0 ? unmarked(entriesOf(index)) : [];
  if (left) throw gainedError(left);
  return index;
}

const gainedError = (path: string) =>
  new Error(`The index has gained ${path}, which the sandbox hides. \`git rm --cached --sparse\` takes it out.`);
