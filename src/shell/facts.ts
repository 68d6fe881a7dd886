import type { Effect, Likeness } from '../core/verdict.js';
import type { Disk } from '../files/disk.js';
import type { Argument } from './argument.js';

/** A range of the command, in UTF-16 offsets. */
export interface Span {
  start: number;
  end: number;
}

export interface PathAccess {
  access: 'read' | 'write' | 'delete';
  /** Absolute, with symbolic links resolved. For a wildcard or a search, the directory that it starts from. */
  path: string;
  /** Absolute, as written, if following links changed it. Deny and ask rules see both. */
  written?: string;
  /** `tree`: all that is under the path too. `some`: files under it that a wildcard, `find` or `xargs` picks. */
  extent: 'one' | 'some' | 'tree';
  /** For `some`: an absolute glob that every picked file matches, where one is known. */
  glob?: string;
  /** A read of no more than its name, size and the like, as by `ls`. */
  nameOnly?: boolean;
}

/** Code that a program is given to run, and which is itself not read. */
export type Code =
  /** A script or executable, by its resolved path. */
  | { kind: 'file'; path: string }
  /** What a project's own files define: its tests, its build, a package script. */
  | { kind: 'project'; directory: string }
  /** Text on the command line or in a here-document, given to an interpreter. */
  | { kind: 'inline' }
  /** Code from anywhere else: a pipe, a download, a package. */
  | { kind: 'foreign' };

/** One use of a flag. A `text` that is `undefined` cannot be known. */
export interface GivenFlag {
  name: string;
  /** All its spellings, if the program's entry lists it. */
  spellings?: string[];
  /** The word that it stood in, with any others of its cluster. */
  word?: string;
  value?: { text: string | undefined };
  /** For a flag that is not listed, the operand that follows it. */
  next?: { text: string | undefined };
}

/** What a `command:` pattern is compared with. */
export interface CommandLine {
  /** Its name without a directory. Absent for bare redirects and assignments, and when it cannot be known. */
  program?: string;
  /** Subcommands and operands in order, less flags and their values. `undefined` is a word that cannot be known. */
  words: (string | undefined)[];
  /** How many of the first words are known to be subcommands. */
  subcommands?: number;
  /** Its flags, each in the one spelling that the program's entry prefers, with clusters split. */
  flags: string[];
  /** The values given to those flags. */
  values?: [flag: string, value: string | undefined][];
  /** The same flags as they were given, for comparing spellings. */
  given?: GivenFlag[];
  /** The places in `words` that follow an unknown flag, and so may be its value. */
  ambiguous?: number[];
  /** A word that cannot be known may turn out to be a further flag. */
  moreFlags?: boolean;
  /** The path that it was called by, unless that is in a system directory. Such a program only shares a name. */
  calledAs?: string;
  /** The arguments of a line that is not a part, in the order given. */
  unsorted?: (string | undefined)[];
}

/**
 * One program that a command would start, or the files that its redirects write, so that allowing a program never
 * allows those. Wrappers and what they wrap are each a part.
 */
export interface ShellPart extends CommandLine {
  /** Where it is in the whole command, in UTF-16 offsets. A part inside a quoted script has its wrapper's place. */
  start: number;
  end: number;
  /** Its arguments in the order given, flags included. */
  args?: readonly Argument[];
  /** The text on its standard input, where the command spells that out. */
  input?: string;
  /** The shell's variables that the command had set when it started. */
  variables?: ReadonlyMap<string, Argument>;
  /** What started it, where people name the two as one: `python -m pytest`, `npx eslint`. Patterns match either. */
  launcher?: CommandLine;
  /** Other ways to say the same, such as `docker rm` for `docker container rm`. Deny and ask rules see these too. */
  synonyms?: CommandLine[];
  /** A part that only prints or changes the shell's own state has `read`. */
  effects: Effect[];
  paths: PathAccess[];
  code?: Code;
  /** A wrapper that does nothing of its own, such as `env` or `timeout`. Rules may deny it, and it needs no allow. */
  transparent?: boolean;
  /** The program has no entry. A rule that names it can allow it; nothing else can. */
  unknownProgram?: boolean;
  /** What else could not be understood, as a clause: `the path "$OUT" is not known until it runs`. No rule can allow it. */
  unclear?: string;
  /** What a `similar` grant for this part would cover. Absent for inline code, and whenever it would cover too much. */
  likeness?: Likeness;
}

export interface ShellSetting {
  cwd: string;
  home: string;
  /** What the same verdict has seen of the disk already. */
  disk?: Disk;
}
