import { memoized } from './memo.js';

// One value can be written in many ways. Only deny and ask rules use these, and a likeness only asks.

export const isOff = (text: string) => /^(?:false|f|no|n|off|none|never|disabled?|0)$/i.test(text);
export const isOn = (text: string) => /^(?:true|t|yes|y|on|always|enabled?|1)$/i.test(text);

const QUANTITY = /^([+-]?\d+(?:\.\d+)?)(ms|[smhdw]|[kmgt]i?b?|b|)$/;

/** `0777` and `777`, `0x10` and `16`. Programs disagree about units, so `1m` may be `60s`, `60` or `1024k`. */
function areSameAmount(a: string, b: string): boolean {
  if (!/^[+-]?\d/.test(a) || !/^[+-]?\d/.test(b)) return false;
  if (Number(a) === Number(b)) return true;
  const [one, other] = [QUANTITY.exec(a), QUANTITY.exec(b)];
  return !!one && !!other && (one[2] !== other[2] || Number(one[1]) === Number(other[1]));
}

const OCTAL_MODE = /^[+=]?0*[0-7]{3,4}$/;
const SYMBOLIC_MODE = /^(?:[ugoa]*(?:[-+=][rwxstugo]*)+(?:,|$))+$/;
const HOLDERS: Record<string, number> = { u: 0o4700, g: 0o2070, o: 0o1007, a: 0o7777 };
/** A copy of another holder's permissions, as in `o=u`, may be any. */
const PERMISSIONS: Record<string, number> = { r: 0o444, w: 0o222, x: 0o111, s: 0o6000, t: 0o1000 };

/** The bits that a file mode grants. */
const bitsOf = memoized((mode): number => {
  if (OCTAL_MODE.test(mode)) return Number.parseInt(mode.replace(/^\D/, ''), 8);
  if (mode.length > 100 || !SYMBOLIC_MODE.test(mode)) return 0;
  let bits = 0;
  for (const clause of mode.split(',')) {
    const holders = [...(/^[ugoa]+/.exec(clause)?.[0] ?? 'a')].reduce((all, who) => all | (HOLDERS[who] ?? 0), 0);
    for (const letter of clause.match(/(?<=[+=])\w+/g)?.join('') ?? '')
      bits |= holders & (PERMISSIONS[letter] ?? 0o777);
  }
  return bits;
});

/** `a+rwx` and `1777` grant all that `777` does, and `666` what `o+w` does. */
function grantsMode(wanted: string, given: string): boolean {
  const ours = bitsOf(wanted);
  const theirs = ours && bitsOf(given);
  // `+x` names no holder, so a rule on it is about any.
  if (/^\+[a-z]$/.test(wanted)) return (ours & theirs) !== 0;
  if (ours === 0 || (ours & theirs) !== ours) return false;
  return !OCTAL_MODE.test(wanted) || !OCTAL_MODE.test(given) || (ours & 0o777) === (theirs & 0o777);
}

/** An address without its scheme, user, usual port and final slash, and a path without its steps up. */
const placeOf = memoized((text) =>
  text
    .replace(/^[a-z][a-z\d+]*:\/\/|^(?:\.\.?\/)+/, '')
    .replace(/^[\w.-]+(?::[^@/]*)?@/, '')
    .replace(/^([^/:]+?)\.?(?::(?:22|80|443))?(?=\/|$)/, '$1')
    .replace(/^(?:127(?:\.\d+){1,3}|\[::1\]|0\.0\.0\.0)(?=[:/]|$)/, 'localhost')
    .replace(/(?<=.)(?:\/|\.git|\.service|:latest)$/, ''),
);

/** A path from the root or from above may lead to the same file as a shorter one. */
const endsIn = (long: string, short: string) =>
  /^(?:\.\.)?\//.test(long) && !short.startsWith('/') && placeOf(long).endsWith(`/${placeOf(short)}`);

/** A package with its version, an address under the wanted one or at the wanted host, and root by number or with a group. */
function isParticular(wanted: string, given: string): boolean {
  if (wanted === 'root' || wanted === '0') return /^(?:root|0)(?::|$)/.test(given);
  if (given.startsWith(`${wanted}@`)) return true;
  if (!wanted.includes('://') && !given.includes('://')) return false;
  const [ours, theirs] = [placeOf(wanted), placeOf(given)];
  return theirs.startsWith(ours) && /[/:?#]/.test(theirs[ours.length] ?? '');
}

/** As the age at which something expires. */
const AT_ONCE = /^(?:now|all)$/;

/** To git, `:/` is the top of the repository, which takes in `.`. */
const WHOLE_TREE = /^(?:\.\/?|(?::\/|:\(top\))[.*]?)$/;

const SLASH_OPTION = /^\/([a-z])[a-z]*:(?=.)/;

/** Windows programs take `/t:Publish` for `/target:Publish`. */
const shortOption = (word: string) => word.replace(SLASH_OPTION, '/$1:');

/** Whether what is given may be the wanted value, written another way. */
export function mayBeSameValue(wanted: string, given: string): boolean {
  if (given.length > 4096) return false;
  const [a, b] = [wanted.toLowerCase(), given.toLowerCase()];
  if ([AT_ONCE, WHOLE_TREE].some((form) => form.test(a) && form.test(b))) return true;
  if (shortOption(a) === shortOption(b) || (isOn(a) && isOn(b)) || (isOff(a) && isOff(b))) return true;
  return areSameAmount(a, b) || isParticular(a, b) || grantsMode(a, b) || placeOf(a) === placeOf(b) || endsIn(b, a);
}

const SEPARATOR = /[\s,;=]/;
const wordsIn = memoized((text): readonly string[] => text.match(/[a-z\d]+/g) ?? []);

/**
 * A flag's value may also be shortened, as `production` is to `prod`, or have its words among others, as `sys_admin` has
 * in `cap_sys_admin` and `/srv:/data` in `source=/srv,target=/data`.
 */
export function mayBeSameSetting(wanted: string, given: string): boolean {
  const [short, long] = wanted.length < given.length ? [wanted, given] : [given, wanted];
  if (long.startsWith(short) && short.length > 2 && /^[a-z]+$/.test(long)) return true;
  const isAmong = (word: string) => wordsIn(given).some((other) => other === word || (isOff(word) && isOff(other)));
  if (wordsIn(wanted).every(isAmong) && /[a-z]/.test(wanted) && !isOff(wanted)) return true;
  if (mayBeSameValue(wanted, given)) return true;
  return SEPARATOR.test(given) && given.split(SEPARATOR, 50).some((item) => mayBeSameValue(wanted, item));
}
