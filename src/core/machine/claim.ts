import { type Call, isOpen, type RequestedCall, type StaleCause } from '../call.js';
import type { Claim, Input, PreconditionReading, Progress } from '../commands.js';
import { approvalsUnder } from '../terms.js';
import { enter, loadCall, noSuchCall, progress, save } from './calls.js';
import type { Draft } from './draft.js';
import { deniedEdit, undoEdit } from './edits.js';
import { duplicateOf, effectIdOf } from './effects.js';
import { grantsFor } from './grants.js';
import { isForbidden, judgeUnmasked, withSecretsMasked } from './judgement.js';
import type { Step } from './lookup.js';
import { start } from './run.js';
import { fingerprintOf } from './same-call.js';
import { cancellationIfEnded, turnContextOf } from './sessions.js';

function staleness(draft: Draft, fingerprint: string | undefined, world?: PreconditionReading): StaleCause | undefined {
  if (!fingerprint && !world) return undefined;
  if (!fingerprint || !world) return 'precondition_missing';
  if ('unavailable' in world) return 'precondition_unavailable';
  return fingerprintOf(draft, world) === fingerprint ? undefined : 'precondition_changed';
}

function* consumeApproval(draft: Draft, approved: RequestedCall, input: Claim): Step<Call> {
  const turnContext = yield* turnContextOf(draft, approved);
  const over = cancellationIfEnded(approved, turnContext);
  if (over) return enter(draft, approved, over);
  const detail = input.invalid;
  if (detail !== undefined && approved.original) return yield* undoEdit(draft, approved, detail, turnContext);
  if (detail !== undefined) return enter(draft, approved, { status: 'blocked', cause: 'invalid_call', detail });

  const judgement = yield* judgeUnmasked(draft, approved, turnContext?.session);
  const { ruling, need, limits } = judgement;
  const { request } = approved;
  if (isForbidden(ruling)) {
    const denial = withSecretsMasked(draft, approved, judgement).ruling;
    if (approved.original) return yield* undoEdit(draft, approved, deniedEdit(denial), turnContext);
    return enter(draft, { ...approved, ruling: denial }, { status: 'blocked', cause: 'rule', detail: denial.reason });
  }

  const approvals = approvalsUnder(need, approved.owner, request);
  const answered = ruling.decision === 'allow' || ruling.observed || approvals.length >= need.terms.quorum;
  const grants = answered ? undefined : yield* grantsFor(draft, approved, need, turnContext?.session);
  if (!answered && !grants) {
    const shown = withSecretsMasked(draft, approved, judgement);
    const again = {
      ...request,
      ...shown.need,
      policy: draft.policy().hash,
      approvals,
      askedAt: draft.now,
      grants: undefined,
      stale: undefined,
    };
    const call = { ...approved, ruling: shown.ruling, request: again };
    // The new terms may bind it to a turn that is over.
    const state = cancellationIfEnded(call, turnContext) ?? { status: 'pending', due: draft.now + need.terms.expires };
    return enter(draft, call, state, { reason: shown.ruling.reason });
  }

  const stale = staleness(draft, request.fingerprint, input.world);
  if (stale && stale === request.stale) return approved;
  if (stale) return save(draft, { ...approved, request: { ...request, stale } }, 'call.stale', { cause: stale });

  const call = {
    ...approved,
    // The record keeps the reason for which the person was asked.
    ruling: { ...approved.ruling, untrustedOutput: approved.ruling.untrustedOutput || ruling.untrustedOutput },
    request: { ...request, stale: undefined },
    effect: effectIdOf(draft.hash, approved, input.effectKey),
  };
  const duplicate = yield* duplicateOf(call.effect);
  if (duplicate) return enter(draft, call, duplicate);
  const { runner, hostCallId } = input;
  const byModel = request.approvals.some(({ by }) => by.kind === 'model');
  const basis = (grants ?? request.grants) ? 'grant' : byModel ? 'model' : 'approval';
  return yield* start(draft, call, { basis, grants, runner, hostCallId, limits });
}

/** Consumes an approval. A call that comes back still approved was stale, or has been edited since the claimant read it. */
export function* claim(draft: Draft, input: Claim): Step<Progress> {
  const call = (yield* loadCall(draft, input.id)) ?? noSuchCall(input.id);
  const claimable = isOpen(call) && call.state.status === 'approved' && call.digest === input.digest;
  if (!claimable) return progress(draft, call);
  return progress(draft, yield* consumeApproval(draft, { ...call, agent: call.agent ?? input.agent }, input));
}

export function* cancel(draft: Draft, { id, cause, detail }: Input<'cancel'>): Step<Progress> {
  const call = (yield* loadCall(draft, id)) ?? noSuchCall(id);
  // A prompt that fails after somebody answered elsewhere does not take their answer away.
  const aboutPrompt = cause === 'undeliverable' || cause === 'interrupted';
  const cancellable = aboutPrompt ? call.state.status === 'pending' : isOpen(call);
  return progress(draft, cancellable ? enter(draft, call, { status: 'cancelled', cause, detail }) : call);
}
