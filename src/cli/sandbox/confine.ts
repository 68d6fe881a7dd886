import { realpathSync, writeFileSync } from 'node:fs';
import { internalsOf } from '../../client/internals.js';
import { isJsonObject } from '../../core/json.js';
import { HOSTS } from '../../hosts/index.js';
import { quote, TrustedPrograms } from '../../sandbox/programs.js';
import { prepareCommand, sandboxSettings } from '../../sandbox/shell-call.js';
import { cdScriptOf, redeem } from '../../sandbox/ticket.js';
import { createWaitingGate } from '../../waiting/waiting-gate.js';
import type { ConfineJob } from './job.js';
import type { JobContext } from './job-context.js';

/** Agents write for bash, and use the user's zsh where that is their shell. */
function shellHere(workspace: string): string {
  return (process.env.SHELL?.endsWith('/zsh') && new TrustedPrograms([workspace]).find('zsh')) || 'bash';
}

/** Runs, confined, a command that a hook has allowed and handed to its agent. */
export async function confine(job: ConfineJob, { streams, signal, onPrepared, finish }: JobContext): Promise<void> {
  const cwd = realpathSync.native('.');
  const ticket = redeem(job.ticket);
  process.chdir(ticket.directory);
  for (const [name, value] of Object.entries(ticket.env)) {
    if (value === null) delete process.env[name];
    else process.env[name] = value;
  }
  const { key, store, temp } = ticket;
  const gate = await createWaitingGate({ store, policy: ticket.policy, namespace: key.namespace });
  try {
    const internals = internalsOf(gate);
    const { queue } = internals;
    const [progress, policy] = await Promise.all([queue.ask('progress', { id: ticket.call }), sandboxSettings(queue)]);
    const call = progress?.call;
    if (!call?.lease || !isJsonObject(call.args) || call.args.command !== job.command)
      throw new Error('The command did not run: it is not the one that was allowed.');
    const { turn, agent } = call;
    if (turn && (await queue.ask('turn', { id: turn }))?.sessionStopped)
      throw new Error('The command did not run: the session was stopped.');

    const { stdin, stdout, stderr } = streams;
    const prepared = await prepareCommand(internals, {
      ...{
        key,
        temp,
        policy,
        turn,
        agent,
        host: HOSTS[ticket.host],
        wait: () => ticket.wait - performance.now(),
      },
      ...{ program: { shell: shellHere(key.workspace), script: job.command }, cwd, stdin, stdout, stderr },
    });
    onPrepared(prepared.command);
    const exit = await prepared.run({ id: call.id, command: job.command }, signal);
    if (ticket.keepsDirectory && exit.status === 0) {
      const script = cdScriptOf(job.ticket);
      // The agent's shell is not confined, and a version manager's `cd` obeys files in the directory.
      const move = exit.cwd && exit.cwd !== cwd ? `builtin cd -- ${quote(exit.cwd)} 2>/dev/null` : '';
      writeFileSync(script, `${move}\n/bin/rm -f -- ${quote(script)}\n`);
    }
    await finish(exit);
  } finally {
    await gate.close();
  }
}
