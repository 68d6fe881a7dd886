import { join } from 'node:path';
import { type Json, objectOf } from '../../core/json.js';
import type { OutsideFacts, SandboxFacts } from '../../core/sandbox.js';
import type { ProposedCall } from '../../core/verdict.js';
import type { ShellPart } from '../../shell/facts.js';
import type { Action, Step } from '../actions.js';
import type { Setting } from '../tool-step.js';
import { nameOf, namesOf } from './acts/act.js';
import { DATABASE_PORTS } from './acts/databases.js';
import { migrationAct } from './acts/index.js';
import {
  type Endpoint,
  endpointInWords,
  endpointOf,
  endpointOfRemote,
  endpointOfUrl,
  endpointWithoutScheme,
  hostLikeness,
} from './host.js';
import { outsideSteps } from './outside.js';
import { unsavedDeletion } from './unsaved.js';
import { actOfPart, argvOf, asRunning, endpointsOf, leavingArgv, wrappedArgv } from './visible.js';

const malformed = (unclear: string): Step => ({ actions: [{}], aliases: [], unclear, door: { onlyOnce: true } });

function connectStep(host: Endpoint | undefined, registry = false): Step {
  if (!host) return malformed('where it connects is not known');
  const what = host.host === 'localhost' ? `port ${host.port} of this machine` : nameOf(endpointInWords(host));
  return {
    actions: [{ effect: 'network', host }],
    aliases: [],
    act: { does: `Connects to ${what}, and can send it whatever the sandbox can read`, severity: 'sends' },
    door: { likeness: hostLikeness('connecting to', host), quiet: registry ? 'registry' : undefined },
  };
}

const isArgv = (value: Json | undefined): value is string[] =>
  Array.isArray(value) && value.length > 0 && value.every((word) => typeof word === 'string');

/** The steps of a call that a door made, or `undefined` for any other call. */
export function doorSteps({ args, sandbox }: ProposedCall, setting: Setting): Step[] | undefined {
  const { argv, host, port } = objectOf(args);
  if (sandbox?.kind === 'connect') return [connectStep(endpointOf(host, port), sandbox.registry)];
  if (sandbox?.kind !== 'outside') return undefined;
  return isArgv(argv) ? outsideSteps(argv, sandbox, setting) : [malformed('"argv" is not a list of words')];
}

/** The facts that a door would give such a call, as far as they can be told without running anything. */
export function foreseenFacts(tool: string, args: Json): SandboxFacts | undefined {
  const { argv, host, port, sha256 } = objectOf(args);
  // An application may have a tool of the same name.
  if (tool === 'connect' && host && port) return { kind: 'connect' };
  if (tool === 'restore_file' && sha256) return { kind: 'restore' };
  if (tool !== 'outside' || !isArgv(argv)) return undefined;
  const facts: OutsideFacts = { kind: 'outside', inert: true };
  const url = argv.slice(2).find((word) => !word.startsWith('-')) ?? 'origin';
  return argv[0] === 'git' && argv[1] === 'fetch' ? { ...facts, transfer: { url, known: !url.includes(':') } } : facts;
}

/** A tool's step, with what is known of it if it is a web fetch or puts back a file. */
export function withDoor(step: Step, { tool, args, sandbox }: ProposedCall): Step {
  const { url = [], path, host, port } = objectOf(args);
  if (sandbox?.kind === 'restore') {
    const [files, itself] = Array.isArray(path)
      ? [namesOf(path.map(String), 1), 'themselves']
      : [nameOf(String(path)), 'itself'];
    const does = `Puts back ${files}, which a sandboxed command wrote, and which will run by ${itself} with your full rights`;
    return {
      ...step,
      act: { does, severity: 'lasting' },
      door: { alwaysAsks: 'A file that was set aside always asks.', onlyOnce: true },
    };
  }
  const hosts =
    tool === 'web_fetch' ? [url].flat().map(endpointOfUrl) : tool === 'connect' ? [endpointOf(host, port)] : [];
  if (hosts.length === 0) return step;
  const actions = hosts.flatMap((host) =>
    step.actions.map((action) => ({ ...action, host: host ?? ('unknown' as const) })),
  );
  if (tool === 'connect') return { ...step, actions };
  // Tools differ on an address with no scheme, so its host is named and can be denied, but is not allowed or granted.
  const likely = [url].flat().map(endpointWithoutScheme);
  const aliases = step.aliases.concat(
    likely.flatMap((host) => (host ? step.actions.map((action) => ({ ...action, host })) : [])),
  );
  const named = hosts.map((host, at) => host ?? likely[at]);
  if (!named.every((host) => host !== undefined)) return { ...step, actions, aliases };
  const names = [...new Set(named.map(endpointInWords))];
  const only = names.length === 1 && !hosts.includes(undefined) ? hosts[0] : undefined;
  return {
    ...step,
    actions,
    aliases,
    act: {
      does: `Fetches from ${namesOf(names)} over the network, which reveals the whole address`,
      severity: 'sends',
    },
    door: { likeness: only && hostLikeness('fetching from', only) },
  };
}

/** The steps that the doors would judge for a part. Each keeps the part, with its place and its unknown words. */
function foreseenSteps(part: ShellPart, attempt: ProposedCall, setting: Setting): Step[] {
  const through = (tool: string, args: Json, sandbox = foreseenFacts(tool, args)): Step[] => {
    const foreseen = { ...attempt, tool, args, declared: {}, sandbox };
    const [step] = doorSteps(foreseen, setting) ?? [];
    return step ? [{ ...step, part, door: { ...step.door, foreseen } }] : [];
  };
  if (part.program === 'holdpoint' && part.words[0] === 'outside') {
    const argv = argvOf(part).slice(2);
    return through('outside', { argv: argv.slice(argv.indexOf('--') + 1) }, { kind: 'outside', explicit: true });
  }
  const argv = leavingArgv(part) ?? wrappedArgv(part);
  return argv
    ? through('outside', { argv })
    : endpointsOf(part).flatMap((endpoint) => through('connect', { ...endpoint }, { kind: 'connect' }));
}

/** Rules that deny or ask about a host see the addresses in a command. None is allowed by them: it may go anywhere. */
function withHosts(step: Step): Step {
  const { part } = step;
  if (!part?.program) return step;
  const remotes =
    part.program === 'git' && part.effects.includes('network')
      ? part.words.flatMap((word) => endpointOfRemote(word) ?? [])
      : [];
  const hosts = [...endpointsOf(part), ...remotes].map((host) => host ?? ('unknown' as const));
  if (hosts.length === 0) return step;
  return { ...step, aliases: [...step.aliases, ...hosts.map((host) => ({ effect: 'network' as const, host }))] };
}

/** The door sees only a connection to the database, so what a statement destroys must be asked about before. */
function destroysDatabase(step: Step): Step['act'] {
  const { part } = step;
  // A program that leaves is asked about at the door.
  if (!part?.program || leavingArgv(part)) return undefined;
  const act = DATABASE_PORTS.has(part.program) ? actOfPart(step) : migrationAct(argvOf(part));
  return act?.severity === 'destructive' ? act : undefined;
}

/** Inline code is not analysed, but a quoted `.env` in it names that file as plainly as an argument does. */
function envFilesInCode({ part, command = '' }: Step, { cwd }: Setting): Action[] {
  const names = part?.code?.kind === 'inline' ? command.match(/(?<=['"/])\.env(\.\w+)*(?=\\?['"])/g) : null;
  return [...new Set(names)]
    .slice(0, 10)
    .map((name) => ({ effect: 'read', target: { path: join(cwd, name), extent: 'one' } }));
}

/** The steps of a shell command, as it will run: unconfined, in our sandbox, or in its host's. */
export function placedSteps(steps: Step[], attempt: ProposedCall, setting: Setting): Step[] {
  const { sandbox, foresee } = attempt;
  if (sandbox?.kind !== 'confined') {
    for (const step of steps) step.act = actOfPart(step);
    return steps.map(withHosts);
  }
  const confined = steps.map((step): Step => {
    // What is not understood is confined all the same.
    const actions = asRunning(step.unclear === undefined ? step.actions : [...step.actions, {}]);
    const aliases = [...step.aliases, ...envFilesInCode(step, setting)];
    const loss = unsavedDeletion(step, attempt.workspace, setting);
    const act = loss ?? destroysDatabase(step);
    return { ...step, actions, aliases, unclear: undefined, confined: sandbox.by, act, unsaved: loss !== undefined };
  });
  // A host's sandbox has no doors of ours, so what would come to one is judged now.
  if (sandbox.by === 'holdpoint' && !foresee) return confined;
  return [...confined, ...steps.flatMap(({ part }) => (part ? foreseenSteps(part, attempt, setting) : []))];
}
