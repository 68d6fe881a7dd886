import { ANY_WORDS, type Argument, literal, perhaps, quoted, type Stream, unknown } from './argument.js';
import { markExported } from './environment.js';
import { expandAssignment, expandWord } from './expand.js';
import type { Invocation } from './invocation.js';
import { invoke } from './invoke.js';
import { redirect, reportSources } from './redirects.js';
import { after, either, positionals, type Result, type Scope, union, withPositionals, withVariable } from './scope.js';
import type { Site } from './site.js';
import type { Command, CommandArgument, SyntaxNode } from './syntax.js';

/** One simple command: its words, its redirects, its assignments, and then what it names. */
export function runCommand(node: Command, site: Site, piped: Stream): Result {
  const partsBefore = site.analysis.parts.length;
  const words = node.name ? expandWord(node.name, site) : [];
  for (const word of node.args) words.push(...expandArgument(word, site));
  const assignments = node.prefix.filter((item) => item.type === 'Assignment');
  const assign = (target: Site) => {
    for (const assignment of assignments) {
      const value = expandAssignment(assignment, target);
      if (words.length > 0) markExported(assignment.name, target);
      // It splits only what `read` reads, and that is unknown in any case.
      if (assignment.name !== 'IFS' || words[0]?.text !== 'read') target.assign(assignment.name, value);
    }
  };
  if (words.length === 0) assign(site);
  // A command in one of its words may have read from the pipe first.
  const left = site.analysis.parts.length === partsBefore ? piped : perhaps(piped);
  const { input, sources, sink, keepsOutput, mayFail } = redirect(node.redirects, left, site);
  if (words.length === 0) {
    reportSources(sources, site);
    return either([site.scope]);
  }

  const inner = site.fork();
  const { parts } = site.analysis;
  const reported = parts.length;
  assign(inner);
  const unsafeEnvironment = parts.slice(reported).find((part) => part.unclear)?.unclear;
  const name = words[0]?.text ?? '';
  const body = site.scope.functions.get(name);
  if (body && site.scope.variables.has(`ambiguous ${name}`))
    site.unclear(`whether ${quoted(name)} is this function is not known`);
  const forget = (scope: Scope) =>
    assignments.reduce((left, { name }) => withVariable(left, name, unknown(`$${name}`)), scope);
  const [call, { ok, failed, output }] = site.analysis.withCleanup(forget, (): [Invocation | undefined, Result] => {
    if (body) return [undefined, callFunction(body, words, inner)];
    const invoked = invoke(words, inner, { input, unsafeEnvironment });
    return [invoked, invoked.result];
  });
  reportSources(sources, site, call?.innermost.part.transparent ? undefined : call?.innermost);
  // To a deny, `cat < notes` is `cat notes`.
  const source = sources.at(-1)?.text;
  if (source !== undefined) call?.innermost.alsoMeans([...call.innermost.part.words, source]);
  if (sink !== undefined && output && 'text' in output) site.analysis.changes.writesText(sink, output.text);

  // An assignment before a command is undone after it, but not after every builtin in every shell.
  const undo = (scope: Scope) => (scope === inner.scope && call?.inShell !== true ? site.scope : forget(scope));
  const [succeeded, unsuccessful] =
    inner.scope === site.scope || assignments.length === 0 ? [ok, failed] : [ok.map(undo), failed.map(undo)];
  const printed = mayFail || assignments.length > 0 || name.includes('/') ? perhaps(output) : output;
  // A redirect that fails keeps the command from running.
  return {
    ok: succeeded,
    failed: node.redirects.length > 0 ? union(unsuccessful, [site.scope]) : unsuccessful,
    output: keepsOutput ? printed : undefined,
  };
}

function expandArgument(word: CommandArgument, site: Site): Argument[] {
  if (word.type === 'Word') return expandWord(word, site);
  const assigned = expandAssignment(word, site);
  // A new local starts empty, whatever its name holds outside.
  const value = word.append ? unknown(word.text) : assigned;
  const prefix = `${word.name}=`;
  return [
    value.text === undefined
      ? { text: undefined, source: word.text, prefix, assigns: value }
      : literal(prefix + value.text),
  ];
}

function callFunction(body: SyntaxNode, [name, ...args]: Argument[], site: Site): Result {
  const { analysis, scope } = site;
  if (analysis.calling.has(body)) {
    site.unclear(`the function ${quoted(name?.source ?? '')} calls itself`);
    return either([scope]);
  }
  analysis.uncalled.delete(body);
  analysis.calling.add(body);
  const mark = analysis.jumps.length;
  const outer = positionals(scope) ?? [ANY_WORDS];
  const leave = (left: Scope) => withPositionals(withoutLocals(left, scope), outer);
  const run = () => site.walker.walk(body, [withPositionals(scope, args)], analysis);
  const ended = after(analysis.withCleanup(leave, () => analysis.withSpan(site.span, run)));
  analysis.calling.delete(body);
  return either(union(ended.map(leave), analysis.jumps.slice(mark)));
}

/** `local` leaves a note beside each variable, which goes back to what it was outside when the function ends. */
function withoutLocals(scope: Scope, outside: Scope): Scope {
  const variables = new Map(scope.variables);
  for (const note of scope.variables.keys()) {
    if (!note.startsWith('local ')) continue;
    const name = note.slice('local '.length);
    variables.set(name, unknown(`$${name}`));
    if (!outside.variables.has(note)) variables.delete(note);
  }
  return { ...scope, variables };
}
