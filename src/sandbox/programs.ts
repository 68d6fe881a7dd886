import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { entryAt, followLinks, isWithin } from '../files/paths.js';
import { ifPresent } from '../util/system-errors.js';
import { realPath } from './safe-files.js';
import { wordsIn } from './setting-words.js';
import { recordVersion, writtenPlaceTest } from './written-places.js';

export const isWithinAny = (path: string, places: readonly string[]): boolean =>
  places.some((place) => isWithin(path, place));

/** Where an absolute path ends, and every directory and link on the way there. */
export function trace(path: string): { end: string; way: string[] } {
  const way: string[] = [];
  const end = followLinks(path, (each) => {
    way.push(each);
    return entryAt(each);
  });
  return { end, way };
}

export const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/** Quotes only what needs it, for a command line that people read. */
export const commandLine = (argv: readonly string[]): string =>
  argv
    .map((word, index) => (/^[\w@%+=:,./-]+$/.test(word) && !(index === 0 && word.includes('=')) ? word : quote(word)))
    .join(' ');

/** What follows from one version of the record of written places. */
interface Known {
  version: number | undefined;
  wasWritable(directory: string): boolean;
  directories?: string[];
  steerable?: string[];
}

/** Finds the programs that Holdpoint runs outside the sandbox, never in a place that this or any earlier command could write. */
export class TrustedPrograms {
  readonly #writable: readonly string[];
  #lastKnown: Known | undefined;

  constructor(writable: readonly string[]) {
    this.#writable = writable;
  }

  /** Those on the user's `PATH`. */
  get directories(): string[] {
    const known = this.#known;
    const onPath = () => (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
    known.directories ??= [...new Set(onPath())].filter((directory) => this.#isTrusted(directory, known));
    return known.directories;
  }

  /** The user's environment, with only those directories on its `PATH`. For a program that a person has let out. */
  get wholeEnv(): NodeJS.ProcessEnv {
    return { ...process.env, PATH: this.directories.join(delimiter) };
  }

  /** The same, less the variables that lead to such a place, as `PYTHONPATH` may. For what runs unasked. */
  get env(): NodeJS.ProcessEnv {
    const steerable = this.steerable;
    return Object.fromEntries(Object.entries(this.wholeEnv).filter(([name]) => !steerable.includes(name)));
  }

  /** The names of those variables. */
  get steerable(): string[] {
    const known = this.#known;
    const leadsInside = (value: string) =>
      this.#writable.some((place) => value.includes(`${place}/`)) ||
      (/[/~$]/.test(value) && wordsIn(value).some((word) => isAbsolute(word) && this.mayBeWritten(word, known)));
    known.steerable ??= Object.entries(process.env).flatMap(([name, value = '']) =>
      name !== 'PATH' && !/^GIT_CONFIG_(KEY|VALUE)_/.test(name) && leadsInside(value) ? name : [],
    );
    return known.steerable;
  }

  find(name: string, directories = this.directories): string | undefined {
    for (const directory of [...directories, '/usr/bin', '/bin']) {
      const path = join(directory, name);
      if (isProgram(path) && this.#isTrusted(path)) return path;
    }
    return undefined;
  }

  /** What another program would find on `PATH` by these names, and a command can write, as after `npm link` or `stow`. */
  writableAmong(names: string[]): string[] {
    return names.flatMap((name) => {
      const paths = this.directories.map((directory) => join(directory, name));
      const first = paths.find((path) => isProgram(path) || this.mayBeWritten(path));
      return first && this.mayBeWritten(first) ? first : [];
    });
  }

  /** Where an absolute path ends, and whether it gets there by a link that a command could have made. */
  follow(path: string): { end: string; isSteered: boolean } {
    let isSteered = false;
    const end = followLinks(path, (each) => {
      const entry = entryAt(each);
      isSteered ||= typeof entry === 'object' && this.mayBeWritten(dirname(each));
      return entry;
    });
    return { end, isSteered };
  }

  /** A command in another workspace can begin at any time, and so add a place. */
  get #known(): Known {
    const version = recordVersion();
    if (!this.#lastKnown || this.#lastKnown.version !== version)
      this.#lastKnown = { version, wasWritable: writtenPlaceTest() };
    return this.#lastKnown;
  }

  #isTrusted(path: string, known = this.#known): boolean {
    return realPath(path) !== undefined && !this.mayBeWritten(path, known);
  }

  /** A command can point a link anywhere, even one in the middle of the way. */
  mayBeWritten(path: string, { wasWritable } = this.#known): boolean {
    const isAsSpelt = isWithinAny(path, this.#writable) || wasWritable(path);
    return isAsSpelt || mayBeWritten(path, this.#writable, wasWritable);
  }
}

function isProgram(path: string): boolean {
  const isExecutable = () => accessSync(path, constants.X_OK) ?? true;
  return ifPresent(() => statSync(path, { throwIfNoEntry: false })?.isFile() && isExecutable()) === true;
}

/** Whether a path lies in one of these places, or leads through one by way of a link. */
export const passesThroughAny = (path: string, places: string[]): boolean =>
  trace(path).way.some((each) => isWithinAny(each, places));

/** The same, or through a place that any earlier command could write. */
export const mayBeWritten = (path: string, places: readonly string[], wasWritable = writtenPlaceTest()): boolean =>
  trace(path).way.some((each) => isWithinAny(each, places) || wasWritable(each));
