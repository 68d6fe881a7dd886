import { isOneSlipFrom } from '../config/suggest-word.js';
import { literal } from './argument.js';
import { parseOptions, tableOf } from './options.js';
import { parseCommandPattern } from './pattern-text.js';
import { findProgram, programNames } from './programs/index.js';
import { RUNS_SCRIPTS } from './runners.js';
import { lookUp, namesOf, type Signature } from './signature.js';
import { isFamiliarVerb } from './terms.js';

/** Shorter words are one slip from too many real ones. */
const SHORTEST = 4;

function nearTo(word: string, choices: string[]): string | undefined {
  if (word.replace(/^-+/, '').length < SHORTEST || word.includes('*') || choices.includes(word)) return undefined;
  // A plural is often a word of its own, as in `--tag` and `--tags`.
  const isPlural = (choice: string) => word === `${choice}s` || choice === `${word}s`;
  return choices.find((choice) => !isPlural(choice) && isOneSlipFrom(word.toLowerCase(), choice.toLowerCase()));
}

/** A family's programs differ in a digit or at an end, as `docker` and `dockerd` do, and short names are too close to tell. */
function programNear(program: string): string | undefined {
  const isOfFamily = (name: string) =>
    /\d/.test(program) || name[0] !== program[0] || name.startsWith(program) || program.startsWith(name);
  const candidates = programNames().filter((name) => name.length > SHORTEST + 1 && !isOfFamily(name));
  return nearTo(program, candidates);
}

/** `--rf` for `-rf`. */
function withOneDash(name: string, flags: string[]): string | undefined {
  const [, ...letters] = /^--(\w)(?!\1)(\w)$/.exec(name) ?? [];
  return letters.length > 0 && letters.every((letter) => flags.includes(`-${letter}`)) ? name.slice(1) : undefined;
}

/** `git push.*`, `/rm -rf/` or `git push/pull`. A file's name may have these, and so may `mkfs.*` and `python3.*`. */
function isOtherNotation(text: string): boolean {
  const [, name = '', word, mark] = /^([\w-]+)(?: ([\w-]*))?(\.\*|\/)/.exec(text) ?? [];
  const entry = findProgram(name);
  if (/^\/\w+ -\w+\/$/.test(text)) return true;
  if (ANY_TEXT.test(text) && findProgram(text.replace(/ .*/, ''))?.subcommands && !TAKES_FILES.test(text)) return true;
  if (word === undefined) return mark === '.*' && entry !== undefined && !/^mkfs$|\d$/.test(name);
  if (RUNS_SCRIPTS.test(name)) return false;
  if (!entry?.subcommands) return mark === '.*' && isFamiliarVerb(word);
  return mark === '.*' || isFamiliarVerb(word) || lookUp(entry.subcommands, word) !== undefined;
}

/** `git push .* --force`. Among files, as in `rm .*` and `git add .*`, it stands for the dotfiles. */
const ANY_TEXT = /\s\.[*+](?![^\s-])/;
const TAKES_FILES = /^git (?:add|rm|checkout|restore|clean) /;

/** As a usage line writes an operand. Other words in capitals are real, such as `HEAD` and `FLUSHALL`. */
const PLACEHOLDER =
  /^(?:NAME|RESOURCE|TYPE|BRANCH|REMOTE|REPO|TAG|CONTAINER|IMAGE|PACKAGE|FILE|DIR|URL|ARGS)$|^HEAD[~^][A-Za-z]$/;

/** `git:push` or `shell:git push`, as other tools name a permission. */
const PREFIXED = /^[\w-]+:[\w-]+$/;

/** `npm publish or yarn publish`. Quoted text may have such words. */
const SENTENCE = /^[^"']* (?:or|and) /i;

/** A warning, if a program, flag or subcommand in a `command:` is not listed but is nearly one that is. */
export function misspellingIn(text: string): string | undefined {
  const { program, words, given = [] } = parseCommandPattern(text);
  if (PREFIXED.test(program))
    return `"${text}" matches only a program named "${program}". Write the command as it is typed.`;
  if (isOtherNotation(text) || SENTENCE.test(text))
    return `"${text}" may never match. Write "*" for any text, and [first, second] for a choice.`;
  const plain = /^\S+?(?=\.exe$| -)/.exec(program)?.[0];
  if (plain && findProgram(plain)) return `"${text}" matches only a program named "${program}", and not "${plain}".`;
  const entry = findProgram(program);
  const warning = (word: string, near: string) =>
    `"${word}" in "${text}" is not known, so the rule may never match. Did you mean "${near}"?`;
  if (!entry) {
    const near = text.startsWith(program) ? programNear(program) : undefined;
    return near && warning(program, near);
  }
  const placeholder = words.find((word = '') => PLACEHOLDER.test(word));
  if (placeholder) return `"${text}" matches only the word "${placeholder}". For any word, write "*" or leave it out.`;

  const operands = words.map((word = '') => literal(word));
  const options = parseOptions(entry, operands);
  const innermost: Signature = options.program;
  const flags = [...tableOf(innermost).keys(), ...tableOf(entry).keys()];
  // After a script's name, `--` leads to the script's own arguments.
  const parted = RUNS_SCRIPTS.test(program) ? undefined : / -- ([\w-]+)/.exec(text)?.[1];
  if (parted && flags.includes(`--${parted}`)) return warning(`-- ${parted}`, `--${parted}`);
  // `git reset hard`. Other programs name operands as they do flags, as in `kubectl delete namespace`.
  const bare = program === 'git' ? words[options.subcommands.length] : undefined;
  if (bare && !innermost.subcommands && tableOf(innermost).has(`--${bare}`) && text.includes(` ${bare}`))
    return warning(bare, `--${bare}`);
  for (const { name, spellings } of given) {
    const near = spellings ? undefined : (nearTo(name, flags) ?? withOneDash(name, flags));
    if (near) return warning(name, near);
  }
  const [first = ''] = words;
  if (!entry.subcommands || RUNS_SCRIPTS.test(program) || lookUp(entry.subcommands, first)) return undefined;
  const near = nearTo(first, namesOf(entry.subcommands));
  return near && warning(first, near);
}
