import { basename, dirname } from 'node:path/posix';
import { listOf } from '../config/one-or-more.js';
import { nameTest } from '../files/glob/match.js';
import { escapeGlob } from '../files/glob/syntax.js';
import { sharedIdentity } from '../files/hard-links.js';
import { LinkSearch, type Relevance } from '../files/link-search.js';
import { linksUnder } from '../files/links-under.js';
import { followLinks, isWithin } from '../files/paths.js';
import type { Action, Step, Target } from './actions.js';
import { builtInPlaces } from './built-in.js';
import { pathTest } from './path-test.js';
import type { Places } from './places.js';
import { type PackMatcher, type Rule, restrictedPaths } from './rules.js';

interface Link {
  name: string;
  leadsTo: string;
  /** The other links on its way. Whoever changes one changes where it leads. */
  passes: string[];
}

function follow(name: string, { disk }: Places): Link {
  const passes: string[] = [];
  const leadsTo = followLinks(name, (path) => {
    const entry = disk.entry(path);
    if (typeof entry !== 'string' && path !== name) passes.push(path);
    return entry;
  });
  return { name, leadsTo, passes };
}

/** A pattern such as `.env` names a place in every directory. A whole home is too large to walk. */
const workspaceLinks = ({ home, workspace }: Places) => (isWithin(home, workspace) ? [] : linksUnder(workspace));

function relevanceOf(patterns: string[]): (places: Places) => Relevance {
  const test = pathTest(patterns, true);
  return (places) => {
    const match = (path: string, extent: 'one' | 'tree') => test({ effect: 'read', target: { path, extent } }, places);
    return (path) =>
      match(path, 'one') === 'yes' ? 'sought' : match(path, 'tree') === 'no' ? undefined : 'on the way';
  };
}

/** Finds a file's other names among those that these matchers name. Few files have any, so the search is seldom made. */
function hardLinkFinder(matchers: PackMatcher[]): (path: string, places: Places) => string[] {
  const search = (places: Places) => {
    const relevance = relevanceOf(matchers.flatMap(({ path }) => listOf(path)))(places);
    const { files } = new LinkSearch([places.workspace, places.home], relevance, true);
    return files.map((name) => ({ name, identity: sharedIdentity(name) }));
  };
  return (path, places) => {
    const identity = sharedIdentity(path);
    if (!identity) return [];
    return places.remember(search, search).flatMap((file) => (file.identity === identity ? file.name : []));
  };
}

/** Finds the links in the home and the workspace that these matchers name, or that lie on the way to what they name. */
function linkFinder(matchers: PackMatcher[]): (places: Places) => Link[] {
  const patterns = matchers.flatMap(({ path }) => listOf(path));
  const relevanceIn = relevanceOf(patterns);
  let last:
    | { home: string; workspace: string; search: LinkSearch; deep?: { all: readonly string[]; relevant: string[] } }
    | undefined;
  const find = (places: Places) => {
    const { home, workspace } = places;
    const relevance = relevanceIn(places);
    if (last?.home !== home || last.workspace !== workspace || !last.search.isCurrent())
      last = { home, workspace, search: new LinkSearch([workspace, home], relevance) };
    const all = places.remember(workspaceLinks, workspaceLinks);
    if (last.deep?.all !== all) last.deep = { all, relevant: all.filter(relevance) };
    return [...new Set([...last.search.links, ...last.deep.relevant])].map((name) => follow(name, places));
  };
  return (places) => (patterns.length === 0 ? [] : places.remember(find, find));
}

const isChange = (effect: Action['effect']) => effect === 'write' || effect === 'delete';

/** As for any restriction, letter case does not count: some disks ignore it. */
const liesIn = (path: string, place: string) => isWithin(path.toLowerCase(), place.toLowerCase());

function aliasOf(action: Action, link: Link, places: Places): Action | undefined {
  const { name, leadsTo, passes } = link;
  const { target } = action;
  if (!target) return undefined;
  if (liesIn(target.path, leadsTo)) {
    const moved = (path: string) => name + path.slice(leadsTo === '/' ? 0 : leadsTo.length);
    return { ...action, target: { ...target, path: moved(target.path), glob: target.glob && moved(target.glob) } };
  }
  const replaces = (step: string) => (target.extent === 'tree' ? liesIn(step, target.path) : step === target.path);
  if (isChange(action.effect) && passes.some(replaces)) return { ...action, target: { path: name, extent: 'tree' } };
  if (target.extent === 'one' || !liesIn(leadsTo, target.path)) return undefined;
  if (isChange(action.effect) && target.extent === 'tree') return { ...action, target: { path: name, extent: 'tree' } };
  const met = searchAtLink(action.effect, target, link, places);
  return met && { ...action, target: met };
}

/** A search that may meet what a link leads to, as a search of the link's own place. */
function searchAtLink(effect: Action['effect'], target: Target, link: Link, { disk }: Places): Target | undefined {
  const { glob } = target;
  // The files that a plain wildcard picks are judged one by one.
  if (glob !== undefined && (!glob.includes('**') || (isChange(effect) && glob.endsWith('/**')))) return undefined;
  const path = dirname(link.name);
  const searchFor = (name?: string) => ({ ...target, path, glob: name && `${escapeGlob(path)}/**/${name}` });
  const sought = glob && basename(glob);
  // To read every file, or every file of a type, is an ordinary search.
  const isOrdinary = !isChange(effect) && /^\*+(?:\.\w+)?$/.test(sought ?? '*');
  if (isOrdinary || disk.entry(link.leadsTo) === 'directory') return searchFor(sought);
  const picksFile = !sought || nameTest(sought.toLowerCase())(basename(link.leadsTo).toLowerCase());
  if (picksFile) return searchFor(escapeGlob(basename(link.name)));
  return isChange(effect) ? undefined : searchFor(sought);
}

/** Adds to a step the names by which its files are also known. `dotfiles/zshrc` is `~/.zshrc` if that links to it. */
export type AddLinkAliases = (step: Step, places: Places) => void;

export function linkAliases(rules: readonly Rule[]): AddLinkAliases {
  const matchers = rules.flatMap(restrictedPaths);
  const onlyChanges = ({ effect }: PackMatcher) => effect !== undefined && listOf(effect).every(isChange);
  const forAnyUse = linkFinder(matchers.filter((matcher) => !onlyChanges(matcher)));
  const forChanges = linkFinder([...matchers.filter(onlyChanges), { path: builtInPlaces() }]);
  const hardLinksTo = hardLinkFinder([...matchers, { path: builtInPlaces() }]);
  return (step, places) => {
    // A link that is replaced is among the aliases, since the action names where it led.
    for (const action of [...step.actions, ...step.aliases.filter(({ effect }) => isChange(effect))]) {
      if (!action.target) continue;
      // To delete one name leaves the others as they were.
      for (const path of action.effect === 'write' ? hardLinksTo(action.target.path, places) : [])
        step.aliases.push({ ...action, target: { path, extent: 'one' } });
      for (const link of forAnyUse(places).concat(isChange(action.effect) ? forChanges(places) : [])) {
        const alias = aliasOf(action, link, places);
        if (alias) step.aliases.push(alias);
      }
    }
  };
}
