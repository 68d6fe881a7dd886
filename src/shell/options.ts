import { type Argument, isNumeric, literal, mayBeFlag, quoted } from './argument.js';
import type { CommandLine, GivenFlag } from './facts.js';
import { lookUp, type Signature, type Table } from './signature.js';

export interface Flag extends GivenFlag {
  /** What its value is, if it takes one. */
  takes?: string;
  /** `+` or `!`, as in the entry, or `?` if the entry does not list it. */
  mark?: string;
}

/** A program's arguments, sorted as the program itself would sort them. */
export interface Options<Entry extends Signature = Signature> {
  /** The entry of the innermost subcommand. */
  program: Entry;
  subcommands: string[];
  flags: (Flag & { value?: Argument })[];
  operands: Argument[];
  /** The operands that follow a flag that the entry does not list. */
  ambiguous: Argument[];
  moreFlags: boolean;
  problem?: string;
}

const MOST_UNLISTED_LETTERS = 128;

const tables = new WeakMap<Signature, Map<string, Flag>>();

export function parseOptions<Entry extends Signature>(program: Entry, args: readonly Argument[]): Options<Entry> {
  const options: Options<Entry> = {
    program,
    subcommands: [],
    flags: [],
    operands: [],
    ambiguous: [],
    moreFlags: false,
    problem: undefined,
  };
  const rest = args.toReversed();
  let ended = false;
  let afterUnlisted = false;
  let endMayBeValue = false;
  for (let argument = rest.pop(); argument; argument = rest.pop()) {
    const current = options.program;
    const lead = argument.text ?? (argument.splits ? '' : (argument.prefix ?? ''));
    const open = !ended && !current.freeForm;
    const [flagsBefore, wordsLeft] = [options.flags.length, rest.length];
    if (open && argument.text === '--') {
      ended = true;
      endMayBeValue = afterUnlisted;
    } else if (open && lead.length > 1 && lead.startsWith('-') && readFlags(argument, lead, rest, options)) {
      const last = options.flags.at(-1);
      if (last?.value && rest.length < wordsLeft) {
        const maybeValue = afterUnlisted || options.flags.slice(flagsBefore).some(({ mark }) => mark === '?');
        checkTaken(last.value, maybeValue, options);
      }
      ended = last?.takes === 'rest';
      afterUnlisted = last?.mark === '?' && !last.value;
      continue;
    } else if (
      open &&
      current.subcommands &&
      options.operands.length === 0 &&
      enter(argument, current.subcommands, options)
    ) {
      if (afterUnlisted) options.problem ??= `${quoted(argument.source)} may be the value of the flag before it`;
    } else {
      if (open && mayBeFlag(argument) && !(argument.revision && current.takesRevisions)) doubt(argument, options);
      if (endMayBeValue && looksLikeFlag(argument) && flagsMatter(current))
        options.problem ??= `"--" may be the value of the flag before it, and ${quoted(argument.source)} a flag`;
      const before = afterUnlisted ? options.flags.at(-1) : undefined;
      if (before) {
        before.next = argument;
        options.ambiguous.push(argument);
      }
      options.operands.push(argument);
      ended ||= current.flagsFirst === true;
    }
    afterUnlisted = false;
  }
  return options;
}

/** Puts the options into a line that has no words or flags yet. */
export function fillLine(line: CommandLine, { subcommands, operands, flags, ambiguous, moreFlags }: Options): void {
  for (const subcommand of subcommands) line.words.push(subcommand);
  if (subcommands.length > 0) line.subcommands = subcommands.length;
  for (const operand of operands) line.words.push(operand.text);
  for (const { name, value } of flags) {
    if (!line.flags.includes(name)) line.flags.push(name);
    if (value) {
      line.values ??= [];
      line.values.push([name, value.text]);
    }
  }
  if (ambiguous.length > 0) line.ambiguous = ambiguous.map((operand) => subcommands.length + operands.indexOf(operand));
  if (flags.length > 0) line.given = flags;
  if (moreFlags) line.moreFlags = true;
}

/**
 * The first operands, which say what is installed or run. One that may be the value of an unlisted flag keeps that flag
 * and is not counted, so `-w api zod` differs from `api -w zod`.
 */
export function namesGiven({ operands, flags }: Options, count: number): (string | undefined)[] {
  const flagBefore = new Map(flags.map(({ name, next }) => [next, name]));
  const names: (string | undefined)[] = [];
  let left = count;
  for (const operand of operands) {
    if (left === 0) break;
    const [flag, { text }] = [flagBefore.get(operand), operand];
    if (flag === undefined) left--;
    names.push(flag === undefined || text === undefined ? text : `${flag} ${text}`);
  }
  return names;
}

function enter({ text, source }: Argument, subcommands: Table<Signature>, options: Options): boolean {
  const found = text === undefined ? undefined : (lookUp(subcommands, text) ?? lookUp(subcommands, '*'));
  if (!found) {
    if (text === undefined) options.problem ??= `the subcommand ${quoted(source)} is not known until it runs`;
    return false;
  }
  options.subcommands.push(found.name === '*' ? (text ?? '') : found.name);
  options.program = found.program;
  return true;
}

/** Whether a flag that was overlooked could change what the program does. */
function flagsMatter(program: Signature): boolean {
  if (!program.anyFlags || program.code) return true;
  return [...tableOf(program).values()].some((flag) => flag.mark || flag.takes?.match(/\w/));
}

function doubt({ source }: Argument, options: Options): void {
  options.moreFlags = true;
  if (flagsMatter(options.program))
    options.problem ??= `${quoted(source)} is not known until it runs, and could be a flag`;
}

export const looksLikeFlag = (argument: Argument) => argument.text?.startsWith('-') ?? mayBeFlag(argument);

/**
 * A flag has taken the next word for its value. Where flags are left unlisted, one of those may in turn have taken that
 * flag, and the word is then a file or a flag that would go unseen.
 */
function checkTaken(word: Argument, afterUnlisted: boolean, options: Options): void {
  const { anyFlags, code } = options.program;
  if (anyFlags && !code && !isNumeric(word) && (afterUnlisted || looksLikeFlag(word)))
    options.problem ??= `whether ${quoted(word.source)} is the value of a flag is not known`;
}

/** Reads one word of flags. Gives false if too little of it is known. */
function readFlags(argument: Argument, lead: string, rest: Argument[], options: Options): boolean {
  const table = tableOf(options.program);
  const whole = argument.text !== undefined;
  const from = (at: number): Argument =>
    whole ? literal(lead.slice(at)) : { text: undefined, source: argument.source, prefix: lead.slice(at) };
  const add = (spelling: string, flag: Flag | undefined, attached?: Argument) => {
    if (flag?.takes === 'pair') {
      const name = rest.pop();
      if (name?.splits) doubt(name, options);
    }
    const value = attached ?? (flag?.takes === undefined || flag.takes === '?' ? undefined : rest.pop());
    if (value?.splits && !attached) {
      // Only its first word is the value.
      rest.push({ ...value });
      if (value.wildcard === undefined) doubt(value, options);
    }
    const isPassedOn = options.program.passesFlagsOn && options.operands.length > 0;
    if (!flag && !options.program.anyFlags && !isPassedOn)
      options.problem ??= `the flag ${quoted(spelling)} is not known`;
    if (flag?.mark === '!')
      options.problem ??= `the flag ${quoted(spelling)} can run or write something that is not followed`;
    options.flags.push({
      name: flag?.name ?? spelling,
      spellings: flag?.spellings,
      word: lead,
      takes: flag?.takes,
      mark: flag ? flag.mark : '?',
      value,
    });
  };

  const equals = lead.indexOf('=');
  const spelling = equals < 0 ? lead : lead.slice(0, equals);
  if (lead.startsWith('--') || options.program.wholeFlags || (spelling.length > 2 && table.has(spelling))) {
    if (!whole && equals < 0) return false;
    add(
      spelling,
      table.get(spelling) ?? abbreviated(spelling, table, options),
      equals < 0 ? undefined : from(equals + 1),
    );
    return true;
  }
  if (whole && /^-\d+$/.test(lead) && table.has('-NUM')) {
    add(lead, table.get('-NUM'), from(1));
    return true;
  }
  const unlisted = new Set<string | undefined>();
  for (let at = 1; at < lead.length; at++) {
    const flag = table.get(`-${lead[at]}`);
    // Rules read the whole word for each unlisted letter. A repeat says nothing new, unless it may take the next word.
    if (!flag && unlisted.has(lead[at]) && at + 1 < lead.length) continue;
    if (!flag && unlisted.add(lead[at]).size > MOST_UNLISTED_LETTERS) {
      options.problem ??= `${quoted(lead)} holds too many flags`;
      return false;
    }
    const attached = flag?.takes !== undefined && (at + 1 < lead.length || !whole);
    if (attached && lead[at + 1] === '=' && at + 2 < lead.length)
      options.problem ??= `only some programs drop the "=" in ${quoted(lead)}`;
    add(`-${lead[at]}`, flag, attached ? from(at + 1) : undefined);
    if (flag?.takes !== undefined) return true;
  }
  return whole;
}

/** Most programs take any start of a long flag's name for the flag. */
function abbreviated(spelling: string, table: Map<string, Flag>, options: Options): Flag | undefined {
  if (!spelling.startsWith('--')) return undefined;
  const candidates = new Set([...table].filter(([name]) => name.startsWith(spelling)).map(([, flag]) => flag));
  const [flag] = candidates;
  if (candidates.size > 1) options.moreFlags = true;
  // This may be the start or the whole of a flag that is not listed, and which takes no value.
  if (candidates.size > 1 || (flag?.takes !== undefined && flag.takes !== '?')) {
    options.problem ??= `the flag ${quoted(spelling)} may be short for ${quoted(flag?.name ?? '')}`;
  }
  return candidates.size === 1 ? flag : undefined;
}

export function tableOf(program: Signature): Map<string, Flag> {
  let table = tables.get(program);
  if (table) return table;
  table = new Map();
  for (const entry of `--help --version ${program.flags ?? ''}`.trim().split(/\s+/)) {
    const [, names = '', takes, mark] = /^(.+?)(?:=([a-z?]*))?([+!])?$/.exec(entry) ?? [];
    const spellings = names.split(',');
    const flag: Flag = { name: spellings.at(-1) ?? names, spellings, takes, mark };
    for (const spelling of spellings) table.set(spelling, flag);
  }
  tables.set(program, table);
  return table;
}
