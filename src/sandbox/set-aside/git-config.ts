// A command may change a nested repository's settings, as `git clone` does, if git would start nothing for them.
import { basename, dirname, normalize, resolve } from 'node:path';
import { FOR_PUSHES, recordChosen } from '../git/chosen-remotes.js';
import { changedSettings, parseConfig, startsNothing } from '../git/config.js';
import { gainsHiddenSection } from '../git/hidden-sections.js';
import { fetchesUnasked, makesPartial } from '../git/partial-clones.js';
import { mayBeWorkingTree, type Repository } from '../git/repository.js';
import type { Git } from '../git/run.js';
import { type FileState, isFaithful, textState } from '../safe-files.js';
import type { Change } from './change.js';
import { contentOf } from './states.js';

export interface ConfigContext {
  git: Git;
  workspace: string;
  workspaceState: string;
  repository: Repository | undefined;
}

export const isConfig = (path: string): boolean => /\/config(\.worktree)?$/.test(path);

const FORMATS = Object.entries({ refstorage: 'reftable', objectformat: 'sha256' });

/** Settings with only the formats that these name, if git could not read the repository without them. */
export function formatsOnly(git: Git, config: FileState): FileState | undefined {
  const settings = parseConfig(git, contentOf(config).toString());
  const lines = FORMATS.flatMap(([name, value]) =>
    settings?.get(`extensions.${name}`)?.at(-1) === value ? `\t${name} = ${value}\n` : [],
  );
  if (lines.length === 0) return undefined;
  return textState(`[core]\n\trepositoryformatversion = 1\n[extensions]\n${lines.join('')}`);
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
