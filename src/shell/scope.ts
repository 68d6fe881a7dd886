import { type Argument, NUMBER, type Stream, unknown } from './argument.js';
import type { SyntaxNode } from './syntax.js';

/** One state that the shell may be in. It is never changed, so an untouched scope is the same object. */
export interface Scope {
  /** As the shell spells it, with links in place. */
  readonly cwd: string | undefined;
  /** Those set by the command itself. `@` marks that the positional parameters are all among them. */
  readonly variables: ReadonlyMap<string, Argument>;
  readonly functions: ReadonlyMap<string, SyntaxNode>;
}

/** The states that the shell may be in once a command has succeeded, and once it has failed. */
export interface Outcome {
  ok: Scope[];
  failed: Scope[];
}

export type Result = Outcome & { output?: Stream };

/** Past this many possibilities, whatever differs between them is taken as unknown. */
const MAX_SCOPES = 8;

export function withVariable(scope: Scope, name: string, value: Argument): Scope {
  if (scope.variables.get(name) === value) return scope;
  return { ...scope, variables: new Map(scope.variables).set(name, value) };
}

export function withPositionals(scope: Scope, values: readonly Argument[]): Scope {
  const variables = new Map([...scope.variables].filter(([name]) => !/^[1-9@]/.test(name)));
  const vague = values.findIndex((value) => value.splits);
  for (const [index, value] of values.slice(0, vague < 0 ? undefined : vague).entries()) {
    variables.set(String(index + 1), value);
  }
  if (vague < 0) variables.set('@', NUMBER);
  return { ...scope, variables };
}

export function positionals(scope: Scope): Argument[] | undefined {
  if (!scope.variables.has('@')) return undefined;
  const values: Argument[] = [];
  for (let value = scope.variables.get('1'); value; value = scope.variables.get(String(values.length + 1))) {
    values.push(value);
  }
  return values;
}

export function either(scopes: Scope[]): Outcome {
  return { ok: scopes, failed: scopes };
}

export function after({ ok, failed }: Outcome): Scope[] {
  return union(ok, failed);
}

export function union(a: Scope[], b: Scope[]): Scope[] {
  if (a === b || b.length === 0 || (b.length === 1 && a[0] === b[0])) return a;
  const all = [...a];
  for (const scope of b) {
    if (!all.some((other) => same(scope, other))) all.push(scope);
    if (all.length > MAX_SCOPES) return [intersect([...a, ...b])];
  }
  return all;
}

export function same(a: Scope, b: Scope): boolean {
  if (a === b) return true;
  if (a.cwd !== b.cwd || a.variables.size !== b.variables.size || a.functions.size !== b.functions.size) return false;
  for (const [name, body] of a.functions) if (b.functions.get(name) !== body) return false;
  for (const [name, value] of a.variables) if (!sameValue(value, b.variables.get(name))) return false;
  return true;
}

/** One scope that knows only what all of these agree on. It notes each function on which they differ. */
export function intersect(scopes: Scope[]): Scope {
  return scopes.reduce((a, b) => {
    const variables = new Map<string, Argument>();
    for (const name of new Set([...a.variables.keys(), ...b.variables.keys()])) {
      const [one, other] = [a.variables.get(name), b.variables.get(name)];
      if (one && sameValue(one, other)) variables.set(name, one);
      else if (name !== '@') variables.set(name, isNumber(one) && isNumber(other) ? NUMBER : unknown(`$${name}`));
    }
    if (!a.variables.has('@') || !b.variables.has('@') || positionals(a)?.length !== positionals(b)?.length) {
      variables.delete('@');
    }
    const functions = new Map([...a.functions, ...b.functions]);
    for (const name of functions.keys()) {
      if (a.functions.get(name) !== b.functions.get(name)) variables.set(`ambiguous ${name}`, unknown(name));
    }
    return {
      cwd: a.cwd === b.cwd ? a.cwd : undefined,
      variables,
      functions,
    };
  });
}

function isNumber(value: Argument | undefined): boolean {
  return value?.numeric === true || /^\d+$/.test(value?.text ?? '');
}

function sameValue(a: Argument, b: Argument | undefined): boolean {
  return (
    b !== undefined &&
    a.text === b.text &&
    a.prefix === b.prefix &&
    a.wildcard === b.wildcard &&
    a.found === b.found &&
    a.loose === b.loose &&
    a.numeric === b.numeric &&
    a.revision === b.revision &&
    a.branch === b.branch &&
    a.splits === b.splits &&
    a.pipe === b.pipe
  );
}
