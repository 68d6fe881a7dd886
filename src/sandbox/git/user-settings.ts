import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { wordsIn } from '../programs.js';
import { readText } from '../safe-files.js';
import { editConfig, type Settings } from './config.js';
import { withoutStoring } from './credential-helpers.js';
import { objectsOnly } from './object-links.js';
import { readSettings, type SettingsBySource } from './read-settings.js';
import { type Remote, remoteSettings, remotesIn } from './remotes.js';
import type { Repository } from './repository.js';
import { RepositoryTrust } from './repository-trust.js';
import type { Git } from './run.js';
import { commandsIn } from './started-scripts.js';
import { linkTables } from './table-lists.js';

/** The settings that say how objects and refs are stored. */
const FORMAT = ['core.repositoryformatversion', 'extensions.objectformat', 'extensions.refstorage'];
/** The settings that decide how a transfer is made. */
const OF_TRANSFERS = /^(core\.sshcommand|ssh\.variant|credential\..*|http\..*|url\..*)$/;
const NAMES_FILES = /^(core\.(sshcommand|askpass)|credential\.(.+\.)?helper|http\..*)$/;

const MOST_LOGGED = 1000;
const LEADING_IDS = /^([0-9a-f]{40,64})(?: ([0-9a-f]{40,64}) )?/;

/** git's settings as the user made them: none that a sandboxed command could have written. */
export class UserSettings {
  readonly trust: RepositoryTrust;
  readonly #git: Git;
  readonly #repository: Repository | undefined;
  readonly #writable: string[];
  #read: SettingsBySource | undefined;

  constructor(
    git: Git,
    place: { workspace: string; workspaceState: string },
    repository: Repository | undefined,
    writable: string[],
  ) {
    this.trust = new RepositoryTrust(git, place, repository, writable);
    this.#git = git;
    this.#repository = repository;
    this.#writable = writable;
  }

  get(key: string): string | undefined {
    return this.#settings.own.get(key)?.at(-1);
  }

  /** Also the values that are overridden, as by the variables that an agent sets for its commands. */
  every(key: string): string[] {
    return this.#settings.all.get(key) ?? [];
  }

  get commands(): string[] {
    return commandsIn(this.#settings.all);
  }

  /** The files that the configuration includes. */
  get included(): string[] {
    return this.#settings.included;
  }

  get remotes(): Remote[] {
    return remotesIn(this.#settings.own);
  }

  /** The words of the settings that name a transfer's programs and files, such as a credential helper or a cookie file. */
  get wordsOfTransfers(): string[] {
    return [...this.#settings.own].flatMap(([key, values]) => (NAMES_FILES.test(key) ? values.flatMap(wordsIn) : []));
  }

  /** The proxies that a transfer may go through. */
  get proxies(): string[] {
    return [...this.#settings.own].flatMap(([key, values]) =>
      /^(http|remote)\.(.+\.)?proxy$/.test(key) ? values : [],
    );
  }

  /** The variables of a git that reaches a remote. */
  transferEnv(gitDirectory?: string): NodeJS.ProcessEnv {
    return withoutStoring(this.#settings.helpers, this.#git.env(gitDirectory));
  }

  /** A repository from which a transfer is made as the user's own would make it. */
  scratchRepository(objects: string[] = [], more: Settings = new Map()): string {
    const copied = [...this.#settings.local].filter(([key]) => OF_TRANSFERS.test(key));
    const config = editConfig(this.#git, '', new Map([...copied, ...more]));
    return this.#git.scratchRepository(objectsOnly(this.#git, objects), config);
  }

  /** A repository that tells a program such as `gh` the user's remotes and the current branch, and nothing else. */
  standInRepository(): string {
    const repository = this.#repository;
    const head = repository && readText(join(repository.gitDirectory, 'HEAD'));
    const branch = /^ref: refs\/heads\/(.+)/.exec(head ?? '')?.[1];
    // The command may have set the branch's upstream since it began.
    const settings = remoteSettings(this.#readNow().local, this.remotes, branch);
    const directory = this.scratchRepository(repository ? [join(repository.common, 'objects')] : [], settings);
    if (head) writeFileSync(join(directory, 'HEAD'), head);
    writeFileSync(join(directory, 'packed-refs'), this.refs());
    return directory;
  }

  /** The ids from which the repository's commits are reached: the refs, a detached `HEAD`, its recent places and the stashes. */
  tips(): string[] {
    const repository = this.trust.isTrusted ? this.#repository : undefined;
    if (!repository) return [];
    const { gitDirectory, common } = repository;
    const logs = [join(gitDirectory, 'HEAD'), join(gitDirectory, 'logs/HEAD'), join(common, 'logs/refs/stash')];
    const logged = logs.flatMap((file) => readText(file)?.split('\n').slice(-MOST_LOGGED) ?? []);
    // A line of a log has the old id and the new, and ends with any text.
    const named = [...this.refs().split('\n'), ...logged].flatMap((line) => LEADING_IDS.exec(line)?.slice(1) ?? []);
    return [...new Set(named.filter(Boolean))];
  }

  /** Every ref, as a line of its object's id and its name. */
  refs(): string {
    const common = this.#repository?.common;
    if (!common || !this.trust.isTrusted) return '';
    // In the real repository git would obey its settings, and the files of the workspace that they include.
    const format = FORMAT.flatMap((key) => {
      const value = this.every(key).at(-1) ?? '';
      return /^\w+$/.test(value) ? `[${key.replace('.', ']\n')} = ${value}\n` : [];
    });
    const gitDirectory = this.#git.scratchRepository([join(common, 'objects')], format.join(''));
    rmSync(join(gitDirectory, 'refs'), { recursive: true });
    for (const name of ['refs', 'packed-refs']) symlinkSync(join(common, name), join(gitDirectory, name));
    linkTables(join(common, 'reftable'), join(gitDirectory, 'reftable'));
    return this.#git.text(['show-ref'], { gitDirectory }) ?? '';
  }

  get #settings(): SettingsBySource {
    this.#read ??= this.#readNow();
    return this.#read;
  }

  #readNow(): SettingsBySource {
    return readSettings(this.#git, this.trust.isTrusted ? this.#repository : undefined, this.#writable);
  }
}
