import { createHash } from 'node:crypto';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { privateDirectory, shortHash } from '../../directories.js';
import { includedBy, parseConfig, type Settings } from '../../git/config.js';
import { checkedIndex, sharedIndexes } from '../../git/index-file.js';
import { commonOf } from '../../git/repository.js';
import type { Git } from '../../git/run.js';
import { ifPresent, readState, readText, realPath, statOf } from '../../safe-files.js';

/** What a file of git's settings leads to. */
export interface SettingsFacts {
  /** The values of `core.worktree` and `core.hooksPath`. */
  trees: string[];
  hooks: string[];
  included: string[];
}

/** git is asked only if the parts differ from the last time. */
function cached<T>(workspaceState: string, path: string, parts: (string | Buffer)[], ask: () => T): T {
  const key = parts.reduce((digest, part) => digest.update(part), createHash('sha256')).digest('hex');
  const file = join(privateDirectory(workspaceState, 'trees'), shortHash(path));
  const kept = ifPresent(() => readFileSync(file, 'utf8'));
  if (kept?.startsWith(key)) return JSON.parse(kept.slice(key.length));
  const answer = ask();
  try {
    writeFileSync(`${file}.${process.pid}`, key + JSON.stringify(answer));
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // As on a full disk. git is asked again next time.
  }
  return answer;
}

export function settingsFacts(git: Git, workspaceState: string, file: string): SettingsFacts {
  const text = readText(realPath(file) ?? file) ?? '';
  const factsOf = (settings: Settings = new Map()) => ({
    trees: settings.get('core.worktree') ?? [],
    hooks: settings.get('core.hookspath') ?? [],
    included: includedBy(file, settings),
  });
  if (!/worktree|hookspath|include/i.test(text)) return factsOf();
  return cached(workspaceState, file, [text], () => factsOf(parseConfig(git, text)));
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
  return cached(workspaceState, file, parts, () => {
    const checked = checkedIndex(git, gitDirectory, index.bytes);
    const isChecked = !!checked && !checked.isSparse && checked.bytes.equals(index.bytes);
    return { submodules: checked?.submodules ?? [], isChecked };
  });
}
