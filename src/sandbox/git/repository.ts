import { dirname, join, resolve } from 'node:path';
import { isWithin } from '../../files/paths.js';
import { trace } from '../programs.js';
import { entriesOf, isFaithful, readText, realHome, realPath, statOf } from '../safe-files.js';
import { type FactsReader, treeSetIn } from './settings-facts.js';

export interface Repository {
  /** The top of the working tree. */
  root: string;
  /** This working tree's own git directory. */
  gitDirectory: string;
  /** The one that has the objects and the configuration. It differs in a linked worktree. */
  common: string;
}

/** Whether git reads it back as written. Before the fix for CVE-2025-48384, its settings lose a carriage return at the end. */
export const isPlainPath = (path: string): boolean => isFaithful(path) && !/\p{Cc}/u.test(path);

/** The path in a one-line file such as `commondir`, read as git reads it. */
export function pathIn(file: string, prefix = ''): string | undefined {
  const line = readText(file)?.replace(/[\r\n]{1,2}$/, '');
  if (!line?.startsWith(prefix) || !isPlainPath(line)) return undefined;
  const target = line.slice(prefix.length);
  // Not `resolve`, which would drop a link that `..` follows.
  return target.startsWith('/') ? target : `${dirname(file)}/${target}`;
}

/** Where such a file points. */
export function pointerIn(file: string, prefix = ''): string | undefined {
  const path = pathIn(file, prefix);
  return path && realPath(path);
}

export const commonOf = (gitDirectory: string): string => pointerIn(join(gitDirectory, 'commondir')) ?? gitDirectory;

const isGitDirectory = (path: string) => statOf(join(path, 'HEAD')) && statOf(join(path, 'objects'))?.isDirectory();

/** A `.git` file can be planted, so it counts only if the directory that it names points back at it. */
function linkedRepository(reader: FactsReader, root: string): Repository | undefined {
  const gitDirectory = pointerIn(join(root, '.git'), 'gitdir: ');
  if (!gitDirectory) return undefined;
  const common = dirname(dirname(gitDirectory));
  const isWorktree =
    pointerIn(join(gitDirectory, 'gitdir')) === join(root, '.git') &&
    pointerIn(join(gitDirectory, 'commondir')) === common;
  if (isWorktree && isGitDirectory(common)) return { root, gitDirectory, common };
  const tree = treeSetIn(reader, gitDirectory);
  const isSubmodule = tree !== undefined && resolve(gitDirectory, tree) === root && isGitDirectory(gitDirectory);
  return isSubmodule ? { root, gitDirectory, common: gitDirectory } : undefined;
}

/** The repository that a workspace is in, unless that takes in the whole home directory. */
export function findRepository(reader: FactsReader, directory: string): Repository | undefined {
  if (directory === '/' || isWithin(realHome(), directory)) return undefined;
  const common = join(directory, '.git');
  const stats = statOf(common);
  if (!stats) return findRepository(reader, dirname(directory));
  if (!stats.isDirectory()) return linkedRepository(reader, directory);
  return isGitDirectory(common) ? { root: directory, gitDirectory: common, common } : undefined;
}

/** A git directory, by its path from the outermost. A linked one belongs to a worktree, and has no objects. */
export interface GitDirectory {
  name: string;
  linked: boolean;
}

/** A git directory, and those of its worktrees and submodules. */
export function gitDirectoriesIn(top: string, name = '.'): GitDirectory[] {
  const children = (path: string) =>
    statOf(join(top, path))?.isDirectory()
      ? entriesOf(join(top, path)).flatMap((entry) => (entry.isDirectory() ? join(path, entry.name) : []))
      : [];
  const hasHead = (path: string) => statOf(join(top, path, 'HEAD'))?.isFile();
  const worktrees = children(join(name, 'worktrees')).filter(hasHead);
  // Each worktree has its own clone of a submodule.
  const [modules, waiting] = [[] as string[], [name, ...worktrees].map((each) => join(each, 'modules'))];
  // A command can nest directories deeper than the stack allows.
  for (const path of waiting) for (const child of children(path)) (hasHead(child) ? modules : waiting).push(child);
  return [
    { name, linked: false },
    ...worktrees.map((path) => ({ name: path, linked: true })),
    ...modules.flatMap((path) => gitDirectoriesIn(top, path)),
  ];
}

/** Whether it is in the workspace, by a way without links. Even a link of the user's own can lead out. */
export const liesIn = (tree: string, workspace: string): boolean =>
  isWithin(tree, workspace) && isFaithful(tree) && trace(tree).end === tree;

/**
 * Whether a command may make it a repository's working tree. In a git directory, a checkout would write hooks and
 * settings. `common` is the workspace's own, which can have any name.
 */
export const mayBeWorkingTree = (tree: string, workspace: string, common: string | undefined): boolean =>
  liesIn(tree, workspace) &&
  isPlainPath(tree.slice(workspace.length)) &&
  !/\/\.git(\/|$)/i.test(tree.slice(workspace.length)) &&
  !(common && isWithin(tree, common));
