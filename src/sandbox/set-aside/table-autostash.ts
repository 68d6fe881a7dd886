/**
 * Any `git commit` applies the stash that `MERGE_AUTOSTASH` names. In a reftable that is no file of its own, so only git
 * can find it or take it out.
 */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isSha256 } from '../git/index-file.js';
import { objectsOnly } from '../git/object-links.js';
import { commonOf } from '../git/repository.js';
import type { Git } from '../git/run.js';
import { linkTables, TABLE_LIST } from '../git/table-lists.js';
import { entriesOf, readState, statOf } from '../safe-files.js';
import { putFile } from './put-back.js';

const NAME = 'MERGE_AUTOSTASH';

/** Works on a repository of Holdpoint's own with the same tables, if there are any. */
function withTables<T>(git: Git, gitDirectory: string, objects: string[], work: (scratch: string) => T): T | undefined {
  if (!statOf(join(gitDirectory, 'reftable', TABLE_LIST))) return undefined;
  const format = isSha256(git, commonOf(gitDirectory)) ? 'objectformat = sha256\n' : '';
  const settings = `[core]\nrepositoryformatversion = 1\n[extensions]\nrefstorage = reftable\n${format}`;
  const scratch = git.scratchRepository(objects, settings);
  try {
    linkTables(join(gitDirectory, 'reftable'), join(scratch, 'reftable'));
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
