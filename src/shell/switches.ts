import type { GivenFlag } from './facts.js';
import { onceEach } from './memo.js';
import { isOff } from './notations.js';

// A flag may turn a setting on or off: `--no-dry-run` is `--dry-run=false`.

/** A setting, and whether it is turned on. `undefined`: that cannot be known. */
export interface Switch {
  name: string;
  on: boolean | undefined;
}

const NEGATION = /^(?:no|not|non|dont|skip|disable|without)(?=.{3})/;

/** `value` is absent for a bare flag. */
export function switchOf(name: string, value?: { text: string | undefined }): Switch {
  const stem = name.replace(/[-_]/g, '').toLowerCase();
  const isNegated = NEGATION.test(stem);
  return {
    name: stem.replace(isNegated ? NEGATION : /^(?:enable|with)(?=.{3})/, ''),
    on: value && value.text === undefined ? undefined : isOff(value?.text ?? '') === isNegated,
  };
}

/** What a flag may set, under each of its long names. */
export const switchesOf = onceEach(({ name, spellings, word = name, value, next }: GivenFlag): Switch[] => {
  const [typed = '', attached] = word.split('=');
  const given = value ?? (attached === undefined ? next : { text: attached });
  // What was read as short for a listed flag may be one of its own, as `--save` is beside `--save-dev`.
  const isOwnName = !spellings || (typed.startsWith('--') && !spellings.includes(typed));
  const names = [...(spellings ?? []), ...(isOwnName ? [typed] : [])];
  return names.filter(({ length }) => length > 2).map((spelling) => switchOf(spelling, given));
});

export const mayAgree = (a: Switch, b: Switch) => a.on === undefined || b.on === undefined || a.on === b.on;

/** Whether a flag that an allow depends on may be taken back, as `--dry-run` is by `--no-dry-run`. */
export function mayBeUndone(wanted: GivenFlag, given: GivenFlag[]): boolean {
  const theirs = given.flatMap(switchesOf);
  return switchesOf(wanted).some(({ name, on }) => theirs.some((other) => other.name === name && other.on !== on));
}
