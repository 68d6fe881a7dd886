import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../../util/system-errors.js';
import type { TrustedPrograms } from '../programs.js';

/** Variables that would point git at a repository. */
const LOCATES =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|CONFIG)$/;

/** git fetches a missing object by itself if any setting names a promisor remote, and runs what that remote's settings name. */
const NO_FETCH = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' };

/** The user's `insteadOf` can turn an address into a local path, where git would run a planted repository's hooks. */
export const ONLY_REMOTE = { GIT_ALLOW_PROTOCOL: 'ssh:https:http' };

/** The user's settings may include a file of the workspace, which could name hooks. */
export const NO_SETTINGS = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_COUNT: '0',
  GIT_CONFIG_PARAMETERS: '',
};
/** A setting can have any git command, even one that only lists the settings, append its trace to a file. */
const NO_TRACE = { GIT_TRACE2: '0', GIT_TRACE2_EVENT: '0', GIT_TRACE2_PERF: '0' };

/** The settings of a scratch repository whose ids are SHA-256. */
export const SHA256_FORMAT = '[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n';

interface RunOptions {
  gitDirectory?: string;
  input?: string | Buffer;
  /** Only for listing them. */
  readsSettings?: boolean;
}

/** The user's git, run outside the sandbox. It never starts in the workspace, so it obeys nothing there. */
export class Git {
  readonly #programs: TrustedPrograms;
  readonly #scratch: string;
  /** Whether one run had to be ended, as when it waits on a named pipe among the objects. */
  hasHung = false;

  constructor(programs: TrustedPrograms, scratch: string) {
    this.#programs = programs;
    this.#scratch = scratch;
  }

  get program(): string {
    return this.#programs.find('git') ?? '/usr/bin/git';
  }

  env(gitDirectory?: string, base = this.#programs.env): NodeJS.ProcessEnv {
    const own = Object.entries(base).filter(([name]) => !LOCATES.test(name));
    return { ...Object.fromEntries(own), ...(gitDirectory && { GIT_DIR: gitDirectory }), GIT_TERMINAL_PROMPT: '0' };
  }

  /** Its output, or `undefined` if it failed. It reaches no remote. */
  bytes(args: string[], { gitDirectory, input, readsSettings }: RunOptions = {}): Buffer | undefined {
    const env = { ...this.env(gitDirectory), ...NO_FETCH, ...NO_TRACE, ...(!readsSettings && NO_SETTINGS) };
    const options = { cwd: '/', env, input, maxBuffer: 2 ** 30, timeout: 60_000 };
    const { status, stdout, error } = spawnSync(this.program, args, options);
    if (error && hasCode(error, 'ETIMEDOUT')) this.hasHung = true;
    return status === 0 ? stdout : undefined;
  }

  text(...parameters: Parameters<Git['bytes']>): string | undefined {
    return this.bytes(...parameters)?.toString();
  }

  scratchDirectory(): string {
    return mkdtempSync(join(this.#scratch, 'git-'));
  }

  /** A bare repository of Holdpoint's own, which can read the objects in those directories, and no index over them: git's errors quote one. */
  scratchRepository(objects: string[] = [], config = ''): string {
    const directory = this.scratchDirectory();
    for (const name of ['objects/info', 'refs/heads']) mkdirSync(join(directory, name), { recursive: true });
    const settings =
      '[core]\nbare = true\ncommitGraph = false\nmultiPackIndex = false\nfsmonitor = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n';
    writeFileSync(join(directory, 'HEAD'), 'ref: refs/heads/main\n');
    writeFileSync(join(directory, 'config'), `${config}${settings}`);
    writeFileSync(join(directory, 'objects/info/alternates'), objects.map((path) => `${path}\n`).join(''));
    return directory;
  }
}
