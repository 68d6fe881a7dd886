import { listOf, type OneOrMore } from '../config/one-or-more.js';
import type { ProposedCall } from '../core/verdict.js';
import { nameTest } from '../files/glob/match.js';
import type { ShellPart } from '../shell/facts.js';
import { matchesCommand, parseCommandPattern } from '../shell/index.js';
import { certain, type Match, not, some } from '../util/match.js';
import { type Action, isFileEffect, type Step } from './actions.js';
import type { Expression } from './conditions.js';
import { hostTest } from './doors/host.js';
import { pathTest } from './path-test.js';
import type { Places } from './places.js';
import type { PackMatcher } from './rules.js';
import { TRAITS } from './traits.js';

/** The call that is being judged. */
export interface CallContext {
  attempt: ProposedCall;
  places: Places;
  /** Evaluates a condition once for the whole call. Throws if it fails. */
  holds(condition: Expression): boolean;
}

export type ActionTest = (action: Action, step: Step, context: CallContext) => Match;

export type CompileExpression = (source: string) => Expression;

/** An allow covers an unknown program, or running or sending a file, only if it names the command or the effect. */
function explicitlyAllowed({ command, path, effect }: PackMatcher): ActionTest {
  return (action, { part }) => {
    if (!part) return 'yes';
    if (action.effect === undefined) return certain(command !== undefined || !part.unknownProgram);
    // Allowing a directory does not allow running or sending what is in it.
    return certain(isFileEffect(action.effect) || !path || !!command || !!effect);
  };
}

/** A `restrictive` matcher belongs to a deny or an ask, or is an exception to an allow. */
export function actionTest(
  matchers: OneOrMore<PackMatcher>,
  restrictive: boolean,
  compile: CompileExpression,
): ActionTest {
  const alternatives = listOf(matchers).map((matcher) => testsOf(matcher, restrictive, compile));
  return (action, step, context) => {
    let best: Match = 'no';
    for (const tests of alternatives) {
      const match = passesAll(tests, action, step, context);
      if (match === 'yes') return match;
      if (match === 'maybe') best = match;
    }
    return best;
  };
}

function passesAll(tests: ActionTest[], action: Action, step: Step, context: CallContext): Match {
  let worst: Match = 'yes';
  for (const test of tests) {
    const match = test(action, step, context);
    if (match === 'no') return match;
    if (match === 'maybe') worst = match;
  }
  return worst;
}

function testsOf(matcher: PackMatcher, restrictive: boolean, compile: CompileExpression): ActionTest[] {
  const { effect, trait, command, path, host, except, when } = matcher;
  const tests: ActionTest[] = [];
  for (const key of ['namespace', 'tool', 'agent'] as const) {
    if (matcher[key] === undefined) continue;
    const names = listOf(matcher[key]).map((pattern) => nameTest(pattern));
    const isNamed = (name: string | undefined) => name !== undefined && names.some((test) => test(name));
    // A rule on a command of the shell also holds where that command leaves the sandbox.
    const followsCommand = key === 'tool' && command !== undefined && isNamed('shell');
    tests.push((_action, _step, { attempt }) =>
      certain(isNamed(attempt[key]) || (followsCommand && attempt.sandbox?.kind === 'outside')),
    );
  }
  if (effect) {
    const effects = listOf(effect);
    tests.push((action) => certain(action.effect !== undefined && effects.includes(action.effect)));
  }
  if (trait) {
    const has = TRAITS[trait];
    tests.push((action, step, { places, attempt }) => certain(has(action, places, step, attempt)));
  }
  if (command) {
    const purpose = restrictive ? 'restrict' : 'allow';
    const patterns = listOf(command).map((text) => parseCommandPattern(text));
    // A part has an action for each file that it names, so to match it anew for each would take quadratic time.
    const matched = new WeakMap<ShellPart, Match>();
    tests.push((_action, { part }) => {
      if (!part) return 'no';
      const match = matched.get(part) ?? some(patterns, (pattern) => matchesCommand(pattern, part, purpose));
      matched.set(part, match);
      return match;
    });
  }
  if (path) {
    const test = pathTest(listOf(path), restrictive);
    tests.push((action, _step, { places }) => test(action, places));
  }
  if (host) {
    // Like paths, they are compiled when a call first has one.
    let hosts: ReturnType<typeof hostTest>[] | undefined;
    tests.push(({ host: endpoint }) => {
      if (endpoint === undefined) return 'no';
      if (endpoint === 'unknown') return 'maybe';
      hosts ??= listOf(host).map(hostTest);
      return certain(hosts.some((test) => test(endpoint)));
    });
  }
  if (!restrictive) tests.push(explicitlyAllowed(matcher));
  // After the rest, so that a condition is never evaluated on a call that its rule is not about.
  const condition = when === undefined ? undefined : compile(when);
  const excepted = except === undefined ? undefined : actionTest(except, !restrictive, compile);
  if (excepted && !condition) tests.push((...given) => not(excepted(...given)));
  if (condition) {
    tests.push((action, step, context) => {
      const kept = () => (excepted ? not(excepted(action, step, context)) : 'yes');
      let holds: boolean;
      try {
        holds = context.holds(condition);
      } catch (error) {
        if (kept() === 'no') return 'no';
        throw error;
      }
      return holds ? kept() : 'no';
    });
  }
  return tests;
}
