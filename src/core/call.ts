import type { Actor, Ownership } from './actor.js';
import { isOver, liesAhead } from './clock.js';
import type { Instant } from './duration.js';
import type { Json } from './json.js';
import type { SandboxFacts } from './sandbox.js';
import type { Summary } from './summary.js';
import type { Coverage, Decision, Likeness, Scope, Terms, ToolFacts, Verdict } from './verdict.js';

export const STATUSES = [
  'pending',
  'approved',
  'running',
  'handed_off',
  'unknown',
  'succeeded',
  'failed',
  'denied',
  'expired',
  'cancelled',
  'blocked',
] as const;
export type CallStatus = (typeof STATUSES)[number];

/** The statuses that are not final. `handed_off` counts as final, since its host may never report. */
export const UNSETTLED: readonly CallStatus[] = ['pending', 'approved', 'running', 'unknown'];

export const CANCEL_CAUSES = [
  'stopped',
  'superseded',
  'aborted',
  'interrupted',
  'undeliverable',
  'replaced',
  'lease_lost',
] as const;
export type CancelCause = (typeof CANCEL_CAUSES)[number];

export const BLOCK_CAUSES = [
  'rule',
  'invalid_call',
  'unattended',
  'duplicate',
  'too_many_denials',
  'too_many_pending',
  'tampered',
] as const;
export type BlockCause = (typeof BLOCK_CAUSES)[number];

export type StaleCause = 'precondition_changed' | 'precondition_missing' | 'precondition_unavailable';

export interface ToolError {
  name: string;
  message: string;
}

export interface Denial {
  by: string;
  feedback?: string;
  /** It was sent back, for the agent to change and ask again. */
  revise?: true;
}

/** Where a call stands, with the facts that only that status has. */
export type CallState =
  | { status: 'pending' | 'approved' | 'running'; due: Instant }
  | { status: 'handed_off' }
  | { status: 'unknown'; detail: string; error?: ToolError }
  | { status: 'succeeded'; value?: Json /** Why the result was not kept. */; unstored?: string }
  | { status: 'failed'; error: ToolError; noEffect?: boolean }
  | ({ status: 'denied' /** The request whose denial this repeats. */; repeats?: string } & Denial)
  | { status: 'expired'; unused: boolean }
  | { status: 'cancelled'; cause: CancelCause; detail?: string; mayHaveRun?: true }
  | {
      status: 'blocked';
      cause: BlockCause;
      detail: string /** The call whose effect it would repeat. */;
      repeats?: string;
    };

/** One way to approve a request: a scope and a coverage. */
export interface Choice {
  scope: Scope;
  covers: Coverage;
  label: string;
}

/** Who answered. It is kept whole, so that the answer can be checked against later terms. */
export type Answerer = Pick<Actor, 'name' | 'kind' | 'auth' | 'groups' | 'person'>;

export interface Approval {
  by: Answerer;
  at: Instant;
  scope: Scope;
  covers: Coverage;
  note?: string;
}

/** The latest policy verdict that was applied to the call. */
export type Ruling = Pick<
  Verdict,
  'decision' | 'rule' | 'rules' | 'reason' | 'effects' | 'risk' | 'untrustedOutput' | 'shell' | 'parts' | 'observed'
>;

/** What a call needs before it may run: the verdict's terms, adjusted for untrusted content and limits. */
export interface Requirements {
  terms: Terms;
  similar?: Likeness[];
  places?: Likeness[];
  /** The source of the session's untrusted content, if that bears on this call. */
  untrusted?: string;
  /** The policy would allow it, but for that content. */
  onlyUntrusted: boolean;
}

/** What a call would change in a file. */
export interface Preview {
  path: string;
  /** A unified diff. */
  diff: string;
}

/** A model reviewer's recommendation. */
export interface Advice {
  by: string;
  decision: Decision;
  reason?: string;
}

/** The approval request of a call. Answers are checked against it, so a reviewer needs no policy. */
export interface Request extends Requirements {
  askedAt: Instant;
  approvals: Approval[];
  /** The grants that approved it, if no person did. */
  grants?: string[];
  editable: boolean;
  /** The keyed hash of the precondition when the person was asked. */
  fingerprint?: string;
  previews?: Preview[];
  notes?: string[];
  /** Masked. */
  summary?: Summary;
  /** Why the application's summary is absent. */
  summaryProblem?: string;
  /** The hash of the policy that asked, by which an edit is judged. */
  policy?: string;
  stoppers?: string[];
  editedBy?: string;
  /** What described the agent's own arguments, in case the edit is undone. */
  beforeEdit?: Pick<Request, 'previews' | 'summary' | 'summaryProblem'>;
  /** The latest edit, if the policy or the tool's schema would not have it. */
  refusedEdit?: { by: string; reason: string };
  /** Earlier periods during which it was pending. */
  waits: [from: Instant, to: Instant][];
  /** Why the last attempt to claim it was refused. */
  stale?: StaleCause;
  advice?: Advice;
}

/** A grant that a call ran under, with its maker and the request that it was made on. */
export interface GrantUse {
  id: string;
  by: string;
  request: string;
}

export interface Lease {
  holder: string;
  startedAt: Instant;
  /** What let it run. */
  basis: 'rule' | 'grant' | 'approval' | 'model' | 'observe' | 'host';
  grants?: GrantUse[];
  /** The id by which the host will report on a call that was handed to it. */
  hostCallId?: string;
  /** Set when its turn ended while it ran. */
  abort?: 'stopped' | 'superseded';
}

export interface Call extends Ownership {
  id: string;
  /** The numbers of the first and the latest ledger entry about it. */
  position: number;
  seq: number;
  session?: string;
  turn?: string;
  callId?: string;
  step?: string;
  agent?: string;
  /** The coding agent whose hook made it. */
  host?: string;
  /** Behind a server, the name of the agent's token. */
  sender?: string;
  tool: string;
  /** Names the tool's definition where it can change. A grant holds for one version. */
  toolVersion?: string;
  /** Other tools that it may be a call of, where the host cannot say. */
  otherNames?: string[];
  declared: ToolFacts;
  args: Json;
  /** The arguments left out of the digest. */
  ignored: readonly string[];
  digest: string;
  /** The call as the agent made it, if a reviewer edited it. */
  original?: { args: Json; digest: string };
  workspace: string;
  cwd?: string;
  sandbox?: SandboxFacts;
  context?: Json;
  /** The agent's own account of why, masked. */
  explanation?: string;
  /** What the outside system calls the effect, such as a payment's id. */
  reference?: string;
  /** Its session is to be woken when it has been answered. */
  continues?: boolean;
  ruling: Ruling;
  state: CallState;
  createdAt: Instant;
  updatedAt: Instant;
  request?: Request;
  lease?: Lease;
  /** The id of the effect key that it holds. */
  effect?: string;
  /** How a person, or the tool's `reconcile`, resolved an unknown call. `conflict`: the tool later reported the opposite. */
  resolution?: { by: string; ran: boolean; conflict?: boolean };
  /** Set when the same call was requested again, because its precondition had changed. */
  reasked?: boolean;
}

export type RequestedCall = Call & { request: Request };

/** Whether it is a request that is pending, or approved and not yet claimed. */
export function isOpen<C extends { state: CallState; request?: object }>(
  call: C,
): call is C & { request: NonNullable<C['request']> } {
  return call.state.status === 'pending' || call.state.status === 'approved';
}

/** Whether a model reviewer denied it. A person may have overridden that since. */
export function wasDeniedByModel(call: { request?: { advice?: Advice } }): call is { request: { advice: Advice } } {
  return call.request?.advice?.decision === 'deny';
}

/** When time alone will change the call's status, if it will. */
export function dueOf({ state }: { state: CallState }): Instant | undefined {
  return 'due' in state ? state.due : undefined;
}

/** Whether a request has expired, or a run has lost its lease, and that is not yet recorded. */
export function isOverdue(call: Call, now: Instant): boolean {
  const due = dueOf(call);
  if (due === undefined) return false;
  if (isOpen(call)) return isOver(call.updatedAt, due, now);
  // A lease that was renewed after the clock was corrected ends before the run seems to have begun.
  const since = call.lease?.startedAt ?? call.updatedAt;
  return now >= due || (since <= due && liesAhead(since, due, now));
}

/** The digest of the call before any edit, which is what the agent's retries match. */
export function originalDigest(call: Call): string {
  return call.original?.digest ?? call.digest;
}
