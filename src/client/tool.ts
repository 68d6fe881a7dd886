import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Preview } from '../core/call.js';
import type { Duration } from '../core/duration.js';
import type { Json } from '../core/json.js';
import type { SandboxFacts } from '../core/sandbox.js';
import type { SummaryInput } from '../core/summary.js';
import type { ToolFacts } from '../core/verdict.js';

/** What a tool's precondition and effect key are told about the call. */
export interface CallInfo {
  context: Json | undefined;
  cwd: string | undefined;
}

export interface ToolContext extends CallInfo {
  /** Aborts when the caller aborts or the turn ends. */
  readonly signal: AbortSignal;
  /** The same for every attempt at one effect. Pass it to a service that can drop repeats. */
  idempotencyKey: string;
  id: string;
  callId: string | undefined;
}

// biome-ignore lint/suspicious/noExplicitAny: an adapter does not know the type of its tools' results
export interface ToolOptions<Args, Value = any> extends ToolFacts {
  /** What the schema returns is what is shown, judged and run. */
  schema?: StandardSchemaV1<unknown, Args>;
  /** The state that an approval depends on, as JSON. If it changes before the claim, the call is `stale`. */
  precondition?: (args: Args, call: CallInfo) => unknown;
  /** Names the real-world effect. Across sessions, a key runs once. */
  effectKey?: (args: Args, call: CallInfo) => string | undefined | Promise<string | undefined>;
  /** What the call means, for whoever is asked. It is shown above the arguments. */
  summary?: (args: Args, call: CallInfo) => SummaryInput | undefined | Promise<SummaryInput | undefined>;
  /** Picks from the tool's result what the outside system calls the effect, such as a payment's id, for the receipt. */
  reference?: (result: Value) => string | number | undefined;
  /** Asks the outside system whether an `unknown` call took effect. Anything but `true` or `false` leaves it unknown. */
  reconcile?: (args: Args, call: ToolContext) => boolean | undefined | Promise<boolean | undefined>;
}

/** The options of a tool whose loss would let more through. */
export const TOOL_SAFEGUARDS = [
  'effects',
  'output',
  'paths',
  'shell',
  'schema',
  'precondition',
  'effectKey',
] satisfies (keyof ToolOptions<Json>)[];

/** A tool as the gate runs it. Only the gateway and the hooks set more than a name, a function and options. */
export interface Tool extends ToolOptions<Json> {
  name: string;
  /** Absent when the host runs the tool itself: a call that may run is then handed off. */
  run?: (args: Json, context: ToolContext) => unknown;
  version?: string;
  /** Default: only if it has no precondition. */
  editable?: boolean;
  /** Read together with the precondition, when a person is asked. */
  preview?: (args: Json, call: CallInfo) => Preview[] | Promise<Preview[]>;
  /** Warnings for the reviewer. */
  notes?: string[];
  /** Its caller passes results on. Only a request can be repeated and get its result again, so no other call's is stored. */
  relaysResults?: boolean;
  /** The name of the coding agent that the tool belongs to. */
  host?: string;
}

export interface WaitOptions {
  /** How long to wait for an answer before returning `pending`. Default: until it expires. `0` suspends. */
  wait?: Duration;
  signal?: AbortSignal;
  /** Called when the wait begins, and then every `heartbeat` (default 5 s), for the host's watchdog. */
  onWait?: (waiting: { id: string; waitedMs: number }) => void;
  heartbeat?: Duration;
}

export interface CallOptions extends WaitOptions {
  /** A `Turn` or its id. Implied inside `turn.run`. */
  turn?: { id: string } | string;
  callId?: string;
  /** Names the model step, for a provider that uses the same `callId` in several. Another step is another call. */
  step?: string | number;
  agent?: string;
  cwd?: string;
  /** Once it has been answered, its session is given to `onReady` or `drainReady`. Use it with `wait: 0`. */
  continues?: boolean;
  /** Blocks the call where it would be asked about. */
  unattended?: boolean;
  /** The host's own JSON. It is sealed with the call, and never shown. */
  context?: unknown;
  /** The agent's own account of why it makes the call. It is shown as the agent's word. */
  explanation?: string;
}

/** Only the public options, so that a host cannot set what its entry point chooses. */
export function publicOptionsIn(given: CallOptions): CallOptions {
  const { turn, callId, step, agent, cwd, unattended, continues, context, explanation } = given;
  const { wait, signal, onWait, heartbeat } = given;
  return {
    turn,
    callId,
    step,
    agent,
    cwd,
    unattended,
    continues,
    context,
    explanation,
    wait,
    signal,
    onWait,
    heartbeat,
  } satisfies Record<keyof CallOptions, unknown>;
}

/** What only Holdpoint's own entry points choose. */
export interface EntryOptions extends CallOptions {
  /** Joins an open call of the same digest in spite of its `callId`. */
  joins?: boolean;
  /** `agent` is a framework's own name for the caller, so the same `callId` from another agent is another call. */
  perAgent?: boolean;
  /** Other tools that this one may be. The call is judged as each. */
  otherNames?: string[];
  /** Leaves an ask to the host's own prompt where the terms allow. The lease's basis is then `host`. */
  hostAsks?: boolean;
  /** An abort cancels the request even though an earlier call made it. */
  ownsRequest?: boolean;
  /** Overrides the gate's. */
  workspace?: string;
  sandbox?: SandboxFacts;
}
