import type { Directories } from '../directories.js';
import type { Repository } from '../git/repository.js';
import type { Git } from '../git/run.js';
import type { UserSettings } from '../git/user-settings.js';
import type { TrustedPrograms } from '../programs.js';
import type { Calls } from './calls.js';
import type { CallerInput } from './input.js';

/** What the doors of one command need to know. */
export interface DoorContext {
  calls: Calls;
  directories: Directories;
  programs: TrustedPrograms;
  writable: string[];
  hidden: string[];
  git: Git;
  settings: UserSettings;
  repository: Repository | undefined;
  callerInput: CallerInput | undefined;
  /** Where a path that is written inside leads outside, since the two have different `/tmp`s. */
  outsidePath(path: string): string;
  processes(): number[];
  /** Brings the real git directory up to date with the command's work. */
  syncGit(): Promise<unknown>;
  onFetched(tips: Set<string>, isOwn: boolean): void;
  /** Gets what the doors write to a stand-in's standard error, including that of the programs that run outside. */
  onErrorOutput(chunk: Buffer): void;
  /** Writes a line to the command's standard error. */
  say(message: string): void;
}
