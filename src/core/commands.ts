import type { Actor } from './actor.js';
import type { Advice, Call, CancelCause, Preview, ToolError } from './call.js';
import type { SessionNews, TakeSession } from './continuation.js';
import type { Instant } from './duration.js';
import type { Json } from './json.js';
import type { ToolChange, ToolDefinition } from './pin.js';
import type { SandboxFacts } from './sandbox.js';
import type { SummaryReading } from './summary.js';
import type { Coverage, Scope, ToolFacts } from './verdict.js';

/** A reading of a tool's precondition: a hash of the state, or why there is none. Raw state never leaves the caller. */
export type PreconditionReading = { hash: string } | { unavailable: string };

export interface BeginTurn {
  namespace: string;
  session: string;
  owner?: string;
  tenant?: string;
  forkOf?: string;
  messageId?: string;
  /** Returns the live turn if there is one, and begins one only if there is none. */
  keepLive?: boolean;
  /** Nobody sent a message, so a session that was stopped as a whole stays so, and its ended turn is returned. */
  keepStopped?: boolean;
  /** Where the session works. The first one named is kept, for a host whose directory moves with the agent. */
  workspace?: string;
}

export interface Stop {
  session: string;
  /** Absent: the session of that name in every namespace. */
  namespace?: string;
  /** The id of a call. Other agents' sessions may have the same name, and only this call's is meant. */
  request?: string;
  turn?: string;
  /** The turn is merely over, so requests that bind the session stay open. */
  turnOnly?: boolean;
}

/** How the caller will run the call if it may. */
export interface Runner {
  /** Unique to this attempt. */
  holder: string;
  leaseMs: number;
  /** The host runs the tool itself, and may never report. */
  handOff?: boolean;
}

export interface Submit {
  namespace: string;
  tool: string;
  toolVersion?: string;
  declared: ToolFacts;
  args: Json;
  workspace: string;
  cwd?: string;
  sandbox?: SandboxFacts;
  turn?: string;
  callId?: string;
  /** Tells apart the model steps in which a provider used the same `callId`. */
  step?: string;
  agent?: string;
  host?: string;
  context?: Json;
  effectKey?: string;
  /** Absent: only ask. A call that could run is then left unrecorded, and the reply is `ready`. */
  runner?: Runner;
  /** Why the call is malformed. */
  invalid?: string;
  aborted?: boolean;
  unattended?: boolean;
  /** Wakes the session when the request has been answered. */
  continues?: boolean;
  /** Joins an open call of the same digest in spite of its `callId`. */
  joins?: boolean;
  /** `agent` is a framework's own name for the caller, so the same `callId` from another agent is another call. */
  perAgent?: boolean;
  /** Other tools that this one may be. The call is judged as each. */
  otherNames?: string[];
  /** Lets the host's own prompt ask, if the terms accept an answer from any one person. */
  hostAsks?: boolean;
  editable: boolean;
  /** `unread` until the reply `needs` it. Absent if the tool has no precondition. */
  world?: PreconditionReading | 'unread';
  previews?: Preview[];
  notes?: string[];
  /** `unread` until the reply `needs` it, as `world` is. */
  summary?: SummaryReading | 'unread';
  explanation?: string;
}

export interface Claim {
  id: string;
  /** The version of the arguments that the claimant validated, and read the effect key and precondition for. */
  digest: string;
  runner: Runner;
  hostCallId?: string;
  /** For a request that was made before its framework named the agent. */
  agent?: string;
  effectKey?: string;
  world?: PreconditionReading;
  invalid?: string;
}

export type Result =
  | { kind: 'returned'; value?: Json; unstored?: string; reference?: string }
  | { kind: 'threw' | 'not_executed' | 'uncertain'; error: ToolError }
  /** The caller gave up after the claim and before the tool started. */
  | { kind: 'abandoned'; cause: 'aborted' | 'interrupted' | 'stopped' | 'superseded' };

/** A host's report on a call that was handed to it, named by the host's id for it or else by what ran. */
export interface Report {
  namespace: string;
  session: string;
  hostCallId?: string;
  tool: string;
  args: Json;
  /** Where it ran, if the host's arguments name a directory. */
  cwd?: string;
  error?: ToolError;
}

export interface Approve {
  id: string;
  scope?: Scope;
  covers?: Coverage;
  /** How long a `session` or `always` grant lasts, in milliseconds. */
  expires?: number;
  args?: Json;
  digest?: string;
  note?: string;
}

export const REFUSALS = [
  'not_found',
  'not_authorized',
  'already_decided',
  'expired',
  'cancelled',
  'digest_mismatch',
  'not_offered',
  'invalid_args',
  'tampered',
] as const;
export type Refusal = (typeof REFUSALS)[number];
export type AnswerResult = { accepted: true } | { accepted: false; reason: Refusal };

export interface TurnInfo {
  id: string;
  session: string;
  /** The number of the entry that began it. */
  position: number;
  ended?: 'stopped' | 'superseded';
  steps: number;
}

/** A call as it stands, for the agent that made it. */
export interface Progress {
  call: Call;
  now: Instant;
}

export type Submitted =
  | (Progress & { /** Whether this command made the record. */ created: boolean })
  | { needs: 'world' }
  | { unavailable: string }
  | { ready: true };

/** Every command, with its input and its reply. All of it is JSON, so that it can cross a network. */
export interface Commands {
  beginTurn: [BeginTurn, TurnInfo & { /** The session's. */ workspace?: string }];
  stop: [Stop, { sessions: number; cancelled: string[] }];
  mark: [{ turn: string; source: string }, null];
  /** Counts a model step, once for each key. */
  step: [{ turn: string; key?: string }, TurnInfo];
  submit: [Submit, Submitted];
  claim: [Claim, Progress];
  renew: [{ id: string; holder: string; leaseMs: number }, Progress];
  finish: [{ id: string; holder: string; result: Result }, Progress];
  report: [Report, { settled: string | null }];
  cancel: [{ id: string; cause: Exclude<CancelCause, 'stopped'>; detail?: string }, Progress];
  approve: [Approve, AnswerResult];
  deny: [{ id: string; feedback?: string; digest?: string; revise?: boolean }, AnswerResult];
  resolve: [{ id: string; ran: boolean }, AnswerResult];
  /** What the tool found out about its own unknown call, as that stood at entry `seq`. */
  reconcile: [{ id: string; seq: number; ran: boolean }, Progress];
  /** `awaited`: the call's own caller is waiting for this advice, so it wakes nobody. */
  advise: [{ id: string; awaited?: boolean } & Omit<Advice, 'by'>, Progress];
  revoke: [{ id: string }, AnswerResult];
  /** Pins the tools that are new. The reply names those that differ from their pins. */
  pinTools: [{ namespace: string; tools: ToolDefinition[] }, { changes: ToolChange[] }];
  acceptChange: [{ id: string }, AnswerResult];
  takeSession: [TakeSession, (SessionNews & { turn: TurnInfo }) | null];
  renewSession: [{ id: string; holder: string; leaseMs: number }, { held: boolean }];
  releaseSession: [{ id: string; holder: string; error?: string }, { held: boolean }];
  retrySession: [{ id: string }, AnswerResult];
  /** Records expiries and lost leases: of one call, or of a batch of overdue records. */
  sweep: [{ id?: string }, { more: boolean }];
}

export type CommandName = keyof Commands;
export type Input<Name extends CommandName> = Commands[Name][0];
export type Reply<Name extends CommandName> = Commands[Name][1];

export interface Envelope<Name extends CommandName = CommandName> {
  name: Name;
  input: Input<Name>;
  actor: Actor;
  /** Given by a sender that may repeat the command. A repeat gets the first reply and changes nothing. */
  id?: string;
}
