import { basename, normalize, relative } from 'node:path';
import type { OutsideFacts } from '../../core/sandbox.js';
import type { Effect } from '../../core/verdict.js';
import { isWithin } from '../../files/paths.js';
import type { Action, Step } from '../actions.js';
import { shellSteps } from '../shell-steps.js';
import { readingsOf, type Setting } from '../tool-step.js';
import { type Act, nameOf, namesOf } from './acts/act.js';
import { pathsNamed } from './files.js';
import { endpointOfTransfer } from './host.js';
import { programLikeness } from './likeness.js';
import { isQuiet } from './quiet/index.js';
import { printsStrangersText } from './strangers.js';
import { fetchAct, pushAct, pushCommand, pushLikeness, remoteOf } from './transfer.js';
import { actOfPart, asRunning } from './visible.js';

const MAX_UPDATES = 1000;
const EXPLICIT = 'It always asks, since "holdpoint outside" sent it, or the agent can change its settings or its code.';

const commandOf = (argv: readonly string[]) => argv.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
const analyse = (argv: readonly string[], setting: Setting) =>
  shellSteps({ command: commandOf(argv) }, 'command', setting);
const doing = (...effects: Effect[]): Action[] => effects.map((effect) => ({ effect }));

/** Whether its arguments say that it reads its standard input. A remote shell with no command does. */
function takesInput([program, ...args]: readonly string[]): boolean {
  if (args.some((word) => /(^|[=@]|^-[a-zA-Z]+)-$|\b(dev\/stdin|fd\/0)$/.test(normalize(word)))) return true;
  if (program === 'ssh') return /^\S+@\S+$|^(ba|z)?sh( -s)?$|^-s$/.test(args.at(-1) ?? '') || args.length === 1;
  return (
    /^(docker|podman|kubectl)$/.test(program ?? '') &&
    args.some((word) => /^(-t?it?|--interactive|--stdin)$/.test(word))
  );
}

function noticeOf({ files = [], transfer }: OutsideFacts, { cwd, disk }: Setting): string {
  const present = files.map(({ path }) => path).filter((path) => disk.entry(path) !== 'missing');
  // A server cannot see which of them exist.
  const paths = (disk.entry(cwd) === 'missing' ? files.map(({ path }) => path) : present).map((path) =>
    isWithin(path, cwd) ? relative(cwd, path) : path,
  );
  const obeys = paths.length > 0 ? `, and runs, obeys or sends ${namesOf(paths, 8)}, which the agent can write` : '';
  return `${transfer ? 'The transfer' : 'It'} runs outside the sandbox, with your full rights${obeys}.`;
}

/** A fetch is one step, and a push has one for each ref, so that a rule on one branch sees it among others. */
function transferSteps(argv: readonly string[], facts: OutsideFacts, setting: Setting): Step[] | undefined {
  const { transfer } = facts;
  if (!transfer || facts.explicit) return undefined;
  const remote = remoteOf(argv, transfer);
  const host = endpointOfTransfer(transfer.url);
  const aliases: Action[] = host ? [{ effect: 'network', host }] : [];
  const notice = noticeOf(facts, setting);
  const step = (command: readonly string[], actions: Action[], act: Act, door: Step['door']): Step => ({
    ...analyse(command, setting)[0],
    ...{ actions, aliases, unclear: undefined, act, door: { notice, ...door } },
  });
  if (argv[1] !== 'push') {
    const door = isQuiet(argv, facts) ? { quiet: 'read' as const } : {};
    return [step(argv, doing('read', 'network'), fetchAct(remote, transfer), door)];
  }
  const { updates = [] } = transfer;
  if (updates.length > MAX_UPDATES) throw new Error(`it pushes more than ${MAX_UPDATES} refs`);
  if (updates.length === 0) return undefined;
  return updates.map((update) =>
    step(pushCommand(update, remote), doing('network', 'send'), pushAct(update, remote, transfer), {
      likeness: facts.files?.length ? undefined : pushLikeness(update, remote, transfer),
    }),
  );
}

/** What a call of `outside` does. Its arguments are analysed as a command, so that `command` and `path` rules see them. */
export function outsideSteps(argv: readonly string[], facts: OutsideFacts, setting: Setting): Step[] {
  const transfer = transferSteps(argv, facts, setting);
  if (transfer) return transfer;

  const [first, ...inner] = analyse(argv, setting) as [Step, ...Step[]];
  const door = { notice: noticeOf(facts, setting), untrustedOutput: printsStrangersText(argv) };
  const act = actOfPart(first, facts);
  if (isQuiet(argv, facts)) {
    const read = { actions: doing('read', 'network'), aliases: [], unclear: undefined };
    return [{ ...first, ...read, act, door: { ...door, quiet: 'read' } }];
  }

  // Any word may be a file that it reads, and out here no file is hidden.
  const named = pathsNamed(argv, setting.cwd).flatMap((path) => readingsOf(path, setting).real);
  const unknown: Act = { does: `Runs ${nameOf(basename(argv[0] ?? ''))}`, severity: 'lasting' };
  const likeness = facts.explicit ? undefined : programLikeness(argv, setting.cwd, facts);
  // Only the forms that have a likeness are known to take no orders from their input.
  const obeysInput = takesInput(argv) || (facts.input && !likeness);
  const whole: Step = {
    ...first,
    // Whatever it is said to do, no rule that allows reading or editing lets it out.
    actions: [...asRunning(first.actions), ...doing('execute', 'network')],
    aliases: [...first.aliases, ...named.map((path): Action => ({ effect: 'read', target: { path, extent: 'one' } }))],
    act: act ?? unknown,
    door: {
      ...door,
      likeness,
      alwaysAsks: facts.explicit ? EXPLICIT : undefined,
      // The same arguments with other input would be another act.
      ...(obeysInput && { notice: `${door.notice} Its input is not shown here.`, onlyOnce: !likeness }),
    },
  };
  return [whole, ...inner.map((step) => ({ ...step, act: actOfPart(step), door: {} }))];
}
