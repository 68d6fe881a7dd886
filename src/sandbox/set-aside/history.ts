// Looks for one version of a file among a repository's commits.
import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { genuineObjects, leadsTo, objectId } from '../git/genuine-objects.js';
import { objectsOnly } from '../git/object-links.js';
import type { Repository } from '../git/repository.js';
import { type Git, SHA256_FORMAT } from '../git/run.js';
import { type FileState, readText } from '../safe-files.js';

/** The settings of a repository, by the length of its ids. */
const FORMATS = new Map([
  [40, ''],
  [64, SHA256_FORMAT],
]);

/** git may check a file out with CRLF. That changes what a script does, but not what these say. */
const ANY_LINE_END = /\.(jsonc?|code-workspace|toml|ya?ml|xml|mdc?)$/;

/** What a commit may hold, if git checked it out as this. */
function storedForms(path: string, state: FileState): Buffer[] {
  if ('link' in state) return [Buffer.from(state.link)];
  if (!ANY_LINE_END.test(path)) return [state.bytes];
  return [state.bytes, Buffer.from(state.bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')];
}

/** Whether one of the tips leads to a commit that has this version at this path. */
export function isInHistory(git: Git, repository: Repository, tips: string[], path: string, state: FileState): boolean {
  return [...FORMATS].some(([length, settings]) => {
    const fitting = tips.filter((id) => id.length === length);
    if (fitting.length === 0) return false;
    const gitDirectory = git.scratchRepository(objectsOnly(git, [join(repository.common, 'objects')]), settings);
    const shallow = readText(join(repository.common, 'shallow'));
    if (shallow) writeFileSync(join(gitDirectory, 'shallow'), shallow);
    const blobs = storedForms(path, state).map((content) => objectId('blob', content, length));
    const found = findEntry(git, gitDirectory, fitting, relative(repository.root, path), blobs);
    // A link's text, as a script, would run its target.
    return found !== undefined && blobs.includes(found.id) && found.isLink === 'link' in state;
  });
}

interface Entry {
  id: string;
  isLink: boolean;
}

/** What a commit really has under the name, where git says that it is one of those blobs. */
function findEntry(git: Git, gitDirectory: string, tips: string[], name: string, blobs: string[]): Entry | undefined {
  const ask = (args: string[], lines: string[]) =>
    git
      .text(['--literal-pathspecs', ...args], { gitDirectory, input: lines.map((line) => `${line}\n`).join('') })
      ?.split('\n')
      .filter(Boolean) ?? [];
  const list = ['rev-list', '--ignore-missing', '--stdin'];
  const commits = ask([...list, '--full-history', '--', name], tips);
  if (commits.length === 0) return undefined;
  const held = ask(
    ['cat-file', '--batch-check=%(objectname)'],
    commits.map((id) => `${id}:${name}`),
  );
  const commit = commits[held.findIndex((id) => blobs.includes(id))];
  if (!commit) return undefined;

  // git's answer is only a lead. Each step from a tip to the file is checked by its hash.
  const parts = name.split('/');
  const trees = parts.map((_, depth) => `${commit}:${parts.slice(0, depth).join('/')}`);
  const between = ask(list, [...tips, `^${commit}`]);
  const objects = genuineObjects(git, gitDirectory, [...tips, ...between, commit, ...trees]);
  const top = /^tree (\w+)/.exec(objects.get(commit)?.toString('latin1') ?? '')?.[1];
  let found = top === undefined ? undefined : { id: top, isLink: false };
  for (const part of parts) found &&= entryOf(objects.get(found.id), part, commit.length / 2);
  return leadsTo(objects, tips, commit) ? found : undefined;
}

/** What a tree object has under a name. */
function entryOf(tree: Buffer | undefined, name: string, idBytes: number): Entry | undefined {
  for (let at = 0, end = tree?.indexOf(0) ?? -1; tree && end >= 0; end = tree.indexOf(0, at)) {
    const next = end + 1 + idBytes;
    if (tree.toString('utf8', tree.indexOf(' ', at) + 1, end) === name)
      return { id: tree.toString('hex', end + 1, next), isLink: tree.toString('latin1', at, at + 2) === '12' };
    at = next;
  }
  return undefined;
}
