import type { CallStatus } from '../core/call.js';
import type { LedgerEvent } from '../core/event.js';

/** How a wait for an answer ended. */
export type Wait = { milliseconds: number } & (
  | { answer: 'approved' | 'denied'; by: string }
  | { answer: 'unanswered'; by?: undefined }
);

/** What one ledger entry adds to the figures about calls. */
export interface CallEntry {
  status: CallStatus;
  cause?: string;
  /** Only a call's first entry has it. */
  verdict?: string;
  wait?: Wait;
}

function waitIn({ actorKind, data = {} }: LedgerEvent, status: CallStatus): Wait | undefined {
  const milliseconds = data.waitedMs;
  if (typeof milliseconds !== 'number') return undefined;
  if (status !== 'approved' && status !== 'denied') return { milliseconds, answer: 'unanswered' };
  return { milliseconds, answer: status, by: data.grants ? 'grant' : actorKind };
}

/** `undefined` for an entry that is not about a call, or has been erased. */
export function callEntryOf(event: LedgerEvent): CallEntry | undefined {
  const { type, data } = event;
  if (!data || !type.startsWith('call.')) return undefined;
  const status = type.slice('call.'.length) as CallStatus;
  const { cause, verdict } = data as Pick<CallEntry, 'cause' | 'verdict'>;
  return { status, cause: data.resolved ? 'resolved' : cause, verdict, wait: waitIn(event, status) };
}
