import { NAME } from './argument.js';
import type { CommandLine, GivenFlag, ShellPart } from './facts.js';
import { onceEach } from './memo.js';
import { isOff, isOn } from './notations.js';
import { mayAgree, switchesOf, switchOf } from './switches.js';

// No table says which variable or operand a program takes in place of a flag, so any that might be one asks.

export type Variable = { name: string; text: string | undefined };
export type IsValue = (text: string) => boolean;

/** The variables that the command sets and the program may be given. One in capitals may have been exported before. */
export function environmentOf({ variables }: ShellPart): Variable[] {
  const found: Variable[] = [];
  for (const [name, { text }] of variables ?? []) {
    if (NAME.test(name) && (variables?.has(`export ${name}`) || !/[a-z]/.test(name))) found.push({ name, text });
  }
  return found;
}

/** Operands such as `env=prod` set things as variables do. */
const assignmentsIn = onceEach(({ words }: CommandLine): Variable[] =>
  words.flatMap((word) => {
    const [, name, text] = /^([\w.-]+)=(.*)$/s.exec(word ?? '') ?? [];
    return name === undefined ? [] : { name, text };
  }),
);

/** So may a header, a field or a query: `-H 'X-HTTP-Method-Override: DELETE'` and `?_method=DELETE`. */
const settingsIn = onceEach(({ words, given = [] }: CommandLine): Variable[] => {
  const texts = [...given.map(({ value, next }) => (value ?? next)?.text), ...words.map((word) => word?.split('?')[1])];
  return texts.flatMap((whole = '') =>
    whole.split(/[,&]/, 50).flatMap((item) => {
      const [, name, text] = /^([\w.-]+)[=:] *(\S+)$/.exec(item) ?? [];
      return name === undefined ? [] : { name, text };
    }),
  );
});

const switchesSetBy = onceEach(({ name, text }: Variable) => {
  const words = name.slice(-100).split(/[_.-]/);
  return words.map((_, at) => switchOf(words.slice(at).join(''), { text }));
});

/** `AWS_PROFILE` may be `--profile`, and `TOOL_NO_VERIFY=1` or `TOOL_VERIFY=0` may be `--no-verify`. */
function maySet(variable: Variable, wanted: GivenFlag, isValue?: IsValue): boolean {
  const [{ text }, given] = [variable, switchesSetBy(variable)];
  return switchesOf(wanted).some((ours) => {
    const theirs =
      given.find((other) => other.name === ours.name) ??
      given.find((other) => ours.name.length > 3 && other.name.endsWith(ours.name));
    return theirs && mayAgree(ours, theirs) && (!isValue || text === undefined || isValue(text));
  });
}

/** Behind a program's prefix, a variable may be one of its settings: `TF_VAR_env=prod` is `-var env=prod`. */
function asAssignments({ name, text }: Variable): string[] {
  const words = name.slice(-100).split('_');
  return text === undefined ? [] : words.map((_, at) => `${words.slice(at).join('_')}=${text}`);
}

/** The values of the flags that the program's entry does not list. */
const unlistedValues = ({ given = [] }: CommandLine) =>
  given.flatMap((flag) => (flag.spellings ? [] : flag.value?.text));

/** Whether the setting of a flag that is not on the line may be given by other means. */
export function maySetFlag(wanted: GivenFlag, line: CommandLine, environment: Variable[], isValue?: IsValue): boolean {
  const variables = [...environment, ...assignmentsIn(line), ...settingsIn(line)];
  if (variables.some((variable) => maySet(variable, wanted, isValue))) return true;
  if (!isValue) return false;
  // `--all-namespaces` takes in any `--namespace`.
  if (line.flags.some((flag) => flag === `--all-${wanted.name.slice(2)}s`)) return true;
  const values = [...variables.map(({ text }) => text), ...environment.flatMap(asAssignments)];
  // An address may name the user, as `root@host` does for `-l root`.
  if (/^-(?:[luU]|-user(?:name)?)$/.test(wanted.name))
    for (const word of line.words) values.push(/^([\w.-]+)@/.exec(word ?? '')?.[1]);
  // An unlisted flag may have a second name, or an operand may stand for it. So may one for an optional value, as in `-j 4`.
  const isBare = line.given?.some(({ name, value }) => name === wanted.name && !value);
  const others = wanted.spellings && !isBare ? [] : [...unlistedValues(line), ...line.words];
  return [...new Set([...values, ...others])].some((text) => text && isValue(text) && !isOn(text) && !isOff(text));
}

/** Whether an operand that is not on the line may be given by a variable or a flag. */
export function maySetOperand(line: CommandLine, environment: Variable[], isValue: IsValue): boolean {
  const values = environment.flatMap(({ name, text }) => (text === undefined ? [] : [text, `${name}=${text}`]));
  const assigned = assignmentsIn(line).map(({ text }) => text);
  return [...values, ...assigned, ...unlistedValues(line)].some((text) => text && isValue(text));
}
