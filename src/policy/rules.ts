import { listOf, type OneOrMore } from '../config/one-or-more.js';
import type { Matcher, PolicyDocument, RuleDocument, ToolDocument } from './document.js';
import type { Trait } from './traits.js';

/** Packs may also match what only code can tell. */
export interface PackMatcher extends Matcher {
  trait?: Trait;
  except?: OneOrMore<PackMatcher>;
}

export interface Rule extends RuleDocument {
  name: string;
  allow?: OneOrMore<PackMatcher>;
  ask?: OneOrMore<PackMatcher>;
  deny?: OneOrMore<PackMatcher>;
  /** The author gave it no name, so `name` only says where it stands. */
  unnamed?: true;
  /** What this rule asks about is never covered by a `similar` grant. */
  singular?: true;
  /** Each program's settings, listed or not, are a place that a grant must have been made for. */
  protectsSettings?: true;
  /** In our sandbox it is `enforced` by other means, or holds back only what a command plainly names. */
  inSandbox?: 'enforced' | 'if named';
}

/** A valid policy with all that it extends folded in. It is plain JSON. */
export interface RuleSet
  extends Pick<
    PolicyDocument,
    'default' | 'mode' | 'expires' | 'approvers' | 'escalate' | 'binds' | 'stop' | 'retention' | 'sandbox'
  > {
  tools: Record<string, ToolDocument>;
  rules: readonly Rule[];
}

export function matchersOf(rule: Rule): OneOrMore<PackMatcher> | undefined {
  return rule.deny ?? rule.ask ?? rule.allow;
}

/** The matchers with which a deny or an ask names paths. */
export function restrictedPaths(rule: Rule): PackMatcher[] {
  return listOf(rule.deny ?? rule.ask).filter(({ path }) => path !== undefined);
}
