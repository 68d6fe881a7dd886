import type { AnswerResult } from '../core/commands.js';
import type { Duration } from '../core/duration.js';
import type { LedgerEvent } from '../core/event.js';
import type { Outcome } from '../core/outcome.js';
import type { Store } from '../core/store.js';
import type { Coverage, Scope } from '../core/verdict.js';
import type { CallView, GrantView } from '../display/view-types.js';
import type { PolicyDocument } from '../policy/document.js';
import type { Channel } from './delivery/channel.js';
import type { ModelReviewer } from './model-reviewer.js';
import type { Listener } from './observe/listeners.js';
import type { Tracer } from './observe/spans.js';
import type { CallFilter } from './queue.js';
import type { CallOptions, ToolContext, ToolOptions, WaitOptions } from './tool.js';
import type { Turn } from './turn.js';

export interface GateOptions {
  /**
   * A SQLite path, `':memory:'`, a `postgres://` URL, a server's `http(s)://` URL, or a store object.
   * Default: `HOLDPOINT_STORE`, else a file in the user's state directory.
   */
  store?: string | Store;
  /** For a server. Default: `HOLDPOINT_TOKEN`. */
  token?: string;
  /** A YAML or JSON file, a pack's name, or a document. Default: `HOLDPOINT_POLICY`, the user's own, or `read-only`. */
  policy?: string | PolicyDocument;
  /** The application that the tools belong to. Default: `default`. */
  namespace?: string;
  /** The directory that the agent works in. Default: the current one. */
  workspace?: string;
  channels?: Channel[];
  /** Leaves a request in the queue when every channel has failed, where it would be cancelled as undeliverable. */
  fallback?: 'inbox';
  /** How long a running tool's process may be silent before its call is `unknown`. Default: 30 s. */
  lease?: Duration;
  /** Advises on each request that this gate makes. Behind a server it is the server's option. */
  modelReviewer?: ModelReviewer;
  /** Each hears the namespace's ledger entries from now on, and can change nothing. */
  listeners?: Listener[];
  /** An OpenTelemetry tracer, for spans that keep waiting apart from the tool's own time. */
  tracer?: Tracer;
}

export interface TurnOptions {
  owner?: string;
  tenant?: string;
  /** The session that a new one branches from. It inherits the untrusted mark, and no grants. */
  forkOf?: string;
  /** The same id gives the same turn again. */
  messageId?: string;
}

export interface AnswerOptions {
  /** The person, as the host has authenticated them. */
  by: string;
  /** Their groups, for approvers written as `group:NAME`. */
  groups?: string[];
}

export interface ApproveOptions extends AnswerOptions {
  scope?: Scope;
  covers?: Coverage;
  /** How long a `session` or `always` grant lasts. */
  expires?: Duration;
  /** Arguments to run in place of the agent's. */
  args?: unknown;
  /** The digest that the person was shown. */
  digest?: string;
}

export interface DenyOptions extends AnswerOptions {
  feedback?: string;
  digest?: string;
}

export type GuardedTool<Args, Value> = (args: Args, options?: CallOptions) => Promise<Outcome<Value>>;

export interface Gate {
  /** Wraps a tool so that it runs only when the policy or a person lets it. */
  guard<Args, Value>(
    name: string,
    run: (args: Args, context: ToolContext) => Value,
    options?: ToolOptions<Args>,
  ): GuardedTool<Args, Awaited<Value>>;

  /** Begins a turn, which ends the one before it. */
  beginTurn(session: string, options?: TurnOptions): Promise<Turn>;
  currentTurn(session: string): Promise<Turn | undefined>;
  /** Ends the live turn, or only the one named, and cancels its requests and unspent approvals. */
  stop(session: string, options?: { turn?: Turn | string; by?: string }): Promise<void>;

  /** Continues a stored call with the tool that is guarded under its name in this process. */
  resume(id: string, options?: WaitOptions): Promise<Outcome>;
  /** Runs, oldest first, every approved call whose tool is guarded in this process. */
  resumeApproved(): Promise<Outcome[]>;

  approve(id: string, options: ApproveOptions): Promise<AnswerResult>;
  deny(id: string, options: DenyOptions): Promise<AnswerResult>;
  /** Says whether an `unknown` call took effect. */
  resolve(id: string, options: AnswerOptions & { ran: boolean }): Promise<AnswerResult>;
  revoke(id: string, options: AnswerOptions): Promise<AnswerResult>;

  pending(filter?: Omit<CallFilter, 'status'>): Promise<CallView[]>;
  calls(filter?: CallFilter): Promise<CallView[]>;
  get(id: string): Promise<CallView | undefined>;
  /** The grants in force. */
  grants(filter?: { namespace?: string }): Promise<GrantView[]>;
  /** The ledger after an entry's number, and then as it grows. */
  events(options?: { after?: number; signal?: AbortSignal }): AsyncIterable<LedgerEvent>;

  /** Resolves when everything so far is committed and delivered. */
  flush(): Promise<void>;
  /** Returns `pending` to waiters. Their requests stay in the store. */
  close(): Promise<void>;
}
