// A command may change a nested repository's settings, as `git clone` does, if git would start nothing for them.
import { basename, dirname, normalize, resolve } from 'node:path';
import { FOR_PUSHES, recordChosen } from '../git/chosen-remotes.js';
import { changedSettings, editConfig, parseConfig, type Settings, startsNothing } from '../git/config.js';
import { gainsHiddenSection } from '../git/hidden-sections.js';
import { fetchesUnasked, makesPartial } from '../git/partial-clones.js';
import { mayBeWorkingTree, type Repository } from '../git/repository.js';
import type { Git } from '../git/run.js';
import { type FileState, isFaithful, textState } from '../safe-files.js';
import type { Change } from './change.js';
import { contentOf, isSummary } from './states.js';

export interface ConfigContext {
  git: Git;
  workspace: string;
  workspaceState: string;
  repository: Repository | undefined;
}

export const isConfig = (path: string): boolean => /\/config(\.worktree)?$/.test(path);

/** Each setting's values, with git's default first. */
const FORMATS = Object.entries({
  'extensions.refstorage': ['files', 'reftable'],
  'extensions.objectformat': ['sha1', 'sha256'],
});
const VERSION = 'core.repositoryformatversion';

/** The old settings, if any, with the formats of the new ones. `undefined` if git can read the repository without that. */
export function withNewFormats(git: Git, { before, after }: Change): FileState | undefined {
  if (before && (!('bytes' in before) || isSummary(before))) return undefined;
  const oldText = before?.bytes.toString() ?? '';
  const [was, is] = [oldText, contentOf(after).toString()].map((text) => parseConfig(git, text));
  // Settings that were overwritten, and not by git, tell nothing of the formats.
  if (!was || !is || (before && !is.has(VERSION))) return undefined;
  const changes: Settings = new Map();
  for (const [key, [usual = '', other]] of FORMATS) {
    const [old, value = usual] = [was, is].map((settings) => settings.get(key)?.at(-1) ?? usual);
    if (value !== old && (value === usual || value === other)) changes.set(key, value === usual ? [] : [value]);
  }
  if (changes.size === 0) return undefined;
  return textState(editConfig(git, oldText, changes.set(VERSION, ['1'])), before?.mode);
}

/** Lets a harmless change stay, and records the remotes that it chose. Says whether it did. */
export function admitConfig(context: ConfigContext, { path, before, after }: Change): boolean {
  const { git, workspace, workspaceState, repository } = context;
  const [oldText = '', newText = ''] = [before, after].map((state) => state && contentOf(state).toString());
  const [was, is] = [oldText, newText].map((text) => parseConfig(git, text));
  if (!was || !is || gainsHiddenSection(oldText, newText)) return false;
  // `..` after a link leads elsewhere than it reads.
  const isInside = (tree: string) =>
    tree === normalize(tree) &&
    isFaithful(tree) &&
    mayBeWorkingTree(resolve(dirname(path), tree), workspace, repository?.common);
  const isPlain = ([key, values]: [string, string[]]) =>
    startsNothing(key, values) ||
    // One that is already there may be what keeps the user from pushing.
    (FOR_PUSHES.test(key) && !was.has(key) && startsNothing(key.replace(/pushurl$/, 'url'), values)) ||
    (key === 'core.worktree' && values.every(isInside)) ||
    // git fetches from a remote's first address, and reads `config` first.
    (basename(path) === 'config' && makesPartial(key, values));
  const changes = changedSettings(was, is);
  if (![...changes].every(isPlain) || fetchesUnasked(is, changes, workspaceState)) return false;
  recordChosen(workspaceState, path, was, is);
  return true;
}
