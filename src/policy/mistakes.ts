import type { KeyPath, Mistake } from '../config/mistake.js';
import { listOf, type OneOrMore } from '../config/one-or-more.js';
import { type Hints, shapeMistakes } from '../config/shape.js';
import { suggestion } from '../config/suggest-word.js';
import { messageOf } from '../core/errors.js';
import { isJsonObject } from '../core/json.js';
import { DECISIONS } from '../core/verdict.js';
import { checkCommandPattern, parseCommandPattern } from '../shell/index.js';
import { PLAIN_READING } from './as-meant.js';
import { BUILT_IN } from './built-in.js';
import type { Matcher, PolicyDocument, RuleDocument, SandboxDocument } from './document.js';
import { hostTest } from './doors/host.js';
import { MATCHER_KEYS, policySchema } from './schema.js';
import { ruleCanBeMet } from './terms.js';
import { invisibleProblem, nameProblem, pathProblem, unsupportedPath } from './text-problems.js';

const ONLY_ON = {
  allow: ['limit', 'untrusted'],
  ask: ['approvers', 'quorum', 'needs', 'exclude_owner', 'scopes', 'expires', 'binds', 'escalate', 'model'],
} as const;

const HINTS: Hints = {
  whole: 'the policy',
  misplaced: (name, among) =>
    among.includes('allow') && MATCHER_KEYS.includes(name)
      ? 'It belongs inside the matcher, under "allow", "ask" or "deny".'
      : undefined,
  example: (key, text) =>
    /^(allow|ask|deny|except)$/.test(key) ? `{ ${text.includes(' ') ? 'command' : 'tool'}: ${text} }` : undefined,
};

export function placed<T>(items: OneOrMore<T> | undefined, at: KeyPath): [T, KeyPath][] {
  return listOf(items).map((item, index) => [item, Array.isArray(items) ? [...at, index] : at]);
}

async function* expressionMistakes(source: string, gives: 'bool' | 'number', at: KeyPath): AsyncGenerator<Mistake> {
  const { expressionProblem, VARIABLES } = await import('./conditions.js');
  const problem = expressionProblem(source, gives);
  if (problem === undefined) return;
  const operators = /\s(and|or|=)\s|\bnot\s/i.test(source) ? ' The operators are ==, !=, &&, || and !.' : '';
  const variable = /^Unknown variable: (\w+)/.exec(problem)?.[1];
  const message = variable
    ? `unknown variable "${variable}". ${suggestion(variable, VARIABLES)}`
    : `"${String(at.at(-1))}" is not a valid expression. ${problem}.${operators}`;
  yield { at, message };
}

function thrownBy(read: (text: string) => unknown, text: string): string | undefined {
  try {
    read(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

const TEXT_KEYS = ['namespace', 'tool', 'agent', 'path', 'command', 'host'] as const;
export type TextKey = (typeof TEXT_KEYS)[number];

export const about = (key: TextKey, text: string, problem?: string) => problem && `the ${key} "${text}" ${problem}.`;

/** Why no rule can have this text. */
function unreadable(key: TextKey, text: string): string | undefined {
  if (key === 'path') return about(key, text, unsupportedPath(text));
  if (key === 'command') return thrownBy(parseCommandPattern, text);
  return key === 'host' ? thrownBy(hostTest, text) : undefined;
}

/** Why this text would match nothing, or less than it says. */
export function ineffective(key: TextKey, text: string): string | undefined {
  if (key === 'command') return about(key, text, invisibleProblem(text)) ?? thrownBy(checkCommandPattern, text);
  return about(key, text, (key === 'path' ? pathProblem : nameProblem)(text));
}

export function textsOf(matcher: Matcher, at: KeyPath) {
  return TEXT_KEYS.flatMap((key) => placed(matcher[key], [...at, key]).map(([text, at]) => ({ key, text, at })));
}

/**
 * Ineffective text is a mistake in a `restrictive` matcher (a deny, an ask or an exception to an allow), where it would let
 * more through. Elsewhere it only warns.
 */
async function* matcherMistakes(matcher: Matcher, at: KeyPath, restrictive: boolean): AsyncGenerator<Mistake> {
  if (Object.keys(matcher).length === 0) yield { at, message: 'this matcher is empty. To match all, write tool: "*".' };
  for (const { key, text, at: place } of textsOf(matcher, at)) {
    const fatal = unreadable(key, text);
    const meant = key === 'host' ? text : PLAIN_READING[key](text);
    const message = restrictive || fatal ? (ineffective(key, meant) ?? fatal) : undefined;
    if (message) yield { at: place, message };
  }
  if (matcher.when !== undefined) yield* expressionMistakes(matcher.when, 'bool', [...at, 'when']);
  for (const [inner, place] of placed(matcher.except, [...at, 'except']))
    yield* matcherMistakes(inner, place, !restrictive);
}

async function* ruleMistakes(rule: RuleDocument, at: KeyPath): AsyncGenerator<Mistake> {
  const [decision, second] = DECISIONS.filter((key) => rule[key] !== undefined);
  if (!decision || second) {
    yield { at, message: 'a rule needs exactly one of "allow", "ask" and "deny". Does a "-" start each rule?' };
    return;
  }
  for (const [matcher, place] of placed(rule[decision], [...at, decision]))
    yield* matcherMistakes(matcher, place, decision !== 'allow');
  for (const [kind, keys] of Object.entries(ONLY_ON)) {
    for (const key of kind === decision ? [] : keys.filter((key) => rule[key] !== undefined)) {
      yield { at: [...at, key], message: `"${key}" belongs on an ${kind} rule, and does nothing on "${decision}".` };
    }
  }
  const { limit, quorum, approvers, needs } = rule;
  if (needs && (approvers !== undefined || quorum !== undefined)) {
    yield {
      at: [...at, 'needs'],
      message: '"needs" takes the place of "approvers" and "quorum". Make them one of its items.',
    };
  } else if (!ruleCanBeMet(rule)) {
    yield needs
      ? {
          at: [...at, 'needs'],
          message: 'nobody could meet these needs: each takes different people, and too few are named.',
        }
      : { at: [...at, 'quorum'], message: `a quorum of ${quorum} needs at least ${quorum} different approvers.` };
  }
  if (!limit) return;
  const counted = typeof limit.count === 'number';
  if (counted === (limit.max !== undefined) || (limit.sum !== undefined && limit.count !== undefined)) {
    yield {
      at: [...at, 'limit'],
      message: 'a limit is { count: 10, per: 1h } or { sum: args.amount, max: 500, per: 1d }.',
    };
  }
  if (limit.sum !== undefined) yield* expressionMistakes(limit.sum, 'number', [...at, 'limit', 'sum']);
}

function* sandboxMistakes(sandbox: SandboxDocument): Generator<Mistake> {
  for (const key of ['write', 'hide'] as const) {
    for (const [pattern, at] of placed(sandbox[key], ['sandbox', key])) {
      const problem = pathProblem(pattern);
      if (problem) yield { at, message: `the path "${pattern}" ${problem}.` };
    }
  }
  for (const [name, at] of placed(sandbox.env, ['sandbox', 'env'])) {
    if (!/^[A-Za-z_]\w*$/.test(name))
      yield { at, message: `"${name}" is not a variable's name. Write one such as DATABASE_URL.` };
  }
}

/** All that is wrong with one document, leaving aside what it extends. */
export async function mistakesIn(value: unknown): Promise<Mistake[]> {
  const mistakes = shapeMistakes(policySchema, value, HINTS);
  if (mistakes.length > 0 || !isJsonObject(value)) return mistakes;
  const { rules = [], tools = {}, sandbox = {} } = value as PolicyDocument;
  mistakes.push(...sandboxMistakes(sandbox));
  for (const name of Object.keys(tools).filter((name) => name.includes('*'))) {
    mistakes.push({ at: ['tools', name], message: `"tools" takes exact names, and "${name}" is a pattern.` });
  }
  const names = new Set([BUILT_IN]);
  for (const [index, rule] of rules.entries()) {
    for await (const mistake of ruleMistakes(rule, ['rules', index])) mistakes.push(mistake);
    if (rule.name === undefined) continue;
    if (names.has(rule.name)) {
      mistakes.push({ at: ['rules', index, 'name'], message: `another rule is already named "${rule.name}".` });
    }
    names.add(rule.name);
  }
  return mistakes;
}
