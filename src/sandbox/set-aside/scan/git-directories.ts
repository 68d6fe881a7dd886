// What counts inside a git directory that a command can write.
import type { Dirent } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { GIT_SHARED } from '../../../undo/git/layout.js';
import { hasObeyedName, isObeyed, isObjectId } from '../../git/not-refs.js';
import { gitDirectoriesIn } from '../../git/repository.js';
import { isArmed } from '../../git/sync-files.js';
import { filesUnder, LARGEST_READ, readText, statOf } from '../../safe-files.js';
import { alternatesOf, borrowedBy } from '../alternates.js';
import { contentOf, list, makeWritable, readUnlessLeased, watchedText } from '../states.js';
import type { Findings } from './findings.js';
import type { Search } from './search.js';

/** Where git keeps the state of a rebase and the like. */
const WORK_IN_PROGRESS = ['rebase-merge', 'rebase-apply', 'sequencer', 'MERGE_RR'];

/** The parts of the workspace's own git directory in which a command can put any file. */
export const writableIn = (gitDirectory: string): string[] =>
  [...GIT_SHARED, ...WORK_IN_PROGRESS].map((each) => join(gitDirectory, each));

export const looksLikeGitDirectory = (entries: Dirent[]): boolean =>
  entries.some(({ name }) => name === 'HEAD') && entries.some(({ name }) => name === 'objects' || name === 'commondir');

/** Adds a git directory, with those of its worktrees and submodules. */
export function addGitDirectory(search: Search, top: string): void {
  // Without its `HEAD`, git takes one that could not be searched for no repository.
  if (!search.found.attempt(() => searchGitDirectory(search, top))) search.found.add(join(top, 'HEAD'), 'script');
}

function searchGitDirectory(search: Search, top: string): void {
  const { found, starts } = search;
  for (const { name } of gitDirectoriesIn(top)) {
    const directory = join(top, name);
    if (found.gitDirectories.has(directory)) continue;
    found.gitDirectories.add(directory);
    // git takes the directory in which it is started for a repository, under any name.
    if (!directory.endsWith('/.git')) starts.push({ root: directory, gitDirectory: directory });
    for (const entry of list(directory)) {
      // A fetch from `.` that starts here, as a submodule's does, tries that first. The walk may not come here.
      if (entry.name === '.git') addInnerRepository(search, directory, entry);
      // git writes through a link, as to `COMMIT_EDITMSG`.
      if (entry.isSymbolicLink()) found.addAlone(join(directory, entry.name), 'repository');
      // A ref that is aimed at `commondir` would lead there.
      else if (entry.isDirectory() && isObjectId(entry.name)) addGitDirectory(search, join(directory, entry.name));
      else if (entry.isFile()) addIfArmed(found, directory, join(directory, entry.name));
    }
    // To list a directory opens it, if a command has closed it.
    for (const each of ['hooks', 'modules', 'worktrees', 'info', ...WORK_IN_PROGRESS]) list(join(directory, each));
    findSubmodules(search, join(directory, 'modules'));
    addObeyedFiles(found, directory);
    addAlternates(search, directory);
  }
}

function addInnerRepository({ found, starts }: Search, root: string, entry: Dirent): void {
  if (!entry.isDirectory()) found.add(join(root, entry.name), 'repository');
  starts.push({ root });
}

/** Adds the list of directories from which it borrows objects. A later command could change those, so they are watched too. */
export function addAlternates({ found, starts }: Search, gitDirectory: string): void {
  const file = alternatesOf(gitDirectory);
  for (const each of [dirname(dirname(file)), dirname(file)]) makeWritable(each);
  // Anything but a file is removed with the links.
  const state = statOf(file)?.isFile() ? found.addAlone(file, 'repository') : undefined;
  for (const directory of state ? new Set(borrowedBy(file, contentOf(state).toString())) : []) {
    const end = found.addLinksTo(directory, 'repository');
    const owner = dirname(end);
    if (basename(end) === 'objects' && found.covers(owner) && !found.gitDirectories.has(owner) && statOf(end))
      starts.push({ root: owner, gitDirectory: owner });
  }
}

function addObeyedFiles(found: Findings, gitDirectory: string): void {
  const under = (...names: string[]) => names.flatMap((each) => filesUnder(join(gitDirectory, each), list));
  for (const path of under('config', 'config.worktree', 'commondir')) found.add(path, 'repository');
  // A file in these is a remote, in an older form.
  for (const path of under('remotes', 'branches')) found.add(path, 'script');
  for (const path of under('hooks')) if (!path.endsWith('.sample')) found.add(path, 'script');
  for (const path of under('info', ...WORK_IN_PROGRESS)) {
    if (!statOf(path)?.isFile()) found.addAlone(path, 'repository');
    else addIfArmed(found, gitDirectory, path);
  }
}

function addIfArmed(found: Findings, gitDirectory: string, path: string): void {
  const name = relative(gitDirectory, path);
  // A mirror's refs can be too many for a watched file, and must not be set aside for that.
  const text = () => watchedText(path) ?? (name === 'packed-refs' ? readText(path, LARGEST_READ) : undefined);
  if (isArmed(name, text)) found.add(path, 'script');
}

/** `.gitmodules` can name any directory below `modules` as a submodule's, which `git fetch` then enters. */
function findSubmodules(search: Search, top: string): void {
  const { found, visited } = search;
  const waiting = [top];
  for (const directory of waiting) {
    const entries = visited.forSubmodules.has(directory) || !statOf(directory)?.isDirectory() ? [] : list(directory);
    visited.forSubmodules.add(directory);
    if (looksLikeGitDirectory(entries)) addGitDirectory(search, directory);
    for (const entry of entries) {
      if (entry.isDirectory()) waiting.push(join(directory, entry.name));
      else if (entry.isSymbolicLink()) found.addAlone(join(directory, entry.name), 'repository');
      else if (hasObeyedName(basename(directory), entry.name)) addOwnerOf(search, directory, entry.name);
    }
  }
}

/** Adds the directory that would obey this file if it had a `HEAD`. */
function addOwnerOf(search: Search, directory: string, name: string): void {
  const owner = /^(config|commondir)$/.test(name) ? directory : dirname(directory);
  if (search.found.gitDirectories.has(owner)) return;
  if (isObeyed(name, readUnlessLeased(join(directory, name)))) addGitDirectory(search, owner);
}
