import { listOf } from '../config/one-or-more.js';
import { messageOf } from '../core/errors.js';
import type { Decision, Likeness, Terms } from '../core/verdict.js';
import { type Action, isFileEffect, type Step } from './actions.js';
import { BUILT_IN, type BuiltInRule } from './built-in.js';
import type { Expression } from './conditions.js';
import { whileConfined } from './doors/confined.js';
import { likenessesOf } from './likeness.js';
import type { AddLinkAliases } from './link-aliases.js';
import type { ActionTest, CallContext } from './matcher.js';
import type { Rule, RuleSet } from './rules.js';
import { jointTerms } from './terms.js';

export interface CompiledRule extends Rule {
  decision: Decision;
  test: ActionTest;
  amount?: Expression;
}

export interface CompiledPolicy {
  policy: RuleSet;
  rules: CompiledRule[];
  builtIn: BuiltInRule;
  addLinkAliases: AddLinkAliases;
}

/** What the rules say of one step. */
export interface StepVerdict {
  step: Step;
  decision: Decision;
  rule?: string;
  reason: string;
  /** For an ask. */
  terms?: Terms;
  /** The names of the ask rules that match. */
  askedBy?: string[];
  /** The allow rules that match. */
  allowedBy: CompiledRule[];
  /** What a `similar` grant must cover, in a clean and in a marked session. `undefined`: none may. */
  similar?: Likeness[];
  similarWhenMarked?: Likeness[];
  /** Untrusted content would hold it back. */
  heldWhenMarked: boolean;
}

interface RuleMatch {
  rule: CompiledRule;
  sure: Action[];
  possible: Action[];
  error?: string;
}

const VERBS = { allow: 'allows', ask: 'asks about', deny: 'denies' };

export const titleOf = (rule: Rule) =>
  rule.unnamed ? `Rule ${rule.name.replace(/^rule /, '')}` : `The rule "${rule.name}"`;

const AFTER_SECRET_FLAG = /\s--?[\w-]*(?:pass|token|secret|key|auth)[\w-]*\s+$/i;

/** A step's program, unless it may rather be a password: it stands alone in quotes, or after a wrapper's flag for one. */
export function programToName({ part, command = '' }: Step): string | undefined {
  if (!part?.program) return undefined;
  const { program, start, end } = part;
  const text = command.slice(start, end);
  const at = text.indexOf(program);
  const isQuoted = text.includes(`'${program}'`) || text.includes(`"${program}"`);
  return isQuoted || AFTER_SECRET_FLAG.test(text.slice(Math.max(0, at - 100), Math.max(0, at))) ? undefined : program;
}

function reasonOf(rule: CompiledRule): string {
  return rule.reason ?? `${titleOf(rule)} ${VERBS[rule.decision]} this.`;
}

/** The rules that match a step, surely or possibly. */
function findingsOf(rules: CompiledRule[], step: Step, context: CallContext): RuleMatch[] {
  const findings: RuleMatch[] = [];
  // A wrapper does nothing that needs an allow, but a rule may still hold it back by name.
  const withAliases = (step.actions.length > 0 ? step.actions : [{}]).concat(step.aliases);
  for (const rule of rules) {
    let finding: RuleMatch | undefined;
    for (const action of rule.decision === 'allow' ? step.actions : withAliases) {
      try {
        const match = rule.test(action, step, context);
        if (match === 'no') continue;
        finding ??= { rule, sure: [], possible: [], error: undefined };
        (match === 'yes' ? finding.sure : finding.possible).push(action);
      } catch (error) {
        finding ??= { rule, sure: [], possible: [], error: undefined };
        finding.error = messageOf(error);
      }
    }
    if (finding) findings.push(finding);
  }
  return findings;
}

/** The actions that these rules surely match. */
function matchedBy(findings: RuleMatch[]): Set<Action> {
  const matched = new Set<Action>();
  for (const { sure } of findings) for (const action of sure) matched.add(action);
  return matched;
}

function describe({ effect, target, code }: Action, { part }: Step): string {
  if (effect === undefined) return part ? 'it' : 'a tool whose effects are not declared';
  if (target && isFileEffect(effect)) {
    return `it to ${effect} ${target.glob ?? target.path}${target.extent === 'tree' ? ' and all under it' : ''}`;
  }
  if (effect !== 'execute' || !code) return `its effect "${effect}"`;
  if (code.kind === 'file') return `it to run ${code.path}`;
  if (code.kind === 'project') return `it to run the code of ${code.directory}`;
  return code.kind === 'inline' ? 'it to run inline code' : 'it to run code from elsewhere';
}

/** A rule that asks about a command is not asking about the files that the command reads. */
function askedAbout({ rule, sure, possible }: RuleMatch, step: Step): Action[] {
  const namesPaths = listOf(rule.ask).some(({ path }) => path !== undefined);
  return [...sure, ...possible].map((action) => (step.part && action.effect === 'read' && !namesPaths ? {} : action));
}

/** Why a step might be one that is denied. No grant may cover such a step. */
function possibleDenial(step: Step, findings: RuleMatch[], guarded: ReturnType<BuiltInRule>) {
  const failed = findings.find(({ error }) => error !== undefined);
  if (failed) {
    return { rule: failed.rule.name, reason: `${titleOf(failed.rule)} has a condition that failed: ${failed.error}.` };
  }
  const unclear = step.unclear === undefined ? '' : `Not understood: ${step.unclear}. `;
  const denier = findings.find(({ rule, possible }) => rule.decision === 'deny' && possible.length > 0)?.rule;
  if (denier) return { rule: denier.name, reason: `${unclear}${titleOf(denier)} denies something that it may do.` };
  return guarded && { rule: BUILT_IN, reason: `${unclear}It may reach a protected file. ${guarded.reason}` };
}

/** Deny beats ask beats allow, and the default decides what no rule matches. */
export function judgeStep(step: Step, context: CallContext, { policy, rules, builtIn }: CompiledPolicy): StepVerdict {
  const verdict: StepVerdict = {
    step,
    decision: 'deny',
    rule: undefined,
    reason: '',
    terms: undefined,
    askedBy: undefined,
    allowedBy: [],
    similar: undefined,
    similarWhenMarked: undefined,
    heldWhenMarked: true,
  };
  const decide = (decision: Decision, reason: string, rule?: string) => {
    verdict.decision = decision;
    verdict.reason = reason;
    verdict.rule = rule;
    return verdict;
  };

  const guarded = builtIn(step, context.places);
  if (guarded?.match === 'yes') return decide('deny', guarded.reason, BUILT_IN);
  const found = findingsOf(rules, step, context);
  const findings = step.confined ? whileConfined(found, step, context.places) : found;
  const of = (decision: Decision) => findings.filter(({ rule }) => rule.decision === decision);
  const denied = of('deny').find(({ sure }) => sure.length > 0)?.rule;
  if (denied) return decide('deny', reasonOf(denied), denied.name);

  // Rules may share out a shell command, or the files of a call. Any other call must be allowed whole by one rule.
  const shared = step.part || step.actions.every(({ effect, target }) => target && isFileEffect(effect));
  const allows = of('allow').filter(({ sure }) => sure.length > 0 && (shared || sure.length === step.actions.length));
  const covered = matchedBy(allows);
  const uncovered = step.actions.filter((action) => !covered.has(action));
  const asks = of('ask');
  const byDefault = policy.default ?? 'ask';
  // A tool that reads and does more is not held for its reading.
  const first = uncovered.find(({ effect, target }) => effect !== 'read' || target) ?? uncovered[0];
  const unmatched = first && `No rule allows ${describe(first, step)}, and the default is to ${byDefault}.`;
  const failed = findings.some(({ error }) => error !== undefined);
  if (unmatched && byDefault === 'deny' && asks.length === 0 && !failed) return decide('deny', unmatched);

  const exempt = matchedBy(allows.filter(({ rule }) => rule.untrusted === 'allow'));
  const marked = step.actions.filter((action) => action.effect !== 'read' && !exempt.has(action));
  verdict.allowedBy = allows.map(({ rule }) => rule);
  verdict.heldWhenMarked = marked.length > 0;
  const asking = asks.map(({ rule }) => rule);
  const ask = (reason: string, rule?: string, stricter?: Partial<Terms>) => {
    verdict.askedBy = asking.map(({ name }) => name);
    verdict.terms = Object.assign(jointTerms(asking, policy), stricter);
    return decide('ask', reason, rule);
  };

  const doubt = possibleDenial(step, findings, step.confined === 'holdpoint' ? undefined : guarded);
  if (doubt) return ask(doubt.reason, doubt.rule, { scopes: ['once'], modelMayAllow: false });
  if (step.unclear !== undefined) return ask(`Not understood: ${step.unclear}.`, undefined, { modelMayAllow: false });

  const unknown = step.part?.unknownProgram && uncovered.some(({ effect }) => effect === undefined);
  if (!asking.some((rule) => rule.singular)) {
    let waiting = byDefault === 'allow' && !unknown ? [] : uncovered;
    for (const finding of asks) waiting = waiting.concat(askedAbout(finding, step));
    const alike = (actions: Action[]) => (actions.length > 0 ? likenessesOf(step, actions) : []);
    verdict.similar = alike(waiting);
    verdict.similarWhenMarked = alike(waiting.concat(marked));
  }

  const [asker] = asking;
  if (asker) return ask(reasonOf(asker), asker.name);
  if (step.door?.alwaysAsks) return ask(step.door.alwaysAsks);
  if (unknown) {
    const program = programToName(step);
    return ask(`Nothing is known about ${program ? `this use of "${program}"` : 'this program'}.`);
  }
  if (unmatched && byDefault === 'ask') return ask(step.act ? 'No rule allows it.' : unmatched);
  if (unmatched) return decide('allow', 'No rule matches, and the default is to allow.');
  // Name the rule that allowed more than a read, if there is one.
  const decider = (allows.find(({ sure }) => sure.some(({ effect }) => effect !== 'read')) ?? allows[0])?.rule;
  return decide('allow', decider ? reasonOf(decider) : 'It does nothing by itself.', decider?.name);
}
