import { isWithin } from '../files/paths.js';
import { type Argument, literal, perhaps, quoted, type Stream } from './argument.js';
import { MODULE_PATHS } from './environment.js';
import type { Code, CommandLine } from './facts.js';
import { outputsAmong, pathsIn } from './named-places.js';
import { fillLine, namesGiven, type Options } from './options.js';
import { PartBuilder } from './part.js';
import { either, type Result, type Scope } from './scope.js';
import type { Site } from './site.js';
import { reworded } from './synonyms.js';

export interface Start {
  input?: Stream;
  launcher?: CommandLine;
  /** Why the variables set for it make it unclear. */
  unsafeEnvironment?: string;
  /** Another program starts it, so it is no builtin and cannot change the shell. */
  external?: boolean;
}

/** Analyses a program that another one starts. It is passed in, since it knows every entry and they know this class. */
type Invoke = (words: readonly Argument[], site: Site, start: Start) => Invocation;

/** A program being analysed. An entry's `refine` reads its arguments here, and says what they make it do. */
export class Invocation extends PartBuilder {
  readonly name: string;
  readonly args: readonly Argument[];
  readonly options: Options;
  readonly operands: Argument[];
  readonly input: Stream;
  readonly entered: Scope;
  inShell = false;
  /** A grant for this program would cover any code. */
  runsAnyCode = false;
  /** It is a file that is run, and another part stands for the program of that name. */
  isAlsoNamed = false;
  result: Result;
  /** The program that does the work, inside any wrappers. */
  innermost: Invocation = this;
  /** The words that say what kind of command this is. Empty if no other is like it. */
  kind: (string | undefined)[];
  readonly #invoke: Invoke;

  constructor(
    name: string,
    args: readonly Argument[],
    options: Options,
    site: Site,
    { input, launcher }: Start,
    invoke: Invoke,
  ) {
    super(site);
    this.#invoke = invoke;
    this.name = name;
    this.args = args;
    this.options = options;
    this.operands = options.operands;
    this.input = input;
    this.entered = site.scope;
    this.result = either([site.scope]);
    const { named = 0, unique } = options.program;
    this.kind = unique ? [] : [name, ...options.subcommands];
    if (named > 0 && !unique) for (const name of namesGiven(options, named)) this.kind.push(name);
    this.part.program = name;
    this.part.args = args;
    if (input && 'text' in input) this.part.input = input.text;
    if (site.scope.variables.size > 0) this.part.variables = site.scope.variables;
    this.part.launcher = launcher;
    fillLine(this.part, options);
    this.#noteOwnDirectory();
  }

  /** `git add "$PWD"` is `git add .`. */
  #noteOwnDirectory(): void {
    const isHere = (word?: string) => word !== undefined && (word === this.cwd || word === `${this.cwd}/`);
    if (!this.part.words.some(isHere)) return;
    const words = this.part.words.map((word) => (isHere(word) ? '.' : word));
    this.part.synonyms = [{ ...reworded(this.part, 0, []), words, subcommands: this.part.subcommands }];
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.part.flags.includes(name));
  }

  values(...names: string[]): Argument[] {
    const values: Argument[] = [];
    for (const { name, value } of this.options.flags) if (value && names.includes(name)) values.push(value);
    return values;
  }

  value(name: string): Argument | undefined {
    return this.values(name).at(-1);
  }

  /** The operands as a BSD program sees them: the first, and every word after it. */
  fromFirstOperand(): readonly Argument[] {
    const [first] = this.operands;
    return first ? this.args.slice(Math.max(0, this.args.indexOf(first))) : [];
  }

  /** Reports a flag that was not typed, but that the arguments amount to. */
  implies(name: string, value?: string): void {
    if (this.has(name)) return;
    this.part.flags.push(name);
    this.options.flags.push({
      name,
      spellings: [name],
      mark: '+',
      value: value === undefined ? value : literal(value),
    });
    this.part.given = this.options.flags;
    if (value !== undefined) this.part.values = [...(this.part.values ?? []), [name, value]];
  }

  /** Reports other words that, with the same flags, would mean the same. They stand for its first `count`. */
  alsoMeans(words: (string | undefined)[], count = Infinity, program?: string): void {
    this.part.synonyms = [...(this.part.synonyms ?? []), reworded(this.part, count, words, program)];
  }

  /** As `alsoMeans`, where a flag stands for the rest. Unlike one that is implied, it does not keep an allow from matching. */
  alsoMeansFlag(name: string, words: string[], count: number): void {
    const line = reworded(this.part, count, words);
    const given = [...(line.given ?? []), { name, spellings: [name] }];
    this.part.synonyms = [...(this.part.synonyms ?? []), { ...line, flags: [...line.flags, name], given }];
  }

  prints(output: Stream): void {
    this.result.output = output;
  }

  /** No entry says what this does. */
  unlisted(): void {
    this.part.unknownProgram = true;
    this.kind = [];
    this.does('execute');
    this.mention(this.args);
  }

  runs(code: Code): void {
    this.does('execute');
    if (this.part.code?.kind !== 'foreign') this.part.code = code;
  }

  runProject(): void {
    if (this.cwd === undefined) this.unclear('the directory that it runs in is not known until it runs');
    this.runs(
      this.cwd === undefined
        ? { kind: 'foreign' }
        : { kind: 'project', directory: this.site.analysis.disk.resolve(this.cwd) },
    );
  }

  /** A program that is written in Python or JavaScript runs the project's code if it is told to look for modules there. */
  loadsModules(): void {
    if (MODULE_PATHS.some((name) => this.site.scope.variables.has(name))) this.runProject();
  }

  runFile(script: Argument, args: readonly Argument[]): void {
    this.read(script);
    this.mention(args);
    this.#noteOutputs(args);
    const path = this.locate(script);
    const isAddress = script.text?.includes('://');
    if (path !== undefined && !isAddress && !/^\/(?:dev|proc)\//.test(path)) this.runs({ kind: 'file', path });
    else {
      this.runUnseen('foreign');
      if (!script.pipe && path === undefined)
        this.unclear(`the script ${quoted(script.source)} is not known until it runs`);
    }
  }

  /** A script is taken to write where a flag such as `--out` points. Ordinary files of its project and temporary ones do not count. */
  #noteOutputs(args: readonly Argument[]): void {
    const { disk, setting } = this.site.analysis;
    for (const output of outputsAmong(args, setting.home)) {
      const path = this.locate(literal(output)) ?? '/';
      const isOrdinary = [setting.cwd, this.cwd ?? setting.cwd, '/tmp', '/var/folders']
        .map((directory) => disk.resolve(directory))
        .some((directory) => isWithin(path, directory) && !path.slice(directory.length).includes('/.'));
      if (!isOrdinary) this.write(literal(output));
    }
  }

  /** Runs code that has no name, and so is like no other. */
  runUnseen(kind: 'inline' | 'foreign'): void {
    this.kind = [];
    this.runs({ kind });
  }

  /** Arguments whose meaning is not known are taken as read if they look like paths, so that rules on paths see them. */
  mention(args: readonly Argument[]): void {
    for (const argument of args) {
      if (argument.wildcard !== undefined || argument.found) {
        this.read(argument);
        continue;
      }
      const word = argument.text?.replace(/^--?[\w-]+=/, '') ?? '';
      // `name=a/b` may be a setting, or a path with `=` in it.
      const within = pathsIn(word, this.site.analysis.setting.home);
      for (const text of new Set([word, word.replace(/^\w[\w.-]*=/, ''), ...within])) {
        if (text.length < 1024 && /^\.|\/|\.\w+$/.test(text) && !/^-|:\/\/|\n/.test(text)) this.read(literal(text));
      }
    }
  }

  /** Starts another program, which becomes a part of its own. */
  start(words: readonly Argument[], start: Start = {}, scope = this.site.scope): Invocation | undefined {
    if (words.length === 0) return undefined;
    const inner = this.#invoke(words, this.site.fork(scope.cwd === this.cwd ? scope : { ...scope, cwd: this.cwd }), {
      external: true,
      ...start,
    });
    this.innermost = inner.innermost;
    return inner;
  }

  /** Starts another program and does nothing of its own, unless it has been said to. */
  wrap(words: readonly Argument[], start: Start = {}): void {
    this.part.transparent = words.length > 0 && this.part.effects.length === 0;
    this.kind = [];
    const inner = this.start(words, { input: this.input, ...start });
    // A wrapper may fail to start it.
    if (inner) this.result = { ...inner.result, output: perhaps(inner.result.output) };
  }
}
