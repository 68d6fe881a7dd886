import { type Match, some } from '../util/match.js';
import type { GivenFlag } from './facts.js';
import { onceEach } from './memo.js';
import { isOff, isOn } from './notations.js';
import { mayAgree, switchesOf } from './switches.js';
import { onlyLooks } from './terms.js';

// No list holds every name of a flag. So where the entry does not list the denied flag, any other may be it, unless that
// one is known to be another thing.

/** Long names that programs do not use as a second name for something else. One that is left out only asks more often. */
const EVERYDAY = new Set(
  `verbose quiet silent debug json yaml format output color nocolor nopager progress loglevel timeout wait watch follow dryrun check preview detail ci
  config file filename name namespace context region zone project profile env target platform tag label filter select query limit
  include exclude title body message description draft branch base repo squash rebase merge rm detach interactive tty workdir build
  private comment`.split(/\s+/),
);

const isLong = (spelling: string) => spelling.length > 2;
const spellingsOf = (flag: GivenFlag) => flag.spellings ?? [flag.name];

/** A long name without what programs disagree about: its dashes, letter case and value. `--dryRun=1` is `dryrun`. */
const stemOf = (word: string) => word.replace(/[-_]|=.*$/gs, '').toLowerCase();

/** An unlisted `-abc` may be three letters or one name. */
const stemsOf = onceEach((flag: GivenFlag) => {
  const words = flag.spellings ?? [flag.word?.split('=', 1)[0] ?? flag.name];
  return words.filter(isLong).map(stemOf);
});

/** Long names that mean the same wherever a program has both. */
const TWINS = [
  ['--cached', '--staged'],
  ['--recursive', '--recurse-submodules'],
  ['--quiet', '--silent'],
  ['--pretty', '--format'],
  ['--name-only', '--files-with-matches'],
];

/** An entry that serves several programs lists `-w` and `--write` apart, since only some of them join the two. */
function mayBeListedTwice(wanted: GivenFlag, given: GivenFlag): boolean {
  const [one = '', other = '', more] = [...spellingsOf(wanted), ...spellingsOf(given)];
  const [short, long] = isLong(one) ? [other, one] : [one, other];
  return more === undefined && !isLong(short) && long.startsWith(`-${short}`);
}

/** `--force-with-lease` is a kind of `--force`, and `--follow-tags` a kind of `--tags`. */
const isKindOf = ({ name }: GivenFlag, wanted: GivenFlag) =>
  isLong(wanted.name) && !name.startsWith('--no-') && `${name}-`.includes(`${wanted.name.slice(1)}-`);

function isSameFlag(wanted: GivenFlag, given: GivenFlag): Match {
  if (wanted.name === given.name) return 'yes';
  if (TWINS.some((names) => names.includes(wanted.name) && names.includes(given.name))) return 'maybe';
  if (wanted.spellings && given.spellings)
    return isKindOf(given, wanted) || mayBeListedTwice(wanted, given) ? 'maybe' : 'no';
  if (spellingsOf(wanted).some((spelling) => spellingsOf(given).includes(spelling))) return 'yes';
  const [ours, theirs] = [stemsOf(wanted), stemsOf(given)];
  if (ours.some((stem) => theirs.includes(stem))) return 'yes';
  if (switchesOf(wanted).some(({ name }) => switchesOf(given).some((other) => other.name === name)))
    return setsSameSwitch(wanted, given) ? 'maybe' : 'no';
  if (ours.some((stem) => theirs.some((other) => stem.startsWith(other) || other.includes(stem)))) return 'maybe';
  return isAnotherFlag(wanted, given) ? 'no' : 'maybe';
}

/** For two flags whose names have nothing in common. */
function isAnotherFlag(wanted: GivenFlag, given: GivenFlag): boolean {
  if (given.name === '--help' || given.name === '--version') return true;
  const [ours, theirs] = [spellingsOf(wanted), spellingsOf(given)];
  // Nothing says which letter stands for which long name.
  const areOpposite = (short: string[], long: string[]) => !short.some(isLong) && long.every(isLong);
  if (areOpposite(ours, theirs) || areOpposite(theirs, ours)) return false;
  if (given.spellings) return true;
  // A flag has one letter, though perhaps in both cases: `-r` and `-R`.
  if (!isLong(wanted.name)) return wanted.name.toLowerCase() !== given.name.toLowerCase();
  return wanted.spellings !== undefined || stemsOf(given).some((stem) => EVERYDAY.has(stem) || onlyLooks(stem));
}

/** What may be its value. `undefined` is one that cannot be known. */
function valuesOf({ name, spellings, word = '', value, next }: GivenFlag): (string | undefined)[] {
  if (value) return [value.text];
  if (spellings) return [];
  const attached = isLong(name)
    ? []
    : [word.slice(word.indexOf(name.slice(1), 1) + 1), word.slice(word.indexOf('=') + 1)];
  return [...attached, ...(next ? [next.text] : [])];
}

/** `--no-dry-run` and `--dry-run=false`, or `--force=true` and `--force`. */
function setsSameSwitch(wanted: GivenFlag, given: GivenFlag): boolean {
  const theirs = switchesOf(given);
  return switchesOf(wanted).some((ours) => theirs.some((other) => other.name === ours.name && mayAgree(ours, other)));
}

const isSameWord = (one: string, other = '') =>
  /^[a-z]{3,}$/i.test(other) && one.length > 2 && (one.startsWith(stemOf(other)) || stemOf(other).startsWith(one));

/** A switch often stands for another flag's value, as `--prod` does for `--target production`. */
function mayBeShorthand(wanted: GivenFlag, given: GivenFlag, wantedValue: string | undefined): boolean {
  if (given.name === '--profile' && wanted.name === `--${given.value?.text}`) return true;
  if (given.spellings) return false;
  if (wantedValue !== undefined) return stemsOf(given).some((stem) => isSameWord(stem, wantedValue));
  const value = (given.value ?? given.next)?.text;
  return !wanted.spellings && stemsOf(wanted).some((stem) => isSameWord(stem, value));
}

/** A value that a flag must have, and a test of whether a text is it. */
export interface WantedValue {
  text: string;
  test(value: string): Match;
}

/** Whether one of the given flags is the wanted one, with the wanted value if there is one. */
export function hasFlag(given: GivenFlag[], wanted: GivenFlag, wantedValue?: WantedValue): Match {
  const match = some(given, (flag) => {
    const same = isSameFlag(wanted, flag);
    if (same === 'no' || !wantedValue) return same;
    return some(valuesOf(flag), (value) => {
      if (value !== undefined && wantedValue.test(value) === 'yes') return same;
      const items = value === undefined ? undefined : [value, ...value.split(',')];
      return !items || items.some((item) => wantedValue.test(item) !== 'no') ? 'maybe' : 'no';
    });
  });
  if (match === 'no' && given.some((flag) => mayBeShorthand(wanted, flag, wantedValue?.text))) return 'maybe';
  const isSwitch = !wantedValue || isOn(wantedValue.text) || isOff(wantedValue.text);
  return match === 'no' && isSwitch && given.some((flag) => setsSameSwitch(wanted, flag)) ? 'maybe' : match;
}
