import type { GitTransfer, RefUpdate } from '../../core/sandbox.js';
import type { Likeness } from '../../core/verdict.js';
import { type Act, nameOf, namesOf } from './acts/act.js';

const BRANCH = /^refs\/heads\//;
const shortName = (ref: string) => ref.replace(/^refs\/(heads|tags)\//, '');
const commits = (count: number) => `${count} commit${count === 1 ? '' : 's'}`;
const isBranch = ({ ref }: RefUpdate) => BRANCH.test(ref) || !ref.startsWith('refs/');

/** Whether the remote may lose something. Moving a tag always counts, since others have fetched it. */
const replaces = (update: RefUpdate) =>
  update.from !== undefined && update.to !== undefined && (update.dropped !== 0 || !isBranch(update));

/** The remote as a person knows it: by its name if the user set it, else by its address without any password. */
export function remoteOf(argv: readonly string[], { url, known }: GitTransfer): string {
  const name = argv.slice(2).find((word) => !word.startsWith('-'));
  return (known && name ? name : url).replace(/(?<=\/\/)[^/]*@/, '');
}

/** One ref's update as the command that would make it, for `command` rules to match. */
export function pushCommand(update: RefUpdate, remote: string): string[] {
  const flags = update.to === undefined ? ['--delete'] : replaces(update) ? ['--force'] : [];
  return ['git', 'push', ...flags, remote, shortName(update.ref)];
}

export function pushAct(update: RefUpdate, remote: string, { known, workflows = [] }: GitTransfer): Act {
  const [ref, place] = [nameOf(shortName(update.ref)), nameOf(remote)];
  if (update.to === undefined) return { does: `Deletes ${ref} on ${place}`, severity: 'destructive' };
  const changesCi = workflows.length > 0 ? `, and changes what CI runs in ${namesOf(workflows)}` : '';
  if (replaces(update)) {
    const { dropped } = update;
    const loss =
      dropped === undefined
        ? ' and may drop some of its commits'
        : dropped > 0
          ? ` and drops ${dropped} of its commits`
          : '';
    return { does: `Replaces ${ref} on ${place}${loss}${changesCi}`, severity: 'destructive' };
  }
  const kind = update.ref.startsWith('refs/tags/') ? 'tag' : 'ref';
  if (!isBranch(update)) return { does: `Pushes the ${kind} ${ref} to ${place}${changesCi}`, severity: 'lasting' };
  const target = known ? `${place}/${ref}` : `${ref} at ${place}, which is not a remote that you set`;
  const does = `Pushes ${commits(update.commits)} to ${target}${update.from === undefined ? ', a new branch' : ''}${changesCi}`;
  return { does, severity: known && changesCi === '' ? 'reversible' : 'lasting' };
}

/** A grant is for one branch of one remote. It covers no tag, which may start a release, and no change to CI. */
export function pushLikeness(
  update: RefUpdate,
  remote: string,
  { url, workflows = [] }: GitTransfer,
): Likeness | undefined {
  if (!isBranch(update) || workflows.length > 0 || update.to === undefined || replaces(update)) return undefined;
  const branch = shortName(update.ref);
  return {
    key: `push ${JSON.stringify([url, branch])}`,
    label: `pushing new commits to the branch ${nameOf(branch)} on ${nameOf(remote)}`,
  };
}

export function fetchAct(remote: string, { known }: GitTransfer): Act {
  if (known) return { does: `Fetches from ${nameOf(remote)}`, severity: 'read' };
  return {
    does: `Contacts ${nameOf(remote)}, which is not a remote that you set, with your git credentials`,
    severity: 'lasting',
  };
}
