import { hash } from 'node:crypto';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { ifPresent } from '../../util/system-errors.js';
import type { Directories } from '../directories.js';
import { genuineObjects, leadsTo } from '../git/genuine-objects.js';
import { objectsOnly } from '../git/object-links.js';
import { findRepository } from '../git/repository.js';
import type { Git } from '../git/run.js';
import type { UserSettings } from '../git/user-settings.js';
import { type FileState, readText, statOf } from '../safe-files.js';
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
  readonly #accepted: string;

  constructor(git: Git, { workspace, sessionState, workspaceState }: Directories) {
    this.#git = git;
    this.#workspace = workspace;
    this.#state = workspaceState;
    this.#atStart = join(sessionState, 'commits-at-start');
    this.#fetched = join(workspaceState, 'commits-fetched');
    this.#accepted = join(workspaceState, 'versions-accepted');
  }

  /** The session's first command records what was there before it. */
  begin(settings: UserSettings, files: Iterable<[string, FileState]>): void {
    if (statOf(this.#atStart)) return;
    writeFileSync(this.#atStart, settings.refs().replace(/ .*/g, ''));
    this.accept(files);
  }

  addFetched(tips: Iterable<string>): void {
    addLines(this.#fetched, tips);
  }

  accept(files: Iterable<[string, FileState]>): void {
    addLines(
      this.#accepted,
      [...files].flatMap(([path, state]) => [path, basename(path)].map((name) => fingerprintOf(name, state))),
    );
  }

  has(path: string, state: FileState): boolean {
    // Directories are moved and copied in ordinary work. At the top, an example or a fixture would come into force.
    const name = runsAtTop(path.slice(this.#workspace.length)) ? path : basename(path);
    return linesOf(this.#accepted).includes(fingerprintOf(name, state)) || this.#isInHistory(path, state);
  }

  #isInHistory(path: string, state: FileState): boolean {
    const repository = findRepository({ git: this.#git, workspaceState: this.#state }, dirname(path));
    // To wait again for each file would leave them all in place.
    if (!repository || this.#git.hasHung) return false;
    const gitDirectory = this.#git.scratchRepository(objectsOnly(this.#git, [join(repository.common, 'objects')]));
    const shallow = readText(join(repository.common, 'shallow'));
    if (shallow) writeFileSync(join(gitDirectory, 'shallow'), shallow);
    const [name, content] = [relative(repository.root, path), contentOf(state)];
    const blob = hash('sha1', Buffer.concat([Buffer.from(`blob ${content.length}\0`), content]));
    const tips = [...linesOf(this.#atStart), ...linesOf(this.#fetched)];
    const ask = (args: string[], lines: string[]) =>
      this.#git
        .text(['--literal-pathspecs', ...args], { gitDirectory, input: lines.map((line) => `${line}\n`).join('') })
        ?.split('\n')
        .filter(Boolean) ?? [];
    const list = ['rev-list', '--ignore-missing', '--stdin'];
    const commits = ask([...list, '--full-history', '--', name], tips);
    if (commits.length === 0) return false;
    const blobs = ask(
      ['cat-file', '--batch-check=%(objectname)'],
      commits.map((id) => `${id}:${name}`),
    );
    const commit = commits[blobs.indexOf(blob)];
    if (!commit) return false;

    // git's answer is only a lead. Each step from a tip to the file is checked by its hash.
    const parts = name.split('/');
    const trees = parts.map((_, depth) => `${commit}:${parts.slice(0, depth).join('/')}`);
    const between = ask(list, [...tips, `^${commit}`]);
    const objects = genuineObjects(this.#git, gitDirectory, [...tips, ...between, commit, ...trees]);
    const top = /^tree (\w+)/.exec(objects.get(commit)?.toString('latin1') ?? '')?.[1];
    let found = top === undefined ? undefined : { id: top, isLink: false };
    for (const part of parts) found &&= entryOf(objects.get(found.id), part);
    // A link's text, as a script, would run its target.
    return found?.id === blob && found.isLink === 'link' in state && leadsTo(objects, tips, commit);
  }
}

/** What a tree object has under a name. */
function entryOf(tree: Buffer | undefined, name: string): { id: string; isLink: boolean } | undefined {
  for (let at = 0, end = tree?.indexOf(0) ?? -1; tree && end >= 0; at = end + 21, end = tree.indexOf(0, at)) {
    if (tree.toString('utf8', tree.indexOf(' ', at) + 1, end) === name)
      return { id: tree.toString('hex', end + 1, end + 21), isLink: tree.toString('latin1', at, at + 2) === '12' };
  }
  return undefined;
}
