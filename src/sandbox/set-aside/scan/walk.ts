// Goes through the workspace's directories, for files that count by their names and for repositories.
import type { Dirent } from 'node:fs';
import { isPassedOver } from '../../../files/passed-over.js';
import { isWithin } from '../../../files/paths.js';
import { isGitShared } from '../../../undo/git/layout.js';
import { trace } from '../../programs.js';
import { isFaithful } from '../../safe-files.js';
import { isInstructions, runsByItself } from '../names.js';
import { list } from '../states.js';
import { addGitDirectory, looksLikeGitDirectory } from './git-directories.js';
import { ignoresAll, isIgnored } from './ignored.js';
import type { Search } from './search.js';

/** `git submodule add` and `git format-patch` write these, and follow a link in their place. */
const WRITTEN_BY_GIT = /^(\.gitmodules|(v.+-)?\d{4,}-.*\.patch)$/is;

const has = (entries: Dirent[], name: string): boolean => entries.some((entry) => entry.name === name);

export function walk(search: Search, top: string): void {
  const waiting = [top];
  for (const directory of waiting) search.found.attempt(() => searchIn(search, directory, waiting));
}

/** Searches the repositories at or below a directory, whatever a `.gitignore` above it says. */
export function walkRepositories(search: Search, top: string): void {
  const tops: string[] = [];
  findRepositories(top, tops);
  for (const each of tops) walk(search, each);
}

function searchIn(search: Search, directory: string, waiting: string[]): void {
  const { ownGitDirectory, around, starts, visited } = search;
  if (directory === ownGitDirectory || visited.forFiles.has(directory)) return;
  visited.forFiles.add(directory);
  const entries = list(directory);
  if (has(entries, '.git') && !around.some(({ root }) => root === directory)) starts.push({ root: directory });
  const isGitDirectory = directory.endsWith('/.git') || looksLikeGitDirectory(entries);
  if (isGitDirectory) addGitDirectory(search, directory);
  for (const entry of entries) {
    const path = `${directory}/${entry.name}`;
    if (!entry.isDirectory()) search.found.attempt(() => addByName(search, path, entry));
    else if (!isPassedOver(entry.name, entries, isGitDirectory)) waiting.push(path);
    else search.found.attempt(() => gitMayAdd(search, path) && findRepositories(path, waiting));
  }
}

function addByName(search: Search, path: string, entry: Dirent): void {
  const { found, workspace } = search;
  if (runsByItself(path.slice(workspace.length), entry.isSymbolicLink())) found.add(path, 'script');
  else if (entry.name === '.git') found.add(path, 'repository');
  else if (entry.isSymbolicLink() && isInstructions(entry.name)) addIfLeadsOut(search, path);
  else if (entry.isSymbolicLink() && WRITTEN_BY_GIT.test(entry.name)) addWrittenLink(search, path);
  // Tools such as git-svn keep files of their own in `.git`. A link among the shared ones is removed instead.
  if (entry.isSymbolicLink() && path.includes('/.git/', workspace.length) && !isGitShared(path))
    found.addAlone(path, 'repository');
}

/** Projects link their patches to each other. Any other file could be one that runs by itself. */
function addWrittenLink(search: Search, link: string): void {
  if (trace(link).end.endsWith('.patch')) addIfLeadsOut(search, link);
  else search.found.addLinksTo(link, 'instructions');
}

/** Adds the links to a file that an agent or git reads outside the sandbox, where nothing is hidden, if they lead out of reach. */
export function addIfLeadsOut({ found, workspace, isProtected }: Search, path: string): void {
  const { end, way } = trace(path);
  // The kernel follows a link whose path cannot be looked up here.
  const mayLeave = (each: string) => !isFaithful(each) || (!found.covers(each) && !isWithin(workspace, each));
  if (isProtected(end) || !found.covers(end) || way.some(mayLeave)) found.addLinksTo(path, 'instructions');
}

const gitMayAdd = ({ starts, workspace }: Search, directory: string): boolean =>
  starts.length > 0 && !directory.includes('/.git/', workspace.length) && !isIgnored(directory);

/** git enters each repository that it adds, and opencode has it add all that is not ignored, after every step. */
function findRepositories(top: string, toSearch: string[]): void {
  // A command can nest directories deeper than the stack allows.
  const waiting = [top];
  for (const directory of waiting) {
    const entries = list(directory);
    if (has(entries, '.git')) toSearch.push(directory);
    else if (!has(entries, '.gitignore') || !ignoresAll(directory))
      for (const entry of entries) if (entry.isDirectory()) waiting.push(`${directory}/${entry.name}`);
  }
}
