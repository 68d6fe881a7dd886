/** The detached process behind `holdpoint run`, and behind each command that a hook confines. */
import { closeSync } from 'node:fs';
import { messageOf } from '../../core/errors.js';
import type { SandboxedCommand } from '../../sandbox/command.js';
import { NOT_RUN, statusOfSignal } from '../../sandbox/exit-status.js';
import { CallerStreams } from './caller-streams.js';
import { confine } from './confine.js';
import { type FromSupervisor, type Job, SPARE_DESCRIPTOR, type ToSupervisor } from './job.js';
import type { JobContext } from './job-context.js';
import { run } from './run.js';

const streams = new CallerStreams();
const abandoned = new AbortController();
/** The process that the caller waited for has exited, or was killed. */
const callerGone = new Promise((resolve) => process.once('disconnect', resolve));
let command: SandboxedCommand | undefined;
let interruptedBy: NodeJS.Signals | undefined;

async function report(status: number): Promise<void> {
  await streams.flush();
  await new Promise((resolve) => process.send?.({ status } satisfies FromSupervisor, resolve));
}

async function perform(job: Job, keepCompiled: () => void): Promise<void> {
  const context: JobContext = {
    streams,
    signal: abandoned.signal,
    onPrepared(prepared) {
      command = prepared;
    },
    async finish(exit) {
      if (exit) keepCompiled();
      await report(exit?.status ?? (interruptedBy ? statusOfSignal(interruptedBy) : NOT_RUN));
      void command?.outputClosed.then(() => streams.release());
      // The caller is not free until its process has exited and its pipes are closed, and cleaning up would delay both.
      await callerGone;
      await exit?.cleanUp();
    },
  };
  try {
    await (job.kind === 'run' ? run(job, context) : confine(job, context));
  } catch (error) {
    streams.say(messageOf(error));
    await report(NOT_RUN);
  }
  process.exit();
}

/** Waits for a job from the process that started this one, does it, and exits. */
export function takeJob(keepCompiled: () => void): void {
  closeSync(SPARE_DESCRIPTOR);
  process.on('message', (message: ToSupervisor) => {
    if ('job' in message) return void perform(message.job, keepCompiled);
    if (command?.hasStarted) return command.signal(message.signal);
    if (message.signal === 'SIGWINCH') return;
    interruptedBy = message.signal;
    abandoned.abort();
  });
  void callerGone.then(() => abandoned.abort());
  process.on('uncaughtException', async (error) => {
    streams.say(`The sandbox failed, so its command is ended: ${messageOf(error)}`);
    await command?.end(0);
    await report(NOT_RUN);
    process.exit(1);
  });
}
