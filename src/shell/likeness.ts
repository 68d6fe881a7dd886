import { dirname } from 'node:path/posix';
import type { Likeness } from '../core/verdict.js';
import type { GivenFlag, PathAccess, ShellPart } from './facts.js';
import type { Invocation } from './invocation.js';
import { scriptMayInstall, taskMayInstall } from './package-installs.js';

const wordsOf = ({ args = [] }: ShellPart) => args.map(({ source, text }) => text ?? source);

function scriptLikeness(path: string, { part, isAlsoNamed }: Invocation): Likeness | undefined {
  const script = { key: `script ${JSON.stringify(path)}`, label: `running ${path} (whatever it contains by then)` };
  if (isAlsoNamed || !scriptMayInstall(path, wordsOf(part))) return script;
  return withSameArguments(script, part);
}

function runsInstallTask(part: ShellPart, kind: Invocation['kind']): boolean {
  // A name with a colon is a task even without `run`.
  const isTask = /^(?:p?npm|yarn|bun)$/.test(part.program ?? '') && /^run$|:/.test(kind[1] ?? '');
  return isTask && taskMayInstall(wordsOf(part));
}

function withSameArguments({ key, label }: Likeness, { args = [] }: ShellPart): Likeness | undefined {
  const words = args.map(({ text }) => text);
  if (words.includes(undefined)) return undefined;
  return { key: `${key} with ${JSON.stringify(words)}`, label: `${label} with these same arguments` };
}

/** What a grant for commands like this one would cover. Whatever could make another one worse is in the key. */
export function commandLikeness(call: Invocation): Likeness | undefined {
  const { part, kind, options, cwd } = call;
  const { code, effects } = part;
  if (part.transparent || effects.every((effect) => effect === 'read')) return undefined;
  const changes = changesOf(part);
  if (code?.kind === 'file') {
    const script = scriptLikeness(code.path, call);
    return script && extended(script, changes);
  }
  if (kind.length === 0 || kind.includes(undefined)) return undefined;
  const onlyFiles = effects.every((effect) => effect === 'read' || effect === 'write' || effect === 'delete');
  if (onlyFiles && kind.length === 1 && changes.length > 0) return fileLikeness(part);

  const names = new Set(kind);
  const isInKind = ({ name, next }: GivenFlag) => next !== undefined && names.has(`${name} ${next.text}`);
  const flags = options.flags
    .filter((flag) => flag.mark && !isInKind(flag))
    .map(({ name, value }) => (value ? `${name}=${value.text ?? value.source}` : name));
  const name = [...kind, ...new Set(flags.sort())].join(' ');
  const where = code?.kind === 'project' ? code.directory : cwd;
  if (where === undefined) return undefined;
  // After `--`, the same words would be operands.
  const inKind = options.flags.filter(isInKind).map((flag) => flag.name);
  const key = `command ${JSON.stringify([name, where, effects.filter((effect) => effect !== 'read').sort(), ...inKind])}`;
  const label = `any "${name}" command in ${where}${code?.kind === 'project' ? " (whatever the project's files make it run by then)" : ''}`;
  const command = runsInstallTask(part, kind) ? withSameArguments({ key, label }, part) : { key, label };
  return command && extended(command, changes);
}

/** For a part that only changes files: the same effects in the same directories. */
export function fileLikeness(part: ShellPart): Likeness | undefined {
  const changes = changesOf(part);
  return changes.length === 0 ? undefined : { key: JSON.stringify(changes), label: changes.join(' and ') };
}

function extended({ key, label }: Likeness, changes: string[]): Likeness {
  return changes.length === 0
    ? { key, label }
    : { key: `${key} ${JSON.stringify(changes)}`, label: `${label}, ${changes.join(' and ')}` };
}

function changesOf({ paths }: ShellPart): string[] {
  return [...new Set(paths.filter(({ access }) => access !== 'read').map(describe))].sort();
}

function describe({ access, extent, path, glob }: PathAccess): string {
  const verb = access === 'write' ? 'writing' : 'deleting';
  if (extent === 'tree') return `${verb} ${path} and all that is in it`;
  if (extent === 'some') return `${verb} ${glob ?? `files anywhere under ${path}`}`;
  return path.startsWith('/dev/') ? `${verb} ${path}` : `${verb} files by name in ${dirname(path)}`;
}
