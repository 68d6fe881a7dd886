import { isWithin } from '../files/paths.js';
import type { Action } from './actions.js';
import type { Places } from './places.js';

/** One program's file or folder, which may lie in a folder that many programs share. */
const IN_HOME =
  /^\/(?:(?:\.config|\.cache|\.local(?:\/share|\/state)?|Library(?:\/Application Support)?|AppData\/\w+(?!\w|\/Temp\/)|snap|Applications)\/[^/]+|\.[^/]+|(?:OneDrive[^/]*\/)?Documents\/(?:Windows)?PowerShell(?=\/|$))/i;
/** Anyone's home. An agent in a container often runs as root, and under WSL the user has a second home on Windows' drive. */
const ANY_HOME = /^(?:\/root|(?:\/[^/]+){0,2}?\/(?:home\d*|Users)\/[^/]+)(?=\/)/i;
const IN_WINDOWS = /^\/mnt\/[a-z]\/(?:Windows|ProgramData|Program Files[^/]*)\/[^/]+/i;
const IN_SYSTEM =
  /^(?:\/Library(?:\/Application Support)?|(?:\/usr(?:\/local)?|\/opt\/homebrew)\/(?:share|lib\w*|Cellar|Caskroom)|\/run\/user\/\d+\/systemd)\/[^/]+/i;
/** A folder of programs, which may be on the `PATH`, an entry of any `etc`, or a bare repository, which has hooks. */
const ANYWHERE = /^.*?\/(?:etc\/[^/]+|(?:(?:s|conda)?bin|libexec|[^/]+\.git)(?=\/))/i;
/** All else in the system's own folders. Left out are those in which people keep ordinary files. */
const SYSTEM_FOLDER = new RegExp(
  [
    '^(?:/private)?/(?!var/(?:tmp|folders|home|www|log|mnt|srv)/|run/(?:media|user)/|usr/(?:home|src)/)',
    '(?:boot|efi|proc|sys|run|lib(?:32|64)?|usr(?:/local)?|var(?:/lib|/spool)?|System|Applications)/[^/]+',
  ].join(''),
  'i',
);

function inHome(path: string, home: string): string | undefined {
  if (!isWithin(path, home)) return undefined;
  const name = IN_HOME.exec(path.slice(home.length))?.[0];
  return name && home + name;
}

/** The homes of this machine's accounts, which may be anywhere, as `/var/www` and `/srv/git` are. */
const accountHomes = ({ disk }: Places) => disk.text('/etc/passwd')?.match(/(?<=:)\/[^:\n]+?(?=\/?:[^:\n]*$)/gm) ?? [];

const inSystem = (path: string) => (IN_SYSTEM.exec(path) ?? IN_WINDOWS.exec(path) ?? ANYWHERE.exec(path))?.[0];

/** The settings that an action changes, known by where they lie. No list names every file that some program runs later. */
export function settingsPlaceOf({ effect, target }: Action, places: Places): string | undefined {
  if (!target || (effect !== 'write' && effect !== 'delete')) return undefined;
  const { path } = target;
  const { home, workspace } = places;
  // A project may lie there too, as an agent's worktree does.
  if (isWithin(path, workspace) && !isWithin(home, workspace)) return undefined;
  const isInHome = isWithin(path, home);
  const homes = [home, ANY_HOME.exec(path)?.[0] ?? home, ...places.remember(accountHomes, accountHomes)];
  const place = homes.map((one) => inHome(path, one)).find(Boolean) ?? inSystem(path);
  // A service's home may lie in such a folder, as /var/lib/jenkins does.
  return place ?? (isInHome && home !== '/' ? undefined : SYSTEM_FOLDER.exec(path)?.[0]);
}
