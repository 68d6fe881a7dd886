import { listOf } from '../config/one-or-more.js';
import type { Likeness } from '../core/verdict.js';
import type { Action, Step } from './actions.js';
import type { CompiledPolicy, CompiledRule, StepVerdict } from './judge-step.js';
import type { CallContext } from './matcher.js';
import { type PathTest, pathTest } from './path-test.js';
import type { Places } from './places.js';
import { restrictedPaths } from './rules.js';
import { settingsPlaceOf } from './settings-places.js';

/** A pattern of a rule. Without one, each file that the rule matches is a place of its own. */
type Place = { pattern?: string; test: PathTest };

const placesByRule = new WeakMap<CompiledRule, Place[]>();

function placesOf(rule: CompiledRule): Place[] {
  let places = placesByRule.get(rule);
  if (!places) {
    const patterns = restrictedPaths(rule).flatMap(({ path }) => listOf(path));
    if (patterns.length === 0) places = [];
    else if (rule.singular || rule.deny) places = [{ test: pathTest(patterns, true) }];
    else places = patterns.map((pattern) => ({ pattern, test: pathTest([pattern], true) }));
    placesByRule.set(rule, places);
  }
  return places;
}

function mayMatch(rule: CompiledRule, action: Action, step: Step, context: CallContext): boolean {
  try {
    return rule.test(action, step, context) !== 'no';
  } catch {
    return true;
  }
}

/** Code that is not read may write any file that it is given. A grant for that code says nothing of its arguments. */
function writesOfCode({ part, actions, aliases }: Step, { addLinkAliases }: CompiledPolicy, places: Places): Action[] {
  const code = part?.code;
  if (!code && !part?.unknownProgram) return [];
  const writes = [...actions, ...aliases]
    .filter(({ effect = 'read', target }) => effect === 'read' && target?.extent === 'one')
    .filter(({ target }) => code?.kind !== 'file' || target?.path !== code.path)
    .map(({ target }): Action => ({ effect: 'write', target }));
  const writing: Step = { actions: writes, aliases: [] };
  addLinkAliases(writing, places);
  return [...writes, ...writing.aliases];
}

/** The places that a call reaches and that a rule singles out. A grant covers these only if it was made for them. */
export function protectedPlaces(judged: StepVerdict[], compiled: CompiledPolicy, context: CallContext): Likeness[] {
  const found = new Map<string, Likeness>();
  const protectsSettings = compiled.rules.some((rule) => rule.protectsSettings);
  for (const { step, decision } of judged) {
    const writes = decision === 'ask' ? writesOfCode(step, compiled, context.places) : [];
    // A tool that says nothing of itself may write whatever it is given.
    const guesses = (step.guesses ?? []).map((action): Action => ({ ...action, effect: action.effect ?? 'write' }));
    for (const action of [...step.actions, ...step.aliases, ...guesses, ...writes]) {
      const { target, effect } = action;
      if (!target) continue;
      let isNamed = false;
      for (const rule of compiled.rules) {
        const reached = placesOf(rule).filter(({ test }) => test(action, context.places) !== 'no');
        if (reached.length === 0 || !mayMatch(rule, action, step, context)) continue;
        isNamed = true;
        for (const { pattern } of reached) {
          const label = pattern ?? target.glob ?? target.path;
          const key = JSON.stringify([effect, label, pattern === undefined && target.extent]);
          found.set(key, { key, label });
        }
      }
      const label = protectsSettings && decision === 'ask' && !isNamed && settingsPlaceOf(action, context.places);
      if (!label) continue;
      const key = JSON.stringify([effect, label, 'settings']);
      found.set(key, { key, label });
    }
  }
  return [...found.values()];
}
