import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import type { Preview } from '../../core/call.js';
import { messageOf } from '../../core/errors.js';
import { shortId } from '../../display/words.js';
import { DOOR_TOOLS } from '../../policy/doors/tools.js';
import { type Directories, privateDirectory } from '../directories.js';
import type { Calls } from '../doors/calls.js';
import { type FileState, readState } from '../safe-files.js';
import { type Batch, inBatches, topOf } from './batches.js';
import type { Change } from './change.js';
import type { KnownVersions } from './known-versions.js';
import { putFile } from './put-back.js';
import { contentOf } from './states.js';

interface Setting {
  calls: Calls;
  directories: Directories;
  versions: KnownVersions;
  signal: AbortSignal;
  say(message: string): void;
}

const textOf = (state: FileState | undefined) =>
  state && 'link' in state ? `(a link to ${state.link})\n` : (state?.bytes.toString() ?? '');

const sha256Of = ({ after }: Change) => hash('sha256', contentOf(after));

/** Each has a directory of its own, so that the copies never make up a repository. */
function keepCopy(copies: string, change: Change): string {
  const kept = join(privateDirectory(copies, sha256Of(change).slice(0, 12)), basename(change.path));
  writeFileSync(kept, contentOf(change.after));
  return kept;
}

function describeOne({ workspace }: Directories, change: Change, kept: string) {
  const { path, reason, after } = change;
  const danger = reason === 'variables' ? 'could steer programs' : 'runs by itself';
  return {
    notice: `${relative(workspace, path)} ${danger} outside the sandbox, so its new version was set aside, at ${kept}.`,
    // A link and a file can have the same text, and a yes to one is not for the other.
    args: { path, sha256: sha256Of(change), ...('link' in after && { link: after.link }) },
    subject: 'It',
  };
}

function describeBatch({ workspace }: Directories, changes: Batch, copies: string) {
  const files = `${changes.length} files in ${topOf(workspace, changes[0])}`;
  return {
    notice: `${files} run by themselves outside the sandbox, so their new versions were set aside, under ${copies}.`,
    args: { path: changes.map(({ path }) => path), sha256: hash('sha256', changes.map(sha256Of).join('')) },
    subject: 'The set',
  };
}

/**
 * Keeps copies of files that were set aside, and asks whether to put them in place. `asked` resolves once the request is
 * made, and `ended` once it is answered or the signal aborts.
 */
function askAbout({ calls, directories, versions, signal, say }: Setting, changes: Batch) {
  const copies = join(directories.workspaceState, 'set-aside');
  const [kept = ''] = changes.map((change) => keepCopy(copies, change));
  const { notice, args, subject } =
    changes.length === 1 ? describeOne(directories, changes[0], kept) : describeBatch(directories, changes, copies);

  async function preview(): Promise<Preview[]> {
    return changes.map(({ path, after }) => ({
      path,
      diff: createTwoFilesPatch(path, path, textOf(readState(path)), textOf(after)),
    }));
  }
  function run(): void {
    versions.accept(changes.map(({ path, after }) => [path, after]));
    for (const { path, after } of changes) putFile(path, after);
  }
  const textsInPlace = () => changes.map(({ path }) => textOf(readState(path)));
  const tool = {
    name: 'restore_file',
    ...DOOR_TOOLS.restore_file,
    precondition: () => (changes.length === 1 ? textsInPlace()[0] : textsInPlace()),
    preview,
    run,
  };

  let tell: (more: string) => void = () => {};
  const asked = new Promise<string>((resolve) => {
    tell = resolve;
  }).then((more) => say(`${notice} ${more}`));
  const onPending = (id: string) => tell(`${subject} is put in place if a person approves request ${shortId(id)}.`);
  const ended = calls
    .make(tool, args, { sandbox: { kind: 'restore' }, signal, wait: Number.POSITIVE_INFINITY, onPending })
    .then(({ outcome }) =>
      tell(outcome.status === 'succeeded' ? `${subject} was approved, and is in place.` : outcome.message),
    )
    .catch((error) => tell(`Nobody could be asked about it: ${messageOf(error)}`));
  return { asked, ended };
}

export const askToRestore = (setting: Setting, changes: Change[]) =>
  inBatches(setting.directories.workspace, changes).map((batch) => askAbout(setting, batch));
