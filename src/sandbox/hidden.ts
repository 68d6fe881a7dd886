import { isAbsolute, join, resolve } from 'node:path';
import { configDirectory, stateDirectory } from '../config/directories.js';
import type { SandboxSettings } from '../core/sandbox.js';
import { expandBraces } from '../files/glob/braces.js';
import { type NameTest, nameTest } from '../files/glob/match.js';
import { escapeGlob, isGlob } from '../files/glob/syntax.js';
import { isWithin } from '../files/paths.js';
import { hostPaths, overriddenPaths } from '../hosts/paths.js';
import { CREDENTIALS } from '../policy/packs/paths.js';
import { fold } from '../policy/path-pattern.js';
import { CLOSED, closedAt, listing, mayExist, reach } from './closed.js';
import { SandboxUnavailable } from './confinement.js';
import { CREDENTIAL_VARIABLES, MORE_CREDENTIALS } from './credential-files.js';
import { whereverMoved } from './moved.js';
import { isWithinAny } from './programs.js';
import { entriesOf, readText, realHome, realPath, statOf } from './safe-files.js';
import { expanded } from './setting-words.js';

const SAMPLE = /\/\.env\.(example|sample|template|dist)$/i;
const PUBLIC_BLOCK = /^((TRUSTED )?CERTIFICATE( REQUEST)?|X509 CRL|(RSA )?PUBLIC KEY|DH PARAMETERS)$/;

/** A `.pem` file's name does not tell: `ca-key.pem` is a key, and `company.pem` the certificate that every download needs. */
function isPublic(path: string): boolean {
  if (!/\.pem$/i.test(path)) return SAMPLE.test(path);
  const blocks = readText(realPath(path) ?? path)?.match(/(?<=-BEGIN )[^\n-]*/g);
  return blocks?.every((label) => PUBLIC_BLOCK.test(label)) ?? false;
}

/** The search of the home directory for credentials by name goes this deep, through this many directories. */
const DEPTH = 3;
const MOST_DIRECTORIES = 400;

interface Search {
  /** Gives what stands for a directory that cannot be listed. */
  onClosed: typeof closedAt;
  /** Whether names also match in other letter case and Unicode form, as those of a deny rule do. */
  anyCase: boolean;
  list: typeof listing;
}

function testOf(pattern: string, { anyCase }: Search): NameTest {
  const fits = nameTest(pattern);
  if (!anyCase) return fits;
  const fitsFolded = nameTest(fold(pattern, true));
  return (name) => fits(name) || fitsFolded(fold(name, true));
}

/** The paths that an absolute pattern matches now. */
function expand(reached: string, names: string[], search: Search): string[] {
  const [name, ...rest] = names;
  if (name === undefined || (name === '**' && rest.length === 0)) return mayExist(reached) ? [reached] : [];
  if (!isGlob(name) && !search.anyCase) {
    const wild = names.findIndex(isGlob);
    const fixed = wild < 0 ? names : names.slice(0, wild);
    return expand(join(reached, ...fixed), names.slice(fixed.length), search);
  }
  const entries = search.list(reached);
  const spelt = () => expand(join(reached, name), rest, search);
  // Another user's directory may still let a plain name through.
  if (entries === CLOSED) return [...search.onClosed(reached), ...(isGlob(name) ? [] : spelt())];
  if (name === '**') {
    const below = entries.filter((entry) => entry.isDirectory() && entry.name !== 'node_modules');
    return [
      ...expand(reached, rest, search),
      ...below.flatMap((entry) => expand(join(reached, entry.name), names, search)),
    ];
  }
  const fits = testOf(name, search);
  const found = entries.flatMap((entry) => (fits(entry.name) ? expand(join(reached, entry.name), rest, search) : []));
  // A directory that is mounted on demand is not listed.
  const isUnlisted = !isGlob(name) && !entries.some((entry) => entry.name === name);
  return isUnlisted && mayExist(join(reached, name)) ? [...found, ...spelt()] : found;
}

/**
 * The files near the top of the home directory, such as another project's `.env`. Each writable place is searched on
 * its own, or a command could use up the search with directories that it makes there.
 */
function nearbyFiles(top: string, workspace: string, writable: readonly string[], topDepth = 1): string[] {
  const paths: string[] = [];
  const apart: string[][] = [];
  const queue = [{ directory: top, depth: topDepth }];
  for (const { directory, depth } of queue) {
    for (const entry of entriesOf(directory)) {
      const path = `${directory}/${entry.name}`;
      if (path === workspace) continue;
      paths.push(path);
      if (depth === DEPTH || !entry.isDirectory() || /^(\.|node_modules$|Library$)/.test(entry.name)) continue;
      if (writable.includes(path)) apart.push(nearbyFiles(path, workspace, writable, depth + 1));
      else if (queue.length < MOST_DIRECTORIES) queue.push({ directory: path, depth: depth + 1 });
    }
  }
  return paths.concat(...apart);
}

/** The plain files that a directory's own links lead to, as those that a dotfiles manager leaves in `~/.kube` do. */
function linkedFrom(directory: string): string[] {
  const links = entriesOf(directory).filter((entry) => entry.isSymbolicLink());
  return links
    .flatMap(({ name }) => realPath(join(directory, name)) ?? [])
    .filter((path) => {
      const stats = statOf(path);
      return stats?.isFile() && (stats.mode & 0o111) === 0;
    });
}

/** A relative path starts at the workspace. A plain word may be a kind of cache instead, and so hides no directory. */
function namedByVariables(workspace: string): string[] {
  return CREDENTIAL_VARIABLES.flatMap((name) => expanded(process.env[name] ?? '').split(':')).flatMap((value) => {
    if (isAbsolute(value)) return value;
    const path = resolve(workspace, value);
    return isWithin(workspace, path) || (/^\w+$/.test(value) && statOf(path)?.isDirectory()) ? [] : path;
  });
}

export interface Hidden {
  /** Credentials, Holdpoint's own files, and the chosen ones. */
  paths: string[];
  /** Those that the policy names. */
  chosen: string[];
}

export function hiddenPaths(workspace: string, policy: SandboxSettings, writable: readonly string[]): Hidden {
  const home = realHome();
  const nearby = nearbyFiles(home, workspace, writable);
  // Each pattern with `**` goes through the same directories.
  const listings = new Map<string, ReturnType<typeof listing>>();
  function list(path: string) {
    const entries = listings.get(path) ?? listing(path);
    listings.set(path, entries);
    return entries;
  }
  function onClosed(path: string): string[] {
    const closed = closedAt(path);
    if (!closed.some((each) => realPath(each) === workspace)) return closed;
    throw new SandboxUnavailable(`${workspace} cannot be searched for files to hide. Open it with chmod u+rwx.`);
  }
  const matching = (pattern: string, anyCase = false) =>
    (pattern.includes('{') ? (expandBraces(pattern) ?? [pattern]) : [pattern]).flatMap((each) => {
      const absolute = resolve(escapeGlob(workspace), each.replace(/^~(?=\/|$)/, escapeGlob(home)));
      return expand('/', absolute.split('/').filter(Boolean), { onClosed, anyCase, list });
    });
  const nearHome = (pattern: string, anyCase = false) => {
    const search = { onClosed, anyCase, list };
    const [first = '', ...rest] = pattern.slice('**/'.length).split('/');
    const fits = testOf(first, search);
    return nearby
      .filter((path) => fits(path.slice(path.lastIndexOf('/') + 1)))
      .flatMap((path) => expand(path, rest, search));
  };
  const isAnywhere = (pattern: string) => pattern.startsWith('**/');

  const credentials = [...new Set([...CREDENTIALS, ...MORE_CREDENTIALS, ...hostPaths('credentials')])]
    .flatMap((pattern) => whereverMoved(pattern, escapeGlob))
    .filter((pattern) => /^(~|\*\*|\/(?!proc|dev))/.test(pattern))
    // A directory named `.env` is a Python environment.
    .flatMap((pattern) =>
      isAnywhere(pattern) ? nearHome(pattern).filter((path) => !statOf(`${path}/pyvenv.cfg`)) : matching(pattern),
    )
    .filter((path) => !isPublic(path));
  const named = namedByVariables(workspace);
  const chosen = policy.hide
    .flatMap((pattern) => [...matching(pattern, true), ...(isAnywhere(pattern) ? nearHome(pattern, true) : [])])
    .concat(policy.secrets.filter(mayExist));
  const linked = [...new Set([...credentials, ...named, ...chosen])]
    .flatMap(linkedFrom)
    .filter((path) => isWithin(path, home) && !isWithinAny(path, writable) && !isPublic(path));
  const own = [stateDirectory(), configDirectory()];
  const reached = (paths: string[]) =>
    paths.flatMap((path) => reach(path, onClosed)).filter((path) => path !== workspace && !isWithin(path, '/dev'));
  const known = reached([...credentials, ...named, ...linked, ...overriddenPaths('credentials'), ...own]);
  const byPolicy = reached(chosen);
  return { paths: [...new Set([...known, ...byPolicy])], chosen: byPolicy };
}
