import type { Call } from '../call.js';
import type { Verdict } from '../verdict.js';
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
  return {
    ...strictest,
    reason: `${strictest.reason} ${doubt}`,
    limits: [...limits.values()],
    untrustedOutput: verdicts.some(({ untrustedOutput }) => untrustedOutput),
    whenMarked: strictest.whenMarked ?? verdicts.find(({ whenMarked }) => whenMarked)?.whenMarked,
  };
}
