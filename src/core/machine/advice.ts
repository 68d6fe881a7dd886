import { type Advice, isOpen, type RequestedCall } from '../call.js';
import type { Input, Progress } from '../commands.js';
import { HoldpointError } from '../errors.js';
import { modelMayAllow } from '../terms.js';
import { enter, loadCall, noSuchCall, progress, save } from './calls.js';
import { earlierNo } from './denials.js';
import type { Draft } from './draft.js';
import type { Step } from './lookup.js';
import { placeOf } from './sessions.js';

/** A request takes one piece of advice, and only before any person has had a say. */
export function awaitsAdvice({ state, request, original }: RequestedCall): boolean {
  return state.status === 'pending' && !request.advice && request.approvals.length === 0 && !original;
}

/** The session may have been marked, or a person may have said no to the same call, since the request was made. */
function* yesCounts(draft: Draft, call: RequestedCall): Step<boolean> {
  const place = yield* placeOf(draft, call);
  if (place && (place.session.mark || earlierNo(place.turn, call.digest, draft.now))) return false;
  return modelMayAllow(call.request);
}

/** A model reviewer's word. Only a yes that counts ends the wait for a person: after a no they may still approve. */
export function* advise(draft: Draft, { id, decision, reason }: Input<'advise'>): Step<Progress> {
  const { name, kind, auth } = draft.actor;
  if (kind !== 'model') throw new HoldpointError('forbidden', 'Only a model reviewer advises.');
  const call = (yield* loadCall(draft, id)) ?? noSuchCall(id);
  if (!isOpen(call) || !awaitsAdvice(call)) return progress(draft, call);

  // The prefix keeps a surface that shows only a name from passing it off as a person's.
  const by = { name: `model:${name}`, kind, auth };
  const advice: Advice = { by: name, decision, reason };
  const request = { ...call.request, advice };
  const advised = save(draft, { ...call, request }, 'answer.advised', { decision, reason }, by);
  if (decision !== 'allow' || !(yield* yesCounts(draft, call))) return progress(draft, advised);

  const reach = { scope: 'once', covers: 'exact' } as const;
  const approved = { ...advised, request: { ...request, approvals: [{ by, at: draft.now, ...reach }] } };
  const state = { status: 'approved', due: draft.now + request.terms.expires } as const;
  return progress(draft, enter(draft, approved, state, { ...reach, digest: call.digest }, by));
}
