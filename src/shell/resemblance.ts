import { fitsWildcard } from '../files/glob/match.js';
import type { CommandLine, ShellPart } from './facts.js';
import { EXTENSION, isInterpreter } from './interpreted.js';
import { onceEach } from './memo.js';
import { isReleaseOf, packageName } from './package-names.js';
import { mayBeSameProgram } from './program-names.js';
import { findProgram } from './programs/index.js';
import { lookUp } from './signature.js';
import {
  areAliases,
  bothRemove,
  isFamiliarVerb,
  isSameTerm,
  mayStandFor,
  namesIn,
  onlyLooks,
  termsOf,
} from './terms.js';

// No list holds every spelling of a command. So the burden is reversed: a command of a rule's program differs from
// the rule's only if one of the rule's words has left no trace in it, or if its own verb shows that it does.

/** How many more words than the rule has may lead up to the verb, as in `gcloud beta …`. */
const EXTRA_LEADING = 1;
/** With these, a command does the same to more: `uninstall-all`. */
const WIDENS = /^(?:all|many|force|auto|batch|bulk)$/;
const WILDCARD = /^(?=.*\*)[\w.*-]{1,100}$/;

/** One name in a command. `place`: how many operands come before it, if it could be a subcommand. */
interface Name {
  text: string;
  terms: readonly string[];
  place: number;
}

const termsIn = (words: string[]) => termsOf(namesIn(words.join(' ')).join(' '));

/** Whether its words are commands or tasks. Those of `rm`, `git` and `node` are files and refs, which have one name each. */
function takesCommands(program: string, { effects }: ShellPart): boolean {
  if (!findProgram(program)) return true;
  return program !== 'git' && !isInterpreter(program) && effects.some((one) => !/^(?:read|write|delete)$/.test(one));
}

const named = (word = '', place = Infinity): Name[] =>
  namesIn(word).map((text) => ({ text, terms: termsOf(text), place }));

const namesOf = onceEach((line: CommandLine) => {
  const ambiguous = new Set(line.ambiguous);
  let operands = 0;
  const words = line.words.flatMap((word = '', at) => {
    const place = ambiguous.has(at) ? operands : operands++;
    return named(word, /\s|^[/.~]/.test(word) ? Infinity : place);
  });
  const flags = (line.given ?? []).flatMap(({ word = '', spellings }) =>
    spellings || word.length < 4 ? [] : named(word),
  );
  return [...words, ...flags];
});

/** The rule's terms of which the names show no trace. A name in the `leading` places may be short, or another word. */
function missing(terms: string[], names: Name[], leading: number): string[] {
  const fits = (given: string, term: string, { place }: Name) =>
    (place < leading ? mayStandFor : isSameTerm)(given, term);
  // A name with a term of its own is another name: `delete-bucket-policy` is not `delete-bucket`.
  const related = names.filter((name) =>
    name.terms.every((given) => WIDENS.test(given) || terms.some((term) => fits(given, term, name))),
  );
  const exact = new Set(terms.filter((term) => related.some((name) => name.terms.includes(term))));
  const spare = related.flatMap((name) => name.terms.flatMap((given) => (exact.has(given) ? [] : { given, name })));
  return terms.filter((term) => {
    if (exact.has(term)) return false;
    // One `d` does not stand for both `droplet` and `delete`.
    const at = spare.findIndex(({ given, name }) => fits(given, term, name));
    return at < 0 || spare.splice(at, 1).length === 0;
  });
}

/** A word in place of one with several terms: `dropall` for `drop-all`, `pTMC` for `publishToMavenCentral`. */
function abridges({ text, terms: theirs }: Name, terms: readonly string[]): boolean {
  if (theirs[0]?.[0] !== terms[0]?.[0]) return false;
  const humps = text.split(/-|(?=[A-Z])/).map((hump) => hump.toLowerCase());
  return (
    theirs.join('') === terms.join('') || (humps.length > 1 && humps.every((hump, at) => terms[at]?.startsWith(hump)))
  );
}

const corresponds = (word = '', other = '') =>
  isSameTerm(word, other) || bothRemove(word, other) || areAliases(word, other);

/** Whether every term of the rule's words is somewhere in the line, in some form. */
function hasEveryTerm(wanted: string[], operands: string[], names: Name[]): boolean {
  const terms = [...new Set(termsIn(wanted))];
  const lacking = missing(terms, names, wanted.length + EXTRA_LEADING);
  // The program may expand a wildcard in an operand, as in `systemctl stop 'ngin*'`.
  const isCovered = (word: string) => operands.some((other) => WILDCARD.test(other) && fitsWildcard(other, word));
  const hasTrace = (own: readonly string[]) =>
    !own.some((term) => lacking.includes(term)) || names.some((name) => abridges(name, own));
  return (
    terms.length > 0 &&
    wanted.every((word, at) => namesIn(word).map(termsOf).every(hasTrace) || (at > 0 && isCovered(word)))
  );
}

/** The words that are surely no flag's value. */
const operandsOf = onceEach(({ words, ambiguous }: CommandLine) => {
  const skipped = new Set(ambiguous);
  return words.map((word = '') => word).filter((_, at) => !skipped.has(at));
});

/**
 * For a program whose subcommands are not listed. Where the rule has its verb, the line has a word that means nothing here and so may
 * be an alias, as in `glab mr accept`. Or it begins with the verb, as `heroku destroy` does for `heroku apps:destroy`.
 */
function mayHaveVerb(wanted: string[], operands: string[]): boolean {
  const ours = namesIn(wanted.join(' '));
  const theirs = operands.slice(0, ours.length + EXTRA_LEADING).flatMap((word) => word.split(':'));
  const verb = ours.at(-1) ?? '';
  if (corresponds(theirs[0], verb)) return true;
  const agrees = ours.slice(0, -1).every((name, at) => mayStandFor(theirs[at] ?? '', name));
  const rest = theirs.slice(ours.length - 1);
  const isUnfamiliar = /^[a-z][a-z-]+$/.test(rest[0] ?? '') && !rest.flatMap(termsOf).some(isFamiliarVerb);
  return agrees && isFamiliarVerb(verb) && isUnfamiliar;
}

/** The line has the rule's verb, and no whole word says that it is done to something else. `k8s` may be `kubernetes`. */
function mayHaveObject(wanted: string[], operands: string[]): boolean {
  const ours = termsIn(wanted);
  const theirs = termsIn(operands.slice(0, wanted.length).filter((word) => /^\w/.test(word)));
  const verb = ours.findLast(isFamiliarVerb);
  if (!verb || !theirs.some((term) => corresponds(term, verb))) return false;
  const isOther = (term: string) =>
    /^(?=.*[aeiouy])[a-z]{4,}$/.test(term) && !WIDENS.test(term) && !ours.some((one) => mayStandFor(term, one));
  const lacks = ours.filter((term) => !theirs.some((other) => mayStandFor(other, term)));
  // A bare verb covers whatever it is joined to: `remove` may be `remove_container`.
  if (lacks.length === 0 && wanted.includes(verb)) return true;
  return (lacks.length === 0 || ours.at(-1) === verb) && !theirs.some(isOther);
}

/** Whether a line of the rule's program may have the rule's words, in another order, form or place. */
export function mayHaveWords(pattern: CommandLine, line: CommandLine, part: ShellPart): boolean {
  const { program = '' } = pattern;
  const wanted = pattern.words.filter((word) => word !== undefined);
  const { words, flags, subcommands = 0 } = line;
  if (!takesCommands(program, part))
    return wanted.every((word, at) => word === words[at] || bothRemove(word, words[at] ?? ''));
  // What follows a verb that only looks is what it looks at.
  const operands = operandsOf(line);
  if (operands.slice(0, wanted.length).some((word) => onlyLooks(word) && !wanted.some((one) => areAliases(one, word))))
    return false;
  // A flag may do what a subcommand does, as in `docker build --push`.
  const isFlag = (word: string) => word.length > 3 && flags.some((flag) => isSameTerm(flag, `--${word}`));
  if (wanted.some(isFlag) && wanted.every((word) => isFlag(word) || operands.includes(word))) return true;
  // The subcommand may stand in a group, as in `docker compose push`. What follows another verb is that verb's operand.
  const verb = words.findIndex((word = '', at) => isFamiliarVerb(word) && !line.ambiguous?.includes(at));
  const leading = verb < 0 ? words : words.slice(0, Math.max(subcommands, verb + 1));
  const entry = findProgram(program);
  const isGiven = (word: string) =>
    leading.some(
      (other = '') =>
        corresponds(word, other) || (entry?.subcommands && lookUp(entry.subcommands, other)?.name === word),
    );
  if (!wanted.slice(0, subcommands).every(isGiven)) return false;
  const hasUnlistedVerbs = !entry || part.unknownProgram || (!entry.subcommands && part.effects.includes('admin'));
  return (
    hasEveryTerm(wanted, operands, namesOf(line).concat(named(part.input))) ||
    (hasUnlistedVerbs && (mayHaveVerb(wanted, operands) || mayHaveObject(wanted, operands)))
  );
}

/** `dnf5`, `ip6tables` and `neonctl`. */
const VARIANT = /-?(?:[\d.]+|ctl$|cli$)/;

/** The package that a file lies in, or a scoped one that is run by its name. */
const PACKAGE = /^(?:.*(?:node_modules|site-packages)\/|(?=@))(?:@([\w.-]+)\/)?(\w[\w.-]*)/;

/** `node_modules/prisma/build/index.js` may be `prisma`, and `@playwright/test` may be `playwright`. */
function mayBePackageOf({ program = '', words }: CommandLine, line: CommandLine): boolean {
  const [, scope, name] = PACKAGE.exec(line.calledAs ?? '') ?? [];
  if (scope !== undefined && isSameTerm(scope, program)) return true;
  if (name !== 'cli') return name !== undefined && isSameTerm(name.replace(VARIANT, ''), program);
  // Such a package may give its program any name, as `@angular/cli` does `ng`.
  const hasSubcommand = words.length > 0 && words[0] === line.words[0];
  return hasSubcommand && !findProgram(program);
}

/** Homebrew puts a `g` before the names of GNU's tools. `gzip` has an entry of its own, so it is not `zip`. */
function isGnuName(name: string, program: string): boolean {
  const entry = ['g', 'gnu', 'bsd'].some((maker) => name === maker + program) && findProgram(program);
  return !!entry && (findProgram(name) ?? entry) === entry;
}

/** The line under the rule's name for its program, if its own may be another name for that. */
export function underProgramOf(pattern: CommandLine, line: CommandLine): CommandLine | undefined {
  const [{ program: wanted = '' }, { program: written = '' }] = [pattern, line];
  if (wanted === written) return undefined;
  const given = packageName(written);
  const renamed = { ...line, program: wanted };
  // `node scripts/seed` runs `seed.js`.
  if (given.replace(EXTENSION, '').toLowerCase() === wanted.toLowerCase()) return renamed;
  if (wanted.replace(EXTENSION, '') === given && (line.calledAs || !findProgram(given))) return renamed;
  if (mayBePackageOf(pattern, line) || isReleaseOf(wanted, line) || isGnuName(given, wanted)) return renamed;
  if (mayBeSameProgram(given, wanted)) return renamed;
  // A rule against a program alone says nothing of its relatives: `ssh` is not `ssh-keygen`.
  if (pattern.words.length + pattern.flags.length === 0) return undefined;
  // A snap puts its own name before its programs', as in `microk8s.kubectl`.
  if (given.endsWith(`.${wanted}`) && !EXTENSION.test(given)) return renamed;
  if (
    wanted.startsWith(`${given}-`) ||
    given.endsWith(`-${wanted}`) ||
    given.replace(VARIANT, '') === wanted.replace(VARIANT, '')
  )
    return renamed;
  if (!given.startsWith(`${wanted}-`)) return undefined;
  // `dotnet-ef` is `dotnet ef`, and `apt-get` may be `apt`.
  const suffix = given.slice(wanted.length + 1);
  if (suffix !== pattern.words[0]) return findProgram(wanted)?.subcommands && !findProgram(given) ? undefined : renamed;
  return { ...renamed, words: [suffix, ...line.words], ambiguous: line.ambiguous?.map((at) => at + 1) };
}
