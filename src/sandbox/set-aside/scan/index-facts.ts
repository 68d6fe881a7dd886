import { basename, dirname, join } from 'node:path';
import { mayBePassedOver } from '../../../files/passed-over.js';
import { cached } from '../../cached.js';
import { checkedIndex, sharedIndexes } from '../../git/index-file.js';
import { commonOf } from '../../git/repository.js';
import type { Git } from '../../git/run.js';
import { cacheOf } from '../../git/settings-facts.js';
import { readState, readText, statOf } from '../../safe-files.js';

export interface IndexFacts {
  /** Where `git status` goes on. */
  submodules: string[];
  /** The directories that hold its files. */
  directories: string[];
  /** The paths that the walk may not reach. git adds a repository that it finds in the place of one, even if that is ignored. */
  outOfSight: string[];
  /** git reads one of these from the index if it is missing, and so may not ignore what it seems to. */
  ignoreFiles: string[];
  /** False if git could find more in it, or a path that is not safe. */
  isChecked: boolean;
  /** The shared parts of a split index, if they could be the cause of that. */
  suspectParts: string[];
}

const EMPTY = { submodules: [], directories: [], outOfSight: [], ignoreFiles: [], suspectParts: [] };

/** git can open no longer path. */
const LONGEST_PATH = 4096;

export function indexFacts(git: Git, workspaceState: string, gitDirectory: string): IndexFacts {
  const file = join(gitDirectory, 'index');
  const index = readState(file);
  if (!index || 'link' in index) return { ...EMPTY, isChecked: !statOf(file) };
  // The settings say which hash the index uses.
  const config = JSON.stringify(readText(join(commonOf(gitDirectory), 'config')) ?? '');
  const shared = sharedIndexes(gitDirectory);
  const parts = ['index', config, index.bytes, ...shared.flat()];
  return cached(cacheOf(workspaceState, file), parts, () => {
    const checked = checkedIndex(git, gitDirectory, index.bytes);
    const isChecked = !!checked && !checked.isSparse && checked.bytes.equals(index.bytes);
    const { submodules = [], paths = [] } = checked ?? {};
    const ignoreFiles = paths.filter((path) => basename(path) === '.gitignore');
    const suspectParts = checked && !checked.isSparse ? [] : shared.map(([name]) => name);
    const directories = [...new Set(paths.map((path) => dirname(path)))].filter(({ length }) => length < LONGEST_PATH);
    const outOfSight = paths.filter(mayBePassedOver);
    return { submodules, directories, outOfSight, ignoreFiles, isChecked, suspectParts };
  });
}
