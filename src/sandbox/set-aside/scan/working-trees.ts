import { join } from 'node:path';
import { cached } from '../../cached.js';
import { privateDirectory, shortHash } from '../../directories.js';
import { includedBy, parseConfig, type Settings } from '../../git/config.js';
import { checkedIndex, sharedIndexes } from '../../git/index-file.js';
import { commonOf } from '../../git/repository.js';
import type { Git } from '../../git/run.js';
import { readState, readText, realPath, statOf } from '../../safe-files.js';

/** What a file of git's settings leads to. */
export interface SettingsFacts {
  /** The values of `core.worktree` and `core.hooksPath`. */
  trees: string[];
  hooks: string[];
  included: string[];
}

const cacheOf = (workspaceState: string, path: string) =>
  join(privateDirectory(workspaceState, 'trees'), shortHash(path));

export function settingsFacts(git: Git, workspaceState: string, file: string): SettingsFacts {
  const text = readText(realPath(file) ?? file) ?? '';
  const factsOf = (settings: Settings = new Map()) => ({
    trees: settings.get('core.worktree') ?? [],
    hooks: settings.get('core.hookspath') ?? [],
    included: includedBy(file, settings),
  });
  if (!/worktree|hookspath|include/i.test(text)) return factsOf();
  return cached(cacheOf(workspaceState, file), [text], () => factsOf(parseConfig(git, text)));
}

export interface IndexFacts {
  /** Where `git status` goes on. */
  submodules: string[];
  /** False if git could find more in it, or a path that is not safe. */
  isChecked: boolean;
}

export function indexFacts(git: Git, workspaceState: string, gitDirectory: string): IndexFacts {
  const file = join(gitDirectory, 'index');
  const index = readState(file);
  if (!index || 'link' in index) return { submodules: [], isChecked: !statOf(file) };
  // The settings say which hash the index uses.
  const config = JSON.stringify(readText(join(commonOf(gitDirectory), 'config')) ?? '');
  const parts = ['index', config, index.bytes, ...sharedIndexes(gitDirectory).flat()];
  return cached(cacheOf(workspaceState, file), parts, () => {
    const checked = checkedIndex(git, gitDirectory, index.bytes);
    const isChecked = !!checked && !checked.isSparse && checked.bytes.equals(index.bytes);
    return { submodules: checked?.submodules ?? [], isChecked };
  });
}
