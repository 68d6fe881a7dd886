import { ANY_WORDS, type Argument, literal, perhaps, quoted, type Stream, unknown } from './argument.js';
import { markExported } from './environment.js';
import { expandAssignment, expandWord } from './expand.js';
import { invoke } from './invocation.js';
import { redirect, reportSources } from './redirects.js';
import { after, either, positionals, type Result, type Scope, union, withPositionals, withVariable } from './scope.js';
import type { Site } from './site.js';
import type { Command, CommandArgument, SyntaxNode } from './syntax.js';

/** One simple command: its words, its redirects, its assignments, and then what it names. */
export function runCommand(node: Command, site: Site, piped: Stream): Result {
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
  const { input, sources, sink, printsOn, mayFail } = redirect(node.redirects, piped, site);
  if (words.length === 0) {
    reportSources(sources, site);
    return either([site.scope]);
  }

  const inner = site.fork();
  const { parts } = site.analysis;
  const reported = parts.length;
  assign(inner);
  const steered = parts.slice(reported).find((part) => part.unclear)?.unclear;
  const body = site.scope.functions.get(words[0]?.text ?? '');
  const call = body ? undefined : invoke(words, inner, { input, steered });
  const { ok, failed, output }: Result =
    call?.result ?? (body ? callFunction(body, words, inner) : either([site.scope]));
  reportSources(sources, site, call?.innermost.part.transparent ? undefined : call?.innermost);
  if (sink !== undefined && output && 'text' in output) site.analysis.changes.fills(sink, output.text);

  // An assignment before a command is undone after it, but not after every builtin in every shell.
  const undo = (scope: Scope) =>
    scope === inner.scope && call?.inShell !== true
      ? site.scope
      : assignments.reduce((left, { name }) => withVariable(left, name, unknown(`$${name}`)), scope);
  const [succeeded, unsuccessful] =
    inner.scope === site.scope || assignments.length === 0 ? [ok, failed] : [ok.map(undo), failed.map(undo)];
  const printed = mayFail || assignments.length > 0 ? perhaps(output) : output;
  // A redirect that fails keeps the command from running.
  return {
    ok: succeeded,
    failed: node.redirects.length > 0 ? union(unsuccessful, [site.scope]) : unsuccessful,
    output: printsOn ? printed : undefined,
  };
}

function expandArgument(word: CommandArgument, site: Site): Argument[] {
  if (word.type === 'Word') return expandWord(word, site);
  const value = expandAssignment(word, site);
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
  const ended = after(
    analysis.pinned(site.span, () => analysis.walker.walk(body, [withPositionals(scope, args)], analysis)),
  );
  analysis.calling.delete(body);
  const outer = positionals(scope) ?? [ANY_WORDS];
  return either(
    union(ended, analysis.jumps.slice(mark)).map((left) => withPositionals(withoutLocals(left, scope), outer)),
  );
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
