// Which of the watched files have changed in a way that must be taken back.
import { basename, dirname, join, resolve } from 'node:path';
import { isWithin } from '../../files/paths.js';
import { hasChosen } from '../git/chosen-remotes.js';
import { parseConfig } from '../git/config.js';
import { commonOf, gitDirectoriesIn, liesIn } from '../git/repository.js';
import { settingsFacts } from '../git/settings-facts.js';
import { isPlaceholderMarker } from '../placeholders.js';
import { isFaithful, readText, realPath } from '../safe-files.js';
import { borrowsOnlyVetted, isAlternates } from './alternates.js';
import type { Baseline } from './baseline.js';
import type { Change, Spares } from './change.js';
import { admitConfig, type ConfigContext, isConfig } from './git-config.js';
import type { KnownVersions } from './known-versions.js';
import { runsByItself } from './names.js';
import type { Findings } from './scan/findings.js';
import { isStillSealed } from './sealed.js';
import { contentOf, isSameState, isSummary } from './states.js';
import { setsOnlyData } from './variables.js';

export interface WatchContext extends ConfigContext {
  versions: KnownVersions;
  /** Whether the command sees a path hidden or read-only. */
  isProtected(path: string): boolean;
}

export interface Comparison extends WatchContext {
  baseline: Baseline;
  now: Findings;
}

export async function changesIn(comparison: Comparison, isSpared: Spares): Promise<Change[]> {
  const { baseline, now } = comparison;
  const changes: Change[] = [];
  const submodules = comparison.repository ? now.submodulesBelow(comparison.repository.root) : [];
  for (const [path, after] of now.files) {
    if (isDrawnIn(comparison, path)) continue;
    const change = { path, reason: now.reasonFor(path), before: baseline.files.get(path), after };
    if (!isSameState(change.before, after) && !isStillSealed(baseline.sealed, path)) {
      // In this order, since `steersFetch` reads what `admit` records.
      const mayStay = admit(comparison, change) && !steersFetch(comparison, change, submodules);
      if (!mayStay && !(await isSpared(change, baseline.at))) changes.push(change);
    } else if (
      (mayLeadElsewhere(comparison, path) && !leadsToVetted(comparison, path)) ||
      inheritsTree(comparison, path) ||
      steersFetch(comparison, change, submodules)
    ) {
      changes.push({ ...change, before: undefined });
    }
  }
  return changes;
}

/** A command can make a hidden or read-only file count, as by naming it as a hook. To take that back would remove it. */
export const isDrawnIn = (comparison: Comparison, path: string): boolean =>
  !comparison.baseline.files.has(path) && isSheltered(comparison, path);

/** Not one that counts by its name, or lies in a `.git`: another command may have made it before it was hidden. */
export function isSheltered({ workspace, isProtected }: WatchContext, path: string): boolean {
  const name = path.slice(workspace.length);
  return isProtected(path) && !runsByItself(name, true) && !/\/\.git(\/|$)/.test(name);
}

/** Whether they are a submodule's settings, with a remote that a command chose and no person has seen. */
function steersFetch(comparison: Comparison, { path, after }: Change, submodules: string[]): boolean {
  const { git, workspaceState, versions, isProtected } = comparison;
  if (!isConfig(path) || !submodules.some((each) => isWithin(path, each)) || isProtected(path)) return false;
  try {
    const read = () => parseConfig(git, contentOf(after).toString());
    return hasChosen(workspaceState, path, read) && !versions.has(path, after);
  } catch {
    // As on a full disk. The person is asked instead.
    return true;
  }
}

/** Lets a change stay if it shows no harm, and says whether it did. A change to git's settings leaves a record. */
function admit(comparison: Comparison, change: Change): boolean {
  const { now, versions } = comparison;
  const { path, reason, after } = change;
  const name = basename(path);
  try {
    if (reason === 'variables' && setsOnlyData(change)) return true;
    if (isSummary(after)) return false;
    // A known link is harmless by itself, but would take the working tree with it.
    if ('link' in after && now.waysToTrees.has(path)) return false;
    if (isPlaceholderMarker(path, after)) return true;
    if (reason === 'repository' && isAlternates(path) && 'bytes' in after)
      return borrowsOnlyVetted(comparison, path, after.bytes.toString()) || versions.has(path, after);
    if (name !== '.git' && !now.gitDirectories.has(dirname(path))) return versions.has(path, after, reason);
    // A text can be harmless to git, and a program to a shell.
    if ('link' in after || (reason === 'script' && !versions.has(path, after))) return false;
    if (name === '.git' || name === 'commondir')
      return leadsToVetted(comparison, path) && !inheritsTree(comparison, path);
    return isConfig(path) && admitConfig(comparison, change);
  } catch {
    // As on a full disk. The person is asked instead.
    return false;
  }
}

/** A pointer that is as it was can lead elsewhere through a link, or among the shared refs, where nothing is searched. */
function mayLeadElsewhere({ baseline, now, repository }: Comparison, pointer: string): boolean {
  const target = now.pointers.get(pointer);
  if (!target) return false;
  if (target !== baseline.pointers.get(pointer)) return true;
  return !!repository && isWithin(target, repository.common);
}

/** Whether it leads to a git directory whose settings are watched, or out of reach. */
function leadsToVetted(comparison: Comparison, pointer: string): boolean {
  const { baseline, now, repository } = comparison;
  const target = now.pointers.get(pointer);
  if (target === undefined || !isFaithful(target)) return false;
  if (now.gitDirectories.has(target))
    return ![...now.files.keys()].some((path) => isWithin(path, target) && isDrawnIn(comparison, path));
  const common = repository?.common;
  // First, so that no settings are read in a directory of the command's choosing.
  if (!common || !gitDirectoriesIn(common).some(({ name }) => join(common, name) === target)) return false;
  return target === baseline.pointers.get(pointer) || !worksOutside(comparison, target);
}

/**
 * With `extensions.worktreeConfig`, a linked worktree obeys the shared `core.worktree`, and starts that path at its own git
 * directory. It then ends elsewhere than where it was checked. Says whether a pointer has come to lead to such a worktree.
 */
function inheritsTree({ git, baseline, now }: Comparison, pointer: string): boolean {
  const target = now.pointers.get(pointer);
  if (!target) return false;
  const gitDirectory = basename(pointer) === 'commondir' ? dirname(pointer) : target;
  const common = commonOf(gitDirectory);
  if (common === gitDirectory) return false;
  const file = join(common, 'config');
  const config = now.files.get(file);
  const isAsBefore = !config || isSameState(baseline.files.get(file), config);
  if (isAsBefore && target === baseline.pointers.get(pointer)) return false;
  const text = readText(realPath(file) ?? file) ?? '';
  const settings = /worktreeconfig/i.test(text) ? parseConfig(git, text) : undefined;
  return !!settings?.has('extensions.worktreeconfig') && settings.has('core.worktree');
}

/** git reads and writes the tree that a git directory names, wherever it was started. That can be another worktree's submodule. */
function worksOutside(context: WatchContext, gitDirectory: string): boolean {
  // `git sparse-checkout` moves the setting to the second.
  return ['config', 'config.worktree'].some((file) => {
    const trees = settingsFacts(context, join(gitDirectory, file))?.trees;
    return !trees || trees.some((tree) => !liesIn(resolve(gitDirectory, tree), context.workspace));
  });
}
