import { messageOf } from '../core/errors.js';
import type { Decision, Likeness, Terms } from '../core/verdict.js';
import { type Action, isFileEffect, type Step } from './actions.js';
import { BUILT_IN, type BuiltInRule } from './built-in.js';
import type { Expression } from './conditions.js';
import { likenessesOf } from './likeness.js';
import type { ActionTest, Scene } from './matcher.js';
import type { Rule, RuleSet } from './rules.js';
import { jointTerms } from './terms.js';

export interface CompiledRule extends Rule {
  decision: Decision;
  test: ActionTest;
  amount?: Expression;
}

export interface Rulebook {
  policy: RuleSet;
  rules: CompiledRule[];
  builtIn: BuiltInRule;
}

/** What the rules say of one step. */
export interface Ruling {
  decision: Decision;
  rule?: string;
  reason: string;
  /** For an ask. */
  terms?: Terms;
  /** The allow rules that match. */
  allowedBy: CompiledRule[];
  /** What a `similar` grant must cover, in a clean and in a marked session. `undefined`: none may. */
  similar: Likeness[] | undefined;
  similarWhenMarked: Likeness[] | undefined;
  /** Untrusted content would hold it back. */
  heldWhenMarked: boolean;
}

interface Finding {
  rule: CompiledRule;
  sure: Action[];
  possible: Action[];
  error?: string;
}

const VERBS = { allow: 'allows', ask: 'asks about', deny: 'denies' };

export const titleOf = (rule: Rule) =>
  rule.unnamed ? `Rule ${rule.name.replace(/^rule /, '')}` : `The rule "${rule.name}"`;

function reasonOf(rule: CompiledRule): string {
  return rule.reason ?? `${titleOf(rule)} ${VERBS[rule.decision]} this.`;
}

function find(rule: CompiledRule, step: Step, scene: Scene): Finding {
  const finding: Finding = { rule, sure: [], possible: [] };
  // A wrapper does nothing that needs an allow, but a rule may still hold it back by name.
  const wary = [...(step.actions.length > 0 ? step.actions : [{}]), ...step.aliases];
  for (const action of rule.decision === 'allow' ? step.actions : wary) {
    try {
      const match = rule.test(action, step, scene);
      if (match !== 'no') (match === 'yes' ? finding.sure : finding.possible).push(action);
    } catch (error) {
      finding.error = messageOf(error);
    }
  }
  return finding;
}

function describe({ effect, target }: Action, { part }: Step): string {
  if (effect === undefined) return part ? 'it' : 'a tool whose effects are not declared';
  if (target && isFileEffect(effect)) {
    return `it to ${effect} ${target.glob ?? target.path}`;
  }
  return `its effect "${effect}"`;
}

/** Deny beats ask beats allow, and the default decides what no rule matches. */
export function judgeStep(step: Step, scene: Scene, { policy, rules, builtIn }: Rulebook): Ruling {
  const nothing = { allowedBy: [], similar: undefined, similarWhenMarked: undefined, heldWhenMarked: true };
  const guarded = builtIn(step, scene.places);
  if (guarded?.match === 'yes') return { ...nothing, decision: 'deny', rule: BUILT_IN, reason: guarded.reason };

  const findings = rules.map((rule) => find(rule, step, scene));
  const of = (decision: Decision) => findings.filter(({ rule }) => rule.decision === decision);
  const denied = of('deny').find(({ sure }) => sure.length > 0)?.rule;
  if (denied) return { ...nothing, decision: 'deny', rule: denied.name, reason: reasonOf(denied) };

  // Rules may share out a shell command, or the files of a call. Any other call must be allowed whole by one rule.
  const shared = step.part || step.actions.every(({ effect, target }) => target && isFileEffect(effect));
  const allows = of('allow').filter(({ sure }) => sure.length > 0 && (shared || sure.length === step.actions.length));
  const allowedBy = allows.map(({ rule }) => rule);
  const covered = new Set(allows.flatMap(({ sure }) => sure));
  const exempt = new Set(allows.flatMap(({ rule, sure }) => (rule.untrusted === 'allow' ? sure : [])));
  const uncovered = step.actions.filter((action) => !covered.has(action));
  const marked = step.actions.filter((action) => action.effect !== 'read' && !exempt.has(action));

  const asks = of('ask').filter(({ sure, possible, error }) => sure.length + possible.length > 0 || error);
  const asking = asks.map(({ rule }) => rule);
  const failed = findings.find(({ error }) => error !== undefined);
  const byDefault = policy.default ?? 'ask';
  const [first] = uncovered;
  const defaultReason = first && `No rule allows ${describe(first, step)}, and the default is to ${byDefault}.`;
  if (defaultReason && byDefault === 'deny' && asks.length === 0 && !failed) {
    return { ...nothing, decision: 'deny', reason: defaultReason };
  }

  const held = { ...nothing, decision: 'ask' as const, allowedBy, heldWhenMarked: marked.length > 0 };
  const terms = jointTerms(asking, policy);
  const doubted = (reason: string, rule?: string): Ruling => ({
    ...held,
    rule,
    reason,
    terms: { ...terms, scopes: ['once'], modelMayAllow: undefined },
  });
  if (failed) return doubted(`${titleOf(failed.rule)} has a condition that failed: ${failed.error}.`, failed.rule.name);

  const unclear = step.unclear === undefined ? undefined : `Not understood: ${step.unclear}.`;
  const feared = of('deny').find(({ possible }) => possible.length > 0)?.rule;
  if (feared) {
    const reason = `It may do what ${titleOf(feared).replace(/^./, (letter) => letter.toLowerCase())} denies.`;
    return doubted(unclear ? `${unclear} ${reason}` : reason, feared.name);
  }
  if (guarded) return doubted(`${unclear ?? 'It may reach a protected file.'} ${guarded.reason}`, BUILT_IN);
  if (unclear) return { ...held, reason: unclear, terms: { ...terms, modelMayAllow: undefined } };

  const unknown = step.part?.unknownProgram && uncovered.some(({ effect }) => effect === undefined);
  const waiting = [
    ...(byDefault === 'allow' && !unknown ? [] : uncovered),
    ...asks.flatMap(({ rule, sure, possible }) =>
      // A rule that names a command is not asking about the files that the command reads.
      [...sure, ...possible].map((action) => (step.part && !isAboutFiles(rule, action) ? {} : action)),
    ),
  ];
  const alike = (actions: Action[]) => {
    if (asking.some((rule) => rule.singular)) return undefined;
    return actions.length > 0 ? likenessesOf(step, actions) : [];
  };
  const ruling = { ...held, similar: alike(waiting), similarWhenMarked: alike([...waiting, ...marked]) };

  const [asker] = asking;
  if (asker) return { ...ruling, rule: asker.name, reason: reasonOf(asker), terms };
  if (unknown) return { ...ruling, reason: `Nothing is known about the program "${step.part?.program}".`, terms };
  if (defaultReason && byDefault === 'ask') return { ...ruling, reason: defaultReason, terms };
  // The rule that allowed the most telling action speaks for the step.
  const decider = (allows.find(({ sure }) => sure.some(({ effect }) => effect !== 'read')) ?? allows[0])?.rule;
  if (first) return { ...ruling, decision: 'allow', reason: 'No rule matches, and the default is to allow.' };
  const reason = decider ? reasonOf(decider) : 'It does nothing by itself.';
  return { ...ruling, decision: 'allow', rule: decider?.name, reason };
}

function isAboutFiles(rule: Rule, action: Action): boolean {
  return action.effect !== 'read' || [rule.ask].flat().some((matcher) => matcher?.path !== undefined);
}
