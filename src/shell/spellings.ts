import { type Match, some } from '../util/match.js';
import type { GivenFlag } from './facts.js';
import { isOff, isOn } from './notations.js';
import { mayAgree, switchesOf } from './switches.js';
import { areSynonyms, isSameTerm, termsOf } from './terms.js';

// A deny must hold however a flag is spelt, also for a program whose entry lists none of its flags.

const isLong = (spelling: string) => spelling.length > 2;
const spellingsOf = (flag: GivenFlag) => flag.spellings ?? [flag.name];

/** A long name without what programs disagree about: its dashes, letter case and value. `--dryRun=1` is `dryrun`. */
const stemOf = (word: string) => word.replace(/[-_]|=.*$/gs, '').toLowerCase();

/** An unlisted `-abc` may be three letters or one name. */
function stemsOf(flag: GivenFlag): string[] {
  const words = flag.spellings ?? [flag.word?.replace(/=.*$/s, '') ?? flag.name];
  return words.filter(isLong).map(stemOf);
}

/** `--assume-yes` for `--yes`, `--remove` for `--delete`, and `-R` for `-r`. */
function mayRename({ name: wanted }: GivenFlag, { name, word = name, spellings }: GivenFlag): boolean {
  if (spellings) return false;
  if (!isLong(wanted)) return wanted.toLowerCase() === name.toLowerCase();
  const theirs = termsOf(word.replace(/=.*$/s, ''));
  const isNegated = (terms: string[]) => /^(?:no|not|skip|disable|without)$/.test(terms[0] ?? '');
  const ours = termsOf(wanted);
  return (
    isNegated(ours) === isNegated(theirs) &&
    ours
      .slice(isNegated(ours) ? 1 : 0)
      .every((term) => theirs.some((other) => isSameTerm(term, other) || areSynonyms(term, other)))
  );
}

function isSameFlag(wanted: GivenFlag, given: GivenFlag): Match {
  if (wanted.name === given.name) return 'yes';
  // Such as `--force-with-lease`, which is a kind of force.
  if (wanted.spellings && given.spellings)
    return wanted.name === '--force' && given.name.startsWith('--force-') ? 'maybe' : 'no';
  if (spellingsOf(wanted).some((spelling) => spellingsOf(given).includes(spelling))) return 'yes';
  const [ours, theirs] = [stemsOf(wanted), stemsOf(given)];
  if (ours.some((stem) => theirs.includes(stem))) return 'yes';
  if (ours.some((stem) => theirs.some((other) => stem.startsWith(other) || other.startsWith(stem)))) return 'maybe';
  if (mayRename(wanted, given)) return 'maybe';
  if (given.name === '--help' || given.name === '--version') return 'no';
  // Nothing says which letter stands for which long name.
  const [one, other] = [spellingsOf(wanted), spellingsOf(given)];
  const areOpposite = (short: string[], long: string[]) => !short.some(isLong) && long.every(isLong);
  return areOpposite(one, other) || areOpposite(other, one) ? 'maybe' : 'no';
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
