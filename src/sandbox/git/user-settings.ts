import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../safe-files.js';
import { editConfig, type Settings } from './config.js';
import { objectsOnly } from './object-links.js';
import { readSettings, type SettingsBySource } from './read-settings.js';
import { RefReader } from './ref-reader.js';
import { isSameRemote } from './remote-url.js';
import { isRewritten, type Remote, remoteSettings, remotesIn } from './remotes.js';
import type { Repository } from './repository.js';
import { RepositoryTrust } from './repository-trust.js';
import { type Git, NO_SETTINGS } from './run.js';
import { commandsIn } from './started-scripts.js';
import { withoutTraces } from './transfer-errors.js';
import { OF_REMOTE, OF_TRANSFERS, transferConfig } from './transfer-settings.js';

const OBJECT_FORMAT = ['core.repositoryformatversion', 'extensions.objectformat'];
/** The settings that say how objects and refs are stored. */
const FORMAT = [...OBJECT_FORMAT, 'extensions.refstorage'];

/** git's settings as the user made them: none that a sandboxed command could have written. */
export class UserSettings {
  readonly trust: RepositoryTrust;
  readonly #git: Git;
  readonly #repository: Repository | undefined;
  readonly #writable: string[];
  #read: SettingsBySource | undefined;
  #transferFile: string | undefined;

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

  isRewritten(url: string): boolean {
    return isRewritten(this.#settings.own, url);
  }

  /** Those from which a transfer's are taken. */
  get ofTransfers(): Settings {
    return this.#settings.ofTransfers;
  }

  /** The proxies that a transfer may go through. */
  get proxies(): string[] {
    return [...this.#settings.own].flatMap(([key, values]) =>
      /^(http|remote)\.(.+\.)?proxy$/.test(key) ? values : [],
    );
  }

  /** The service that a program on the host of `url` gives, by its name or because the user set it for that remote. */
  serviceOf(program: string, url: string): string | undefined {
    const isSetAs = (key: string) =>
      this.remotes.some(
        ({ name, urls }) => this.get(`remote.${name}.${key}`) === program && urls.some((own) => isSameRemote(own, url)),
      );
    if (program === 'git-upload-pack' || isSetAs('uploadpack')) return 'git-upload-pack';
    return program === 'git-receive-pack' || isSetAs('receivepack') ? 'git-receive-pack' : undefined;
  }

  /** A remote's own proxy and programs, for a git that knows the remote by other names. */
  ofRemote(remote: string, names: string[]): Settings {
    // A push lists refs by `uploadpack`, at an address that may lack the program. git's own push never starts it.
    const keys = OF_REMOTE.filter((key) => key !== 'uploadpack' || this.get(`remote.${remote}.receivepack`));
    return new Map(
      keys.flatMap((key) => {
        const value = this.get(`remote.${remote}.${key}`);
        return value === undefined ? [] : names.map((name): [string, string[]] => [`remote.${name}.${key}`, [value]]);
      }),
    );
  }

  /** The variables under which git has the settings for transfers, and no others. */
  get onlyOfTransfers(): NodeJS.ProcessEnv {
    if (!this.#transferFile) {
      const file = join(this.#git.scratchDirectory(), 'config');
      writeFileSync(file, transferConfig(this.#settings.entries), 'latin1');
      this.#transferFile = file;
    }
    return { ...withoutTraces(), ...NO_SETTINGS, GIT_CONFIG_GLOBAL: this.#transferFile };
  }

  /** The variables of a git that reaches a remote. */
  transferEnv(gitDirectory?: string): NodeJS.ProcessEnv {
    // A command can break an included file, and so have the user's proxy or pinned key passed over.
    if (this.#settings.isUnreadable)
      throw new Error('git cannot read your global settings, or a file that they include.');
    return { ...this.#git.env(gitDirectory), ...this.onlyOfTransfers };
  }

  /** A repository with those settings, which can read the objects in those directories. */
  scratchRepository(objects: string[] = [], settings: Settings = new Map()): string {
    return this.#git.scratchRepository(objectsOnly(this.#git, objects), editConfig(this.#git, '', settings));
  }

  /** A repository that tells a program such as `gh` the user's remotes and the current branch, and nothing else. */
  standInRepository(): string {
    const repository = this.#repository;
    const reader = this.#refReader();
    const head = reader ? reader.head() : repository && readText(join(repository.gitDirectory, 'HEAD'));
    const branch = /^ref: refs\/heads\/(.+)/.exec(head ?? '')?.[1];
    // The command may have set the branch's upstream since it began.
    const settings = remoteSettings(this.#readNow().local, this.remotes, branch);
    for (const [key, values] of this.#settings.local) if (OF_TRANSFERS.test(key)) settings.set(key, values);
    // Its own refs are files, however the real ones are kept.
    for (const [key, value] of this.#format(OBJECT_FORMAT)) settings.set(key, [value]);
    const directory = this.scratchRepository(repository ? [join(repository.common, 'objects')] : [], settings);
    if (head) writeFileSync(join(directory, 'HEAD'), head);
    writeFileSync(join(directory, 'packed-refs'), reader?.refs() ?? '');
    return directory;
  }

  /** The ids from which the repository's commits are reached. */
  tips(): string[] {
    return this.#refReader()?.tips() ?? [];
  }

  #refReader(): RefReader | undefined {
    if (!this.#repository || !this.trust.isTrusted) return undefined;
    return new RefReader(this.#git, this.#repository, this.#format(FORMAT));
  }

  #format(keys: string[]): Map<string, string> {
    const values = keys.map((key): [string, string] => [key, this.every(key).at(-1) ?? '']);
    return new Map(values.filter(([, value]) => /^\w+$/.test(value)));
  }

  get #settings(): SettingsBySource {
    this.#read ??= this.#readNow();
    return this.#read;
  }

  #readNow(): SettingsBySource {
    return readSettings(this.#git, this.trust.isTrusted ? this.#repository : undefined, this.#writable);
  }
}
