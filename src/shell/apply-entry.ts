import { type Argument, quoted } from './argument.js';
import type { Invocation } from './invocation.js';
import { looksLikeFlag } from './options.js';
import type { Access } from './part.js';
import type { Program } from './program.js';
import { UNKNOWN } from './programs/index.js';

/** Whether a flag that slipped in among its last operands could make it write or run something. */
function strayFlagIsRisky({ flags = '', anyFlags, onlyReads, freeForm, flagsFirst }: Program): boolean {
  return !onlyReads && !freeForm && !flagsFirst && (!anyFlags || /=(?:write|tree)/.test(flags));
}

/** These print their version before they read any file of the project. */
function isOnlyVersion(call: Invocation): boolean {
  return /^(?:g?make|ninja|just)$/.test(call.name) && call.has('--version');
}

/** Does what the program's entry says. */
export function applyEntry(call: Invocation, program: Program): void {
  const { flags, problem, subcommands } = call.options;
  if (problem) call.unclear(problem);
  // Asked only for its version, even a program that writes does not, but a project's tools load its code first.
  const asks = call.has('--version', '--help');
  const isPlain = call.args.length === 1 && /^(?:-.|--version|--help)$/.test(call.args[0]?.text ?? '');
  if (asks && program.builtin) call.unclear('what the shell does when it is asked for help is not followed');
  else if (asks && isPlain && program !== UNKNOWN && (!program.code || isOnlyVersion(call))) {
    call.loadsModules();
    return;
  }
  const directories = flags.flatMap(({ takes, value }) => (takes === 'cd' && value) || []);
  // Git goes to each in turn, and others only to the last.
  if (directories.length > 1 && call.name !== 'git') call.unclear('it is given more than one directory to run in');
  for (const directory of directories) call.enter(directory);
  for (const { takes, value, mark } of flags) {
    // Some programs write a file of that name.
    if (!value || (value.text === '-' && (takes === 'read' || program.effects?.includes('network')))) continue;
    if (takes === 'read') call.read(value);
    if (mark === '?' && !program.code && program !== UNKNOWN) call.mention([value]);
    if (takes === 'write' || takes === 'tree') call.write(value, takes === 'tree' ? 'tree' : 'one');
  }
  if (strayFlagIsRisky(program) && call.operands.some(({ found, loose, splits }) => found && loose && splits)) {
    call.unclear('an odd name among the files found could be taken for a flag');
  }
  if (program.flagsVary) checkHiddenFlags(call);
  if (program.effects) call.does(...program.effects);
  if (program.code === 'project') call.runProject();
  if (program.code === 'foreign') call.runs({ kind: 'foreign' });
  applyOperands(call, program);
  if (program.wraps !== undefined) {
    const odd = call.operands.slice(0, program.wraps).find((operand) => operand.splits);
    if (odd) call.unclear(`${quoted(odd.source)} is not known until it runs`);
    call.wrap(call.operands.slice(program.wraps));
  }
  const lists = program.listsAlone && call.operands.length === 0;
  const unmatched = program.subcommands && !lists && !program.operands && !program.refine;
  if (program === UNKNOWN || unmatched || (program.subcommands && subcommands.length === 0 && problem)) call.unlisted();
  program.refine?.(call);
}

function checkHiddenFlags(call: Invocation): void {
  const odd = [...call.options.flags.flatMap(({ value }) => value ?? []), ...call.operands].find(
    (word) => word.text !== '-' && looksLikeFlag(word),
  );
  if (odd) call.unclear(`${quoted(odd.source)} may be taken for a flag`);
}

/** BSD programs read no flags after an operand, so there `touch a -r b` writes `b`. These are the values that may name files. */
function lateValues(call: Invocation, access: Access): Argument[] {
  const late = new Set(call.fromFirstOperand());
  const namesFile = (value: Argument) =>
    value.text === undefined
      ? !value.numeric && (access !== 'read' || value.wildcard !== undefined)
      : call.entryOf(value) === 'file' || /^\.\w|[^/]\/|\/[^/]|\.[a-z]\w*$/i.test(value.text);
  return call.options.flags.flatMap(({ takes, value }) =>
    takes === '' && value && late.has(value) && namesFile(value) ? [value] : [],
  );
}

function applyOperands(call: Invocation, { operands }: Program): void {
  if (operands === 'mention') call.mention(call.operands);
  else if (operands)
    for (const operand of [...call.operands, ...lateValues(call, operands)])
      if (operand.text !== '-' || operands !== 'read') call.access(operands, operand);
}
