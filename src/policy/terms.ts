import { listOf } from '../config/one-or-more.js';
import { HOUR, toMilliseconds } from '../core/duration.js';
import { SCOPES, type Terms } from '../core/verdict.js';
import type { RuleDocument } from './document.js';
import type { RuleSet } from './rules.js';

const namesOf = (names: RuleDocument['approvers']) => names && [...new Set(listOf(names))];

function common<T>(lists: readonly (readonly T[])[]): T[] {
  return (lists[0] ?? []).filter((item) => lists.every((list) => list.includes(item)));
}

/** What one rule asks for, with the policy's defaults where it is silent. */
export function termsOf(rule: RuleDocument, policy: RuleSet): Terms {
  const approvers = namesOf(rule.approvers ?? policy.approvers);
  // A rule that names its own approvers is not widened from the top.
  const escalate = rule.escalate ?? (rule.approvers ? undefined : policy.escalate);
  const terms: Terms = {
    quorum: rule.quorum ?? 1,
    excludeOwner: rule.exclude_owner ?? false,
    scopes: SCOPES.filter((scope) => scope === 'once' || listOf(rule.scopes ?? SCOPES).includes(scope)),
    expires: toMilliseconds(rule.expires ?? policy.expires ?? HOUR, 'expires'),
    binds: rule.binds ?? 'turn',
  };
  if (approvers) terms.approvers = approvers;
  if (escalate)
    terms.escalation = { after: toMilliseconds(escalate.after, 'after'), approvers: [...listOf(escalate.to)] };
  if (rule.model === 'allow') terms.modelMayAllow = true;
  return terms;
}

/** The terms that satisfy all of these. */
export function strictest(all: Terms[]): Terms {
  const [only] = all;
  if (only && all.length === 1 && only.modelMayAllow !== false) return only;
  const named = all.flatMap(({ approvers }) => (approvers ? [approvers] : []));
  const later = common(all.map(({ escalation }) => escalation?.approvers ?? []));
  const after = all.reduce((longest, { escalation }) => Math.max(longest, escalation?.after ?? 0), 0);
  return {
    ...(named.length > 0 && { approvers: common(named) }),
    quorum: all.reduce((most, { quorum }) => Math.max(most, quorum), 1),
    excludeOwner: all.some(({ excludeOwner }) => excludeOwner),
    scopes: common(all.map(({ scopes }) => scopes)),
    expires: all.reduce((least, { expires }) => Math.min(least, expires), Number.POSITIVE_INFINITY),
    binds: all.every(({ binds }) => binds === 'session') ? 'session' : 'turn',
    ...(later.length > 0 && { escalation: { after, approvers: later } }),
    ...(all.every(({ modelMayAllow }) => modelMayAllow) && { modelMayAllow: true }),
  };
}

/** The terms of the rules that ask about one step. Once any names approvers, the policy's own give way. */
export function jointTerms(rules: RuleDocument[], policy: RuleSet): Terms {
  const defaults = rules.some((rule) => rule.approvers) ? { ...policy, approvers: undefined } : policy;
  return rules.length > 0 ? strictest(rules.map((rule) => termsOf(rule, defaults))) : termsOf({}, policy);
}

/** Whether enough approvers are named for the quorum. A group may have any number of members. */
export function canBeMet({ approvers, quorum }: Pick<Terms, 'approvers' | 'quorum'>): boolean {
  return !approvers || approvers.length >= quorum || approvers.some((name) => name.startsWith('group:'));
}
