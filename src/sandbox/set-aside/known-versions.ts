import { hash } from 'node:crypto';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { isWithin } from '../../files/paths.js';
import { ifPresent } from '../../util/system-errors.js';
import type { Directories } from '../directories.js';
import { findRepository } from '../git/repository.js';
import type { Git } from '../git/run.js';
import type { UserSettings } from '../git/user-settings.js';
import { fromHome } from '../places.js';
import type { TrustedPrograms } from '../programs.js';
import { type FileState, filesUnder, LARGEST_TEXT, readState, realPath, statOf } from '../safe-files.js';
import type { Change } from './change.js';
import { isInHistory } from './history.js';
import { runsAtTop } from './names.js';
import { contentOf } from './states.js';

/** Older lines are dropped, so that the files stay small. */
const MOST_LINES = 20_000;

const linesOf = (file: string) => ifPresent(() => readFileSync(file, 'utf8').split('\n').filter(Boolean)) ?? [];

function addLines(file: string, lines: Iterable<string>): void {
  const kept = new Set(linesOf(file));
  const added = [...new Set(lines)].filter((line) => !kept.has(line));
  if (kept.size + added.length > MOST_LINES)
    writeFileSync(file, `${[...kept, ...added].slice(-MOST_LINES).join('\n')}\n`);
  else if (added.length > 0) appendFileSync(file, `${added.join('\n')}\n`);
}

const fingerprintOf = (name: string, state: FileState): string =>
  hash('sha256', Buffer.concat([Buffer.from(`${name} ${'link' in state}\0`), contentOf(state)]));

/** The versions of files that no sandboxed command made up: from before the session, from a remote, or approved. */
export class KnownVersions {
  readonly #git: Git;
  readonly #workspace: string;
  readonly #state: string;
  readonly #atStart: string;
  readonly #fetched: string;
  readonly #fetchedElsewhere: string;
  readonly #accepted: string;

  constructor(git: Git, { workspace, sessionState, workspaceState }: Directories) {
    this.#git = git;
    this.#workspace = workspace;
    this.#state = workspaceState;
    this.#atStart = join(sessionState, 'commits-at-start');
    this.#fetched = join(workspaceState, 'commits-fetched');
    this.#fetchedElsewhere = join(workspaceState, 'commits-fetched-elsewhere');
    this.#accepted = join(workspaceState, 'versions-accepted');
  }

  /** The session's first command records what was there before it. */
  begin(settings: UserSettings, programs: TrustedPrograms, files: Iterable<[string, FileState]>): void {
    if (statOf(this.#atStart)) return;
    writeFileSync(this.#atStart, settings.tips().join('\n'));
    this.accept([...files, ...templateHooks(settings, programs)]);
  }

  /** `isOwn` says that they came from a remote of the workspace's repository. */
  addFetched(tips: Set<string>, isOwn: boolean): void {
    addLines(this.#fetched, tips);
    if (!isOwn) addLines(this.#fetchedElsewhere, tips);
  }

  accept(files: Iterable<[string, FileState]>): void {
    addLines(
      this.#accepted,
      [...files].flatMap(([path, state]) => [path, basename(path)].map((name) => fingerprintOf(name, state))),
    );
  }

  has(path: string, state: FileState, reason?: Change['reason']): boolean {
    // Directories are moved and copied in ordinary work. At the top, an example or a fixture would come into force,
    // and a relative link that counts for its target would get another.
    const needsSamePath =
      runsAtTop(path.slice(this.#workspace.length)) ||
      (reason === 'instructions' && 'link' in state && !isAbsolute(state.link));
    const fingerprint = fingerprintOf(needsSamePath ? path : basename(path), state);
    return linesOf(this.#accepted).includes(fingerprint) || this.#isInHistory(path, state, needsSamePath);
  }

  #isInHistory(path: string, state: FileState, needsSamePath: boolean): boolean {
    const repository = findRepository({ git: this.#git, workspaceState: this.#state }, dirname(path));
    // To wait again for each file would leave them all in place.
    if (!repository || this.#git.hasHung) return false;
    // A command can clone the workspace's own history to any directory, which moves each path in it.
    const isShifted = needsSamePath && !isWithin(this.#workspace, repository.root);
    const tips = (isShifted ? [this.#fetchedElsewhere] : [this.#atStart, this.#fetched]).flatMap(linesOf);
    return isInHistory(this.#git, repository, tips, path, state);
  }
}

/** git copies these into each repository that it makes. */
function templateHooks(settings: UserSettings, programs: TrustedPrograms): [string, FileState][] {
  const template = fromHome(process.env.GIT_TEMPLATE_DIR ?? settings.get('init.templatedir') ?? '');
  const hooks = isAbsolute(template) && !programs.mayBeWritten(`${template}/hooks`) && realPath(`${template}/hooks`);
  return (hooks ? filesUnder(hooks) : []).flatMap((path) => {
    const state = readState(path, LARGEST_TEXT);
    return state && !programs.mayBeWritten(path) ? [[path, state]] : [];
  });
}
