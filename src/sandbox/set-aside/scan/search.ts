import type { Repository } from '../../git/repository.js';
import type { SettingsFacts } from '../../git/settings-facts.js';
import type { Findings } from './findings.js';
import type { IndexFacts } from './index-facts.js';

export interface ScanOptions {
  workspace: string;
  repository: Repository | undefined;
  /** The workspace's git directory, if no command can have written its settings. It is searched only where something leads to a part that a command can write. */
  ownGitDirectory: string | undefined;
  /** The files that the user's git settings include. */
  included: string[];
  /** The user's `core.hooksPath`, which each working tree resolves for itself. */
  hooks: string[];
  /** The user's `commit.template`, likewise. */
  templates: string[];
  /** The lines of shell in the user's settings, such as those of hooks and filters, likewise. */
  commands: string[];
  /** The workspace's directories that are on `PATH`. */
  onPath: string[];
  isProtected(path: string): boolean;
  repositoryAround(directory: string): Repository | undefined;
  settingsIn(file: string): SettingsFacts;
  indexIn(gitDirectory: string): IndexFacts;
}

/** A place where git may be started. Without a git directory, it takes the one that `.git` there leads to. */
export interface Start {
  root: string;
  gitDirectory?: string;
}

/** A scan in progress. */
export interface Search extends ScanOptions {
  found: Findings;
  /** The working trees that the workspace is in. */
  around: Start[];
  /** Those, and each that has been found since. */
  starts: Start[];
  /** The directories that have been searched for files, and those that have been for submodules. */
  visited: { forFiles: Set<string>; forSubmodules: Set<string> };
}
