import { mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { directoryIn } from '../../config/directories.js';
import { masked } from '../../display/masked.js';
import { absolute } from '../../files/paths.js';
import { hasCode } from '../../util/system-errors.js';
import { sandboxState, shortHash } from '../directories.js';
import { fromHome } from '../places.js';
import { entriesOf, realPath, statOf } from '../safe-files.js';
import { givesSecretSetting } from './config.js';
import type { Git } from './run.js';
import type { UserSettings } from './user-settings.js';

/**
 * Packing refs would empty the shared `refs` into the private copy, and a signing key is a credential. A split or
 * sparse index leaves its entries to other files, so it cannot be checked by itself.
 */
const SETTINGS = {
  'gc.auto': '0',
  'gc.packRefs': 'false',
  'maintenance.auto': 'false',
  'core.fsmonitor': 'false',
  'core.splitIndex': 'false',
  'index.sparse': 'false',
  'commit.gpgSign': 'false',
  'tag.gpgSign': 'false',
};

/** Links to git's own helpers, less those for HTTP, which git then finds among the stand-ins on `PATH`. */
export function helpersWithoutHttp(git: Git): string | undefined {
  const program = realPath(git.program);
  if (!program) return undefined;
  const directory = join(sandboxState('git-helpers'), shortHash(program, statOf(program)?.ctimeMs));
  if (statOf(directory)) return directory;
  const own = git.text(['--exec-path'])?.trim();
  if (!own) return undefined;
  const draft = mkdtempSync(`${directory}-`);
  for (const { name } of entriesOf(own))
    if (!/^git-remote-https?$/.test(name)) symlinkSync(join(own, name), join(draft, name));
  try {
    renameSync(draft, directory);
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
  }
  return directory;
}

/** The file with the user's own ignore patterns, for a working tree whose top is `top`. */
export function ignoreFileOf(settings: UserSettings, top: string): string {
  const usual = join(directoryIn('XDG_CONFIG_HOME', '.config'), 'git/ignore');
  return absolute(fromHome(settings.get('core.excludesfile') ?? usual), top);
}

/** git's settings as variables: the user's own, less any secret, and then the sandbox's. */
export function gitVariables(more: Record<string, string>): NodeJS.ProcessEnv {
  const { env } = process;
  const own = Array.from({ length: Number(env.GIT_CONFIG_COUNT) || 0 }, (_, at) => [
    env[`GIT_CONFIG_KEY_${at}`],
    env[`GIT_CONFIG_VALUE_${at}`],
  ]);
  const isPlain = ([key = '', value]: (string | undefined)[]) =>
    !/^(http|credential|url)\./i.test(key) &&
    !givesSecretSetting(`${key}=${value}`) &&
    masked(`${key}=${value}`) === `${key}=${value}`;
  const entries = [...own.filter(isPlain), ...Object.entries({ ...SETTINGS, ...more })];
  const numbered = entries.flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${at}`, key],
    [`GIT_CONFIG_VALUE_${at}`, value],
  ]);
  return { ...Object.fromEntries(numbered), GIT_CONFIG_COUNT: String(entries.length) };
}
