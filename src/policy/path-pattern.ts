import { basename, join, sep } from 'node:path';
import type { Action, Target } from './actions.js';
import { isGlob, type NameTest, nameTest, wildcardTest } from './glob.js';
import { type Match, some } from './match.js';
import { contains, type Places, segmentsOf } from './places.js';
import { resolvePath } from './unread-shell.js';

export type PathTest = (action: Action, places: Places) => Match;

interface Segment {
  /** Absent for `**`. */
  test?: NameTest;
  /** One name that it matches. */
  sample: string;
}

const ANY_DEPTH: Segment = { sample: '' };

export function escapeGlob(path: string): string {
  return path.replace(/[*?[\]{}\\]/g, '\\$&');
}

/** The positions in the pattern that can be reached by consuming every name. */
function advance(pattern: Segment[], names: string[], fits: (segment: Segment, name: string) => boolean): Set<number> {
  const widen = (positions: Set<number>) => {
    for (const at of positions) if (pattern[at] === ANY_DEPTH) positions.add(at + 1);
    return positions;
  };
  let positions = widen(new Set([0]));
  for (const name of names) {
    const next = new Set<number>();
    for (const at of positions) {
      const segment = pattern[at];
      if (segment === ANY_DEPTH) next.add(at);
      else if (segment && fits(segment, name)) next.add(at + 1);
    }
    positions = widen(next);
    if (positions.size === 0) break;
  }
  return positions;
}

const isNamed = (segment: Segment, name: string) => segment.test?.(name) === true;

/** Whether a name in a command, which may be a wildcard, could be this segment. */
function couldBe(segment: Segment, name: string): boolean {
  if (isNamed(segment, name)) return true;
  return (
    isGlob(name) && !(segment.sample.startsWith('.') && name.startsWith('*')) && wildcardTest(name)(segment.sample)
  );
}

/** How a pattern that starts at the root meets a target. */
function meet(pattern: Segment[], target: Target, action: Action, places: Places): Match {
  const end = pattern.length;
  const open = pattern.at(-1) === ANY_DEPTH;
  const reached = advance(pattern, segmentsOf(target.path), isNamed);
  if (reached.has(end) && (target.extent === 'one' || open)) return 'yes';
  if (target.extent === 'one' || reached.size === 0) return 'no';

  const searching = (at: number) => pattern[at] === ANY_DEPTH || pattern[at - 1] === ANY_DEPTH;
  const picks = segmentsOf(target.glob ?? '');
  if (target.glob !== undefined && !picks.includes('**')) {
    if (advance(pattern, picks, isNamed).has(end)) return 'yes';
    // A bare `*` could be any name. The files that it picks now are judged one by one instead.
    const fits = (segment: Segment, name: string) =>
      name.startsWith('*') && pattern[pattern.indexOf(segment) - 1] === ANY_DEPTH
        ? isNamed(segment, name)
        : couldBe(segment, name);
    return [...advance(pattern, picks, fits)].some((at) => at === end || !searching(at)) ? 'maybe' : 'no';
  }

  if (reached.has(end)) return 'maybe';
  // The directory is on the way to something that the pattern names.
  if ([...reached].some((at) => !searching(at))) {
    const named = pattern.slice(1, open ? -1 : end).every((segment) => segment !== ANY_DEPTH);
    return action.effect === 'delete' && target.extent === 'tree' && open && named ? 'yes' : 'maybe';
  }

  // The pattern matches at any depth, so it could lie under any directory. Asking about them all would ask about
  // every search, so only those count that look for such a name, sweep the home, or change the whole workspace.
  const last = pattern.at(open ? -2 : -1);
  const sought = basename(target.glob ?? '*');
  if (last && !/^\*+$/.test(sought)) return couldBe(last, sought) ? 'maybe' : 'no';
  if (contains(target.path, places.home)) return 'maybe';
  return action.effect !== 'read' && contains(target.path, places.workspace) ? 'maybe' : 'no';
}

/**
 * A pattern starts at `/`, at `~`, anywhere (`**`) or in the workspace, and one that ends in a plain name covers what
 * is under it. A `wary` pattern holds calls back, so it also matches in other letter case and where its links lead.
 */
export function pathTest(text: string, wary: boolean): PathTest {
  const root = text.startsWith('/') || text.startsWith('**') ? 'root' : /^~(\/|$)/.test(text) ? 'home' : 'workspace';
  const names = (root === 'home' ? text.slice(1) : text).split('/').filter((name) => name !== '' && name !== '.');
  const wild = (name: string) => isGlob(name.replace(/\\./g, ''));
  if (names.length === 1 && root !== 'home' && !/^(\.?\/|\.\.$)/.test(text)) names.unshift('**');
  if (!wild(names.at(-1) ?? '') || text.endsWith('/')) names.push('**');

  const fixed = names.slice(0, names.findIndex(wild)).map((name) => name.replace(/\\(.)/g, '$1'));
  const rest = names.slice(fixed.length).map((name): Segment => {
    return name === '**' ? ANY_DEPTH : { test: nameTest(name, { anyCase: wary }), sample: name.replaceAll('*', '') };
  });
  const literal = (sample: string): Segment => {
    const lower = sample.toLowerCase();
    return { sample, test: (name) => name === sample || (wary && name.toLowerCase() === lower) };
  };

  function patternsAt(places: Places): Segment[][] {
    // An allow follows no link that an agent could have made, but /tmp is itself a link on some systems.
    const base =
      root === 'root' ? join(resolvePath(fixed[0] ?? '.', sep), ...fixed.slice(1)) : join(places[root], ...fixed);
    const bases = new Set(wary ? [base, resolvePath(base, sep)] : [base]);
    return [...bases].map((start) => [...segmentsOf(start).map(literal), ...rest]);
  }

  return (action, places) => {
    const { target } = action;
    if (!target) return 'no';
    const patterns = places.remember(rest, () => patternsAt(places));
    return some(patterns, (pattern) => meet(pattern, target, action, places));
  };
}
