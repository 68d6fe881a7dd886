import { HoldpointError } from '../core/errors.js';
import type { Outcome } from '../core/outcome.js';
import type { AgentCall } from '../protocol/agent-call.js';
import type { Queue } from '../protocol/queue.js';
import type { ReadySessions } from './ready/sessions.js';
import type { EntryOptions, Tool } from './tool.js';

export interface CallResult {
  outcome: Outcome;
  /** The record, if one was made. */
  call?: AgentCall;
  /** The host may run the call now, with `call.args`. True for one caller only. */
  handedOff: boolean;
}

/** What the gateway, hooks, adapters and command line use beside the public gate. */
export interface GateInternals {
  readonly namespace: string;
  readonly workspace: string;
  /** The path or address of its store, if the gate was given one. */
  readonly store: string | undefined;
  readonly queue: Queue;
  readonly ready: ReadySessions;
  /** Run when the gate closes, while its queue is still open. */
  readonly beforeClose: (() => Promise<void>)[];
  /** Set by the adapters: finds the tool for a stored call among those that they have wrapped. */
  wrappedTool?: ((call: AgentCall) => Promise<Tool | undefined>) | undefined;
  /** Makes a call and follows it to its outcome, as a guarded tool does. */
  call(tool: Tool, args: unknown, options?: EntryOptions): Promise<CallResult>;
  /** Makes the request if one is needed, and never runs the tool. `undefined`: the call could run now. */
  probe(tool: Tool, args: unknown, options?: EntryOptions): Promise<CallResult | undefined>;
  /** Continues a stored call with the tool of its name. */
  resume(id: string, tools: ReadonlyMap<string, Tool>, options: EntryOptions): Promise<CallResult>;
  /** A stored call's outcome as it stands. */
  outcome(id: string): Promise<Outcome | undefined>;
}

const internals = new WeakMap<object, GateInternals>();

export function attachInternals(gate: object, parts: GateInternals): void {
  internals.set(gate, parts);
}

export function internalsOf(gate: object): GateInternals {
  const found = internals.get(gate);
  if (!found) throw new HoldpointError('misuse', 'This is not a gate. Pass what `await createGate()` returned.');
  return found;
}
