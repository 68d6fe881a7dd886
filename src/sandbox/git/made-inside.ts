/** A repository that a command has made at the workspace's top. Later commands see a private copy of it, and it is no longer searched. */
import { join } from 'node:path';
import { isWithin } from '../../files/paths.js';
import { shortHash } from '../directories.js';
import { readState, readText, statOf, textState } from '../safe-files.js';
import { putFile } from '../set-aside/put-back.js';
import { gitDirectoriesIn, type Repository } from './repository.js';
import type { Git } from './run.js';

const TO_PARENT = '../..\n';
/** It is in the git directory so that it moves with the repository, and the private copy leaves it out. */
const RECORD = 'holdpoint-made-inside';

/** Leaves each `commondir` as git itself writes it. Any other could lead to settings that the private copy does not cover. */
export function resetPointers({ common }: Repository, workspace: string): void {
  for (const { name, linked } of isWithin(common, workspace) ? gitDirectoriesIn(common) : []) {
    const path = join(common, name, 'commondir');
    if (linked && readText(path) !== TO_PARENT) putFile(path, textState(TO_PARENT));
    if (!linked && statOf(path)) putFile(path, undefined);
  }
}

const settingsFiles = (directory: string) => ['config', 'config.worktree'].map((name) => join(directory, name));

/**
 * Notes every setting that the repository has now, since a command may have written it. They are read from the files,
 * as git reads no settings of a repository that is broken for now. No link is followed, or the record would tell of a hidden file.
 */
export function recordSettings(git: Git, { common }: Repository): void {
  const entries = gitDirectoriesIn(common)
    .flatMap(({ name }) => settingsFiles(join(common, name)))
    .map((file) => readState(file))
    .flatMap((state) => (state && 'bytes' in state ? [state.bytes] : []))
    .flatMap(
      (input) => git.text(['config', '--file', '-', '--no-includes', '--list', '-z'], { input })?.split('\0') ?? [],
    );
  putFile(join(common, RECORD), textState(entries.map((entry) => `${shortHash(entry)}\n`).join('')));
}

/** Tells whether one of the repository's settings is the user's. A command may have chosen what its files include. */
export function userWrote({ common, gitDirectory }: Repository): (entry: string, file: string) => boolean {
  const record = readText(join(common, RECORD));
  if (record === undefined) return () => true;
  const recorded = new Set(record.split('\n'));
  const files = [common, gitDirectory].flatMap(settingsFiles);
  return (entry, file) => files.includes(file) && !recorded.has(shortHash(entry));
}
