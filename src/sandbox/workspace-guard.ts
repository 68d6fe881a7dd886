import { dirname, relative } from 'node:path';
import { messageOf } from '../core/errors.js';
import { isWithin } from '../files/paths.js';
import type { Host } from '../hosts/host.js';
import { sleep } from '../util/timeout.js';
import { AgentSettings } from './agent-settings.js';
import type { Substitute } from './confinement.js';
import type { Directories } from './directories.js';
import { PrivateCopy, type SyncOptions } from './git/private-copy.js';
import { findRepository, type Repository } from './git/repository.js';
import { Git } from './git/run.js';
import { KeptInside } from './git/sync-files.js';
import { UserSettings } from './git/user-settings.js';
import { isWithinAny, type TrustedPrograms } from './programs.js';
import { readState } from './safe-files.js';
import type { Change, Spares } from './set-aside/change.js';
import { KnownVersions } from './set-aside/known-versions.js';
import { putFile } from './set-aside/put-back.js';
import { SelfRunningFiles } from './set-aside/watch.js';

const SYNC_TRIES = 20;

interface Setting {
  directories: Directories;
  programs: TrustedPrograms;
  writable: string[];
  canMount: boolean;
  host: Host | undefined;
  say(message: string): void;
}

/** Keeps one command from leaving anything in the workspace that would run outside by itself. */
export class WorkspaceGuard {
  readonly git: Git;
  readonly repository: Repository | undefined;
  readonly settings: UserSettings;
  readonly privateCopy: PrivateCopy | undefined;
  readonly versions: KnownVersions;
  readonly agent: AgentSettings;
  readonly #setting: Setting;
  #isReviewed = false;
  #files: SelfRunningFiles | undefined;

  constructor(setting: Setting) {
    const { directories, programs, writable, canMount, host } = setting;
    this.#setting = setting;
    this.git = new Git(programs, directories.control);
    this.repository = findRepository(
      { git: this.git, workspaceState: directories.workspaceState },
      directories.workspace,
    );
    this.settings = new UserSettings(this.git, directories, this.repository, writable);
    this.privateCopy =
      this.repository && canMount ? new PrivateCopy(this.git, this.repository, directories.workspace) : undefined;
    this.versions = new KnownVersions(this.git, directories);
    this.agent = new AgentSettings(host, directories);
  }

  /** Sets up what the command sees in place of git's and the agent's settings. */
  async protect(hidden: string[]): Promise<void> {
    this.settings.trust.begin();
    await this.syncGit({ hidden });
    await this.agent.protect(this.repository, this.#setting.writable, this.#setting.canMount);
  }

  /** Notes how the files that run by themselves stand. It follows `protect`, and the command waits for it. */
  watch(isProtected: (path: string) => boolean): void {
    this.#files = new SelfRunningFiles(this.#setting, this, isProtected);
  }

  /** Tries for a while, since git outside may hold a lock. */
  async syncGit(options?: SyncOptions): Promise<void> {
    for (let tries = 1; this.privateCopy; tries++) {
      const errors = await this.privateCopy.sync(options);
      const kept = errors.find((each) => each instanceof KeptInside);
      if (kept && options?.ended && tries === 1) this.#setting.say(messageOf(kept));
      const error = errors.find((each) => !(each instanceof KeptInside));
      if (error === undefined) return;
      if (tries === SYNC_TRIES)
        return this.#setting.say(`git's state differs inside and outside the sandbox, for now: ${messageOf(error)}`);
      await sleep(50);
    }
  }

  /** Settles what the command has done so far, and gives the files to ask about. */
  async review(wasApproved: Spares): Promise<Change[]> {
    const { directories, say } = this.#setting;
    // Whatever becomes of git, the files are looked at.
    await this.syncGit({ ended: true }).catch((error) =>
      say(`git's state could not be copied out: ${messageOf(error)}`),
    );
    const isNotOurs: Spares = async (change, since) => this.#isOutOfReach(change.path) || wasApproved(change, since);
    this.#isReviewed = false;
    const setAside = (await this.#files?.takeBack(isNotOurs)) ?? [];
    this.#isReviewed = true;
    for (const [path, after] of this.agent.changes()) {
      if (this.agent.isFixed(path))
        say(`${relative(directories.workspace, path)} is read-only in the sandbox, so it is as it was.`);
      else if (!after || this.versions.has(path, after)) putFile(path, after);
      else setAside.push({ path, reason: 'script', before: readState(path), after });
    }
    return setAside;
  }

  /** The running agent may change its own settings meanwhile, in a directory that the command sees read-only or copied. */
  #isOutOfReach(path: string): boolean {
    const { readOnly, substitutes } = this.agent;
    const isWritten = ({ path, source, writable }: Substitute) => path === source && writable;
    const nearest = substitutes.findLast((each) => isWithin(path, each.path));
    return nearest ? !isWritten(nearest) : isWithinAny(dirname(path), readOnly);
  }

  /** What a command has done and nobody has reviewed is left to the next one's review. */
  async end(hasRun: boolean): Promise<void> {
    if (this.#isReviewed || !hasRun) this.#files?.end(hasRun);
    this.settings.trust.end({ hasRun, isReviewed: this.#isReviewed });
    await this.agent.release();
  }
}
