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

/**
 * Keeps a copy of a file that was set aside, and asks whether to put it in place. `asked` resolves once the request is
 * made, and `ended` once it is answered or the signal aborts.
 */
export function askToRestore({ calls, directories, versions, signal, say }: Setting, { path, reason, after }: Change) {
  const sha256 = hash('sha256', contentOf(after));
  const kept = join(privateDirectory(directories.workspaceState, 'set-aside', sha256.slice(0, 12)), basename(path));
  writeFileSync(kept, contentOf(after));
  const danger = reason === 'variables' ? 'could steer programs' : 'runs by itself';
  const notice = `${relative(directories.workspace, path)} ${danger} outside the sandbox, so its new version was set aside, at ${kept}.`;

  async function preview(): Promise<Preview[]> {
    return [{ path, diff: createTwoFilesPatch(path, path, textOf(readState(path)), textOf(after)) }];
  }
  function run(): void {
    versions.accept([[path, after]]);
    putFile(path, after);
  }
  const tool = {
    name: 'restore_file',
    ...DOOR_TOOLS.restore_file,
    precondition: () => textOf(readState(path)),
    preview,
    run,
  };

  let tell: (more: string) => void = () => {};
  const asked = new Promise<string>((resolve) => {
    tell = resolve;
  }).then((more) => say(`${notice} ${more}`));
  const onPending = (id: string) => tell(`It is put in place if a person approves request ${shortId(id)}.`);
  // A link and a file can have the same text, and a yes to one is not for the other.
  const args = { path, sha256, ...('link' in after && { link: after.link }) };
  const ended = calls
    .make(tool, args, { sandbox: { kind: 'restore' }, signal, wait: Number.POSITIVE_INFINITY, onPending })
    .then(({ outcome }) => tell(outcome.status === 'succeeded' ? 'It was approved, and is in place.' : outcome.message))
    .catch((error) => tell(`Nobody could be asked about it: ${messageOf(error)}`));
  return { asked, ended };
}
