import { dirname, join } from 'node:path';
import { isWithin } from '../../../files/paths.js';
import { gitDirectoriesIn, type Repository } from '../../git/repository.js';
import { isWithinAny } from '../../programs.js';
import { alternatesOf } from '../alternates.js';
import { isStartedByName } from '../on-path.js';
import { list } from '../states.js';
import { Findings } from './findings.js';
import { addAlternates, writableIn } from './git-directories.js';
import { addRepository, addSettings } from './repositories.js';
import type { ScanOptions, Search } from './search.js';
import { walk } from './walk.js';

/** Finds the workspace's files that something outside would run without being told to. */
export function scan(options: ScanOptions): Findings {
  const { workspace, repository, onPath } = options;
  const own = repository ? gitDirectoriesIn(repository.common).map(({ name }) => join(repository.common, name)) : [];
  const found = new Findings(workspace, watchedPart(options, own));
  found.ownGitDirectories = own;
  const around = treesAround(options, repository);
  const visited = { forFiles: new Set<string>(), forSubmodules: new Set<string>() };
  const search: Search = { ...options, found, around, starts: [...around], visited };

  walk(search, workspace);
  for (const directory of own) found.attempt(() => addAlternates(search, directory));
  // Each may add more to the list.
  for (const start of search.starts) found.attempt(() => addRepository(search, start));
  if (search.starts.length === 0) found.attempt(() => addSettings(search, []));
  for (const directory of onPath) found.attempt(() => addPrograms(found, directory));
  found.attempt(() => found.add(join(workspace, '.env'), 'variables'));
  return found;
}

/** The workspace, less what no command can write of its `own` git directories. Their alternates count wherever they lie. */
function watchedPart({ workspace, ownGitDirectory }: ScanOptions, own: string[]): (path: string) => boolean {
  const [writable, alternates] = [own.flatMap(writableIn), new Set(own.map(alternatesOf))];
  const isPrivate = (path: string) =>
    !!ownGitDirectory && isWithin(path, ownGitDirectory) && !isWithinAny(path, writable);
  return (path) => (isWithin(path, workspace) && !isPrivate(path)) || alternates.has(path);
}

/** A working tree, and those around it whose index a command can write too, since they share its git directory. */
function treesAround(options: ScanOptions, repository: Repository | undefined): Repository[] {
  const common = options.repository?.common;
  if (!repository || !common) return [];
  if (isWithin(common, repository.root)) return [repository];
  return [repository, ...treesAround(options, options.repositoryAround(dirname(repository.root)))];
}

function addPrograms(found: Findings, directory: string): void {
  const others = found.files.size;
  const end = found.addLinksTo(directory, 'script');
  for (const entry of found.covers(end) ? list(end) : [])
    if (!entry.isDirectory() && isStartedByName(entry.name)) found.add(join(end, entry.name), 'script');
  found.programs.set(directory, [...found.files.keys()].slice(others));
}
