import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { isWithin } from '../../files/paths.js';
import { isAlive } from '../lock.js';
import { isWithinAny, passesThroughAny, wordsIn } from '../programs.js';
import { entriesOf, readText, realPath } from '../safe-files.js';
import { editConfig, includedBy, type Settings, settingsOf } from './config.js';
import { recordSettings, resetPointers, userWrote } from './made-inside.js';
import { objectsOnly } from './object-links.js';
import { findRepository, type Repository } from './repository.js';
import type { Git } from './run.js';

const UNWATCHED = 'no-repository-';

/** The settings that say how objects and refs are stored. */
const FORMAT = ['core.repositoryformatversion', 'extensions.objectformat', 'extensions.refstorage'];
/** The settings that decide how a transfer is made. */
const OF_TRANSFERS = /^(core\.sshcommand|ssh\.variant|credential\..*|http\..*|url\..*)$/;
const NAMES_FILES = /^(core\.(sshcommand|askpass)|credential\.(.+\.)?helper|http\..*)$/;

export interface Remote {
  name: string;
  /** As the user wrote it, and after `insteadOf`. */
  urls: string[];
  /** Those of them to which a push to that name goes. */
  pushUrls: string[];
}

/** One setting. `origin` is its file as git reached it, and `file` where that leads now. */
interface Entry {
  isLocal: boolean;
  origin: string;
  file: string;
  entry: string;
}

const includedIn = ({ origin, entry }: Entry) => includedBy(origin, settingsOf([entry]));

/** git's settings as the user made them: none that a sandboxed command could have written. */
export class UserSettings {
  readonly #git: Git;
  readonly #state: string;
  readonly #workspace: string;
  readonly #repository: Repository | undefined;
  readonly #writable: string[];
  /** `own` and `local` are what a transfer may obey. `all` also has what a command set in a repository that it made. */
  #read: { all: Settings; own: Settings; local: Settings; included: string[] } | undefined;
  /** The markers of commands that were killed. */
  #abandoned: string[] = [];
  #isTrusted = true;

  constructor(
    git: Git,
    place: { workspace: string; workspaceState: string },
    repository: Repository | undefined,
    writable: string[],
  ) {
    this.#git = git;
    this.#state = place.workspaceState;
    this.#workspace = place.workspace;
    this.#repository = repository;
    this.#writable = writable;
  }

  /**
   * A command whose workspace is not the top of a repository can make one there, and set its remotes. A marker stands until what such a
   * command did has been reviewed, and no setting that is there by then ever counts as the user's.
   */
  begin(): void {
    const markers = entriesOf(this.#state).filter(({ name }) => name.startsWith(UNWATCHED));
    const isAbove = this.#repository !== undefined && this.#canMakeRepository;
    this.#isTrusted = markers.length === 0 || isAbove;
    if (!this.#isTrusted) this.#adoptRepository();
    this.#abandoned = markers
      .filter(({ name }) => !isAlive(Number.parseInt(name.slice(UNWATCHED.length), 10)))
      .map(({ name }) => join(this.#state, name));
    if (this.#canMakeRepository) writeFileSync(this.#marker, '');
  }

  end({ hasRun, isReviewed }: { hasRun: boolean; isReviewed: boolean }): void {
    // A review can put back an earlier version of the settings.
    if (this.#canMakeRepository || !this.#isTrusted) this.#adoptRepository();
    if (isReviewed) for (const marker of this.#abandoned) rmSync(marker, { force: true });
    if (this.#canMakeRepository && (isReviewed || !hasRun)) rmSync(this.#marker, { force: true });
  }

  /** False if another command may have made the repository, and has not been reviewed to its end. */
  get isTrusted(): boolean {
    return this.#isTrusted;
  }

  get(key: string): string | undefined {
    return this.#settings.own.get(key)?.at(-1);
  }

  /** Also the values that are overridden, as by the variables that an agent sets for its commands. */
  every(key: string): string[] {
    return this.#settings.all.get(key) ?? [];
  }

  /** The files that the configuration includes. */
  get included(): string[] {
    return this.#settings.included;
  }

  get remotes(): Remote[] {
    return [...this.#settings.own].flatMap(([key, urls]) => {
      const [, name, isPushUrl] = /^remote\.(.+)\.(push)?url$/.exec(key) ?? [];
      if (!name) return [];
      const takesPushes = isPushUrl || !this.#settings.own.has(`remote.${name}.pushurl`);
      return urls.map((url) => {
        const [forAll, forPushes] = [this.#rewritten(url, 'insteadof'), this.#rewritten(url, 'pushinsteadof')];
        const pushUrls = takesPushes ? [url, ...(!isPushUrl && forPushes.length > 0 ? forPushes : forAll)] : [];
        return { name, urls: [url, ...forAll, ...forPushes], pushUrls };
      });
    });
  }

  /** The words of the settings that name a transfer's programs and files, such as a credential helper or a cookie file. */
  get wordsOfTransfers(): string[] {
    return [...this.#settings.own].flatMap(([key, values]) => (NAMES_FILES.test(key) ? values.flatMap(wordsIn) : []));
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
    const names = new Set(this.remotes.map(({ name }) => name));
    const isKept = ([key, values]: [string, string[]]) =>
      names.has(/^remote\.(.+)\.(url|fetch|gh-resolved)$/.exec(key)?.[1] ?? '') ||
      /^branch\..+\.merge$/.test(key) ||
      (/^branch\..+\.remote$/.test(key) && values.every((name) => names.has(name)));
    const head = repository && readText(join(repository.gitDirectory, 'HEAD'));
    const branch = /^ref: refs\/heads\/(.+)/.exec(head ?? '')?.[1];
    // The command may have set the branch's upstream since it began.
    const settings = [...this.#readSettings().local].filter(
      ([key]) => !key.startsWith('branch.') || key.startsWith(`branch.${branch}.`),
    );
    const directory = this.scratchRepository(
      repository ? [join(repository.common, 'objects')] : [],
      new Map(settings.filter(isKept)),
    );
    if (head) writeFileSync(join(directory, 'HEAD'), head);
    writeFileSync(join(directory, 'packed-refs'), this.refs());
    return directory;
  }

  /** Every ref, as a line of its object's id and its name. */
  refs(): string {
    const common = this.#repository?.common;
    if (!common || !this.#isTrusted) return '';
    // In the real repository git would obey its settings, and the files of the workspace that they include.
    const format = FORMAT.flatMap((key) => {
      const value = this.every(key).at(-1) ?? '';
      return /^\w+$/.test(value) ? `[${key.replace('.', ']\n')} = ${value}\n` : [];
    });
    const gitDirectory = this.#git.scratchRepository([join(common, 'objects')], format.join(''));
    rmSync(join(gitDirectory, 'refs'), { recursive: true });
    for (const name of ['refs', 'packed-refs', 'reftable']) symlinkSync(join(common, name), join(gitDirectory, name));
    return this.#git.text(['show-ref'], { gitDirectory }) ?? '';
  }

  get #canMakeRepository(): boolean {
    return this.#repository?.root !== this.#workspace;
  }

  get #marker(): string {
    return join(this.#state, `${UNWATCHED}${process.pid}-${this.#id}`);
  }

  readonly #id = Math.random().toString(36).slice(2);

  #rewritten(url: string, by: 'insteadof' | 'pushinsteadof'): string[] {
    return [...this.#settings.own].flatMap(([key, prefixes]) => {
      const base = new RegExp(`^url\\.(.+)\\.${by}$`).exec(key)?.[1];
      return base ? prefixes.flatMap((prefix) => (url.startsWith(prefix) ? base + url.slice(prefix.length) : [])) : [];
    });
  }

  #adoptRepository(): void {
    const found = findRepository(this.#workspace);
    if (found?.root !== this.#workspace || !isWithinAny(found.common, this.#writable)) return;
    resetPointers(found, this.#workspace);
    recordSettings(this.#git, found);
  }

  get #settings() {
    this.#read ??= this.#readSettings();
    return this.#read;
  }

  #list(args: string[], gitDirectory?: string): Entry[] {
    const listing = this.#git.text(['config', ...args, '--list', '--show-scope', '--show-origin', '-z'], {
      gitDirectory,
      readsSettings: true,
    });
    return [...(listing ?? '').matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)].map(
      ([, scope = '', origin = '', entry = '']) => ({
        isLocal: args.includes('--file') || /^(local|worktree)$/.test(scope),
        origin: origin.startsWith('file:') ? origin.slice('file:'.length) : '',
        file: origin.startsWith('file:') ? (realPath(origin.slice('file:'.length)) ?? '') : '',
        entry,
      }),
    );
  }

  /** A command can make git pass over the repository, as by a bad `HEAD` or included file. What it includes must still be watched. */
  #entries(repository: Repository | undefined) {
    const listed = this.#list([], repository?.gitDirectory);
    if (!repository || listed.some(({ isLocal }) => isLocal)) return listed;
    const files = [join(repository.common, 'config'), join(repository.gitDirectory, 'config.worktree')];
    const local = files.flatMap((file) => {
      const whole = this.#list(['--file', file, '--includes']);
      return whole.length > 0 ? whole : this.#list(['--file', file]);
    });
    return [...(listed.length > 0 ? listed : this.#list([])), ...local];
  }

  /**
   * Less what a writable file says, and what that includes: a command can have chosen it, and may have written it in a
   * place that is not writable now, such as another session's temp directory.
   */
  #outOfReach(repository: Repository | undefined): Entry[] {
    const isFixed = ({ origin, file }: Entry) =>
      !passesThroughAny(origin, this.#writable) ||
      (repository !== undefined && file === normalize(origin) && isWithin(file, repository.common));
    const entries = this.#entries(repository);
    const fixed = entries.filter(isFixed);
    if (entries.every((each) => isFixed(each) || includedIn(each).length === 0)) return fixed;
    const reached = new Set(this.#list(['--no-includes'], repository?.gitDirectory).map(({ file }) => file));
    // git lists an include before what it brings in.
    return fixed.filter((each) => {
      if (!reached.has(each.file) && !reached.has(each.origin)) return false;
      for (const path of includedIn(each)) reached.add(path);
      return true;
    });
  }

  #readSettings() {
    const repository = this.#isTrusted ? this.#repository : undefined;
    const all = this.#outOfReach(repository);
    const isUsers = repository && userWrote(repository);
    const own = all.filter(({ isLocal, entry, file }) => !isLocal || isUsers?.(entry, file));
    const included = all.flatMap(includedIn);
    const settings = (entries: typeof all) => settingsOf(entries.map(({ entry }) => entry));
    return { all: settings(all), own: settings(own), local: settings(own.filter(({ isLocal }) => isLocal)), included };
  }
}
