// Asks git for its settings, and leaves out those that a command could have written.
import { join, normalize } from 'node:path';
import { isWithin } from '../../files/paths.js';
import { passesThroughAny } from '../programs.js';
import { realPath } from '../safe-files.js';
import { includedBy, type Settings, settingsOf } from './config.js';
import { userWrote } from './made-inside.js';
import type { Repository } from './repository.js';
import type { Git } from './run.js';

export interface SettingsBySource {
  /** Also what a command set in a repository that it made. */
  all: Settings;
  /** What the user set, which a transfer may obey. */
  own: Settings;
  /** The part of `own` that is the repository's. */
  local: Settings;
  /** The files that `all` includes. */
  included: string[];
  /** Those from which a git outside gets its own. */
  ofTransfers: Settings;
  /** The same, in git's order and in Latin-1. */
  entries: string[];
  /** git could not list the system's and the global settings, so nothing is known of them. */
  isUnreadable: boolean;
}

/** One setting. `origin` is its file as git reached it, and `file` where that leads now. */
interface Entry {
  isLocal: boolean;
  origin: string;
  file: string;
  entry: string;
  /** `entry` in Latin-1, which keeps bytes that are not UTF-8. */
  raw: string;
}

const includedIn = ({ origin, entry }: Entry) => includedBy(origin, settingsOf([entry]));

export function readSettings(git: Git, repository: Repository | undefined, writable: string[]): SettingsBySource {
  const { listed, isUnreadable } = allEntries(git, repository);
  const all = outOfReach(git, listed, repository, writable);
  const isUsers = repository && userWrote(repository);
  const written = new Set(all.filter(({ isLocal, entry, file }) => !isLocal || isUsers?.(entry, file)));
  const hasOtherRemote = listed.some((each) => ADDRESS.test(each.entry) && !written.has(each));
  const holding = hasOtherRemote ? withoutThoseOfRemotes(listed) : listed;
  const own = holding.filter((each) => written.has(each));
  const included = all.flatMap(includedIn);
  const settings = (entries: Entry[]) => settingsOf(entries.map(({ entry }) => entry));
  const local = settings(own.filter(({ isLocal }) => isLocal));
  // In a workspace that holds the global file itself, as dotfiles do, a transfer would have no login without it.
  const keepsGlobal = all.length < listed.length && isGlobalWritable(git, writable);
  const given = holding.filter((each) => written.has(each) || (keepsGlobal && !each.isLocal));
  const [ofTransfers, entries] = [settings(given), given.map(({ raw }) => raw)];
  return { all: settings(all), own: settings(own), local, included, ofTransfers, entries, isUnreadable };
}

const isGlobalWritable = (git: Git, writable: string[]): boolean =>
  (list(git, ['--no-includes']) ?? []).some(({ origin, isLocal }) => !isLocal && passesThroughAny(origin, writable));

/** What `includeIf "hasconfig:…"` tests. */
const ADDRESS = /^remote\.[^\n]*\.url(\n|$)/;

/** Less the files that are included by a remote's address, and those that they include. */
function withoutThoseOfRemotes(entries: Entry[]): Entry[] {
  const chosen = new Set<string | undefined>();
  return entries.filter((each) => {
    const isChosen = chosen.has(each.file);
    if (isChosen || each.entry.startsWith('includeif.hasconfig:'))
      for (const path of includedIn(each)) chosen.add(realPath(path));
    return !isChosen;
  });
}

/**
 * Less what a writable file says, and what that includes: a command can have chosen it, and may have written it in a
 * place that is not writable now, such as another session's temp directory.
 */
function outOfReach(git: Git, entries: Entry[], repository: Repository | undefined, writable: string[]): Entry[] {
  const inReach = [...new Set(entries.map(({ origin }) => origin))].filter((each) => passesThroughAny(each, writable));
  const isFixed = ({ origin, file }: Entry) =>
    !inReach.includes(origin) ||
    (repository !== undefined && file === normalize(origin) && isWithin(file, repository.common));
  const fixed = entries.filter(isFixed);
  if (entries.every((each) => isFixed(each) || includedIn(each).length === 0)) return fixed;
  const reached = new Set(list(git, ['--no-includes'], repository?.gitDirectory)?.map(({ file }) => file));
  // git lists an include before what it brings in.
  return fixed.filter((each) => {
    if (!reached.has(each.file) && !reached.has(each.origin)) return false;
    for (const path of includedIn(each)) reached.add(path);
    return true;
  });
}

/** A command can make git pass over the repository, as by a bad `HEAD` or included file. What it includes must still be watched. */
function allEntries(git: Git, repository: Repository | undefined): { listed: Entry[]; isUnreadable: boolean } {
  const listed = list(git, [], repository?.gitDirectory);
  if (!repository || listed?.some(({ isLocal }) => isLocal)) return { listed: listed ?? [], isUnreadable: !listed };
  const files = [join(repository.common, 'config'), join(repository.gitDirectory, 'config.worktree')];
  const local = files.flatMap((file) => {
    const whole = list(git, ['--file', file, '--includes']);
    return whole?.length ? whole : (list(git, ['--file', file]) ?? []);
  });
  const shared = listed?.length ? listed : list(git, []);
  return { listed: [...(shared ?? []), ...local], isUnreadable: !shared };
}

/** `undefined` if git failed. */
function list(git: Git, args: string[], gitDirectory?: string): Entry[] | undefined {
  const listing = git.bytes(['config', ...args, '--list', '--show-scope', '--show-origin', '-z'], {
    gitDirectory,
    readsSettings: true,
  });
  if (!listing) return undefined;
  return [...listing.toString('latin1').matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)].map((fields) => {
    const [, scope = '', origin = '', entry = ''] = fields.map((field) => Buffer.from(field, 'latin1').toString());
    return {
      isLocal: args.includes('--file') || /^(local|worktree)$/.test(scope),
      origin: origin.startsWith('file:') ? origin.slice('file:'.length) : '',
      file: origin.startsWith('file:') ? (realPath(origin.slice('file:'.length)) ?? '') : '',
      entry,
      raw: fields[3] ?? '',
    };
  });
}
