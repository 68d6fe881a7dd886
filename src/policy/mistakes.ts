import type * as z from 'zod';
import { messageOf } from '../core/errors.js';
import { isJsonObject } from '../core/json.js';
import { BUILT_IN } from './built-in.js';
import { DECISIONS, listOf, type Matcher, type OneOrMore, type PolicyDocument, type RuleDocument } from './document.js';
import { MATCHER_KEYS, policySchema } from './schema.js';
import { parseCommandPattern } from './shell/index.js';
import { suggestion } from './suggest-word.js';
import { canBeMet } from './terms.js';

export type Place = PropertyKey[];

export interface Mistake {
  at: Place;
  message: string;
}

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
};

const ONLY_ON = {
  allow: ['limit', 'untrusted'],
  ask: ['approvers', 'quorum', 'exclude_owner', 'scopes', 'expires', 'binds', 'escalate', 'model'],
} as const;

/** What an author who wrote plain text probably meant. */
function exampleOf(expected: string, key: string, text: string): string | undefined {
  if (expected === 'array') return `[${text}]`;
  return /^(allow|ask|deny|except)$/.test(key) ? `{ ${text.includes(' ') ? 'command' : 'tool'}: ${text} }` : undefined;
}

function explain(issue: z.core.$ZodIssue, above: Place, whole: string): Mistake[] {
  const at = [...above, ...issue.path];
  const key = String(at.findLast((step) => typeof step === 'string') ?? whole);
  const subject = typeof at.at(-1) === 'number' ? `each item of "${key}"` : at.length > 0 ? `"${key}"` : key;
  if (issue.code === 'unrecognized_keys') {
    const keys = issue.message.split(' ');
    const help = (name: string) =>
      keys.includes('allow') && MATCHER_KEYS.includes(name)
        ? 'It belongs inside the matcher, under "allow", "ask" or "deny".'
        : suggestion(name, keys);
    return issue.keys.map((name) => ({ at: [...at, name], message: `unknown key "${name}". ${help(name)}` }));
  }
  if (issue.input === undefined) return [{ at, message: `${subject} is missing.` }];
  switch (issue.code) {
    case 'invalid_union': {
      // Of "one" and "a list of them", the branch that the author meant is the one of the right kind.
      const wrongKind = ([first]: z.core.$ZodIssue[]) => first?.code === 'invalid_type' && first.path.length === 0;
      const meant = Array.isArray(issue.input) ? issue.errors.at(-1) : issue.errors.find((e) => !wrongKind(e));
      return (meant ?? issue.errors[0] ?? []).flatMap((inner) => explain(inner, at, whole));
    }
    case 'invalid_value': {
      const choices = issue.values.map(String);
      if (typeof issue.input !== 'string')
        return [{ at, message: `${subject} must be one of: ${choices.join(', ')}.` }];
      const noun = /^(effect|scope|risk|mode|default)s?$/.exec(key)?.[1] ?? `value for "${key}":`;
      return [{ at, message: `unknown ${noun} "${issue.input}". ${suggestion(issue.input, choices)}` }];
    }
    case 'invalid_type': {
      const example = typeof issue.input === 'string' ? exampleOf(issue.expected, key, issue.input) : undefined;
      const hint = example ? `, such as ${example}` : '';
      return [{ at, message: `${subject} must be ${KINDS[issue.expected] ?? issue.expected}${hint}.` }];
    }
    case 'too_small':
      return [
        {
          at,
          message: `${subject} must ${issue.origin === 'array' ? 'not be empty' : `be at least ${issue.minimum}`}.`,
        },
      ];
    default:
      return [{ at, message: `${subject} ${issue.message}.` }];
  }
}

export function shapeMistakes(schema: z.ZodType, value: unknown, whole = 'the policy'): Mistake[] {
  const result = schema.safeParse(value, {
    reportInput: true,
    // Only here is the object's schema at hand, so its keys ride out in the message.
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? Object.keys((issue.inst as z.ZodObject).shape).join(' ') : undefined,
  });
  return result.error?.issues.flatMap((issue) => explain(issue, [], whole)) ?? [];
}

function placed<T>(items: OneOrMore<T> | undefined, at: Place): [T, Place][] {
  return listOf(items).map((item, index) => [item, Array.isArray(items) ? [...at, index] : at]);
}

async function* expressionMistakes(source: string, gives: 'bool' | 'number', at: Place): AsyncGenerator<Mistake> {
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

const CURLY = /^[“”‘’]/;
const STRAIGHTEN = 'has curly quotes. Use straight ones';

/** Such a name would never match, and a deny would fail without a sound. */
function nameProblem(name: string): string | undefined {
  if (CURLY.test(name)) return STRAIGHTEN;
  if (/^\w+\(.*\)$/.test(name)) return 'has brackets. Put a command under "command", and a file under "path"';
  return /^[^{]*, /.test(name) ? `looks like a list. Write [${name}]` : undefined;
}

function pathProblem(pattern: string): string | undefined {
  if (CURLY.test(pattern)) return STRAIGHTEN;
  if (pattern.startsWith('!')) return 'starts with "!". Use "except" instead';
  if (/\{[^}]*\//.test(pattern)) return 'has a "/" inside braces. Write a list of paths instead';
  if (/^~[^/]|\$\{?[A-Za-z]/.test(pattern)) return 'is not expanded. Start it with "~/", "/", "**/" or "./"';
  if (/[*?].*\/\.\.(\/|$)/.test(pattern)) return 'has ".." after a wildcard';
  if (/\\[\w.]/.test(pattern)) return 'has a backslash. Separate directories with "/"';
  return undefined;
}

async function* matcherMistakes(matcher: Matcher, at: Place): AsyncGenerator<Mistake> {
  if (Object.keys(matcher).length === 0) yield { at, message: 'this matcher is empty. To match all, write tool: "*".' };
  for (const key of ['namespace', 'tool', 'agent'] as const) {
    for (const [name, place] of placed(matcher[key], [...at, key])) {
      const problem = nameProblem(name);
      if (problem) yield { at: place, message: `the ${key} "${name}" ${problem}.` };
    }
  }
  for (const [pattern, place] of placed(matcher.path, [...at, 'path'])) {
    const problem = pathProblem(pattern);
    if (problem) yield { at: place, message: `the path "${pattern}" ${problem}.` };
  }
  for (const [pattern, place] of placed(matcher.command, [...at, 'command'])) {
    try {
      parseCommandPattern(pattern);
    } catch (error) {
      yield { at: place, message: messageOf(error) };
    }
  }
  if (matcher.when !== undefined) yield* expressionMistakes(matcher.when, 'bool', [...at, 'when']);
  for (const [inner, place] of placed(matcher.except, [...at, 'except'])) yield* matcherMistakes(inner, place);
}

async function* ruleMistakes(rule: RuleDocument, at: Place): AsyncGenerator<Mistake> {
  const [decision, second] = DECISIONS.filter((key) => rule[key] !== undefined);
  if (!decision || second) {
    yield { at, message: 'a rule needs exactly one of "allow", "ask" and "deny". Does a "-" start each rule?' };
    return;
  }
  for (const [matcher, place] of placed(rule[decision], [...at, decision])) yield* matcherMistakes(matcher, place);
  for (const [kind, keys] of Object.entries(ONLY_ON)) {
    for (const key of kind === decision ? [] : keys.filter((key) => rule[key] !== undefined)) {
      yield { at: [...at, key], message: `"${key}" belongs on an ${kind} rule, and does nothing on "${decision}".` };
    }
  }
  const { limit, quorum = 1, approvers } = rule;
  if (!canBeMet({ quorum, approvers: approvers === undefined ? undefined : [...new Set(listOf(approvers))] })) {
    yield { at: [...at, 'quorum'], message: `a quorum of ${quorum} needs at least ${quorum} different approvers.` };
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

/** All that is wrong with one document, leaving aside what it extends. */
export async function mistakesIn(value: unknown): Promise<Mistake[]> {
  const mistakes = shapeMistakes(policySchema, value);
  if (mistakes.length > 0 || !isJsonObject(value)) return mistakes;
  const { rules = [], tools = {} } = value as PolicyDocument;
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
