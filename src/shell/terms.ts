import { memoized } from './memo.js';

// Programs shorten, inflect, join and rename their words in much the same ways, so no table of programs is needed.

/** Verbs that programs use for one another. */
const VERBS = [
  'rm remove del delete destroy uninstall erase purge drop clear wipe terminate teardown unregister deregister',
  'stop kill halt terminate shutdown poweroff',
  'down destroy teardown',
  'clear flush purge reset truncate wipe drop',
  'clean clear rm',
  'revoke rm remove delete',
  'publish upload push release deploy',
  'install add',
  'create add new post',
  'up update upgrade',
  'restart reboot',
  'rollback revert undo downgrade down',
].map((group) => group.split(' '));

export const bothRemove = (one: string, other: string) => [one, other].every((verb) => VERBS[0]?.includes(verb));

const shareGroup = (groups: string[][], one: string, other: string) =>
  groups.some((group) => group.includes(one) && group.includes(other));

const areSynonyms = (one: string, other: string) => shareGroup(VERBS, one, other);

/** Verbs that are most often one subcommand, where a program has several of them. */
const ALIASES = ['ls list', 'ln link', 'show view inspect info', 'search find'].map((group) => group.split(' '));

export const areAliases = (one: string, other: string) => one === other || shareGroup(ALIASES, one, other);

/** With one of these for its verb, a command only looks. */
export const onlyLooks = (word = '') =>
  /^(?:ls|ps|list|get|show|view|cat|status|describe|inspect|info|logs?|history|search|explain|help)$/.test(word);

/** Verbs with a meaning of their own. One that is left out only asks more often. */
const OTHER_VERBS = `analyze apply approve archive attach audit auth backup bench boot browse build call cancel capture check checkout clean clone close
  comment commit compile completion config configure connect convert copy count cp debug dev diff disable display doctor download dump edit
  enable eval exec exists export fetch find fix fmt format freeze generate grant import init launch link lint load lock login logout merge
  migrate mount move mv open outdated output pack package pause ping plan preview print prune pull put query read reconcile refresh reload
  rename render renew report restore resume revoke rotate run save scale scan seed send serve set setup shell sign snapshot ssh start
  stats submit switch sync synth tag tail test top trigger typecheck unload unlock unmount unset use validate verify version wait
  watch whoami write`;
const FAMILIAR = new Set([...OTHER_VERBS.split(/\s+/), ...VERBS.flat()]);

export const isFamiliarVerb = (term: string) => FAMILIAR.has(term) || onlyLooks(term);

/** `dropAll`, `drop-all` and `DROP_ALL` are each `drop` and `all`. */
export const termsOf = memoized((name): readonly string[] => {
  const spaced = name.replace(/(?<=[a-z\d])(?=[A-Z])/g, ' ').toLowerCase();
  return spaced.split(/[-_ *]+/).filter(Boolean);
});

/** The names in a word such as `db:drop`, `pod/web` or `clean; publish`. */
export const namesIn = memoized((word): readonly string[] => word.split(/[^\p{L}\p{N}_*-]+/u).filter(Boolean));

const singular = (term: string) => term.replace(/(?<=..)ies$/, 'y').replace(/(?<=...)(?:e?s|e)$/, '');

export const isSameTerm = (one: string, other: string) =>
  one === other || (one[0] === other[0] && one[1] === other[1] && singular(one) === singular(other));

/** `del` for `delete`, and `svc` for `service`. */
function shortens(short: string, long: string): boolean {
  if (short[0] !== long[0] || !/^[a-z]+$/.test(short) || !/^[a-z]+$/.test(long)) return false;
  return (
    long.startsWith(short) || (/^.[^aeiou]{1,3}$/.test(short) && new RegExp(`^${[...short].join('.*')}`).test(long))
  );
}

export function mayStandFor(given: string, wanted: string): boolean {
  if (isSameTerm(given, wanted) || areAliases(given, wanted)) return true;
  if (onlyLooks(given) || given.length > 40) return false;
  return areSynonyms(given, wanted) || shortens(given, wanted) || (wanted.length > 1 && shortens(wanted, given));
}
