// What the parts of a shell command show, before it runs, of the doors that they will come to.
import type { OutsideFacts } from '../../core/sandbox.js';
import type { ShellPart } from '../../shell/facts.js';
import type { Action, Step } from '../actions.js';
import { type Act, nameOf } from './acts/act.js';
import { DATABASE_PORTS, takesStatements } from './acts/databases.js';
import { actOf, hasActs, launched } from './acts/index.js';
import { type Endpoint, endpointOf, endpointOfRemote, endpointOfUrl } from './host.js';
import { DOOR_PROGRAMS, leavesSandbox } from './programs.js';
import { isQuiet } from './quiet/index.js';

/** Stands for the rest of a word that is not known until the command runs. */
const UNKNOWN = '_';

export function argvOf({ program = UNKNOWN, args = [] }: ShellPart): string[] {
  return [program, ...args.map(({ text, prefix = '', wildcard }) => text ?? wildcard ?? prefix + UNKNOWN)];
}

/** An action of which nothing is known counts as running something. */
export const asRunning = (actions: Action[]): Action[] =>
  actions.map((action) => (action.effect ? action : { ...action, effect: 'execute' }));

/** Names the remote and the branch of a push, where its text gives one of each. */
function withPushTarget(does: string, { words: [, remote, refspec, ...more] }: ShellPart): string {
  const ref = refspec?.replace(/^\+|.*:/g, '');
  if (!remote || !ref || ref === 'HEAD' || more.length > 0 || endpointOfRemote(remote)) return does;
  return does.replace(/a branch( or tag)? on the remote|(?<=to )a remote/, () => `${nameOf(ref)} on ${nameOf(remote)}`);
}

/** A read is said to change nothing only if all its flags are known. */
export function actOfPart(
  { part, command }: Step,
  facts: OutsideFacts = { kind: 'outside', inert: true },
): Act | undefined {
  if (!part?.program || !hasActs(part.program)) return undefined;
  const argv = argvOf(part);
  const act = actOf(argv, takesStatements(part.program) ? command : undefined);
  // A program that is called by its path may only share the name.
  if (part.calledAs !== undefined) return act?.severity === 'destructive' ? act : undefined;
  if (isQuiet(argv, { ...facts, explicit: false })) return { does: act?.does ?? 'Only reads', severity: 'read' };
  if (act && part.program === 'git') return { ...act, does: withPushTarget(act.does, part) };
  return act?.severity === 'read' ? { ...act, severity: 'unverified read' } : act;
}

const PUBLISHES_BY_NPM = /^(changeset|semantic-release|release-it)$/;
const FETCHES = /^(fetch|pull|ls-remote|clone)$/;

/** The call of `outside` that git's transfer would make. */
function gitTransfer({ words: [subcommand = '', ...operands], flags }: ShellPart): string[] | undefined {
  const known = operands.map((word) => word ?? UNKNOWN);
  if (/^(subtree|lfs)$/.test(subcommand) && known[0] === 'push') return ['git', 'push', ...known.slice(1).slice(-2)];
  if (subcommand === 'push' && flags.includes('--dry-run')) return ['git', 'fetch', known[0] ?? 'origin'];
  if (subcommand === 'push')
    return ['git', 'push', ...flags.filter((flag) => /^--(force|delete|mirror|prune)/.test(flag)), ...known];
  const isLocal =
    /^(\.|\/|file:)/.test(known[0] ?? '') || (subcommand === 'clone' && !known.some((word) => word.includes(':')));
  return FETCHES.test(subcommand) && !isLocal
    ? ['git', 'fetch', known.find((word) => endpointOfRemote(word)) ?? known[0] ?? 'origin']
    : undefined;
}

/** The arguments with which a part would come to the `outside` door, if it would. */
export function leavingArgv(part: ShellPart): string[] | undefined {
  const { program = '' } = part;
  if (program === 'git') return gitTransfer(part);
  if (program === 'rsync') {
    const deleting = part.flags.filter((flag) => flag.startsWith('--del'));
    return part.effects.includes('network') ? ['ssh', UNKNOWN, 'rsync', '--server', ...deleting] : undefined;
  }
  if (!hasActs(program) && !DOOR_PROGRAMS.includes(program)) return undefined;
  const argv = [...launched(argvOf(part))];
  if (PUBLISHES_BY_NPM.test(argv[0] ?? '') && actOf(argv)) return ['npm', 'publish'];
  if (argv[0] === 'cargo' && argv[1] === 'release' && actOf(argv)) return ['cargo', 'publish'];
  return leavesSandbox(argv) ? argv : undefined;
}

/** The same for a program that an unknown wrapper starts, as in `op run -- gh …`. */
export function wrappedArgv(part: ShellPart): string[] | undefined {
  const argv = part.unknownProgram ? argvOf(part) : [];
  const inner = argv.slice(Math.max(argv.indexOf('--'), 0) + 1);
  const leaves = inner.length > 1 && (leavesSandbox(inner) || (inner[0] === 'git' && inner[1] === 'push'));
  return leaves ? inner : undefined;
}

const WEB_CLIENTS = /^(curl|wget|https?|xh)$/;

function databaseEndpoint(argv: string[], usualPort: number): Endpoint | undefined {
  const text = argv.join(' ');
  const [, inUrl, portInUrl] = /\w:\/\/(?:\S*@)?([^\s:/?]+)(?::(\d+))?/.exec(text) ?? [];
  const host = inUrl ?? /\s(?:-h ?|--host[= ])(\S+)/.exec(text)?.[1] ?? 'localhost';
  const port = portInUrl ?? /\s(?:-[pP] ?|--port[= ])(\d+)\b/.exec(text)?.[1];
  return endpointOf(host, Number(port ?? usualPort));
}

/** Where a part plainly connects. `undefined` stands for a place that is not known until it runs. */
export function endpointsOf(part: ShellPart): (Endpoint | undefined)[] {
  const { program = '', words, flags } = part;
  if (flags.includes('--version') || flags.includes('--help')) return [];
  const usualPort = DATABASE_PORTS.get(program);
  if (usualPort) return [databaseEndpoint(argvOf(part), usualPort)];
  if (/^(nc|ncat|netcat|telnet)$/.test(program) && !flags.includes('-l'))
    return [endpointOf(words.at(-2), Number(words.at(-1)))];
  if (!WEB_CLIENTS.test(program)) return [];
  const given = argvOf(part).filter((word) => /^https?:\/\//i.test(word));
  const urls = given.length > 0 ? given : words.map((word) => word && `http://${word}`);
  return urls.map(endpointOfUrl);
}
