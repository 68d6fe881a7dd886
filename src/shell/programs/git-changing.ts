import { type Argument, literal } from '../argument.js';
import type { Invocation } from '../invocation.js';

export const INDEX = literal('.git/index');
export const HEAD = literal('.git/HEAD');
export const REFS = literal('.git/refs');

export function discardsNamed(call: Invocation): void {
  call.does('write', 'delete');
  call.kind.push(...call.operands.map(({ text }) => text));
  for (const operand of call.operands)
    if (operand.text !== undefined) call.write(operand, call.isDirectory(operand) ? 'tree' : 'one');
}

/** Reports the flags that a refspec may stand for, as `refs/tags/*` does for `--tags`. */
function wholeRefspecs(call: Invocation): void {
  const [subcommand = ''] = call.options.subcommands;
  const has = (pattern: RegExp) => call.operands.some(({ text, prefix }) => pattern.test(text ?? prefix ?? ''));
  const means = (flag: string) => call.alsoMeansFlag(flag, [subcommand], 1);
  if (call.has('--mirror') || has(/^\+?refs\/(?:tags\/)?\*/)) means('--tags');
  if (subcommand === 'push' && (call.has('--mirror') || has(/^\+?refs\/(?:heads\/)?\*/))) means('--all');
  if (subcommand !== 'push' && has(/^\+/)) means('--force');
}

/** An address or a path in place of a remote's name may be that of any remote. */
const isAddress = (remote = '') => /[:/]/.test(remote);

export function fetches(call: Invocation): void {
  wholeRefspecs(call);
  if (isAddress(call.operands[0]?.text)) call.alsoMeans([call.options.subcommands[0], undefined], 2);
}

export function push(call: Invocation): void {
  if (call.has('--mirror')) call.implies('--force');
  if (call.has('--mirror', '--prune')) call.implies('--delete');
  for (const { text, prefix } of call.operands) {
    // A refspec that is not known may start with either sign.
    if (text === undefined && !prefix) call.part.moreFlags = true;
    if (text === undefined) call.kind = [];
    if ((text ?? prefix)?.startsWith('+')) call.implies('--force');
    if (/^\+?:/.test(text ?? prefix ?? '')) call.implies('--delete');
  }
  wholeRefspecs(call);
  // A rule names a branch plainly. Without a refspec, or from `HEAD`, it may be any.
  const [given, ...refspecs] = call.operands.map(({ text }) => text);
  const remote = isAddress(given) ? undefined : given;
  for (const refspec of refspecs.length > 0 ? refspecs.slice(0, 100) : ['HEAD']) {
    const branch = refspec?.replace(/^\+?(?:.*:)?/s, '').replace(/^(?:refs\/)?heads\//, '');
    call.alsoMeans(['push', remote, /^(?:HEAD|@|)$|\*/.test(branch ?? '') ? undefined : branch]);
  }
}

/** A new branch at the current commit changes no file of the work tree. */
export function onlyBranches(call: Invocation, flag: string): boolean {
  const isPlain = call.part.flags.every((other) => other === flag || other === '--quiet' || other === '--no-track');
  return call.has(flag) && isPlain && call.operands.every(({ text }) => text === 'HEAD');
}

export function checkout(call: Invocation): void {
  if (onlyBranches(call, '-b')) call.write(HEAD);
  else if (call.has('-b') && !call.has('--force')) call.does('write');
  else discardsNamed(call);
}

export function reset(call: Invocation): void {
  const [first] = call.operands;
  // Any other revision moves the branch, and may drop commits from it.
  const onlyUnstages = call.part.flags.every((flag) => flag === '--quiet') && (!first || first.text === 'HEAD');
  if (onlyUnstages) call.write(INDEX);
  else call.does('write');
  if (call.has('--hard')) call.does('delete');
}

/** Writes a directory that one of its operands names. */
export function writeEach(call: Invocation, operands: Argument[]): void {
  for (const operand of operands) call.write(operand);
}
