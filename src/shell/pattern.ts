import { normalize } from 'node:path/posix';
import { fitsWildcard } from '../files/glob/match.js';
import { escapeWildcard } from '../files/glob/syntax.js';
import { type Match, some } from '../util/match.js';
import { environmentOf, maySetFlag, maySetOperand, type Variable } from './elsewhere.js';
import type { CommandLine, GivenFlag, ShellPart } from './facts.js';
import { interpretedAsProgram, linesOf, mayBeSameScript } from './interpreted.js';
import { mayLaunch, scriptArguments } from './launched.js';
import { onceEach } from './memo.js';
import { mayBeSameSetting, mayBeSameValue } from './notations.js';
import type { CommandPattern } from './pattern-text.js';
import { findProgram, unversioned } from './programs/index.js';
import { readByEntry } from './reread.js';
import { mayHaveWords, underProgramOf } from './resemblance.js';
import { underOtherRunners } from './runners.js';
import { hasFlag } from './spellings.js';
import { mayBeUndone } from './switches.js';
import { qualifiesTask, synonymsOf } from './synonyms.js';

/**
 * Whether the part is such a command. `maybe`: it depends on something that cannot be known.
 * To allow, pass `'allow'`: then `./git` is not `git`, although a rule that restricts `git` restricts it too.
 */
export function matchesCommand(
  pattern: CommandPattern,
  part: ShellPart,
  purpose: 'allow' | 'restrict' = 'restrict',
): Match {
  const lines = [part, ...(part.launcher ? [part.launcher] : [])];
  if (purpose === 'allow') return some(lines, (line) => matchesLine(pattern, line, purpose));
  lines.push(...otherLinesOf(part));
  if (pattern.words.some((word) => word?.startsWith('/'))) lines.push(withAbsolutePaths(part));
  const matches = (form: CommandPattern) =>
    some(lines, (line) => (form === pattern || mayBeSameScript(form, line) ? restricts(form, line, part) : 'no'));
  const { same, alike } = formsOf(pattern);
  const match = some(same, matches);
  if (match !== 'no') return match;
  const mayBeStarted = [...same, ...alike].some((form) => mayStart(part, form) || mayBeScript(part, form));
  return mayBeStarted || some(alike, matches) !== 'no' ? 'maybe' : 'no';
}

/** A package's script may be any program, so `npm run lint -- --fix` may be `eslint --fix`. */
function mayBeScript(part: ShellPart, pattern: CommandPattern): boolean {
  const args = pattern.words.length + pattern.flags.length > 0 ? scriptArguments(part) : [];
  if (args.length === 0) return false;
  return linesOf(pattern.program, args).some((line) => matchesRestriction(pattern, line, part) === 'yes');
}

function mayStart(part: ShellPart, pattern: CommandPattern): boolean {
  const isNameAlone = pattern.words.length + pattern.flags.length === 0;
  return mayLaunch(part).some(
    ({ line, isInPlace }) =>
      (isInPlace || !isNameAlone) && mayBeSameScript(pattern, line) && restricts(pattern, line, part) !== 'no',
  );
}

/** A wildcard in place of a script would match every program. */
const namesProgram = (line: CommandLine): line is CommandPattern => line.program?.includes('*') === false;

/** A rule for a program with its own grammar may hold its flags as words, as `tar czf` does. */
function sorted({ program, calledAs, words, flags }: CommandPattern): CommandLine[] {
  const isUnsorted = flags.length === 0 && words[0]?.includes('*') === false && findProgram(program)?.freeForm;
  const [line] = isUnsorted ? readByEntry(program, words) : [];
  return line?.flags.length ? [{ ...line, calledAs }] : [];
}

/** Other ways to write a rule's command: those that mean the same, and those that may. */
const formsOf = onceEach((pattern: CommandPattern) => {
  const same = [pattern, ...[...interpretedAsProgram(pattern), ...sorted(pattern)].filter(namesProgram)];
  const others = same.flatMap(underOtherRunners);
  const alike = [...others, ...others.flatMap(interpretedAsProgram)].filter(namesProgram);
  return { same, alike: alike.concat(pattern.withoutSubcommands ?? []) };
});

const otherLinesOf = onceEach((part: ShellPart) => [
  ...(part.synonyms ?? []),
  ...synonymsOf(part),
  ...interpretedAsProgram(part),
]);

function restricts(pattern: CommandPattern, line: CommandLine, part: ShellPart): Match {
  if (line.program === undefined || isProgram(pattern, line.program)) {
    const match = matchesRestriction(pattern, line, part);
    return match === 'no' && mayMeanByEntry(pattern, line.unsorted, part) ? 'maybe' : match;
  }
  const renamed = underProgramOf(pattern, line);
  if (!renamed || !mayBeSameScript(pattern, line)) return 'no';
  const args = line === part ? part.args?.map(({ text }) => text) : line.unsorted;
  // The arguments of `@playwright/test` were read as those of the shell's `test`.
  const readings = [renamed, ...(args && line.calledAs?.startsWith('@') ? linesOf(pattern.program, args) : [])];
  readings.push(...synonymsOf(renamed).filter(({ program }) => program === renamed.program));
  const mayBe = readings.some((one) => matchesRestriction(pattern, one, part) !== 'no');
  return mayBe || mayMeanByEntry(pattern, args, part) ? 'maybe' : 'no';
}

/** Only git's entry knows that `+main` forces a push, and it has not seen `ssh web git push origin +main`, nor find's `gfind`. */
function mayMeanByEntry(pattern: CommandPattern, args: CommandLine['words'] | undefined, part: ShellPart): boolean {
  if (!args || !findProgram(pattern.program)) return false;
  return readByEntry(pattern.program, args).some(
    (line) => line.program === pattern.program && matchesRestriction(pattern, line, part) !== 'no',
  );
}

/** `cd /; rm -r etc` is `rm -r /etc`. */
function withAbsolutePaths(part: ShellPart): CommandLine {
  const paths = part.paths.slice(0, 100).map(({ path, written = path }) => written);
  const words = part.words.map((word) => {
    const end = word && !word.startsWith('/') && `/${plain(word).replace(/^(?:\.\.\/)+/, '')}`;
    const [path, other] = new Set(end ? paths.filter((one) => one.endsWith(end)) : []);
    return other === undefined ? (path ?? word) : undefined;
  });
  return { ...part, words };
}

function isProgram({ program }: CommandPattern, name: string): boolean {
  return fits(program, name) || unversioned(name) === program;
}

function weakest(matches: Match[]): Match {
  return matches.includes('no') ? 'no' : matches.includes('maybe') ? 'maybe' : 'yes';
}

function matchesRestriction(pattern: CommandPattern, line: CommandLine, part: ShellPart): Match {
  const asSpelt = matchesLine(pattern, line, 'restrict');
  if (asSpelt === 'yes' || line.program === undefined || (pattern.flags.length > 0 && !pattern.given)) return asSpelt;
  // A word after a flag that is not listed may be an operand or that flag's value.
  const readings = pattern.ambiguous ? [false, true] : [false];
  const respelt = some(readings, (takesValues) => matchesRespelt(pattern, line, part, takesValues));
  if (respelt !== 'no') return respelt;
  const detached = withValuesDetached(pattern);
  const mayBe = detached && some(readings, (takesValues) => matchesRespelt(detached, line, part, takesValues)) !== 'no';
  return mayBe ? 'maybe' : asSpelt;
}

/** The rule with each unlisted `-uroot` read as `-u root` and not as five letters, if it has one. */
const withValuesDetached = onceEach((pattern: CommandPattern): CommandPattern | undefined => {
  const flags = pattern.given ?? [];
  const isCluster = ({ name, spellings, word = '' }: GivenFlag) => !spellings && name.length === 2 && word.length > 2;
  if (!flags.some(isCluster)) return undefined;
  const given = flags.flatMap((flag, at): GivenFlag[] => {
    const { name, word = '' } = flag;
    if (!isCluster(flag)) return [flag];
    if (flags.slice(0, at).some((other) => isCluster(other) && other.word === word)) return [];
    return [{ name, value: { text: word.slice(word.indexOf(name.charAt(1)) + 1) } }];
  });
  return { ...pattern, given };
});

/** An unlisted `-var-file=prod` is read letter by letter, and so its value is found only in the word. */
function valueInRule({ value, spellings, word = '', next }: GivenFlag, takesValues: boolean): string | undefined {
  if (value) return value.text;
  const attached = spellings ? undefined : /^-[\w.-]+=(.+)/s.exec(word)?.[1];
  return attached ?? (takesValues ? next?.text : undefined);
}

function matchesRespelt(pattern: CommandPattern, line: CommandLine, part: ShellPart, takesValues: boolean): Match {
  const environment = environmentOf(part);
  const words = pattern.words.filter((_, at) => !takesValues || !pattern.ambiguous?.includes(at));
  const reading = takesValues ? { ...pattern, words, ambiguous: [] } : pattern;
  const wantedValue = (flag: GivenFlag) => {
    const text = valueInRule(flag, takesValues)?.toLowerCase();
    if (text === undefined) return undefined;
    return { text, test: (given: string) => isValue(text, given.toLowerCase(), mayBeSameSetting) };
  };
  const isSetElsewhere = (flag: GivenFlag) => {
    const value = wantedValue(flag);
    return maySetFlag(flag, line, environment, value && ((given) => value.test(given) !== 'no'));
  };
  const flags = (pattern.given ?? []).map((flag, at, all) => {
    const match = hasFlag(line.given ?? [], flag, wantedValue(flag));
    if (match !== 'no') return match;
    // An unlisted `-var env=prod` is read letter by letter, and only the last letter has the value.
    const last = flag.spellings ? undefined : all.slice(at).find(({ word, next }) => next && word === flag.word);
    return line.moreFlags || isSetElsewhere(flag) || (last && isSetElsewhere(last)) ? 'maybe' : 'no';
  });
  if (flags.includes('no')) return 'no';
  const operands = hasOperands(reading, line, environment);
  if (operands === 'no' && !mayHaveWords(reading, line, part)) return operands;
  return weakest([operands === 'yes' ? 'yes' : 'maybe', ...flags]);
}

function isValue(wanted: string, given: string, mayBeSame = mayBeSameValue): Match {
  return fits(wanted, given) ? 'yes' : mayBeSame(wanted, given) ? 'maybe' : 'no';
}

/** As `restrictsWords`, but an operand may be in another notation, or be given by a variable or a flag. */
function hasOperands(pattern: CommandPattern, line: CommandLine, environment: Variable[]): Match {
  const match = restrictsWords(pattern, line);
  const fixed = pattern.subcommands ?? 0;
  if (match !== 'no' || pattern.words.length <= fixed) return match;
  const mayBe =
    (wanted = '') =>
    (given: string) =>
      isValue(wanted, given) !== 'no' || qualifiesTask(line, wanted, given);
  // In a rule, the optional value of `-j 4` is an operand.
  const bare = (pattern.given ?? []).flatMap(({ name, value }) => (value ? [] : name));
  const attached = (line.values ?? []).flatMap(([name, text]) => (text && bare.includes(name) ? text : []));
  const isSet = (word?: string) => attached.some(mayBe(word)) || maySetOperand(line, environment, mayBe(word));
  const wanted = pattern.words.filter((word, at) => at < fixed || !isSet(word));
  const open = wanted.slice(fixed);
  const words = line.words.map((word) => (word && open.find((one) => mayBe(one)(word))) || word);
  return restrictsWords({ ...pattern, words: wanted }, { ...line, words }) === 'no' ? 'no' : 'maybe';
}

function matchesLine(pattern: CommandPattern, line: CommandLine, purpose: 'allow' | 'restrict'): Match {
  if (line.program === undefined) return line.moreFlags ? 'maybe' : 'no';
  if (!isProgram(pattern, line.program)) return 'no';
  if (purpose === 'allow' && tidy(pattern.calledAs) !== tidy(line.calledAs)) return 'no';
  const matches = [purpose === 'allow' ? matchesWords(pattern, line, 0, 0) : restrictsWords(pattern, line)];
  for (const flag of pattern.flags) matches.push(line.flags.includes(flag) ? 'yes' : line.moreFlags ? 'maybe' : 'no');
  for (const [flag, wanted = ''] of pattern.values ?? []) {
    const given = (line.values ?? []).filter(([name]) => name === flag).map(([, value]) => value);
    const fitting = given.filter((value) => value !== undefined && fits(wanted, value)).length;
    if (fitting > 0) matches.push(fitting === given.length || purpose === 'restrict' ? 'yes' : 'maybe');
    else
      matches.push(
        line.moreFlags || given.includes(undefined) || (given.length === 0 && line.ambiguous && purpose === 'allow')
          ? 'maybe'
          : 'no',
      );
  }
  const given = line.given ?? [];
  if (purpose === 'allow' && pattern.given?.some((flag) => mayBeUndone(flag, given) || hasOtherValue(flag, given)))
    matches.push('maybe');
  return weakest(matches);
}

/** An allow of `--env dev` does not cover `--env dev --env prod`, even if nothing says that the flag takes a value. */
function hasOtherValue({ name, next }: GivenFlag, given: GivenFlag[]): boolean {
  const wanted = next?.text;
  if (wanted === undefined) return false;
  return given.some((flag) => {
    const value = flag.name === name ? (flag.value ?? flag.next) : undefined;
    return value && (value.text === undefined || !fits(wanted, value.text));
  });
}

/** `./build/` is `build`. */
function plain<Word extends string | undefined>(word: Word): string | Word {
  return word?.includes('/') && !word.includes('://') ? normalize(word).replace(/(?<=.)\/$/, '') : word;
}

/** Other operands may come before or between a restriction's words, as in `make build deploy`. Those may change their meaning. */
function restrictsWords(pattern: CommandPattern, line: CommandLine): Match {
  const asWritten = matchesWords(pattern, line, 0, 0);
  if (asWritten === 'yes') return asWritten;
  const [wanted, words] = [pattern.words.map(plain), line.words.map(plain)];
  const tidied = matchesWords({ ...pattern, words: wanted }, { ...line, words }, 0, 0);
  if (tidied !== 'no') return tidied;
  let found = 0;
  for (const [at, word] of words.entries()) {
    if (word === undefined || fits(wanted[found] ?? '', word)) found++;
    else if (at < (line.subcommands ?? 0)) break;
    if (found === wanted.length) return 'maybe';
  }
  return asWritten;
}

/** The pattern's words must be the first of the line's, not counting any that are really a flag's value. */
function matchesWords(pattern: CommandPattern, line: CommandLine, wantedAt: number, at: number): Match {
  const wanted = pattern.words[wantedAt];
  if (wanted === undefined) return 'yes';
  if (at >= line.words.length) return 'no';
  const word = line.words[at];
  if (word === undefined || at > 16) return 'maybe';
  const ambiguous = line.ambiguous?.includes(at) === true;
  const taken = fits(wanted, word) ? matchesWords(pattern, line, wantedAt + 1, at + 1) : 'no';
  // The flags of a wrapped command, as in `sudo rm -rf`, are words here, and may be spelt or ordered otherwise.
  if (taken === 'no' && wanted.startsWith('-') && line.words.slice(at).some((other) => other?.startsWith('-')))
    return 'maybe';
  if (!ambiguous) return taken;
  if (taken === 'no') return matchesWords(pattern, line, wantedAt, at + 1) === 'no' ? 'no' : 'maybe';
  return pattern.ambiguous?.includes(wantedAt) || at === line.words.length - 1 ? taken : 'maybe';
}

function fits(wanted: string, word: string): boolean {
  return (
    wanted === word || (wanted.includes('*') && fitsWildcard(wanted.split('*').map(escapeWildcard).join('*'), word))
  );
}

function tidy(path: string | undefined): string | undefined {
  return path?.replace(/^(?:\.\/)+/, '');
}
