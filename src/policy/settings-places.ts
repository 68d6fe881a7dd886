import { isWithin } from '../files/paths.js';
import type { Action } from './actions.js';
import type { Places } from './places.js';

/** One program's file or folder, which may lie in a folder that many programs share. */
const IN_HOME =
  /^\/(?:(?:\.config|\.cache|\.local(?:\/share|\/state)?|Library(?:\/Application Support)?)\/[^/]+|\.[^/]+|Documents\/(?:Windows)?PowerShell(?=\/|$))/i;
const IN_SYSTEM =
  /^(?:\/Library(?:\/Application Support)?|(?:\/usr(?:\/local)?|\/opt\/homebrew)\/(?:share|lib\w*))\/[^/]+/i;
/** A folder of programs, which may be on the `PATH`, an entry of any `etc`, or a bare repository, which has hooks. */
const ANYWHERE = /^.*?\/(?:etc\/[^/]+|(?:s?bin|[^/]+\.git)(?=\/))/i;

/** The settings that an action changes, known by where they lie. No list names every file that some program runs later. */
export function settingsPlaceOf({ effect, target }: Action, { home, workspace }: Places): string | undefined {
  if (!target || (effect !== 'write' && effect !== 'delete')) return undefined;
  const { path } = target;
  // A project may lie there too, as an agent's worktree does.
  if (isWithin(path, workspace) && !isWithin(home, workspace)) return undefined;
  const name = isWithin(path, home) ? IN_HOME.exec(path.slice(home.length))?.[0] : undefined;
  return name === undefined ? (IN_SYSTEM.exec(path) ?? ANYWHERE.exec(path))?.[0] : home + name;
}
