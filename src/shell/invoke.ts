import { basename, dirname } from 'node:path/posix';
import { isWithin } from '../files/paths.js';
import { applyEntry } from './apply-entry.js';
import { type Argument, literal, quoted } from './argument.js';
import { Invocation, type Start } from './invocation.js';
import { commandLikeness } from './likeness.js';
import { parseOptions } from './options.js';
import { findProgram, UNKNOWN, unversioned } from './programs/index.js';
import type { Site } from './site.js';

const SYSTEM_DIRECTORY = /^\/(?:usr\/(?:local\/)?|opt\/homebrew\/)?s?bin$/;

/** What these do is all in their arguments, wherever the program itself is kept. */
const RUNNER = /^(?:python|pypy|pip|uv|node|nodejs|npm|npx|tsx|ts-node|perl|ruby|php|lua|env|(?:ba|da|z|k)?sh)$/;
/** Where a project keeps the tools that it has installed, which are what their names say. */
const INSTALLED = /\/(?:\.?venv\/bin|node_modules\/\.bin)\/[^/]+$/;
const UNLISTED_RUNNER = /^(?:deno|java|julia|ipython|osascript|pwsh|fish|t?csh|R|irb|dotnet|erl|elixir|tclsh|gdb)$/;

/** The program that a word names, and the path that it was called by unless that is the system's own. */
export function identify(text: string): { name: string; calledAs?: string } {
  if (!text.includes('/')) return { name: text };
  return SYSTEM_DIRECTORY.test(dirname(text)) ? { name: basename(text) } : { name: basename(text), calledAs: text };
}

/** Analyses a program with its arguments, and reports it as a part. */
export function invoke(words: readonly Argument[], site: Site, start: Start): Invocation {
  const first = words[0] ?? literal('');
  const args = words.slice(1);
  const { name, calledAs } = identify(first.text ?? '');
  const known = findProgram(name);
  const options = parseOptions(known ?? UNKNOWN, args);
  const call = new Invocation(name, args, options, site, start, invoke);
  const { part } = call;
  site.analysis.parts.push(part);
  if (start.unsafeEnvironment) call.unclear(start.unsafeEnvironment);
  call.inShell = known?.builtin === true && !start.external && first.text === name;
  if (first.text === undefined) {
    part.program = undefined;
    part.moreFlags = true;
    call.does('execute');
    call.unclear(`the program ${quoted(first.source)} is not known until it runs`);
  } else if (calledAs !== undefined) {
    part.calledAs = calledAs;
    runByPath(call, first, start);
  } else {
    site.analysis.descend(site.span, () => applyEntry(call, options.program));
    known?.always?.(call);
  }
  if (part.effects.length === 0) call.does('read');
  if (!call.inShell) {
    const unchanged = [call.entered];
    call.result = { ok: unchanged, failed: unchanged, output: call.result.output };
  }
  part.likeness = call.runsAnyCode ? undefined : commandLikeness(call);
  return call;
}

/** A program that is called by its path is a file that is run. It may also be what its name, or its link's, says. */
function runByPath(call: Invocation, file: Argument, start: Start): void {
  const { site, args, part } = call;
  const { disk, setting } = site.analysis;
  call.runFile(file, args);
  const [place, real] = [call.locate(file, false), call.locate(file)];
  const ours = (path: string | undefined) => isWithin(path ?? '/', disk.resolve(setting.cwd));
  const [name, realName] = [unversioned(call.name), unversioned(basename(real ?? call.name))];
  // The interpreter of a virtual environment is a link to the system's.
  if (place && ours(place) && RUNNER.test(name) && name === realName) call.runs({ kind: 'file', path: place });
  call.runsAnyCode = UNLISTED_RUNNER.test(name) || UNLISTED_RUNNER.test(realName);
  for (const candidate of new Set([name, realName])) {
    const known = findProgram(candidate);
    const isOwnScript = ours(real) && !RUNNER.test(candidate) && !(candidate === name && INSTALLED.test(place ?? ''));
    if (!known || known.builtin || isOwnScript) continue;
    call.isAlsoNamed = true;
    const word = literal(candidate === name ? call.name : candidate);
    invoke([word, ...args], site.fork(), { ...start, external: true }).part.calledAs = part.calledAs;
  }
}
