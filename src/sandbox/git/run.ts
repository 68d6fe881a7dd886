import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TrustedPrograms } from '../programs.js';

/** Variables that would point git at a repository. */
const LOCATES =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|CONFIG)$/;

/** git fetches a missing object by itself if any setting names a promisor remote, and runs what that remote's settings name. */
const NO_FETCH = { GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' };

/** The user's git, run outside the sandbox. It never starts in the workspace, so it obeys nothing there. */
export class Git {
  readonly #programs: TrustedPrograms;
  readonly #scratch: string;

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
  bytes(
    args: string[],
    { gitDirectory, input }: { gitDirectory?: string; input?: string | Buffer } = {},
  ): Buffer | undefined {
    const env = { ...this.env(gitDirectory), ...NO_FETCH };
    const options = { cwd: '/', env, input, maxBuffer: 2 ** 30, timeout: 60_000 };
    const { status, stdout } = spawnSync(this.program, args, options);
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
