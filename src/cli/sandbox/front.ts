/**
 * The process that the caller waits for. A detached supervisor does the work, so that it can look after background
 * processes when this one has exited, and end the command if this one is killed.
 */
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parseDuration } from '../../core/duration.js';
import { NOT_RUN, statusOfSignal } from '../../sandbox/exit-status.js';
import { installDirectory } from '../../sandbox/installation.js';
import { type FromSupervisor, type Job, SPARE_DESCRIPTOR, type ToSupervisor } from './job.js';

const ENDING: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];
const FORWARDED: NodeJS.Signals[] = [...ENDING, 'SIGUSR1', 'SIGUSR2', 'SIGWINCH'];

/** Runs the job, and exits as its command did. */
export function runJob(job: Job): void {
  const used = ['ignore', 'ignore', 'ignore', 'ipc', 0, 1, 2] as const;
  const supervisor = spawn(process.execPath, [join(installDirectory(), 'cli.cjs'), 'supervise'], {
    detached: true,
    stdio: [...used, ...Array(SPARE_DESCRIPTOR - used.length).fill('ignore'), 0],
  });
  const send = (message: ToSupervisor) => supervisor.send(message, () => {});
  const received = new Set<NodeJS.Signals>();
  for (const signal of FORWARDED) {
    process.on(signal, () => {
      received.add(signal);
      send({ signal });
    });
  }
  supervisor.on('message', ({ status }: FromSupervisor) => {
    const fatal = ENDING.find((signal) => received.has(signal) && status === statusOfSignal(signal));
    // A shell stops its loop only if the command died of the signal.
    if (fatal) process.removeAllListeners(fatal).kill(process.pid, fatal);
    process.exit(status);
  });
  const fail = (cause: string) => {
    process.stderr.write(`holdpoint: The sandbox's supervisor failed: ${cause}\n`);
    process.exit(NOT_RUN);
  };
  supervisor
    .on('error', ({ message }) => fail(message))
    .on('close', (code, signal) => fail(`it ended with ${signal ?? code}.`));
  send({ job });
}

const TEXT = { type: 'string' } as const;

/** The job in a well-formed `run` or `confine`. Anything else is left to the full parser, which says what is wrong. */
export function jobIn([name, ...args]: string[]): Job | undefined {
  const end = args.indexOf('--');
  if (end < 0 || end === args.length - 1) return undefined;
  const [ticket = '', , command = ''] = args;
  if (name === 'confine') return end === 1 && args.length === 3 ? { kind: 'confine', ticket, command } : undefined;
  try {
    const options = { store: TEXT, policy: TEXT, namespace: TEXT, session: TEXT, wait: TEXT };
    const { values } = parseArgs({ args: args.slice(0, end), options });
    const wait = values.wait === undefined ? undefined : parseDuration(values.wait);
    if (Object.values(values).some((value) => value.trim() === '') || (values.wait && wait === undefined))
      return undefined;
    return { ...values, kind: 'run', wait, argv: args.slice(end + 1) };
  } catch {
    return undefined;
  }
}
