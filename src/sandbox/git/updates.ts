import type { RefUpdate } from '../../core/sandbox.js';
import { genuineObjects, leadsTo } from './genuine-objects.js';
import type { Git } from './run.js';

const CI_FILES = [
  ...['.github', '.forgejo', '.gitea'].flatMap((host) => [`${host}/workflows`, `${host}/actions`]),
  ...'.gitlab/ci .circleci .buildkite .azure-pipelines .woodpecker .semaphore .teamcity .tekton Jenkinsfile'.split(' '),
  ...'.gitlab-ci azure-pipelines bitbucket-pipelines .travis .woodpecker .drone .cirrus appveyor .appveyor cloudbuild buildspec'
    .split(' ')
    .flatMap((name) => [`${name}.yml`, `${name}.yaml`]),
];

/** Tells what a push would do to a remote that has these `tips`. */
export class PushedHistory {
  readonly #git: Git;
  readonly #gitDirectory: string;
  readonly #tips: string[];

  constructor(git: Git, gitDirectory: string, tips: string[]) {
    this.#git = git;
    this.#gitDirectory = gitDirectory;
    this.#tips = tips;
  }

  describe({ ref, from, to }: Omit<RefUpdate, 'commits'>): RefUpdate {
    if (!to) return { ref, from, commits: 0 };
    const commits = this.#between(from ? [from] : this.#tips, to).length;
    if (!from || this.#descends(to, from)) return { ref, from, to, commits, dropped: 0 };
    return { ref, from, to, commits, dropped: this.#between([to], from).length || undefined };
  }

  /** The CI files that the new commits touch, or that differ afterwards. */
  workflows(updates: RefUpdate[]): string[] {
    const commits = updates.flatMap(({ from, to }) => (to ? this.#between(from ? [from] : this.#tips, to) : []));
    // A merge that takes a file from any one parent does not touch it, so the two ends are compared too.
    const ends = updates.flatMap(({ from, to }) => (from && to ? `${to} ${from}` : []));
    const args = [
      'diff-tree',
      '--stdin',
      '--root',
      '-r',
      '-c',
      '--name-only',
      '--no-commit-id',
      '-z',
      '--',
      ...CI_FILES,
    ];
    // Apart, since git fails on an end that was never fetched.
    const paths = [commits, ends].flatMap((lines) => this.#run(args, lines).toString().split('\0'));
    return [...new Set(paths.filter(Boolean))].slice(0, 50);
  }

  #run(args: string[], lines: string[]): Buffer {
    const input = lines.map((line) => `${line}\n`).join('');
    return this.#git.bytes(args, { gitDirectory: this.#gitDirectory, input }) ?? Buffer.alloc(0);
  }

  #between(excluded: string[], tip: string): string[] {
    const listing = this.#run(['rev-list', '--ignore-missing', '--stdin'], [tip, ...excluded.map((id) => `^${id}`)]);
    return listing.toString().split('\n').filter(Boolean);
  }

  /** A forged object file could otherwise hide a rewind. */
  #descends(tip: string, ancestor: string): boolean {
    return leadsTo(genuineObjects(this.#git, this.#gitDirectory, this.#between([ancestor], tip)), [tip], ancestor);
  }
}
