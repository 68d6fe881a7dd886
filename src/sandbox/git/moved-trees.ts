/** A git directory records where its working tree is. After `git worktree move`, or `git mv` of a submodule, the real one must learn the new place. */
import { basename, dirname, join, relative, resolve } from 'node:path';
import { readText, realPath, statOf, textState, writeState } from '../safe-files.js';
import { editConfig } from './config.js';
import { mayBeWorkingTree, pointerIn } from './repository.js';
import { type FactsReader, treeSetIn } from './settings-facts.js';
import type { Pair } from './sync-files.js';

/** Follows a move within the workspace, if the tree has left its old place and its `.git` at the new one leads back. */
export function followMove(reader: FactsReader, { real, copy, linked }: Pair, workspace: string, common: string): void {
  const file = join(real, linked ? 'gitdir' : 'config');
  // This spares a run of git for each submodule.
  if (readText(file) === readText(join(copy, basename(file)))) return;
  const [from, to] = [real, copy].map((directory) => {
    const said = linked ? readText(join(directory, 'gitdir'))?.trimEnd() : treeSetIn(reader, directory);
    return said && resolve(real, linked ? dirname(said) : said);
  });
  if (!from || !to || from === to) return;
  if (![from, to].every((tree) => tree !== workspace && mayBeWorkingTree(tree, workspace, common))) return;
  if (statOf(join(from, '.git')) || realPath(to) !== to) return;
  if (pointerIn(join(to, '.git'), 'gitdir: ') !== real) return;

  const text = linked
    ? `${join(to, '.git')}\n`
    : editConfig(reader.git, readText(file) ?? '', new Map([['core.worktree', [relative(real, to)]]]));
  writeState(file, textState(text, (statOf(file)?.mode ?? 0o644) & 0o777));
}
