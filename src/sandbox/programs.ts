import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { entryAt, followLinks, isWithin } from '../files/paths.js';
import { ifPresent, realPath } from './safe-files.js';
import { writtenPlaceTest } from './written-places.js';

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

/** Finds the programs that Holdpoint runs outside the sandbox, never in a place that this or any earlier command could write. */
export class TrustedPrograms {
  readonly directories: string[];
  readonly #writable: readonly string[];
  readonly #wasWritable = writtenPlaceTest();
  #steerable: string[] | undefined;

  constructor(writable: readonly string[]) {
    this.#writable = writable;
    const onPath = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
    this.directories = [...new Set(onPath)].filter((directory) => this.#isTrusted(directory));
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
    const leadsInside = (value: string) =>
      this.#writable.some((place) => value.includes(`${place}/`)) ||
      [...new Set([...value.split(delimiter), ...value.split(/[\s:=,'"]/)])]
        .filter(isAbsolute)
        .some((path) => this.#passesWritable(path));
    this.#steerable ??= Object.entries(process.env).flatMap(([name, value = '']) =>
      name !== 'PATH' && !/^GIT_CONFIG_(KEY|VALUE)_/.test(name) && leadsInside(value) ? name : [],
    );
    return this.#steerable;
  }

  find(name: string): string | undefined {
    return [...this.directories, '/usr/bin', '/bin']
      .map((directory) => join(directory, name))
      .find((path) => isProgram(path) && this.#isTrusted(path));
  }

  #isTrusted(path: string): boolean {
    return realPath(path) !== undefined && !this.#passesWritable(path);
  }

  /** A command can point a link anywhere, even one in the middle of the way. */
  #passesWritable(path: string): boolean {
    const isAsSpelt = isWithinAny(path, this.#writable) || this.#wasWritable(path);
    return isAsSpelt || mayBeWritten(path, this.#writable, this.#wasWritable);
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
