import { join, relative } from 'node:path';
import { SECOND } from '../../core/duration.js';
import { hasCode, ifPresent } from '../../util/system-errors.js';
import {
  entriesOf,
  type FileState,
  filesUnder,
  LARGEST_READ,
  LARGEST_TEXT,
  makeDirectory,
  readState,
  readText,
  remove,
  statOf,
  textState,
  writeState,
} from '../safe-files.js';
import { changedSettings, editConfig, mayComeBack, parseConfig, withoutSecretSettings } from './config.js';
import { marksForInside, marksForOutside } from './hidden-entries.js';
import { checkedIndex } from './index-file.js';
import { isObjectId } from './not-refs.js';
import { mergePackedRefs } from './packed-refs.js';
import { namesStrayRef, withoutTopRefs } from './ref-names.js';
import { commonOf } from './repository.js';
import type { Git } from './run.js';
import { ownTables, TABLE_LIST } from './table-lists.js';

/** What git works on. These go both ways. */
const STATE =
  /^(HEAD|[A-Z_]+_(HEAD|MSG|EDITMSG|MODE|RR|AUTOSTASH)|AUTO_MERGE|BISECT_[A-Z_]+|index|shallow|packed-refs|(rebase-merge|rebase-apply|sequencer)(\/.*)?)$/s;
const STATE_OF_WORKTREE = /^((logs|refs|reftable)(\/.*)?|locked)$/s;
/** With one of these, a directory of state could pass for a repository. */
const OF_REPOSITORY = /\/(objects|commondir)(\/|$)|\/hooks\//;
/** What git obeys. These only go in. */
const SETTINGS = /^(config|config\.worktree|commondir|gitdir|description|hooks|info|sharedindex\.[0-9a-f]+)$/;
/** A change to one of these inside is taken back, since it would only break the copy. */
const POINTERS = /^(commondir|gitdir)$/;

/** For each file, how the real one and the copy looked when they last agreed. */
export type Stamps = Record<string, [real: string, copy: string]>;

/** A real git directory and its private copy. */
export interface Pair {
  real: string;
  copy: string;
  linked: boolean;
  stamps: Stamps;
  /** Keeps the last agreed text of the files that are merged. */
  bases: string;
}

function stampOf(path: string): string {
  const stats = statOf(path);
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}

/** Nothing below a file's name counts: `HEAD/x` would replace the real `HEAD`, without which the repository is taken for none. */
function isState(name: string, linked: boolean): boolean {
  if (OF_REPOSITORY.test(name)) return false;
  return STATE.test(name) || (linked && STATE_OF_WORKTREE.test(name)) || name === 'info/sparse-checkout';
}

function namesIn(directory: string, linked: boolean): string[] {
  return entriesOf(directory)
    .filter(({ name }) => isState(name, linked) || SETTINGS.test(name))
    .flatMap(({ name }) => filesUnder(join(directory, name)))
    .map((path) => relative(directory, path))
    .filter((name) => !/\.(lock|sample)$/.test(name));
}

/** These name programs for git to run, their arguments, or paths for it to read and write. */
const STEERING = /^(rebase-\w+\/(strategy|gpg_sign_opt|apply-opt|trailer)|sequencer\/opts|MERGE_RR)$/;
/** What git writes for everyday options, such as `rebase -X theirs` and `cherry-pick -x`. */
const OWN_STRATEGY = /^(ort|recursive)\n$/;
const PLAIN_OPTIONS =
  /^\[options\]\n(\t((no-commit|edit|signoff|record-origin|allow-(empty(-message)?|ff|rerere-auto)|(keep|drop)-redundant-commits) = (true|false)|mainline = \d+|default-msg-cleanup = [a-z]+|strategy-option = (ours|theirs|patience|(no-)?renormalize|no-renames|ignore-[a-z-]+|(diff-algorithm|find-renames)=\w+))\n)*$/;
const PLAIN_APPLY = /^( '(--whitespace=[a-z-]+|--ignore-(whitespace|space-change)|-C\d+)')+\n?$/;
/** git hands a trailer's value to the user's `trailer.*.cmd`, or pastes it into a shell command. So only words, then an address. */
const PLAIN_TRAILERS =
  /^([\w-]+[:=] ?([\p{L}\p{N}#][\p{L}\p{N}_.,:/#@+-]*( |(?=\n))){0,50}(<\w[\w.+-]*@[\w.-]+>)?\n){1,50}$/u;
/** Any `git commit` applies the stash that this names, and so writes files that nobody has looked at. */
const AUTOSTASH = /^[A-Z_]+_AUTOSTASH$/;
/** A step of a rebase that runs a program, or updates a file that is no ref. */
const ARMED_STEP = /^\s*((x|exec)\b|(u|update-ref)[ \t]+(?![ \t]|refs\/)).*$/gm;

const PLAIN_TEXTS = new Map([
  ['sequencer/opts', PLAIN_OPTIONS],
  ['rebase-merge/strategy', OWN_STRATEGY],
  ['rebase-merge/trailer', PLAIN_TRAILERS],
  ['rebase-apply/apply-opt', PLAIN_APPLY],
]);

const steersNothing = (name: string, text: string): boolean => PLAIN_TEXTS.get(name)?.test(text) ?? false;

/** Whether git would obey something in this file of a git directory, were the user to go on outside. One without a text may hold anything. */
export function isArmed(name: string, text: () => string | undefined): boolean {
  if (AUTOSTASH.test(name) || namesStrayRef(name, text)) return true;
  if (!STEERING.test(name)) return /todo/.test(name) && text()?.search(ARMED_STEP) !== -1;
  const said = text();
  return said === undefined || (said.trim() !== '' && !steersNothing(name, said));
}

/** Says that work is left in the private copy, which another try will not change. */
export class KeptInside extends Error {}

/** Without what git would obey. */
function disarmed(name: string, state: FileState | undefined): FileState | undefined {
  if (!state || 'link' in state) return undefined;
  if (AUTOSTASH.test(name))
    throw new KeptInside(
      'The changes that the merge stashed come back only if it is finished in the sandbox. ' +
        'If the user finishes it, run `git merge --quit` afterwards, which puts them on the stash list.',
    );
  if (namesStrayRef(name, () => (state.bytes.length > LARGEST_TEXT ? undefined : state.bytes.toString())))
    return undefined;
  if (STEERING.test(name) && !steersNothing(name, state.bytes.toString())) return undefined;
  // A rebase names its labels after branches, so this may be a ref.
  if (name.endsWith('/config') && !isObjectId(state.bytes.toString())) return undefined;
  if (name === `reftable/${TABLE_LIST}`)
    return state.bytes.length > LARGEST_TEXT ? undefined : { bytes: ownTables(state.bytes), mode: state.mode & 0o666 };
  if (!/todo/.test(name)) return { ...state, mode: state.mode & 0o666 };
  return state.bytes.length > LARGEST_TEXT ? undefined : textState(state.bytes.toString().replace(ARMED_STEP, ''));
}

function indexForOutside(git: Git, { real, copy, bases }: Pair, state: FileState | undefined): FileState | undefined {
  if (!state || 'link' in state) return undefined;
  const checked = checkedIndex(git, copy, state.bytes, commonOf(real));
  if (!checked || checked.isSparse)
    throw new Error('The index is damaged or sparse, or names a path that is not safe. `git reset` makes a new one.');
  return marksForOutside(git, { real, bases }, { ...state, bytes: checked.uncached });
}

function forInside(git: Git, pair: Pair, name: string, state: FileState | undefined): FileState | undefined {
  if (name === 'index') return marksForInside(git, pair, state);
  if (name !== 'config.worktree' || !state || 'link' in state) return state;
  return textState(withoutSecretSettings(state.bytes.toString()), state.mode);
}

/** Copies or removes one file. Git takes an empty directory such as `rebase-merge` for work in progress. */
function put(directory: string, name: string, state: FileState | undefined): void {
  if (state) writeState(join(directory, name), state);
  else remove(join(directory, name));
  const top = join(directory, name.split('/')[0] ?? '');
  if (!state && filesUnder(top).length === 0) remove(top);
}

/** Takes harmless changes out, and brings the real file in, under the copy's other changes. */
function syncConfig(git: Git, { real, copy, bases }: Pair, copyChanged: boolean): void {
  const [realFile, copyFile, baseFile] = [join(real, 'config'), join(copy, 'config'), join(bases, 'config')];
  const [realText = '', copyText, baseText] = [readText(realFile), readText(copyFile), readText(baseFile)];
  const hasOwn = copyText !== undefined && baseText !== undefined && copyText !== baseText;
  const [before, after] = hasOwn ? [parseConfig(git, baseText), parseConfig(git, copyText)] : [];
  const changes = before && after ? changedSettings(before, after) : new Map<string, string[]>();
  const current = (copyChanged && changes.size > 0 && parseConfig(git, realText)) || undefined;
  const harmless = [...changes].filter(([key, values]) => current && mayComeBack(git, key, values, current));
  const agreed = editConfig(git, realText, new Map(harmless));
  if (agreed !== realText) writeState(realFile, textState(agreed, (statOf(realFile)?.mode ?? 0o644) & 0o777));
  const realShown = withoutSecretSettings(realText);
  const shown = agreed === realText ? realShown : withoutSecretSettings(agreed);
  if (realShown !== baseText || copyText === undefined || (hasOwn && !after))
    writeState(copyFile, textState(editConfig(git, shown, changes)));
  writeState(baseFile, textState(shown));
}

function syncPackedRefs({ real, copy, bases }: Pair, realChanged: boolean, copyChanged: boolean): void {
  const [realFile, copyFile, baseFile] = [real, copy, bases].map((at) => join(at, 'packed-refs')) as [
    string,
    string,
    string,
  ];
  const read = (file: string) => readText(file, LARGEST_READ) ?? '';
  const [realText, copyText] = [read(realFile), read(copyFile)];
  const merged = realChanged && copyChanged ? mergePackedRefs(read(baseFile), copyText, realText) : copyText;
  const agreed = copyChanged ? withoutTopRefs(merged) : realText;
  if (agreed !== realText) writeState(realFile, textState(agreed));
  if (agreed !== copyText) writeState(copyFile, textState(agreed));
  writeState(baseFile, textState(agreed));
}

/** When both sides changed a file, the command's stands, since an editor rewrites the index all day to no effect. */
function isOvertaken(realFile: string, copyFile: string): boolean {
  return (statOf(realFile)?.mtimeMs ?? 0) > (statOf(copyFile)?.mtimeMs ?? Date.now()) + 5 * SECOND;
}

function syncFile(git: Git, pair: Pair, name: string): void {
  const { real, copy, linked, stamps } = pair;
  const [realFile, copyFile] = [join(real, name), join(copy, name)];
  const [realStamp, copyStamp] = [stampOf(realFile), stampOf(copyFile)];
  const [realWas, copyWas] = stamps[name] ?? ['', ''];
  const [realChanged, copyChanged] = [realStamp !== realWas, copyStamp !== copyWas];
  if (!realChanged && !copyChanged) return;
  // The side that is only read keeps its earlier stamp, so that a change made meanwhile is seen next time.
  let agreed: Stamps[string] = [realStamp, copyStamp];
  const isLost = copyStamp === '' && /^(HEAD|hooks\/.*|info\/.*)$/.test(name) && !statOf(join(copy, 'HEAD'));

  if (name === 'config' || name === 'packed-refs') {
    if (name === 'config') syncConfig(git, pair, copyChanged);
    else syncPackedRefs(pair, realChanged, copyChanged);
    agreed = [stampOf(realFile), stampOf(copyFile)];
  } else if (isState(name, linked) && copyChanged && !isLost && !(realChanged && isOvertaken(realFile, copyFile))) {
    const state = disarmed(name, readState(copyFile));
    if (state || name !== 'HEAD') put(real, name, name === 'index' ? indexForOutside(git, pair, state) : state);
    agreed = [stampOf(realFile), copyStamp];
  } else if (realChanged || isLost || POINTERS.test(name)) {
    put(copy, name, forInside(git, pair, name, readState(realFile)));
    agreed = [realStamp, stampOf(copyFile)];
  }
  if (agreed.some(Boolean)) stamps[name] = agreed;
  else delete stamps[name];
}

/** Each side has lock files of its own, so the message says who can remove this one. */
function lockedError({ real, copy }: Pair, name: string): Error | undefined {
  const lock = `${name}.lock`;
  const advice = (side: string, who: string) =>
    new Error(`${join(real, lock)} exists ${side} the sandbox. If no git is running there, ${who} can remove it.`);
  if (statOf(join(real, lock))) return advice('outside', 'the user');
  return statOf(join(copy, lock)) && advice('inside', 'a sandboxed command');
}

/** Brings a pair into step, and returns the errors of the files that it could not, such as one that git has locked. */
export function syncFiles(git: Git, pair: Pair): unknown[] {
  const { real, copy, linked, stamps } = pair;
  // Samples are not copied, and an installer of hooks expects the directory.
  if (!('HEAD' in stamps) && statOf(join(real, 'hooks'))?.isDirectory())
    ifPresent(() => makeDirectory(join(copy, 'hooks')));
  const names = new Set([...Object.keys(stamps), ...namesIn(real, linked), ...namesIn(copy, linked)]);
  // HEAD is last, since its absence tells that the whole copy was removed.
  return [...names]
    .sort((a, b) => Number(a === 'HEAD') - Number(b === 'HEAD'))
    .flatMap((name) => {
      try {
        syncFile(git, pair, name);
        return [];
      } catch (error) {
        return [hasCode(error, 'EEXIST') ? (lockedError(pair, name) ?? error) : error];
      }
    });
}
