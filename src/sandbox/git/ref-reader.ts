import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../safe-files.js';
import type { Repository } from './repository.js';
import type { Git } from './run.js';
import { linkTables } from './table-lists.js';

const MOST_LOGGED = 1000;
const LEADING_IDS = /^([0-9a-f]{40,64})(?: ([0-9a-f]{40,64}) )?/;

/** Reads a repository's refs, `HEAD` and logs, whether they are files or lie in a reftable. */
export class RefReader {
  readonly #git: Git;
  readonly #repository: Repository;
  readonly #format: string;
  readonly #hasTables: boolean;

  /** `format` has the settings that say how objects and refs are stored. */
  constructor(git: Git, repository: Repository, format: Map<string, string>) {
    this.#git = git;
    this.#repository = repository;
    this.#format = [...format].map(([key, value]) => `[${key.replace('.', ']\n')} = ${value}\n`).join('');
    this.#hasTables = format.get('extensions.refstorage') === 'reftable';
  }

  /** Every ref, as a line of its object's id and its name. */
  refs(): string {
    return this.#git.text(['show-ref'], { gitDirectory: this.#view() }) ?? '';
  }

  /** As the file `HEAD` would have it. Beside a reftable, that file is a dummy. */
  head(): string | undefined {
    if (!this.#hasTables) return readText(join(this.#repository.gitDirectory, 'HEAD'));
    const options = { gitDirectory: this.#view() };
    const ref = this.#git.text(['symbolic-ref', 'HEAD'], options);
    return ref?.startsWith('refs/') ? `ref: ${ref}` : this.#git.text(['rev-parse', '--verify', 'HEAD'], options);
  }

  /** The ids from which the repository's commits are reached: the refs, a detached `HEAD`, its recent places and the stashes. */
  tips(): string[] {
    const lines = this.#hasTables ? this.#tipsInTables() : this.#tipsInFiles();
    // A line of a log has the old id and the new, and ends with any text.
    const named = lines.flatMap((line) => LEADING_IDS.exec(line)?.slice(1) ?? []);
    return [...new Set(named.filter(Boolean))];
  }

  #tipsInTables(): string[] {
    const gitDirectory = this.#view();
    const ask = (...args: string[]) => this.#git.text(args, { gitDirectory })?.split('\n') ?? [];
    const refs = ask('show-ref', '--head');
    const logs = ['HEAD', 'refs/stash'].filter((name) => refs.some((line) => line.endsWith(` ${name}`)));
    return [...refs, ...logs.flatMap((name) => ask('rev-list', '--walk-reflogs', `-n${MOST_LOGGED}`, name))];
  }

  #tipsInFiles(): string[] {
    const { gitDirectory, common } = this.#repository;
    const logs = [join(gitDirectory, 'HEAD'), join(gitDirectory, 'logs/HEAD'), join(common, 'logs/refs/stash')];
    const logged = logs.flatMap((file) => readText(file)?.split('\n').slice(-MOST_LOGGED) ?? []);
    return [...this.refs().split('\n'), ...logged];
  }

  /** A git directory with the same refs. In the real one git would obey its settings, and the files of the workspace that they include. */
  #view(): string {
    const { gitDirectory, common } = this.#repository;
    const shared = this.#git.scratchRepository([join(common, 'objects')], this.#format);
    rmSync(join(shared, 'refs'), { recursive: true });
    for (const name of ['refs', 'packed-refs']) symlinkSync(join(common, name), join(shared, name));
    linkTables(join(common, 'reftable'), join(shared, 'reftable'));
    if (!this.#hasTables || gitDirectory === common) return shared;
    // A worktree has tables of its own for `HEAD` and its log.
    const own = this.#git.scratchRepository();
    writeFileSync(join(own, 'commondir'), `${shared}\n`);
    linkTables(join(gitDirectory, 'reftable'), join(own, 'reftable'));
    return own;
  }
}
