import type { Actor } from '../core/actor.js';
import type { CallStatus } from '../core/call.js';
import type { CommandName, Input, Reply, TurnInfo } from '../core/commands.js';
import type { LedgerEvent } from '../core/event.js';
import type { ToolChange } from '../core/pin.js';
import type { SandboxSettings } from '../core/sandbox.js';
import type { AgentProgress, Sent } from './agent-call.js';
import type { StuckSession } from './ready.js';
import type { Stats } from './stats.js';
import type { CallView, GrantView } from './views.js';

export interface CallFilter {
  /** Default: the gate's own. `'*'` for all. */
  namespace?: string;
  tenant?: string;
  session?: string;
  turn?: string;
  callId?: string;
  status?: CallStatus | readonly CallStatus[];
  /** The id of the last call on the page before. */
  after?: string;
  limit?: number;
  newestFirst?: boolean;
}

export interface EventFilter {
  after?: number;
  before?: number;
  /** The id of the call, turn or grant that the entries are about. */
  subject?: string;
  session?: string;
  newestFirst?: boolean;
  limit: number;
}

/** Bounded in bytes, so it may hold fewer items than the limit. `next`, if there are more, is the next page's `cursor`. */
export interface Page<Item> {
  items: Item[];
  next?: number;
}

/** Everything that can be asked without changing anything, with its input and its answer. */
export interface Queries {
  calls: [CallFilter, CallView[]];
  callPage: [CallFilter & { limit: number; cursor?: number }, Page<CallView>];
  call: [{ id: string }, CallView | null];
  /** The call unmasked, for the agent that made the call. */
  progress: [{ id: string }, AgentProgress | null];
  /** The ids that begin so: at most a few, which is enough to tell one from many. */
  idsStartingWith: [{ kind: 'call' | 'grant'; prefix: string; namespace?: string }, string[]];
  grants: [{ namespace?: string }, GrantView[]];
  /** The changes to MCP tools that nobody has accepted, masked. */
  toolChanges: [{ namespace?: string }, ToolChange[]];
  /** `sessionStopped`: its whole session has been stopped since it began, and not only the turn. */
  turn: [{ id: string }, (TurnInfo & { sessionStopped?: true }) | null];
  currentTurn: [{ namespace: string; session: string }, TurnInfo | null];
  humanWait: [{ turn: string }, number];
  /** The ids by which the asker may take the sessions that are ready, oldest first. */
  ready: [{ namespace: string }, string[]];
  stuck: [{ namespace?: string }, StuckSession[]];
  entries: [EventFilter, LedgerEvent[]];
  entryPage: [EventFilter & { cursor?: number }, Page<LedgerEvent>];
  /** Figures for the last `period` milliseconds. */
  stats: [{ period: number; namespace?: string; timeZone?: string }, Stats];
  /** `null` if the queue was opened without a policy. */
  sandbox: [null, SandboxSettings | null];
  /** The number of the ledger's last entry. */
  head: [null, number];
}

export type QueryName = keyof Queries;

/** The one way to the records: through a store in this process, or through a server. */
export interface Queue {
  /** Behind a server the token decides who the actor is, whatever is passed here. */
  send<Name extends CommandName>(name: Name, input: Input<Name>, actor?: Actor): Promise<Sent<Reply<Name>>>;
  ask<Name extends QueryName>(name: Name, input: Queries[Name][0], actor?: Actor): Promise<Queries[Name][1]>;
  /**
   * Calls back with the number of each entry after `after` that is about `subject`, or with
   * `Infinity` when one may have been missed. It keeps no process alive. An `idle` watch is one that
   * nobody is waiting on, so it may hear a second late.
   */
  watch(subject: string, after: number, listener: (seq: number) => void, options?: { idle?: boolean }): () => void;
  /** The ledger from a cursor, and then as it grows, until the signal aborts or the queue closes. */
  events(
    options: { after?: number; signal?: AbortSignal; keepAlive?: boolean },
    actor?: Actor,
  ): AsyncIterable<LedgerEvent>;
  /** Resolves when all that was sent is committed. */
  flush(): Promise<void>;
  close(): Promise<void>;
}
