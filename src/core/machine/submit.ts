import { ownershipOf } from '../actor.js';
import { type Call, type CallState, isOpen, type Lease, type Ruling } from '../call.js';
import type { Submit, Submitted } from '../commands.js';
import { ask } from './ask.js';
import { enter, progress } from './calls.js';
import { earlierDenial } from './denials.js';
import { explanationOf } from './describe.js';
import type { Draft } from './draft.js';
import { duplicateOf, effectIdOf } from './effects.js';
import { grantsFor } from './grants.js';
import { type Judgement, judge } from './judgement.js';
import { type Step, TamperedError } from './lookup.js';
import { continueToo } from './news.js';
import { start } from './run.js';
import { byCallId, identicalCalls, isOutdated, replace } from './same-call.js';
import { endOf, loadTurnContext, ownershipFor, type TurnContext } from './sessions.js';
import { rememberStoppers } from './stoppers.js';
import { isBarredFrom } from './verdicts.js';

const UNJUDGED: Ruling = {
  decision: 'deny',
  reason: 'It was turned away before the policy was consulted.',
  effects: [],
  risk: 'medium',
  untrustedOutput: false,
  observed: false,
};

function newCall(draft: Draft, input: Submit, turnContext?: TurnContext): Call {
  const { namespace, tool, toolVersion, declared, args, workspace, cwd, sandbox, callId, step, agent, context } = input;
  const ignored = draft.policy().factsOf(input).ignore ?? [];
  return {
    ...(turnContext ? ownershipOf(turnContext.session) : ownershipFor(draft.actor, { namespace })),
    ...{ tool, toolVersion, declared, args, ignored, workspace, cwd, sandbox, callId, step, agent, context },
    host: input.host,
    otherNames: input.otherNames,
    sender: draft.actor.bound?.principal && draft.actor.name,
    continues: input.continues || undefined,
    id: draft.newId(),
    position: 0,
    seq: 0,
    session: turnContext?.session.session,
    turn: turnContext?.turn.id,
    digest: draft.digest({ namespace, tool, args, ignored, cwd, sandbox }),
    explanation: explanationOf(draft, { args, ignored }, input.explanation),
    ruling: UNJUDGED,
    state: { status: 'pending', due: draft.now },
    createdAt: draft.now,
    updatedAt: draft.now,
  };
}

function createdReply(draft: Draft, call: Call): Submitted {
  return { ...progress(draft, call), created: true };
}

/** What stops a call whether or not anybody would approve it. */
function* blockingState(draft: Draft, call: Call, turnContext: TurnContext | undefined): Step<CallState | undefined> {
  const { decision, observed, reason } = call.ruling;
  if (!observed) {
    if (decision === 'deny') return { status: 'blocked', cause: 'rule', detail: reason };
    const denial = turnContext && earlierDenial(turnContext.turn, call.digest, draft.now);
    if (denial) return denial;
  }
  return yield* duplicateOf(call.effect);
}

/** What lets a call run without asking, if anything does. */
function* basisToRun(
  draft: Draft,
  call: Call,
  { need }: Judgement,
  turnContext: TurnContext | undefined,
): Step<{ basis: Lease['basis']; grants?: string[] } | undefined> {
  if (call.ruling.decision === 'allow') return { basis: 'rule' };
  if (call.ruling.observed) return { basis: 'observe' };
  const grants = yield* grantsFor(draft, call, need, turnContext?.session);
  return grants && { basis: 'grant', grants };
}

function* decide(draft: Draft, fresh: Call, input: Submit, turnContext: TurnContext | undefined): Step<Submitted> {
  const cause = (turnContext && endOf(turnContext)) ?? (input.aborted ? 'aborted' : undefined);
  if (cause) return createdReply(draft, enter(draft, fresh, { status: 'cancelled', cause }));

  rememberStoppers(draft, turnContext);
  const judgement = yield* judge(draft, fresh, turnContext?.session);
  const call = { ...fresh, ruling: judgement.ruling, effect: effectIdOf(draft.hash, fresh, input.effectKey) };
  const stopped = yield* blockingState(draft, call, turnContext);
  if (stopped) return createdReply(draft, enter(draft, call, stopped));

  const allowed = yield* basisToRun(draft, call, judgement, turnContext);
  if (!allowed) {
    const asked = yield* ask(draft, call, input, judgement, turnContext);
    if ('retries' in asked) return { ...progress(draft, asked.retries), created: false };
    return 'state' in asked ? createdReply(draft, asked) : asked;
  }
  if (!input.runner) return { ready: true };
  return createdReply(draft, yield* start(draft, call, { ...allowed, runner: input.runner, limits: judgement.limits }));
}

function* earlierCall(draft: Draft, call: Call, input: Submit): Step<{ id: string; earlier?: Call }> {
  const named = input.callId === undefined ? { id: call.id } : yield* byCallId(draft, call, input.perAgent);
  if (named.earlier || (input.callId !== undefined && !input.joins)) return named;
  return { id: named.id, earlier: (yield* identicalCalls(draft, call))[0] };
}

function whyNotWithoutTurn({ turn, continues }: Submit): string | undefined {
  if (turn !== undefined) return `There is no turn with the id "${turn}".`;
  return continues ? 'It was made with `continues` and no turn, so there is no session to wake.' : undefined;
}

function* admit(draft: Draft, input: Submit): Step<Submitted> {
  const found = yield* loadTurnContext(draft, input.turn);
  const turnContext = found?.turn.namespace === input.namespace ? found : undefined;
  const call = newCall(draft, input, turnContext);
  const detail = input.invalid ?? (turnContext ? undefined : whyNotWithoutTurn(input));
  if (detail !== undefined) {
    return createdReply(draft, enter(draft, call, { status: 'blocked', cause: 'invalid_call', detail }));
  }

  for (;;) {
    const { id, earlier } = yield* earlierCall(draft, call, input);
    // An ended turn may read the outcomes of its own calls, but may not join another turn's.
    const isOtherTurns = earlier?.turn !== call.turn && turnContext && endOf(turnContext);
    if (!earlier || isOtherTurns) return yield* decide(draft, { ...call, id }, input, turnContext);
    const joined = { ...progress(draft, earlier), created: false };
    if (input.aborted || !isOpen(earlier)) return joined;
    const world = earlier.request.fingerprint ? input.world : undefined;
    if (world === 'unread') return { needs: 'world' };
    const isStale = isOutdated(draft, earlier, call, world) || isBarredFrom(draft, call, { context: earlier.context });
    if (isStale) replace(draft, earlier);
    else return call.continues && !earlier.continues ? { ...joined, call: continueToo(draft, earlier) } : joined;
  }
}

/** A new call: it is refused, matched to an earlier one, started, or held as a request. */
export function* submit(draft: Draft, input: Submit): Step<Submitted> {
  try {
    return yield* admit(draft, input);
  } catch (error) {
    if (!(error instanceof TamperedError)) throw error;
    const state = { status: 'blocked', cause: 'tampered', detail: error.message } as const;
    return createdReply(draft, enter(draft, newCall(draft, input), state));
  }
}
