import type { Effect } from '../core/verdict.js';

/** The arguments that a program or a subcommand takes, and what they make it do. docs/shell.md shows how to write one. */
export interface Signature {
  /**
   * Its flags, with spaces between them. Commas join the spellings of one flag, and the last is the one reported.
   * After them may come:
   *
   * - `=` takes a value; `=?` only if it is attached; `=rest` and no flags follow it; `=pair` after a name
   * - `-u,--update --update=?` if only the long spelling takes one
   * - `=read`, `=write`, `=tree` (writes a whole directory) or `=cd` takes a path
   * - `+` makes it another kind of command, which a grant for the plain one does not cover
   * - `!` runs or writes something that is not followed, so the command is unclear
   */
  flags?: string;
  /** No flag that is left out above can write, run or read a file. Otherwise such a flag is unclear. */
  anyFlags?: boolean;
  /** No flag, listed or not, makes it write or run anything. */
  onlyReads?: boolean;
  /** Its forms disagree about which flags take a value, so a value or an operand that looks like a flag may be one. */
  flagsVary?: boolean;
  /** Flags that follow the first operand are for the script that it names, so they need not be listed. */
  passesFlagsOn?: boolean;
  /** Its operands may be git revisions, in any number. */
  takesRevisions?: boolean;
  /** Flags end at the first operand. */
  flagsFirst?: boolean;
  /** Its arguments do not follow the usual conventions, and are all operands. */
  freeForm?: boolean;
  /** A name after one dash is one flag, not a cluster of letters. */
  wholeFlags?: boolean;
  /** What it does to the files that its operands name. `mention` reads those that look like paths. Default: nothing. */
  operands?: 'read' | 'write' | 'delete' | 'mention';
  /** What it does besides. */
  effects?: Effect[];
  /** It runs what the project's files define, or code from elsewhere. */
  code?: 'project' | 'foreign';
  /** It runs the command that follows this many operands. */
  wraps?: number;
  /** So many of its first operands say what kind of command it is, as `build` does in `npm run build`. */
  named?: number;
  /** A grant for similar commands would cover too much. */
  unique?: boolean;
  /** It is part of the shell, and so can change the shell's state. */
  builtin?: boolean;
  subcommands?: Table<this>;
  /** Without a subcommand it only lists. Otherwise nothing is known of it then: `yarn` alone installs. */
  listsAlone?: boolean;
}

/** In a key, spaces separate names that share an entry, and commas join other names to the first. `*` is any other. */
export type Table<Entry> = Record<string, Entry>;

type Index<Entry> = Map<string, { name: string; program: Entry }>;

const indexes = new WeakMap<object, Index<unknown>>();

export const namesOf = (table: Table<unknown>): string[] => Object.keys(table).join(' ').split(/[ ,]/);

export function lookUp<Entry>(programs: Table<Entry>, name: string): { name: string; program: Entry } | undefined {
  let index = indexes.get(programs) as Index<Entry> | undefined;
  if (!index) {
    index = new Map();
    for (const [key, program] of Object.entries(programs)) {
      for (const names of key.split(' ').map((group) => group.split(','))) {
        for (const alias of names) index.set(alias, { name: names[0] ?? alias, program });
      }
    }
    indexes.set(programs, index);
  }
  return index.get(name);
}
