import { normalize } from 'node:path/posix';
import type { Effect } from '../core/verdict.js';
import { PER_PROCESS, PROCESS_FACT } from '../files/disk.js';
import { matchWildcard } from '../files/glob/expand.js';
import { mayGoUp } from '../files/glob/match.js';
import { escapeWildcard, splitWildcard, toGlob, unescapeWildcard } from '../files/glob/syntax.js';
import { absolute, type Entry } from '../files/paths.js';
import { type Argument, quoted } from './argument.js';
import type { PathAccess, ShellPart, Span } from './facts.js';
import type { Site } from './site.js';

export type Access = PathAccess['access'];
export type Extent = PathAccess['extent'];

const SINKS = /^\/dev\/(?:null|stdout|stderr|tty|fd\/[12])$/;
const SOURCES = /^\/dev\/(?:null|stdin|zero|u?random|fd\/0)$/;
const MAX_PATH = 4096;

/** Every field is there from the start, because objects of one shape are much quicker to read. */
function emptyPart({ start, end }: Span): ShellPart {
  return {
    start,
    end,
    program: undefined,
    words: [],
    subcommands: undefined,
    flags: [],
    values: undefined,
    given: undefined,
    ambiguous: undefined,
    moreFlags: undefined,
    calledAs: undefined,
    args: undefined,
    input: undefined,
    variables: undefined,
    launcher: undefined,
    synonyms: undefined,
    effects: [],
    paths: [],
    code: undefined,
    transparent: undefined,
    unknownProgram: undefined,
    unclear: undefined,
    likeness: undefined,
  };
}

/** Gathers the facts of one part. */
export class PartBuilder {
  readonly site: Site;
  readonly part: ShellPart;
  /** Where its relative paths start, which a flag such as `-C` may change. */
  cwd: string | undefined;

  constructor(site: Site, span: Span = site.span) {
    this.site = site;
    this.cwd = site.scope.cwd;
    this.part = emptyPart(span);
  }

  unclear(clause: string): void {
    this.part.unclear ??= clause;
  }

  does(...effects: Effect[]): void {
    for (const effect of effects) if (!this.part.effects.includes(effect)) this.part.effects.push(effect);
  }

  /** The resolved path that an argument names, if that can be known. */
  locate({ text }: Argument, followLast = true): string | undefined {
    const spelt = text === undefined ? undefined : this.#spell(text);
    return spelt === undefined ? undefined : this.site.analysis.disk.resolve(spelt, followLast);
  }

  /** What is now at the place that an argument names, if that place can be known. */
  entryOf(argument: Argument): Entry | undefined {
    const path = this.locate(argument);
    return path === undefined ? undefined : this.site.analysis.disk.entry(path);
  }

  /** The words that an argument stands for now, as far as they are known. */
  textsOf({ text, wildcard }: Argument): string[] {
    if (wildcard === undefined) return text === undefined ? [] : [text];
    const from = wildcard.startsWith('/') ? '' : `${this.cwd}/`;
    const matches = matchWildcard(absolute(wildcard, escapeWildcard(this.cwd ?? '')), this.site.analysis.disk) ?? [];
    return matches.length > 0 ? matches.map((path) => path.slice(from.length)) : [unescapeWildcard(wildcard)];
  }

  isDirectory(argument: Argument): boolean {
    return this.entryOf(argument) === 'directory';
  }

  enter(directory: Argument): void {
    this.cwd = this.locate(directory);
  }

  read(argument: Argument, extent: Extent = 'one'): void {
    this.access('read', argument, extent);
  }

  /** Reads what is known about a file, and not what it holds. */
  inspect(argument: Argument): void {
    const before = this.part.paths.length;
    this.read(argument);
    for (const access of this.part.paths.slice(before)) access.nameOnly = true;
  }

  write(argument: Argument, extent: Extent = 'one'): void {
    this.access('write', argument, extent);
  }

  access(access: Access, argument: Argument, extent: Extent = 'one', name?: string): void {
    const { text, wildcard, found } = argument;
    if (argument.pipe || text === '') return;
    if (found) {
      if (argument.loose && access !== 'read')
        this.unclear('a link or an odd name among the files found could lead elsewhere');
      // What is under a file found may have any name. Even so, to remove what has a name is not to remove everything.
      const named = [found.name ?? '', ...(found.sought ?? [])].some((name) => /[^*]/.test(name));
      const whole = extent === 'tree' && !(access === 'delete' && named);
      for (const root of found.under)
        this.access(access, root, whole ? 'tree' : 'some', extent === 'tree' ? undefined : found.name);
      for (const root of found.under) for (const name of found.sought ?? []) this.access(access, root, 'some', name);
      return;
    }
    const spelt = text === undefined ? undefined : this.#spell(text);
    if (spelt !== undefined)
      this.#record(access, spelt, extent, name === undefined || extent !== 'some' ? undefined : `**/${name}`);
    else if (wildcard !== undefined && (this.cwd !== undefined || wildcard.startsWith('/')))
      this.#pick(access, wildcard, extent);
    else {
      this.does(access);
      const what = text === undefined ? 'the path' : 'the place of';
      this.unclear(`${what} ${quoted(argument.source)} is not known until it runs`);
    }
  }

  #spell(text: string): string | undefined {
    if (text.length > MAX_PATH) return undefined;
    return this.cwd !== undefined || text.startsWith('/') ? absolute(text, this.cwd ?? '') : undefined;
  }

  /** A wildcard is reported as such, and so is each file that it matches now, since any of them may be a link. */
  #pick(access: Access, wildcard: string, extent: Extent): void {
    const pattern = absolute(wildcard, escapeWildcard(this.cwd ?? ''));
    const { base, rest } = splitWildcard(pattern);
    // To list or print a directory tells little.
    const passed = access === 'read' && extent === 'one' ? rest.slice(0, -1) : rest;
    if (rest.includes('..') || passed.some(mayGoUp))
      this.unclear(`where ${quoted(wildcard)} leads is not known until it runs`);
    const picks = rest.filter(Boolean).join('/');
    this.#record(access, `${base}/`, 'some', extent === 'one' ? picks : `${picks}/**`);
    const matches = matchWildcard(pattern, this.site.analysis.disk);
    if (!matches) this.unclear(`${quoted(wildcard)} matches too many files to look at`);
    for (const match of matches ?? []) this.#record(access, match, extent);
  }

  #record(access: Access, spelt: string, extent: Extent, picks?: string): void {
    const { disk, changes } = this.site.analysis;
    // A wildcard is matched against every pattern of a policy, and a plain path against few.
    this.site.analysis.count(picks === undefined ? 1 : 10);
    // Deleting a link deletes the link.
    const followLast = access !== 'delete';
    const path = disk.resolve(spelt, followLast);
    if (access !== 'delete' && (access === 'read' ? SOURCES : SINKS).test(path)) return;
    if (PER_PROCESS.test(path) && !(access === 'read' && PROCESS_FACT.test(path))) {
      this.unclear(`where ${quoted(path)} leads is not known until it runs`);
    }
    const entry: PathAccess = { access, path, extent };
    const written = path === spelt ? path : normalize(spelt).replace(/(?<=.)\/$/, '');
    if (written !== path) entry.written = written;
    if (picks !== undefined) entry.glob = toGlob(`${path === '/' ? '' : escapeWildcard(path)}/${picks}`);
    this.does(access);
    this.part.paths.push(entry);
    changes.uses({ part: this.part, access: entry, spelt, followLast });
  }
}
