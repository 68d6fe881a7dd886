import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { wordsIn } from '../programs.js';
import { readText } from '../safe-files.js';
import { configOf, editConfig, type Settings } from './config.js';
import { withoutStoring } from './credential-helpers.js';
import { objectsOnly } from './object-links.js';
import { readSettings, type SettingsBySource } from './read-settings.js';
import { RefReader } from './ref-reader.js';
import { isSameRemote } from './remote-url.js';
import { isRewritten, type Remote, remoteSettings, remotesIn } from './remotes.js';
import type { Repository } from './repository.js';
import { RepositoryTrust } from './repository-trust.js';
import { type Git, withSettings } from './run.js';
import { commandsIn } from './started-scripts.js';

const OBJECT_FORMAT = ['core.repositoryformatversion', 'extensions.objectformat'];
/** The settings that say how objects and refs are stored. */
const FORMAT = [...OBJECT_FORMAT, 'extensions.refstorage'];
/** The settings that decide how a transfer is made. */
const OF_TRANSFERS = /^(core\.(sshcommand|askpass)|ssh\.variant|credential\..*|http\..*|url\..*)$/;
const NAMES_FILES =
  /^(core\.(sshcommand|askpass)|credential\.(.+\.)?helper|http\..*|remote\..+\.(upload|receive)pack)$/;
/** Those that name what signs a push. */
const OF_SIGNING = /^gpg\.((.+\.)?program|ssh\.defaultkeycommand)$/;
/** A remote's own settings for a transfer. */
const OF_REMOTE = ['proxy', 'proxyauthmethod', 'uploadpack', 'receivepack'];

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

  isRewritten(url: string): boolean {
    return isRewritten(this.#settings.own, url);
  }

  /** The words of the settings that name a transfer's programs and files, such as a credential helper or a cookie file. */
  get wordsOfTransfers(): string[] {
    const { own } = this.#settings;
    const signs = own.has('push.gpgsign') && !/^(false|no|off|0)$/i.test(this.get('push.gpgsign') ?? '');
    const keys = [...own.keys()].filter((key) => NAMES_FILES.test(key) || (signs && OF_SIGNING.test(key)));
    const wordsOf = (key: string) => own.get(key)?.flatMap(wordsIn) ?? [];
    const words = new Set(keys.flatMap(wordsOf));
    // Any word may be an alias, and git starts the helper `x` as `git credential-x`. The loop also visits what it adds.
    for (const word of words)
      for (const name of [word, `credential-${word}`])
        for (const more of wordsOf(`alias.${name.toLowerCase()}`)) words.add(more);
    return [...words];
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

  /** The variables of a git that reaches a remote. */
  transferEnv(gitDirectory?: string): NodeJS.ProcessEnv {
    const env = { ...this.#git.env(gitDirectory), ...this.#globalSettings() };
    return withoutStoring(this.#settings.helpers, withSettings(env, this.#noHooks()));
  }

  /** The user's hooks may lie in the workspace, and the git inside runs them. Not every git can switch off a whole event. */
  #noHooks(): string[] {
    const named = [...this.#settings.own.keys()].flatMap((key) => /^hook\.(.+)\.event$/.exec(key)?.[1] ?? []);
    const off = ['reference-transaction', ...named].map((name) => `hook.${name}.enabled=false`);
    return ['core.hooksPath=/dev/null', ...off];
  }

  /** git would test each `includeIf` on the scratch repository, so it is given what came of them in the real one. */
  #globalSettings(): NodeJS.ProcessEnv {
    const { global, isUnreadable } = this.#settings;
    // A command can break an included file, and mend it once its settings have been passed over.
    if (isUnreadable) throw new Error('git cannot read your global settings, or a file that they include.');
    if (!global) return {};
    const file = join(this.#git.scratchDirectory(), 'config');
    writeFileSync(file, configOf(global), 'latin1');
    return { GIT_CONFIG_GLOBAL: file, GIT_CONFIG_NOSYSTEM: '1' };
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
    const reader = this.#refReader();
    const head = reader ? reader.head() : repository && readText(join(repository.gitDirectory, 'HEAD'));
    const branch = /^ref: refs\/heads\/(.+)/.exec(head ?? '')?.[1];
    // The command may have set the branch's upstream since it began.
    const settings = remoteSettings(this.#readNow().local, this.remotes, branch);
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
