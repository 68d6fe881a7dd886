import { internalsOf } from '../../client/internals.js';
import type { Tool } from '../../client/tool.js';
import type { Outcome } from '../../core/outcome.js';
import { NAMESPACE } from '../../hooks/limits.js';
import { shortHash } from '../../sandbox/directories.js';
import { refusalNotice, waitingNotice } from '../../sandbox/doors/calls.js';
import { commandLine } from '../../sandbox/programs.js';
import { CONFINED, prepareCommand, SHELL_TOOL, sandboxSettings } from '../../sandbox/shell-call.js';
import type { Exit } from '../../sandbox/supervise.js';
import { currentWorkspace } from '../../sandbox/written-places.js';
import { createWaitingGate } from '../../waiting/waiting-gate.js';
import type { RunJob } from './job.js';
import type { JobContext } from './job-context.js';

/** One session for a workspace and a day, so that commands share a temp directory and a grant does not last for ever. */
function defaultSession(workspace: string): string {
  const today = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  return `run-${shortHash(workspace).slice(0, 6)}-${today}`;
}

/** `holdpoint run`: one `shell` call, which runs confined if the gate allows it. */
export async function run(job: RunJob, { streams, signal, onPrepared, finish }: JobContext): Promise<void> {
  const workspace = currentWorkspace();
  const {
    argv,
    store,
    namespace = NAMESPACE,
    session = defaultSession(workspace),
    wait = Number.POSITIVE_INFINITY,
  } = job;
  const gate = await createWaitingGate({ store, policy: job.policy, namespace });
  try {
    const internals = internalsOf(gate);
    const { queue } = internals;
    const [{ id: turn }, policy] = await Promise.all([
      queue.send('beginTurn', { namespace, session, workspace, keepLive: true }),
      sandboxSettings(queue),
    ]);
    const { stdin, stdout, stderr } = streams;
    const prepared = await prepareCommand(internals, {
      ...{ key: { namespace, session, workspace }, policy, turn, wait: () => wait },
      ...{ program: { argv }, cwd: workspace, stdin, stdout, stderr },
    });
    onPrepared(prepared.command);

    const command = commandLine(argv);
    let exit: Exit | undefined;
    const tool: Tool = {
      ...SHELL_TOOL,
      editable: false,
      async run(_, context) {
        exit = await prepared.run({ id: context.id, command }, context.signal);
        if (exit.status !== 0) throw new Error(`It exited with status ${exit.status}.`);
      },
    };
    let isTold = false;
    function onWait({ id }: { id: string }): void {
      if (!isTold) streams.say(waitingNotice('The command', id));
      isTold = true;
    }
    const options = { turn, workspace, cwd: workspace, sandbox: CONFINED, joins: true, wait: job.wait, signal, onWait };
    const { outcome } = await internals
      .call(tool, { command }, options)
      .finally(() => exit ?? prepared.command.close());
    if (!exit) streams.say(whyNotRun(outcome));
    await queue.flush();
    await finish(exit);
  } finally {
    await gate.close();
  }
}

function whyNotRun(outcome: Outcome): string {
  if (outcome.status === 'failed') return outcome.error.message;
  return outcome.status === 'pending' ? refusalNotice('The command', outcome) : outcome.message;
}
