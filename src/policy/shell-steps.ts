import { type Json, objectOf } from '../core/json.js';
import { onlyReads } from '../core/verdict.js';
import type { ShellPart } from '../shell/facts.js';
import { analyseShell } from '../shell/index.js';
import { isFileEffect, type Step } from './actions.js';
import { argumentOf, isPath, readingsOf, type Setting } from './tool-step.js';

const MAX_MENTIONS = 200;
/** Among more parts than this, none is taken for a quotation, since each would be compared with every other. */
const MAX_COMPARED = 500;
const SHELLS = /^((ba|da|z|k|a|c|tc|fi)?sh|source|\.|eval)$/;

/** Arguments with which shell tools change where or how a command runs. */
const CHANGES_MEANING = /^(cwd|work(ing)?_?dir(ectory)?|dir(ectory)?|env(ironment)?|args|argv|stdin|shell|host)$/i;

function stepOf(part: ShellPart, command: string, setting: Setting): Step {
  const step: Step = { part, command, actions: [], aliases: [], unclear: part.unclear };
  for (const { access: effect, path, written, extent, glob, nameOnly } of part.paths) {
    step.actions.push({ effect, target: { path, extent, glob, nameOnly } });
    // What is moved, linked or unlinked may stand for a whole directory, unless it is seen to be a file.
    const replaces = effect === 'delete' || (effect === 'write' && /^(ln|mv)$/.test(part.program ?? ''));
    if (replaces && extent === 'one' && setting.disk.entry(path) !== 'file') {
      step.aliases.push({ effect, target: { path, extent: 'tree' } });
    }
    if (!written) continue;
    step.aliases.push({
      effect,
      target: { path: written, extent, glob: glob?.replace(path, () => written), nameOnly },
    });
  }

  const { code } = part;
  // Such commands could be ones that a rule denies, so not even `default: allow` lets them through.
  if ((code?.kind === 'foreign' || code?.kind === 'inline') && SHELLS.test(part.program ?? '')) {
    step.unclear ??= `the commands that "${part.program}" is given are not known until it runs`;
  }
  const targets = step.actions.map(({ target }) => target);
  for (const effect of part.transparent ? [] : part.effects) {
    if (!isFileEffect(effect)) {
      // Paired with each path, so that a rule can speak of sending or running a certain file.
      for (const target of targets.length > 0 ? targets : [undefined]) step.actions.push({ effect, target, code });
    } else if (effect !== 'read' && !part.paths.some(({ access }) => access === effect)) {
      step.actions.push({ effect });
    }
  }
  if (part.unknownProgram) step.actions.push({ code });
  else if (!part.transparent && step.actions.length === 0) step.actions.push({ effect: 'read' });

  // Nothing says which operands of an unknown program are paths, so any may be.
  if (part.unknownProgram) {
    for (const word of part.words.filter(isPath).slice(0, MAX_MENTIONS)) {
      const { real, written } = readingsOf(word, setting);
      for (const path of [...real, ...written]) step.aliases.push({ target: { path, extent: 'one' } });
    }
  }
  return step;
}

/** Whether it only spells out an argument of another part, as the `cat` in `git commit -m "$(cat <<E … E)"` does. */
function isQuotation(part: ShellPart, parts: ShellPart[]): boolean {
  if (!/^(cat|echo|printf)$/.test(part.program ?? '') || !onlyReads(part.effects) || part.paths.length > 0)
    return false;
  return parts.some((outer) => !outer.transparent && outer.start < part.start && part.end <= outer.end);
}

/** What the command in the argument `name` would do, part by part. */
export function shellSteps(args: Json, name: string, setting: Setting): Step[] {
  const unknown = (unclear: string): Step => ({ actions: [{}], aliases: [], unclear });
  const command = argumentOf(args, name);
  if (typeof command !== 'string') return [unknown(`the argument "${name}" is not a command as text`)];

  const parts = analyseShell(command, setting);
  const steps = parts.map((part): Step => {
    const step = stepOf(part, command, setting);
    if (!part.unclear && parts.length <= MAX_COMPARED && isQuotation(part, parts)) step.actions = [];
    return step;
  });
  if (steps.every((step) => step.actions.length === 0)) steps.push({ actions: [{ effect: 'read' }], aliases: [] });
  const [other] =
    Object.entries(objectOf(args)).find(
      ([key, value]) =>
        key !== name && CHANGES_MEANING.test(key) && value && !(/cwd|dir/i.test(key) && value === setting.cwd),
    ) ?? [];
  return other ? [...steps, unknown(`the argument "${other}" may change what the command does`)] : steps;
}
