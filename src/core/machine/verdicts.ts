import type { Call } from '../call.js';
import type { Terms, Verdict } from '../verdict.js';
import type { Draft } from './draft.js';

export const isOpenToAnyone = ({ terms }: Verdict) => !terms.approvers && terms.quorum === 1 && !terms.excludeOwner;

const STRICTNESS = ['allow', 'ask by default', 'ask', 'ask some', 'deny'] as const;

function kindOf(verdict: Verdict): (typeof STRICTNESS)[number] {
  if (verdict.observed) return 'allow';
  if (verdict.decision !== 'ask') return verdict.decision;
  if (!isOpenToAnyone(verdict)) return 'ask some';
  return verdict.rule === undefined ? 'ask by default' : 'ask';
}

const strictness = (verdict: Verdict) => STRICTNESS.indexOf(kindOf(verdict));

/** Terms that allow no grant, delay or model's answer that any of the others rules out. */
function narrowed(terms: Terms, others: Terms[]): Terms {
  const all = [terms, ...others];
  return {
    ...terms,
    scopes: terms.scopes.filter((scope) => others.every(({ scopes }) => scopes.includes(scope))),
    expires: Math.min(...all.map(({ expires }) => expires)),
    binds: all.some(({ binds }) => binds === 'turn') ? 'turn' : 'session',
    modelMayAllow: all.every(({ modelMayAllow }) => modelMayAllow),
  };
}

/** The policy's verdict. Where the host cannot say which of several tools is called, it is the strictest of theirs. */
export function verdictOn(draft: Draft, call: Call): Verdict {
  if (!call.otherNames) return draft.judge(draft.policy(), call);
  const names = [call.tool, ...call.otherNames];
  const verdicts = names.map((tool) => draft.judge(draft.policy(), { ...call, tool }));
  const strictest = verdicts.reduce((one, other) => (strictness(other) > strictness(one) ? other : one));
  const restricted = verdicts.filter((verdict) => kindOf(verdict) === 'ask some');
  const doubt = `The tool may be ${names.join(' or ')}. Rename one of the servers to tell them apart.`;
  if (new Set(restricted.map(({ terms }) => JSON.stringify(terms))).size > 1) {
    return { ...strictest, decision: 'deny', reason: `Rules with different terms may apply. ${doubt}` };
  }
  const limits = new Map(verdicts.flatMap((verdict) => verdict.limits).map((limit) => [JSON.stringify(limit), limit]));
  const asking = verdicts.filter(({ decision }) => decision === 'ask').map(({ terms }) => terms);
  const places = new Map(verdicts.flatMap((verdict) => verdict.places ?? []).map((place) => [place.key, place]));
  return {
    ...strictest,
    reason: `${strictest.reason} ${doubt}`,
    terms: narrowed(strictest.terms, asking),
    places: [...places.values()],
    limits: [...limits.values()],
    untrustedOutput: verdicts.some(({ untrustedOutput }) => untrustedOutput),
    whenMarked: strictest.whenMarked ?? verdicts.find(({ whenMarked }) => whenMarked)?.whenMarked,
  };
}

/**
 * Whether the rules hold this call to other terms than the same call from another agent or in another context, so that
 * one answer cannot serve both. A repeat may leave out the context, which is stored.
 */
export function isBarredFrom(draft: Draft, call: Call, other: Partial<Pick<Call, 'agent' | 'context'>>): boolean {
  const theirs = { ...call, ...other };
  const ours = { ...call, context: call.context ?? theirs.context };
  if (ours.agent === theirs.agent && JSON.stringify(ours.context) === JSON.stringify(theirs.context)) return false;
  const own = verdictOn(draft, ours);
  if (kindOf(own) === 'allow') return false;
  const { decision, terms } = verdictOn(draft, theirs);
  return own.decision !== decision || JSON.stringify(own.terms) !== JSON.stringify(terms);
}
