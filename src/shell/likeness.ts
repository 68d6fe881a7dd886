import { basename, dirname } from 'node:path/posix';
import type { Likeness } from '../core/verdict.js';
import type { GivenFlag, PathAccess, ShellPart } from './facts.js';
import type { Invocation } from './invocation.js';

/** As in `composer.phar`, `yarn-4.5.0.cjs`, `npm-cli.js` and `bin/bundle`. */
const PACKAGE_MANAGER = /^(?:composer|yarn|p?npm|bundler?|pip|poetry|pdm|conda|vcpkg)(?![a-z])/;
/** What is in such a folder mostly starts an installed tool, as `node_modules/.bin/ng` and `bin/importmap` do. */
const LAUNCHER = /\/\.?bin\/[^/]+$/;
const TAKES_PACKAGES = /^(?:i|install|add|pin|require|req|update|upgrade|up|dlx|create(?:-project)?)$/;

/** Whether a script's arguments may name packages, which are code that the script does not contain. */
function mayInstall(path: string, { args = [] }: ShellPart): boolean {
  const words = args.map(({ source, text }) => text ?? source);
  if (PACKAGE_MANAGER.test(basename(path)) || LAUNCHER.test(path))
    return words.some((word) => TAKES_PACKAGES.test(word));
  return words.some((word, at) => /^(?:install|require)$/.test(word) && /^[^-]/.test(words[at + 1] ?? ''));
}

function scriptLikeness(path: string, { part, isAlsoNamed }: Invocation): Likeness | undefined {
  const script = { key: `script ${JSON.stringify(path)}`, label: `running ${path} (whatever it contains by then)` };
  if (isAlsoNamed || !mayInstall(path, part)) return script;
  return withSameArguments(script, part);
}

/** As in `npm run ng -- add a` and `npm run add -- a`. */
function taskMayInstall({ program = '', args = [] }: ShellPart, kind: Invocation['kind']): boolean {
  if (!/^(?:p?npm|yarn|bun)$/.test(program) || kind[1] !== 'run') return false;
  const words = args.map(({ source, text }) => text ?? source).filter((word) => !word.startsWith('-'));
  return words.slice(0, -1).some((word) => TAKES_PACKAGES.test(word));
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
  const command = taskMayInstall(part, kind) ? withSameArguments({ key, label }, part) : { key, label };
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
