import { chmodSync, closeSync, constants, fstatSync, openSync, readdirSync, unlinkSync } from 'node:fs';
import { O_PATH } from '../../files/no-links.js';
import { atPath, ifPresent } from '../safe-files.js';

/** No path is long enough to reach further, and a command can nest directories deeper than the stack allows. */
const DEEPEST = 2048;

/** By descriptor and by bytes, so that no mode or name hides a link. */
function sweep(
  path: Buffer | string,
  ofSubmodule: boolean,
  depth: number,
  isSkipped?: (name: string) => boolean,
): void {
  const fd = ifPresent(() => openSync(path, O_PATH | constants.O_DIRECTORY | constants.O_NOFOLLOW));
  if (fd === undefined) return;
  try {
    const directory = `/proc/self/fd/${fd}/`;
    const { mode } = fstatSync(fd);
    if ((mode & 0o700) !== 0o700) ifPresent(() => chmodSync(directory, mode | 0o700));
    const entries = ifPresent(() => readdirSync(directory, { withFileTypes: true, encoding: 'latin1' })) ?? [];
    const has = (name: string) => entries.some((entry) => entry.name === name);
    const isPlantedHead = (name: string) =>
      ofSubmodule && name === 'HEAD' && ((has('objects') && has('refs')) || has('commondir'));
    // Files come first, in case a directory cannot be searched.
    for (const entry of entries.toSorted((a, b) => Number(a.isDirectory()) - Number(b.isDirectory()))) {
      const child = () => Buffer.from(directory + entry.name, 'latin1');
      if (entry.isDirectory()) {
        if (depth < DEEPEST && !isSkipped?.(entry.name)) sweep(child(), ofSubmodule, depth + 1);
      } else if (!entry.isFile() || isPlantedHead(entry.name)) ifPresent(() => unlinkSync(child()));
    }
  } finally {
    closeSync(fd);
  }
}

/**
 * git outside would write through a link that was planted among the shared files, or wait on a pipe. It never writes a loose object so.
 * Among a submodule's, `.gitmodules` can name any directory as another submodule's, so none may look like a repository.
 */
export function removePlanted(directory: string, ofSubmodule = false): void {
  const holdsLooseObjects = (name: string) =>
    !ofSubmodule && directory.endsWith('/objects') && /^[0-9a-f]{2}$/.test(name);
  ifPresent(() => atPath(directory, (pinned) => sweep(pinned, ofSubmodule, 0, holdsLooseObjects)));
}
