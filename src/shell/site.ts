import { matchWildcard } from '../files/glob/expand.js';
import { escapeWildcard, unescapeWildcard } from '../files/glob/syntax.js';
import { absolute } from '../files/paths.js';
import type { Analysis } from './analysis.js';
import { type Argument, literal, NUMBER, quoted, unknown } from './argument.js';
import { environmentProblem, MODULE_PATHS } from './environment.js';
import type { Span } from './facts.js';
import { either, intersect, type Result, type Scope, withVariable } from './scope.js';
import { type ArithmeticExpression, type ParsedScript, parse, type SyntaxNode } from './syntax.js';

const NUMBERS = new Set(['?', '#', '$', 'RANDOM', 'SECONDS', 'LINENO', 'UID', 'EUID', 'PPID']);
/** The shell sets these by itself, whatever was assigned to them. */
const VOLATILE =
  /^(?:_|REPLY|OPTARG|MAPFILE|PIPESTATUS|FUNCNAME|DIRSTACK|GROUPS|UID|EUID|PPID|COPROC.*|EPOCH.*|BASH.*)$/;

/** Commands hold words, and words hold commands and arithmetic. The grammar recurses through this, not through imports. */
export interface Walker {
  walk(node: SyntaxNode, scopes: Scope[], analysis: Analysis): Result;
  walkScript(script: ParsedScript, scopes: Scope[], analysis: Analysis, text?: string): Result;
  checkArithmetic(node: ArithmeticExpression | undefined, site: Site): void;
}

/** A place in the command, and the shell's state as it passes there. */
export class Site {
  readonly analysis: Analysis;
  readonly walker: Walker;
  readonly span: Span;
  scope: Scope;

  constructor(analysis: Analysis, walker: Walker, span: Span, scope: Scope) {
    this.analysis = analysis;
    this.walker = walker;
    this.span = span;
    this.scope = scope;
  }

  fork(scope = this.scope): Site {
    return new Site(this.analysis, this.walker, this.span, scope);
  }

  unclear(clause: string): void {
    this.analysis.unclear(this.span, clause);
  }

  variable(name: string): Argument {
    if (NUMBERS.has(name)) return NUMBER;
    const value = VOLATILE.test(name) ? undefined : this.scope.variables.get(name);
    if (value) return value;
    if (name === 'HOME') return literal(this.analysis.setting.home);
    if (name === 'PWD' && this.scope.cwd !== undefined) return literal(this.scope.cwd);
    // As it does under `set -u`.
    this.noteExpansionMayFail();
    // What was inherited is trusted, so adding to a module path is judged by what is added.
    return MODULE_PATHS.includes(name) ? literal('') : unknown(`$${name}`);
  }

  /** Notes that an expansion or an assignment may fail here. */
  noteExpansionMayFail(): void {
    this.analysis.expansionFailures.push(this.scope);
  }

  assign(name: string, value: Argument): void {
    // Each assignment copies the variables.
    this.analysis.count(this.scope.variables.size / 50);
    const problem = environmentProblem(name, value, this);
    if (problem) this.unclear(problem);
    // A pipe is closed once its command has ended.
    this.scope = withVariable(this.scope, name, value.pipe ? unknown(value.source) : value);
  }

  /** Runs a step that the shell may skip, so what it assigns is unknown afterwards. */
  perhaps<T>(step: () => T): T {
    const before = this.scope;
    const result = step();
    if (this.scope !== before) this.scope = intersect([before, this.scope]);
    return result;
  }

  /** Analyses a script that is given as text, such as that of `bash -c`. */
  follow(text: string): Result {
    if (!this.analysis.mayParse(text, this.span)) return either([this.scope]);
    return this.analysis.withSpan(this.span, () => this.#walk(parse(text), text));
  }

  /** Analyses the commands in a substitution, and gives what they print. */
  substitute(script: ParsedScript | undefined, source: string): Argument {
    if (!script) {
      this.unclear(`${quoted(source)} cannot be parsed`);
      return unknown(source);
    }
    const walk = () => this.analysis.inSubshell(() => this.#walk(script));
    const { output } = script.source === undefined ? walk() : this.analysis.withSpan(this.span, walk);
    if (output && 'text' in output) return { text: withoutFinalNewlines(output.text), source };
    if (output && 'number' in output) return { ...NUMBER, source };
    if (output && 'revision' in output) return { ...unknown(source), revision: true };
    if (output && 'branch' in output) return { ...unknown(source), branch: true };
    return output && 'names' in output && output.separator === '\n'
      ? { ...output.names, loose: true }
      : unknown(source);
  }

  /** A wildcard stands for files only as long as none of them is named like a flag, or would be split again. */
  checkWildcard(argument: Argument): Argument {
    const { wildcard, source } = argument;
    if (wildcard === undefined) return argument;
    const { cwd } = this.scope;
    if (cwd === undefined && !wildcard.startsWith('/')) return { ...unknown(source), splits: true };
    const from = wildcard.startsWith('/') ? '' : `${cwd}/`;
    const names = matchWildcard(absolute(wildcard, escapeWildcard(cwd ?? '')), this.analysis.disk)?.map((path) =>
      path.slice(from.length),
    );
    if (!names || names.some((name) => name.startsWith('-'))) return { ...unknown(source), splits: true };
    this.analysis.changes.expandsWildcard(this.span);
    // As in `--include=*.py`, which is passed on as it stands.
    if (names.length === 0 && /^--[\w-]+=/.test(wildcard)) return { text: unescapeWildcard(wildcard), source };
    return names.some((name) => /[\s*?[]/.test(name)) ? { ...argument, loose: true } : argument;
  }

  #walk(script: ParsedScript, text?: string): Result {
    return this.walker.walkScript(script, [this.scope], this.analysis, text);
  }
}

function withoutFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n') end--;
  return text.slice(0, end);
}
