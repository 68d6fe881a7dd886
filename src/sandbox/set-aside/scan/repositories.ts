// What git would run or obey, if it were started in a repository.
import { dirname, join, relative } from 'node:path';
import { isInstalledOrBuilt } from '../../../files/passed-over.js';
import { absolute, isWithin } from '../../../files/paths.js';
import { commonOf } from '../../git/repository.js';
import type { SettingsFacts } from '../../git/settings-facts.js';
import { scriptsStartedBy } from '../../git/started-scripts.js';
import { fromHome } from '../../places.js';
import { trace } from '../../programs.js';
import { entriesOf, isFaithful, readText, realPath, statOf } from '../../safe-files.js';
import { list } from '../states.js';
import { addGitDirectory } from './git-directories.js';
import type { IndexFacts } from './index-facts.js';
import type { Search, Start } from './search.js';
import { addIfLeadsOut, walk, walkRepositories } from './walk.js';

/** How git's hooks are named. Not all counts where they lie at the workspace's top. */
const HOOK = /^(update|(pre|post|prepare|commit|applypatch|reference|proc|push|sendemail|fsmonitor|p4)-[a-z-]+)$/;

/** Adds a repository's settings, submodules and hooks. */
export function addRepository(search: Search, { root, gitDirectory: given }: Start): void {
  const { found } = search;
  const gitDirectory = given ?? found.pointers.get(join(root, '.git')) ?? join(root, '.git');
  const common = commonOf(gitDirectory);
  for (const each of [gitDirectory, common])
    if (found.covers(each) && realPath(each) === each && statOf(each)?.isDirectory()) addGitDirectory(search, each);

  const own = [join(common, 'config'), join(gitDirectory, 'config'), join(gitDirectory, 'config.worktree')];
  const facts = addSettings(search, own);
  for (const path of facts.flatMap((each) => each.refDirectories)) addRefDirectory(search, absolute(path, common));
  const trees = facts.flatMap((each) => each.trees);
  const tops = [root, ...trees.map((tree) => found.addWayToTree(absolute(tree, gitDirectory)))];
  // git reads no `.gitignore` above its working tree.
  for (const top of tops) if (top !== root && found.covers(top)) walkRepositories(search, top);
  // A directory can have a `.git`, and look like a git directory too.
  const { directories = [], submodules = [] } = found.repositories.get(root) ?? {};
  found.repositories.set(root, { directories: [...directories, gitDirectory, common], submodules });
  if (!found.attempt(() => addSubmodules(search, gitDirectory, tops, submodules)))
    found.add(join(gitDirectory, 'index'), 'repository');

  // git copies a commit's template to `COMMIT_EDITMSG`, which a command can read.
  const templates = new Set([...search.templates, ...facts.flatMap((each) => each.templates)]);
  for (const top of tops) for (const path of templates) addIfLeadsOut(search, absolute(fromHome(path), top));
  // It copies each file that resolves a conflict to `rr-cache`, which a command can read too.
  const conflicts = readText(join(gitDirectory, 'MERGE_RR'))?.match(/(?<=\t)[^\0]+/g) ?? [];
  for (const top of tops) for (const path of conflicts) addIfLeadsOut(search, join(top, path));

  addHooks(search, join(common, 'hooks'));
  const hooks = new Set([...search.hooks, ...facts.flatMap((each) => each.hooks)]);
  // Those of a bare repository, and of one that receives a push, start in the git directory.
  const hookTops = found.covers(gitDirectory) ? [...tops, gitDirectory] : tops;
  for (const top of hookTops) for (const path of hooks) if (path) addHooks(search, absolute(fromHome(path), top));
  const commands = new Set([...search.commands, ...facts.flatMap((each) => each.commands)]);
  for (const top of hookTops) for (const line of commands) addStartedScripts(search, line, top);
}

/** A script among dependencies is left out, since it changes with each install. */
function addStartedScripts({ found, workspace }: Search, line: string, top: string): void {
  for (const path of scriptsStartedBy(line, top))
    if (!isInstalledOrBuilt(relative(workspace, path))) found.addAllAt(path, 'script');
}

/** Refs that are kept apart are laid out as in a git directory, and git writes through the same links there. */
function addRefDirectory(search: Search, path: string): void {
  const top = search.found.addLinksTo(path, 'repository');
  if (!search.found.covers(top) || !statOf(top)?.isDirectory()) return;
  addGitDirectory(search, top);
  // With a reftable, a worktree's part has no `HEAD` by which it would be found.
  const worktrees = join(top, 'worktrees');
  for (const entry of statOf(worktrees)?.isDirectory() ? list(worktrees) : [])
    if (entry.isDirectory()) addGitDirectory(search, join(worktrees, entry.name));
}

/** Adds a repository's own files of settings and those that are included, and tells what they say. */
export function addSettings({ found, workspace, included, settingsIn }: Search, own: string[]): SettingsFacts[] {
  const facts = new Map<string, SettingsFacts>();
  const files = [...own, ...included];
  const queue = new Set(files);
  for (const file of queue) {
    const end = found.addAllAt(file, own.includes(file) ? 'repository' : 'script');
    // A relative include starts at the file's directory as it was named, even if the file is a link.
    const key = `${realPath(dirname(file))}\0${end}`;
    if (facts.has(key) || !(isWithin(end, workspace) || files.includes(end))) continue;
    const said = settingsIn(file);
    facts.set(key, said);
    found.settings.add(end);
    for (const each of said.included) queue.add(each);
  }
  return [...facts.values()];
}

/** `git status` enters every repository that an index names, even one among dependencies, and runs its hooks. */
function addSubmodules(search: Search, gitDirectory: string, tops: string[], entered: string[]): void {
  const { found, indexIn } = search;
  const index = indexIn(gitDirectory);
  const submodules = tops.flatMap((top) => index.submodules.map((name) => join(top, name)));
  if (!index.isChecked || !submodules.every(isFaithful)) found.add(join(gitDirectory, 'index'), 'repository');
  for (const name of index.suspectParts) found.add(join(gitDirectory, name), 'repository');
  // `git grep` follows a link to one, and so does all of an older git.
  for (const path of submodules.map((each) => found.addWayToTree(each))) {
    if (!found.covers(path) || realPath(path) !== path) continue;
    entered.push(path);
    walk(search, path);
  }
  for (const top of tops) addUnignored(search, top, index);
  for (const top of tops) for (const name of index.directories) addTrackedDirectory(search, join(top, name));
}

/** `git commit .`, `git add --renormalize`, `git rm` and `git mergetool` follow a link on the way to a tracked file. */
function addTrackedDirectory(search: Search, path: string): void {
  const { found, visited, isProtected } = search;
  if (visited.forFiles.has(path) || !found.covers(path)) return;
  const first = firstNonDirectory(search, path);
  if (!first) return;
  if (!isFaithful(first)) found.addAlone(first, 'instructions');
  if (!statOf(first)?.isSymbolicLink()) return;
  addIfLeadsOut(search, path);
  // Whoever enters the directory by its usual name would have git obey a repository that nobody has looked for.
  const isUnsearched = (each: string) =>
    found.covers(each) && !visited.forFiles.has(each) && statOf(each)?.isDirectory();
  if (trace(first).way.some(isUnsearched)) found.addLinksTo(first, 'instructions');
  const end = realPath(path);
  if (end && found.covers(end) && list(end).some(({ name }) => isProtected(join(end, name))))
    found.addLinksTo(path, 'instructions');
}

function firstNonDirectory({ workspace, visited }: Search, path: string): string | undefined {
  let reached = workspace;
  for (const name of relative(workspace, path).split('/')) {
    reached = join(reached, name);
    if (!visited.forFiles.has(reached) && !statOf(reached)?.isDirectory()) return reached;
  }
  return undefined;
}

/** Adds the repositories that git would add because of what its index holds, although a `.gitignore` covers them. */
function addUnignored(search: Search, top: string, { outOfSight, ignoreFiles }: IndexFacts): void {
  const { found, workspace } = search;
  const missing = ignoreFiles.map((name) => join(top, name)).filter((file) => !statOf(file));
  const places = [
    ...withoutPlainFiles(top, outOfSight),
    ...missing.map((file) => (isWithin(workspace, dirname(file)) ? workspace : dirname(file))),
  ];
  for (const path of places)
    if (statOf(path)?.isDirectory() && found.covers(path) && realPath(path) === path) walkRepositories(search, path);
}

/** One listing of a directory is much quicker than a look at each of its files. */
function withoutPlainFiles(top: string, names: string[]): string[] {
  const directories = new Set(names.map((name) => name.slice(0, name.lastIndexOf('/') + 1)));
  const filesIn = (directory: string) =>
    entriesOf(join(top, directory)).flatMap((entry) =>
      entry.isFile() && isFaithful(entry.name) ? directory + entry.name : [],
    );
  const files = new Set([...directories].flatMap(filesIn));
  return names.flatMap((name) => (files.has(name) ? [] : join(top, name)));
}

/** A hook is often a link to a tracked script, and so is the whole directory. */
function addHooks({ found, workspace }: Search, directory: string): void {
  const end = found.addLinksTo(directory, 'script');
  for (const entry of found.covers(end) ? list(end) : entriesOf(end)) {
    const mayBeHook =
      end === workspace ? HOOK.test(entry.name) && !entry.isDirectory() : !entry.name.endsWith('.sample');
    const counts = mayBeHook && (found.covers(end) || entry.isSymbolicLink());
    if (counts) found.addAllAt(join(end, entry.name), 'script');
  }
}
