import { basename } from 'node:path/posix';
import { type Argument, HERE, literal, mayBeFlag, quoted } from '../argument.js';
import type { CommandLine } from '../facts.js';
import type { Invocation } from '../invocation.js';
import type { Programs } from '../program.js';
import { filled } from './wrappers.js';

const PLAIN =
  /^(?:[()!,]|-(?:[HLP]|a|and|o|or|not|true|false|print0?|ls|prune|quit|depth|xdev|mount|follow|empty|readable|writable|executable|nouser|nogroup|daystart))$/;
const VALUED =
  /^-(?:i?(?:name|path|wholename|regex|lname)|x?type|m(?:ax|in)depth|[acm](?:time|min)|[ac]?newer\w{0,2}|size|perm|user|group|[ug]id|links|inum|samefile|regextype|fstype|printf)$/;

function find(call: Invocation): void {
  const rest = call.args.toReversed();
  const flags: string[] = [];
  while (/^-[HLP]$/.test(rest.at(-1)?.text ?? '')) flags.push(rest.pop()?.text ?? '');
  const roots: Argument[] = [];
  while (rest.length > 0 && !/^-.|^[(!]$/.test(rest.at(-1)?.text ?? '')) roots.push(rest.pop() ?? HERE);
  const values: [string, string | undefined][] = [];
  const sought: string[] = [];
  const commands: { words: Argument[]; elsewhere: boolean }[] = [];
  // Only the tests before the first action narrow what every action gets.
  let tests: typeof values | undefined;
  for (let word = rest.pop(); word; word = rest.pop()) {
    const flag = word.text ?? '';
    flags.push(flag);
    if (/^-(?:exec|ok|delete|print|ls)/.test(flag)) tests ??= [...values];
    if (VALUED.test(flag)) {
      const value = rest.pop();
      if (value?.splits && mayBeFlag(value)) call.unclear(`${quoted(value.source)} is not known until it runs`);
      values.push([flag, value?.text]);
      const avoided = /^(?:!|-not)$/.test(flags.at(-2) ?? '') || rest.at(-1)?.text === '-prune';
      if (/^-i?(?:name|path|wholename)$/.test(flag) && value?.text && !avoided) sought.push(basename(value.text));
    } else if (/^-(?:fprint[0f]?|fls)$/.test(flag)) {
      call.write(rest.pop() ?? literal(''));
      if (flag === '-fprintf') rest.pop();
    } else if (/^-(?:exec|ok)(?:dir)?$/.test(flag)) {
      values.push([flag, rest.at(-1)?.text]);
      commands.push({ words: takeCommand(rest, call), elsewhere: flag.endsWith('dir') });
    } else if (flag !== '-delete' && !PLAIN.test(flag)) call.unclear(`${quoted(word.source)} is not understood`);
  }
  Object.assign(call.part, { words: roots.map(({ text }) => text), flags, values });

  const narrows = !flags.some((flag) => /^(?:[!,]|-not|-or?)$/.test(flag));
  const tested = (name: string) => (narrows ? (tests ?? values).find(([flag]) => flag === name)?.[1] : undefined);
  const follows = call.has('-L', '-follow');
  const under = roots.length > 0 ? roots : [HERE];
  const name = tested('-name');
  const item: Argument = {
    text: undefined,
    source: 'the files found',
    found: { under, name, sought: name === undefined ? sought : [] },
    loose: follows || tested('-type') !== 'f',
  };
  for (const root of under) call.inspect(root);
  if (call.has('-delete')) call.access('delete', { ...item, loose: follows });
  for (const { words, elsewhere } of commands) {
    if (elsewhere) call.cwd = undefined;
    call.start(filled(call, words, '{}', item));
    call.cwd = call.site.scope.cwd;
  }
  if (commands.length === 0 && !flags.some((flag) => /^-(?:printf|ls|fprint|fls)/.test(flag)))
    call.prints({ names: item, separator: call.has('-print0') && !call.has('-print') ? '\0' : '\n' });
}

/** BSD looks only at a word's first character for the end of a command, and BusyBox takes any `+` for it. */
function endsElsewhere(words: readonly Argument[]): boolean {
  const last = words.at(-1)?.text ?? '';
  return last.startsWith(';') || last === '+' || (last.startsWith('+') && words.at(-2)?.text === '{}');
}

function takeCommand(rest: Argument[], call: Invocation): Argument[] {
  const words: Argument[] = [];
  for (let word = rest.pop(); word && word.text !== ';'; word = rest.pop()) {
    if (word.text === '+' && words.at(-1)?.text === '{}') break;
    if (word.text === undefined) call.unclear(`${quoted(word.source)} could end the command that it is in`);
    if (endsElsewhere(words)) call.unclear(`some forms of "find" end the command before ${quoted(word.source)}`);
    words.push(word);
  }
  return words;
}

/** Sorts a rule's words for `find` as `find` above sorts a command's. */
export function findPattern(args: string[]): CommandLine {
  const line = { words: [] as string[], flags: [] as string[], values: [] as [string, string][] };
  for (const [at, word] of args.entries()) {
    const before = args[at - 1] ?? '';
    if (VALUED.test(before) || /^-(?:exec|ok)/.test(before)) line.values.push([before, word]);
    else if (/^-./.test(word)) line.flags.push(word);
    else if (line.flags.length === 0) line.words.push(word);
    if (/^-(?:exec|ok)/.test(before)) break;
  }
  return line;
}

export const finders: Programs = { find: { freeForm: true, refine: find } };
