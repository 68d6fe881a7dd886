import { join } from 'node:path';
import { cached } from '../cached.js';
import { privateDirectory, shortHash } from '../directories.js';
import { readText, realPath } from '../safe-files.js';
import { includedBy, parseConfig, refDirectoriesIn } from './config.js';
import type { Git } from './run.js';
import { COMMAND_WORDS, commandsIn } from './started-scripts.js';

/** What a file of git's settings leads to. */
export interface SettingsFacts {
  /** The values of `core.worktree`, `core.hooksPath` and `commit.template`. */
  trees: string[];
  hooks: string[];
  templates: string[];
  included: string[];
  commands: string[];
  refDirectories: string[];
}

/** Has git read the files, and keeps its answers in the workspace's state. */
export interface FactsReader {
  git: Git;
  workspaceState: string;
}

export const NO_FACTS: SettingsFacts = {
  trees: [],
  hooks: [],
  templates: [],
  included: [],
  commands: [],
  refDirectories: [],
};

/** Most files have none of these words, which spares starting git. */
const MAY_HOLD_FACTS = new RegExp(`worktree|hook|template|include|refstorage|${COMMAND_WORDS}`, 'i');

export function cacheOf(workspaceState: string, path: string): string {
  try {
    privateDirectory(workspaceState, 'trees');
  } catch {
    // A command can fill the disk, which must not end its review. git is asked each time instead.
  }
  return join(workspaceState, 'trees', shortHash(path));
}

/** `undefined` if git cannot read it. Without a text, the file is read through links, as git reads it. */
export function settingsFacts(
  { git, workspaceState }: FactsReader,
  file: string,
  text = readText(realPath(file) ?? file) ?? '',
): SettingsFacts | undefined {
  if (!MAY_HOLD_FACTS.test(text)) return NO_FACTS;
  function ask(): SettingsFacts | null {
    const settings = parseConfig(git, text);
    if (!settings) return null;
    const keys = ['core.worktree', 'core.hookspath', 'commit.template'];
    const [trees = [], hooks = [], templates = []] = keys.map((key) => settings.get(key));
    return {
      trees,
      hooks,
      templates,
      included: includedBy(file, settings),
      commands: commandsIn(settings),
      refDirectories: refDirectoriesIn(settings),
    };
  }
  // The names of the facts and keys are an input, so that an answer kept by an earlier version is not used.
  // A failure is not believed for good, since git may only have been unable to start.
  return (
    cached(cacheOf(workspaceState, file), [text, COMMAND_WORDS, ...Object.keys(NO_FACTS)], ask) ?? ask() ?? undefined
  );
}

/** A submodule's `core.worktree`. No link is followed. */
export function treeSetIn(reader: FactsReader, gitDirectory: string): string | undefined {
  const file = join(gitDirectory, 'config');
  return settingsFacts(reader, file, readText(file) ?? '')?.trees.at(-1);
}
