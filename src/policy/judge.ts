import {
  DECISIONS,
  type Decision,
  EFFECTS,
  type Effect,
  type JudgedPart,
  type Likeness,
  type Limit,
  onlyReads,
  type ProposedCall,
  type Risk,
  type Terms,
  type ToolFacts,
  type Verdict,
} from '../core/verdict.js';
import type { Step } from './actions.js';
import { BUILT_IN } from './built-in.js';
import type { Expression } from './conditions.js';
import { withConsequences } from './doors/consequences.js';
import { type CompiledPolicy, judgeStep, programToName, type StepVerdict, titleOf } from './judge-step.js';
import { allKnown } from './likeness.js';
import { limitOf } from './limits.js';
import type { CallContext } from './matcher.js';
import { Places } from './places.js';
import { protectedPlaces } from './protected-places.js';
import { stepsOf } from './steps.js';
import { canBeMet, jointTerms, needsInWords, strictest } from './terms.js';

function contextOf(attempt: ProposedCall): CallContext {
  const results = new Map<Expression, unknown>();
  return {
    attempt,
    places: new Places(attempt.workspace),
    holds(condition) {
      if (!results.has(condition)) results.set(condition, condition(attempt));
      const result = results.get(condition);
      if (typeof result !== 'boolean') throw new Error('it gave neither true nor false');
      return result;
    },
  };
}

function effectsOf(steps: Step[], facts: ToolFacts): Effect[] {
  const done = new Set<Effect | undefined>();
  for (const { actions } of steps) for (const { effect } of actions) done.add(effect);
  // A command that is not fully known must never pass for a read.
  if (facts.shell !== undefined && (done.has(undefined) || steps.some(({ unclear }) => unclear))) done.add('execute');
  return EFFECTS.filter((effect) => done.has(effect));
}

/** What a grant must cover for all the steps, unless one of them can have none. */
function together(each: (Likeness[] | undefined)[]): Likeness[] | undefined {
  const all: Likeness[] = [];
  for (const likenesses of each) {
    if (!likenesses) return undefined;
    for (const likeness of likenesses) all.push(likeness);
  }
  return allKnown(all);
}

function riskOf(effects: Effect[]): Risk {
  if (onlyReads(effects)) return 'low';
  return effects.some((effect) => ['delete', 'send', 'spend', 'admin'].includes(effect)) ? 'high' : 'medium';
}

function decisive(judged: StepVerdict[]): StepVerdict {
  const first = (decision: Decision, test: (one: StepVerdict) => unknown = () => true) =>
    judged.find((one) => one.decision === decision && test(one));
  return (first('deny', ({ rule }) => rule === BUILT_IN) ??
    first('deny') ??
    first('ask', ({ rule }) => rule) ??
    first('ask') ??
    first('allow', ({ step }) => step.actions.some(({ effect }) => effect !== 'read')) ??
    first('allow', ({ rule }) => rule) ??
    judged[0]) as StepVerdict;
}

/** Names a part by its program and place. Its text could hold a secret, which only the whole command can mask. */
function placeOf({ step: own }: StepVerdict, judged: StepVerdict[]): string {
  const { part } = own;
  if (!part || judged.every(({ step }) => step.part === part)) return '';
  const number = judged.findIndex(({ step }) => step.part === part) + 1;
  const program = programToName(own);
  return `Part ${number}${program ? ` (${program.slice(0, 60)})` : ''}: `;
}

/** A part that is also judged at a door has the stricter of its verdicts. */
function partsOf(judged: StepVerdict[]): JudgedPart[] {
  const parts = new Map<object, JudgedPart>();
  for (const {
    step: { part },
    decision,
    reason,
  } of judged) {
    if (!part || DECISIONS.indexOf(decision) < DECISIONS.indexOf(parts.get(part)?.decision ?? 'allow')) continue;
    parts.set(part, { start: part.start, end: part.end, decision, reason });
  }
  return [...parts.values()];
}

/** The verdict on a whole call. */
export function judge(attempt: ProposedCall, facts: ToolFacts, compiled: CompiledPolicy): Verdict {
  const context = contextOf(attempt);
  const steps = stepsOf(attempt, facts, context.places);
  for (const step of steps) compiled.addLinkAliases(step, context.places);
  const judged = steps.map((step) =>
    judgeStep(step, step.door?.foreseen ? contextOf(step.door.foreseen) : context, compiled),
  );

  const effects = effectsOf(steps, facts);
  const asked = judged.filter(({ decision }) => decision === 'ask').map(({ terms }) => terms as Terms);
  const decider = decisive(judged);
  const exempt = decider.decision === 'allow' && !judged.some(({ heldWhenMarked }) => heldWhenMarked);

  const verdict: Verdict = {
    decision: decider.decision,
    reason: (decider.decision === 'allow' ? '' : placeOf(decider, judged)) + decider.reason,
    effects,
    risk: facts.risk ?? riskOf(effects),
    untrustedOutput: facts.output === 'untrusted',
    terms: asked.length > 0 ? strictest(asked) : jointTerms([], compiled.policy),
    limits: [],
    observed: compiled.policy.mode === 'observe' && !(decider.decision === 'deny' && decider.rule === BUILT_IN),
  };
  if (decider.rule !== undefined) verdict.rule = decider.rule;
  if (facts.shell !== undefined) {
    verdict.shell = facts.shell;
    verdict.parts = partsOf(judged);
  }
  const similar = together(judged.map((one) => one.similar));
  if (similar) verdict.similar = similar;
  const places = decider.decision === 'ask' ? protectedPlaces(judged, compiled, context) : [];
  if (places.length > 0) verdict.places = places;
  if (!onlyReads(effects) && !exempt) {
    const whenMarked = together(judged.map((one) => one.similarWhenMarked));
    verdict.whenMarked = whenMarked ? { similar: whenMarked } : {};
  }
  if (verdict.decision === 'deny') return verdict;
  const rules = asked.length > 0 ? [...new Set(judged.flatMap(({ askedBy = [] }) => askedBy))] : [];
  if (rules.length > 1) verdict.rules = rules;
  if (!canBeMet(verdict.terms)) {
    const { approvers = [], quorum, needs } = verdict.terms;
    const reason = needs
      ? `Nobody can approve this: it needs ${needsInWords(verdict.terms)}, all different people.`
      : `Nobody can approve this: it needs ${quorum} of the approvers that the matching rules share, and they share ${approvers.join(', ') || 'none'}.`;
    return { ...verdict, decision: 'deny', reason };
  }
  return withConsequences(withLimits(verdict, judged, attempt), judged, facts.risk ? () => verdict.risk : riskOf);
}

function withLimits(verdict: Verdict, judged: StepVerdict[], attempt: ProposedCall): Verdict {
  if (!judged.some(({ allowedBy }) => allowedBy.some((rule) => rule.limit))) return verdict;
  const matched = judged.flatMap(({ allowedBy }) => allowedBy.filter((rule) => rule.limit));
  const limits: Limit[] = [];
  for (const rule of new Set(matched)) {
    const limit = limitOf(rule, matched.filter((other) => other === rule).length, attempt);
    if (limit && 'problem' in limit) {
      const reason = `${titleOf(rule)} has a limit that cannot count this call: ${limit.problem}.`;
      const terms = strictest([verdict.terms, { ...verdict.terms, scopes: ['once'], modelMayAllow: false }]);
      return { ...verdict, decision: 'ask', rule: rule.name, reason, terms, similar: undefined };
    }
    if (limit) limits.push(limit);
  }
  return { ...verdict, limits };
}
