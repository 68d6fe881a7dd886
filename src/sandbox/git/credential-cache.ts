import { mkdirSync } from 'node:fs';
import { whereverMoved } from '../moved.js';
import { fromHome } from '../places.js';
import { isWithinAny, trace } from '../programs.js';
import { statOf } from '../safe-files.js';
import { HELPER, startsHelper } from './config.js';
import { readSettings } from './read-settings.js';
import type { Repository } from './repository.js';
import type { Git } from './run.js';

/**
 * git's `cache` helper hands passwords to whoever listens in this directory, and its daemon to whoever asks there.
 * Only what exists can be hidden, so the directory is made before a command can make it.
 */
export function reserveCredentialCache(git: Git, repository: Repository | undefined, writable: string[]): void {
  const missing = whereverMoved('~/.cache/git')
    .map((path) => trace(fromHome(path)).end)
    .filter((path) => isWithinAny(path, writable) && !statOf(path));
  if (missing.length === 0) return;
  // Not through `UserSettings`, which would keep what it read before the repository's trust is settled.
  const { all } = readSettings(git, repository, writable);
  if ([...all].some(([key, values]) => HELPER.test(key) && values.some((each) => startsHelper(each, 'cache'))))
    for (const path of missing) mkdirSync(path, { recursive: true, mode: 0o700 });
}
