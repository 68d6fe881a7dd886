/**
 * Any `git commit` applies the stash that `MERGE_AUTOSTASH` names, and a symbolic ref can have git write that later. In
 * a reftable neither is a file of its own, so only git can take it out.
 */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { objectsOnly } from '../git/object-links.js';
import { isStrayRef } from '../git/ref-names.js';
import { commonOf } from '../git/repository.js';
import type { Git } from '../git/run.js';
import { linkTables, TABLE_LIST, tablesAt } from '../git/table-lists.js';
import { isSha256Table, symbolicRefsIn } from '../git/table-symrefs.js';
import { entriesOf, isFaithful, readState, statOf } from '../safe-files.js';
import { putFile } from './put-back.js';

const NAME = 'MERGE_AUTOSTASH';

/** Works on a repository of Holdpoint's own with the same tables, if there are any. */
function withTables<T>(git: Git, gitDirectory: string, objects: string[], work: (scratch: string) => T): T | undefined {
  const directory = join(gitDirectory, 'reftable');
  const [first] = tablesAt(directory) ?? [];
  if (!first) return undefined;
  const format = isSha256Table(join(directory, first)) ? 'objectformat = sha256\n' : '';
  const settings = `[core]\nrepositoryformatversion = 1\n[extensions]\nrefstorage = reftable\n${format}`;
  const scratch = git.scratchRepository(objects, settings);
  try {
    linkTables(directory, join(scratch, 'reftable'));
    return work(scratch);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** The stash's id. */
export function autostashIn(git: Git, gitDirectory: string): string | undefined {
  return withTables(git, gitDirectory, [], (scratch) => {
    const ask = (...args: string[]) => git.text([...args, NAME], { gitDirectory: scratch });
    // `rev-parse` alone would also find a branch of that name.
    return ask('show-ref', '--exists') === undefined ? undefined : (ask('rev-parse', '--verify')?.trim() ?? NAME);
  });
}

function updateRef(git: Git, gitDirectory: string, objects: string[], args: string[]): boolean {
  return !!withTables(git, gitDirectory, objects, (scratch) => {
    if (git.text(['update-ref', '--no-deref', ...args], { gitDirectory: scratch }) === undefined) return false;
    // The old tables are links. The list goes last, so that it never names a missing one.
    const made = entriesOf(join(scratch, 'reftable')).filter((entry) => entry.isFile() && entry.name !== TABLE_LIST);
    for (const name of [...made.map((entry) => entry.name), TABLE_LIST])
      putFile(join(gitDirectory, 'reftable', name), readState(join(scratch, 'reftable', name)));
    return true;
  });
}

/** Moves it to the stash list, as `git merge --quit` does. That list must be in one of the `writable` git directories. */
export function moveAutostash(git: Git, gitDirectory: string, stash: string, writable: Set<string>): void {
  if (!updateRef(git, gitDirectory, [], ['-d', NAME])) throw new Error(`${NAME} stays in ${gitDirectory}.`);
  const common = commonOf(gitDirectory);
  if (!writable.has(common)) return;
  const objects = objectsOnly(git, [join(common, 'objects')]);
  updateRef(git, common, objects, ['--create-reflog', '-m', 'autostash', 'refs/stash', stash]);
}

/** git cannot be asked about a ref with such a name, which may lead on to any other. */
const BAD_NAME = /[\0- \x7f~^:?*[\\]|@\{|\/[./]|\.lock(\/|$)|[./]$/;

const leadsAstray = (target: string) => isStrayRef(`ref: ${target}`) || BAD_NAME.test(target) || !isFaithful(target);

/** git ends a name at its first NUL. */
const asGitReads = (bytes: string) => Buffer.from(bytes.replace(/\0.*/s, ''), 'latin1').toString();

function strayRefsIn(file: string): string[] {
  const table = readState(file);
  if (!table && statOf(file)) throw new Error(`${file} is too large or cannot be read.`);
  const refs = table && 'bytes' in table ? [...symbolicRefsIn(table.bytes)] : [];
  return refs.flatMap(([name, target]) => (leadsAstray(asGitReads(target)) ? asGitReads(name) : []));
}

/** Removes the symbolic refs that lead out of `refs/`. */
export function removeStrayRefs(git: Git, gitDirectory: string): void {
  const directory = join(gitDirectory, 'reftable');
  const names = tablesAt(directory)?.flatMap((name) => strayRefsIn(join(directory, name)));
  const staying = [...new Set(names)].filter((name) => {
    const target = withTables(git, gitDirectory, [], (scratch) =>
      git.text(['symbolic-ref', '--no-recurse', '--', name], { gitDirectory: scratch }),
    );
    return target && leadsAstray(target.slice(0, -1)) && !updateRef(git, gitDirectory, [], ['-d', '--', name]);
  });
  if (staying.length > 0) throw new Error(`A symbolic ref that leads out of refs/ stays in ${gitDirectory}.`);
}
