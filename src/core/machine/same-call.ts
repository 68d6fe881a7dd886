import { type Call, type CallStatus, isOpen, originalDigest } from '../call.js';
import type { PreconditionReading } from '../commands.js';
import { derivedId, isJoinable, sessionTag } from '../records.js';
import { enter, findCalls, loadCall } from './calls.js';
import type { Draft } from './draft.js';
import type { Step } from './lookup.js';
import { inSameSession } from './sessions.js';
import { isBarredFrom } from './verdicts.js';

const ENDED: CallStatus[] = ['succeeded', 'failed', 'blocked', 'cancelled', 'expired'];

/** A framework may name the agent only after the request is made. The claim then judges it under that name. */
function isAnotherAgents(draft: Draft, { agent }: Call, call: Call, perAgent: boolean): boolean {
  return perAgent ? agent !== undefined && agent !== call.agent : isBarredFrom(draft, call, { agent });
}

/**
 * The record of this turn, step, `callId` and digest, or else the id that it will get.
 * Each time the call is asked about afresh it takes the next id in a fixed series.
 * A coding agent's hook sees only calls that are about to run. So there, an id whose call
 * has ended is one that the model's provider has used again.
 */
export function* byCallId(draft: Draft, call: Call, perAgent = false): Step<{ id: string; earlier?: Call }> {
  const { namespace, tenant, principal, turn, step, callId, digest } = call;
  // A call without a step keeps the id that earlier releases gave it.
  const name = step === undefined ? [callId] : [step, callId];
  for (let round = 0; ; round++) {
    const id = derivedId(draft.hash, 'call id', namespace, tenant, principal, turn, ...name, digest, round);
    const earlier = yield* loadCall(draft, id);
    if (earlier && call.host !== undefined && ENDED.includes(earlier.state.status)) continue;
    if (earlier && isAnotherAgents(draft, earlier, call, perAgent)) continue;
    if (!earlier?.reasked) return { id, earlier };
  }
}

/** The unsettled calls that this one repeats, oldest first. */
export function* identicalCalls(draft: Draft, call: Call): Step<Call[]> {
  const session = call.session === undefined ? undefined : sessionTag(draft.hash, call.session);
  const repeats = (other: Call) =>
    originalDigest(other) === call.digest &&
    inSameSession(other, call) &&
    other.workspace === call.workspace &&
    (other.turn === call.turn || other.request?.terms.binds === 'session');
  const found = yield* findCalls(draft, { digest: call.digest, session }, repeats);
  return found.filter(isJoinable).filter(({ agent, context }) => !isBarredFrom(draft, call, { agent, context }));
}

export function fingerprintOf(draft: Draft, world: { hash: string }): string {
  return draft.hash('precondition', world.hash);
}

/** Whether an earlier call is a request about another definition of the tool, or another state of its precondition. */
export function isOutdated(draft: Draft, earlier: Call, call: Call, world: PreconditionReading | undefined): boolean {
  if (!isOpen(earlier)) return false;
  if (earlier.toolVersion !== call.toolVersion) return true;
  const asked = earlier.request.fingerprint;
  return asked !== undefined && world !== undefined && 'hash' in world && asked !== fingerprintOf(draft, world);
}

export function replace(draft: Draft, call: Call): void {
  const detail = 'What it depends on has changed, so the call was made afresh.';
  enter(draft, { ...call, reasked: true }, { status: 'cancelled', cause: 'replaced', detail });
}
