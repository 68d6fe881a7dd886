import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { isJsonObject, type Json } from '../core/json.js';
import { type Action, isFileEffect, type Step, type Target } from './actions.js';
import { isGlob, wildcardTest } from './glob.js';
import { segmentsOf } from './places.js';
import type { PathAccess, ShellPart } from './shell/facts.js';
import { argumentOf, isDirectory, isPath, readingsOf, type Setting } from './tool-step.js';
import { analyseShell, resolvePath } from './unread-shell.js';

const MAX_PICKED = 5000;
const MAX_MENTIONS = 200;

/** Arguments with which shell tools change where or how a command runs. */
const CHANGES_MEANING = /^(cwd|work(ing)?_?dir(ectory)?|dir(ectory)?|env(ironment)?|args|argv|stdin|shell|host)$/i;

function entriesOf(directory: string): string[] {
  try {
    return readdirSync(directory);
  } catch {
    return [];
  }
}

/** The files that a wildcard picks now, or `undefined` if there are too many. */
function expand(glob: string): string[] | undefined {
  let paths: string[] = [sep];
  for (const segment of segmentsOf(glob)) {
    const test = wildcardTest(segment);
    const picks = (name: string) => (segment.startsWith('.') || !name.startsWith('.')) && test(name);
    const namesIn = (path: string) => (isGlob(segment) ? entriesOf(path).filter(picks) : [segment]);
    paths = paths.flatMap((path) => namesIn(path).map((name) => join(path, name)));
    if (paths.length > MAX_PICKED) return undefined;
  }
  return paths;
}

function addPath(step: Step, { access: effect, path, written, extent, glob, ...rest }: PathAccess): void {
  const redirect = 'redirect' in rest && rest.redirect === true;
  const on = (target: Target): Action => ({ effect, target, redirect });
  step.actions.push(on({ path, extent, glob }));
  if (written) step.aliases.push(on({ path: written, extent, glob: glob?.replace(path, () => written) }));
  if (glob === undefined || glob.includes('**')) return;

  const picked = expand(glob);
  if (!picked) step.unclear ??= `a wildcard picks more than ${MAX_PICKED} files`;
  for (const name of picked ?? []) {
    const real = resolvePath(name, sep);
    const reach = isDirectory(real) ? 'tree' : 'one';
    step.aliases.push(on({ path: name, extent: reach }));
    // A link among them may lead out of what a rule allows. Removing one leaves its target alone.
    if (real !== name && effect !== 'delete') step.actions.push(on({ path: real, extent: reach }));
  }
}

function stepOf(part: ShellPart, setting: Setting): Step {
  const step: Step = { part, actions: [], aliases: [], unclear: part.unclear };
  for (const access of part.paths) addPath(step, access);
  const own = step.actions.filter((action) => !action.redirect);
  const { code } = part;
  const targets = [...own.map((action) => action.target)];
  if (code?.kind === 'file') targets.push({ path: code.path, extent: 'one' });

  for (const effect of part.transparent ? [] : part.effects) {
    if (isFileEffect(effect)) {
      if (effect !== 'read' && !step.actions.some((action) => action.effect === effect)) step.actions.push({ effect });
    } else {
      // Paired with each path, so that a rule can speak of sending or running a certain file.
      const paired = targets.length > 0 ? targets : [undefined];
      for (const target of paired) step.actions.push({ effect, target, code });
    }
  }
  if (part.unknownProgram) step.actions.push({ code });
  else if (!part.transparent && step.actions.every((action) => action.redirect)) step.actions.push({ effect: 'read' });

  // Nothing says which operands of an unknown program or a script are paths, so any may be.
  if (part.unknownProgram || code) {
    for (const word of part.words.filter(isPath).slice(0, MAX_MENTIONS)) {
      const { real, written } = readingsOf(word, setting);
      for (const path of [...real, ...written]) step.aliases.push({ target: { path, extent: 'one' } });
    }
  }
  return step;
}

/** What the command in the argument `name` would do, part by part. */
export function shellSteps(args: Json, name: string, setting: Setting): Step[] {
  const unknown = (unclear: string): Step => ({ actions: [{}], aliases: [], unclear });
  const command = argumentOf(args, name);
  if (typeof command !== 'string') return [unknown(`the argument "${name}" is not a command as text`)];

  const steps = analyseShell(command, setting).map((part) => stepOf(part, setting));
  if (steps.every((step) => step.actions.length === 0)) steps.push({ actions: [{ effect: 'read' }], aliases: [] });
  const [other] =
    Object.entries(isJsonObject(args) ? args : {}).find(
      ([key, value]) => key !== name && CHANGES_MEANING.test(key) && value && value !== setting.cwd,
    ) ?? [];
  return other ? [...steps, unknown(`the argument "${other}" may change what the command does`)] : steps;
}
