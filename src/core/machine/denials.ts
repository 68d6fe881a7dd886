import { type Call, type CallState, originalDigest } from '../call.js';
import { type Instant, MINUTE } from '../duration.js';
import type { RememberedNo, TurnRecord } from '../session.js';

const BREAKER_DENIALS = 3;
const BREAKER_LASTS = 10 * MINUTE;

function denialsInARow({ denials }: TurnRecord, now: Instant): number {
  return denials && now - denials.lastAt < BREAKER_LASTS ? denials.count : 0;
}

/** The turn after a person's no to one of its calls. */
export function withNo(turn: TurnRecord, call: Call, no: RememberedNo, now: Instant): TurnRecord {
  const standing = Object.entries(turn.noes).filter(([, { until }]) => now < until);
  const noes = { ...Object.fromEntries(standing), [originalDigest(call)]: no, [call.digest]: no };
  return { ...turn, noes, denials: { count: denialsInARow(turn, now) + 1, lastAt: now } };
}

/** The no that this call was already given in this turn. */
export function earlierNo(turn: TurnRecord, digest: string, now: Instant): CallState | undefined {
  const no = turn.noes[digest];
  return no && now < no.until ? { status: 'denied', by: no.by, feedback: no.feedback, repeats: no.request } : undefined;
}

export function tooManyDenials(turn: TurnRecord, now: Instant): CallState | undefined {
  if (denialsInARow(turn, now) < BREAKER_DENIALS) return undefined;
  const detail = `A person has denied ${BREAKER_DENIALS} calls in a row in this turn.`;
  return { status: 'blocked', cause: 'too_many_denials', detail };
}
