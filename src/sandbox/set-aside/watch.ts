import { basename, dirname, join } from 'node:path';
import { messageOf } from '../../core/errors.js';
import { GIT_SHARED } from '../../undo/git/layout.js';
import type { Directories } from '../directories.js';
import { uncachedIndex } from '../git/index-file.js';
import { removeForgedPackLists } from '../git/pack-lists.js';
import { removePlanted } from '../git/planted-links.js';
import { findRepository, type Repository } from '../git/repository.js';
import type { Git } from '../git/run.js';
import { NO_FACTS, settingsFacts } from '../git/settings-facts.js';
import type { UserSettings } from '../git/user-settings.js';
import { isPlaceholderHead } from '../placeholders.js';
import type { TrustedPrograms } from '../programs.js';
import { type FileState, readState } from '../safe-files.js';
import { isAlternates } from './alternates.js';
import { type Baseline, Baselines } from './baseline.js';
import type { Change, Spares } from './change.js';
import { type Comparison, changesIn, isDrawnIn, isSheltered, type WatchContext } from './compare.js';
import { isConfig, withNewFormats } from './git-config.js';
import type { KnownVersions } from './known-versions.js';
import { directoriesOnPath } from './on-path.js';
import { putBack, putFile } from './put-back.js';
import type { Findings } from './scan/findings.js';
import { scan } from './scan/index.js';
import { indexFacts } from './scan/index-facts.js';
import type { ScanOptions } from './scan/search.js';
import { isStillSealed } from './sealed.js';
import { isSameState, isSummary } from './states.js';
import { autostashIn, moveAutostash, removeStrayRefs } from './table-refs.js';

/** A background process can go on making new links, and to remove one uncovers nothing. */
const MOST_LOOKS = 20;

/** The parts of a git directory in which git makes no link, and would read, write or delete through one. */
const WITHOUT_LINKS = [...GIT_SHARED, 'worktrees', 'lost-found', 'NOTES_MERGE_WORKTREE'];

/** A command's own `config` or `alternates` stays if it does no harm where it is, which must not make it a known version elsewhere. */
const withoutConfigs = (files: Map<string, FileState>) =>
  [...files].filter(([path]) => !isConfig(path) && !isAlternates(path));

const everyGitDirectory = (found: Findings) => new Set([...found.ownGitDirectories, ...found.gitDirectories]);

function decidesWhatCounts({ path, before, after }: Change, { settings, pointers }: Findings): boolean {
  return 'link' in after || (before !== undefined && 'link' in before) || settings.has(path) || pointers.has(path);
}

/** How the files stand once the changes are taken back. A later look would take in what a background process has just written again. */
function without(changes: Change[], comparison: Comparison): Omit<Baseline, 'at'> {
  const { baseline, now } = comparison;
  const { files, pointers, hardLinks, programs } = now;
  for (const path of files.keys()) if (isDrawnIn(comparison, path)) files.delete(path);
  for (const { path, before } of changes) {
    if (before) files.set(path, before);
    else files.delete(path);
    pointers.set(path, baseline.pointers.get(path));
  }
  const sealed = new Map([...(baseline.sealed ?? [])].filter(([path]) => isStillSealed(baseline.sealed, path)));
  // The look may have missed one, which would then pass for new.
  for (const [path, state] of baseline.files) if (sealed.has(path)) files.set(path, state);
  return { files, pointers, hardLinks, programs, sealed };
}

/** Notices the files that run by themselves and that a command has made or changed, and takes them back. */
export class SelfRunningFiles {
  readonly #context: WatchContext;
  readonly #options: ScanOptions;
  readonly #baselines: Baselines;
  readonly #putBack: (change: Change) => void;
  readonly #isInherited: boolean;
  readonly #say: (message: string) => void;
  /** Those that reftables held before the command. */
  readonly #autostashes = new Set<string | undefined>();
  #baseline: Baseline;
  /** Whether the last review saw and took back all that there was. */
  #isComplete = true;

  constructor(
    { directories, programs, say }: { directories: Directories; programs: TrustedPrograms; say(message: string): void },
    guard: { git: Git; settings: UserSettings; repository: Repository | undefined; versions: KnownVersions },
    isProtected: (path: string) => boolean,
  ) {
    const { workspace, workspaceState } = directories;
    const { git, settings, repository, versions } = guard;
    this.#context = { git, workspace, workspaceState, repository, versions, isProtected };
    this.#say = say;
    this.#putBack = (change) => {
      const hiding = isProtected(change.path) ? workspaceState : undefined;
      if (!putBack(change, { workspace, hiding }, say)) this.#isComplete = false;
    };
    this.#options = {
      workspace,
      repository,
      ownGitDirectory: settings.trust.isTrusted ? repository?.common : undefined,
      included: settings.included,
      hooks: settings.every('core.hookspath'),
      commands: settings.commands,
      templates: settings.every('commit.template'),
      onPath: directoriesOnPath(workspace, programs.directories),
      isProtected,
      repositoryAround: (directory) => findRepository(this.#context, directory),
      settingsIn: (file) => settingsFacts(this.#context, file) ?? NO_FACTS,
      indexIn: (gitDirectory) => indexFacts(git, workspaceState, gitDirectory),
    };
    this.#baselines = new Baselines(directories);
    this.#baseline = this.#baselines.begin(() => {
      const found = scan(this.#options);
      for (const each of everyGitDirectory(found)) found.attempt(() => this.#autostashes.add(autostashIn(git, each)));
      return found;
    }, isProtected);
    this.#isInherited = 'control' in this.#baseline;
    versions.begin(settings, programs, withoutConfigs(this.#baseline.files));
  }

  /** Puts back what was there at the last look, and gives the changes to ask about. */
  async takeBack(isSpared: Spares): Promise<Change[]> {
    const at = Date.now();
    this.#isComplete = true;
    let look = this.#look();
    const earliest = look;
    earliest.now.attempt(() => this.#rememberReplaced(earliest));
    let changes = await changesIn(look, isSpared);
    const first: Change[] = [];
    const formats = new Map<string, FileState | undefined>();
    for (let looks = 1; ; looks++) {
      // To put one of these back can bring another to light.
      const next = changes.filter(
        (each) => decidesWhatCounts(each, look.now) && !first.some(({ path }) => path === each.path),
      );
      if (!next.some(({ before }) => before || looks < MOST_LOOKS)) break;
      for (const change of next) this.#putBack(change);
      // Before the next look, which must read each repository as git will.
      for (const change of next) look.now.attempt(() => formats.set(change.path, this.#keepFormats(change, look)));
      first.push(...next);
      look = this.#look();
      changes = await changesIn(look, isSpared);
    }
    this.#separateHardLinks(look);
    for (const change of changes) this.#putBack(change);
    const { now } = look;
    this.#removePlantedLinks(now);
    for (const directory of now.gitDirectories) now.attempt(() => this.#dropIndexCaches(directory));
    this.#clearTables(now);

    if (now.errors.length === 0) {
      this.#baseline = { at, ...without(changes, look) };
      now.attempt(() => this.#baselines.keep(this.#baseline));
    }
    if (now.errors.length > 0) {
      this.#isComplete = false;
      this.#say(
        `The check of the workspace is not complete, and the next command repeats it: ${messageOf(now.errors[0])}`,
      );
    }
    const later = changes.filter(({ path, after }) => !isSameState(formats.get(path), after));
    return [...new Map([...first, ...later].map((change) => [change.path, change])).values()].filter(
      ({ path, after }) => !isSummary(after) && !isPlaceholderHead(path, after),
    );
  }

  /** A command that never ran passes on a baseline that it took over, and so does one whose review was not complete. */
  end(hasRun: boolean): void {
    if (hasRun ? this.#isComplete : !this.#isInherited) this.#baselines.release();
  }

  #look(): Comparison {
    return { ...this.#context, baseline: this.#baseline, now: scan(this.#options) };
  }

  /** A repository whose settings were taken back keeps its formats. Gives what was written in their place. */
  #keepFormats(change: Change, { baseline, now }: Comparison): FileState | undefined {
    const { path, reason, before } = change;
    const isOwnConfig = reason === 'repository' && basename(path) === 'config' && now.gitDirectories.has(dirname(path));
    if (!isOwnConfig || baseline.files.get(path) !== before || !isSameState(before, readState(path))) return undefined;
    const formats = withNewFormats(this.#context.git, change);
    if (formats) putFile(path, formats);
    return formats;
  }

  /** What was there may come back, as after `git stash`. */
  #rememberReplaced({ versions, baseline, now }: Comparison): void {
    versions.accept(withoutConfigs(baseline.files).filter(([path, state]) => !isSameState(state, now.files.get(path))));
  }

  /** Through a second name, a later command could write a file that it sees read-only or copied, and that is spared for that. */
  #separateHardLinks(look: Comparison): void {
    const { baseline, now } = look;
    for (const [path, links] of now.hardLinks) {
      const state = now.files.get(path) as FileState;
      if (links === baseline.hardLinks.get(path) || isSummary(state) || isDrawnIn(look, path)) continue;
      this.#putBack({ path, reason: now.reasonFor(path), before: state, after: state });
      now.hardLinks.delete(path);
    }
  }

  /** git makes them anew, so nobody is asked. */
  #dropIndexCaches(gitDirectory: string): void {
    const file = join(gitDirectory, 'index');
    if (isSheltered(this.#context, file)) return;
    const index = uncachedIndex(this.#context.git, gitDirectory);
    if (index) putFile(file, index);
  }

  #clearTables(found: Findings): void {
    const { git } = this.#context;
    const writable = new Set([...everyGitDirectory(found)].filter((each) => !isSheltered(this.#context, each)));
    for (const directory of writable) found.attempt(() => removeStrayRefs(git, directory));
    for (const directory of writable)
      found.attempt(() => {
        const stash = autostashIn(git, directory);
        if (stash === undefined || this.#autostashes.has(stash)) return;
        moveAutostash(git, directory, stash, writable);
        this.#say(
          `What the merge stashed will not come back by itself. After the merge, run: git stash apply ${stash}`,
        );
      });
  }

  #removePlantedLinks(found: Findings): void {
    for (const directory of found.gitDirectories) {
      for (const part of WITHOUT_LINKS)
        if (!isSheltered(this.#context, join(directory, part))) found.attempt(() => removePlanted(directory, part));
      if (!isSheltered(this.#context, directory)) found.attempt(() => removeForgedPackLists(directory));
    }
  }
}
