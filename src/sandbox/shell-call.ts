import type { GateInternals } from '../client/internals.js';
import type { Tool } from '../client/tool.js';
import { channelFiles, filesNamedBy } from '../config/channels-file.js';
import { messageOf, misuse, NotExecutedError } from '../core/errors.js';
import type { SandboxSettings } from '../core/sandbox.js';
import type { ToolFacts } from '../core/verdict.js';
import type { Queue } from '../protocol/queue.js';
import { type CommandOptions, SandboxedCommand } from './command.js';
import { Calls, type CallsOptions } from './doors/calls.js';
import { confinementHere } from './platform.js';
import { type Exit, type Supervision, supervise } from './supervise.js';

export const SHELL_TOOL = { name: 'shell', shell: 'command' } satisfies Tool & ToolFacts;

export const CONFINED = { kind: 'confined', by: 'holdpoint' } as const;

/** Each names a file that lets its reader answer requests. */
const FILE_VARIABLES = ['HOLDPOINT_KEY_FILE', 'HOLDPOINT_NEW_KEY_FILE', 'HOLDPOINT_STORE_FILE', 'HOLDPOINT_TOKEN_FILE'];

/** Only the policy knows where the store and its own files are, so nothing runs without it. */
export async function sandboxSettings(queue: Queue): Promise<SandboxSettings> {
  const settings = (await queue.ask('sandbox', null)) ?? misuse('The sandbox needs a gate that has a policy.');
  // A server's policy knows the server's files, and none of this machine's.
  const named = [...filesNamedBy(FILE_VARIABLES), ...channelFiles()];
  return {
    ...settings,
    secrets: [...settings.secrets, ...named],
    readOnly: [...settings.readOnly, ...named],
  };
}

export type ShellOptions = Omit<CommandOptions, 'confinement' | 'calls'> &
  Pick<CallsOptions, 'agent' | 'unattended' | 'wait'> &
  Pick<Supervision, 'closing' | 'timeout'> & { turn: string | undefined };

export interface PreparedCommand {
  command: SandboxedCommand;
  /** Throws `NotExecutedError` if the command did not start. */
  run(call: { id: string; command: string }, signal: AbortSignal): Promise<Exit>;
}

const notRun = (error: unknown) =>
  new NotExecutedError(`The sandbox could not start, so the command did not run. ${messageOf(error)}`);

/** Sets up the sandbox for a `shell` call. Unless `run` follows, the caller must close the command. */
export async function prepareCommand(gate: GateInternals, options: ShellOptions): Promise<PreparedCommand> {
  const { queue } = gate;
  const { key, turn, agent, unattended, wait, policy, closing, timeout } = options;
  const { namespace, session, workspace } = key;
  let isInBackground = false;
  async function currentTurn() {
    if (turn === undefined || !isInBackground) return turn;
    return (await queue.send('beginTurn', { namespace, session, keepLive: true, keepStopped: true })).id;
  }
  const calls = new Calls({
    gate,
    workspace,
    turn: currentTurn,
    agent,
    unattended,
    wait: () => (isInBackground ? Number.POSITIVE_INFINITY : wait()),
  });
  try {
    const command = new SandboxedCommand({ ...options, calls, confinement: await confinementHere() });
    async function run(call: { id: string; command: string }, signal: AbortSignal): Promise<Exit> {
      try {
        const exit = await supervise(command, {
          queue,
          calls,
          call: { ...call, namespace, session, turn },
          store: policy.store,
          signal,
          closing,
          timeout,
        });
        isInBackground = true;
        return exit;
      } catch (error) {
        const hasStarted = command.hasStarted;
        await command.end(0);
        await command.close();
        throw hasStarted ? error : notRun(error);
      }
    }
    return { command, run };
  } catch (error) {
    throw notRun(error);
  }
}
