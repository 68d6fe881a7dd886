import { resolve } from 'node:path';
import { Writable } from 'node:stream';
import type { Gate, GuardedTool } from '../client/gate-types.js';
import { internalsOf } from '../client/internals.js';
import type { Tool, ToolContext } from '../client/tool.js';
import { type Duration, toMilliseconds } from '../core/duration.js';
import { misuse } from '../core/errors.js';
import { isJsonObject, type Json } from '../core/json.js';
import type { Outcome } from '../core/outcome.js';
import { newId } from '../util/ids.js';
import { CONFINED, prepareCommand, SHELL_TOOL, sandboxSettings } from './shell-call.js';
import { realWorkspace } from './written-places.js';

const DEFAULT_MAX_OUTPUT = 1 << 20;

export interface SandboxedShellOptions {
  /** The directory that commands may change. Default: the gate's workspace. */
  workspace?: string;
  /** A command that runs longer is ended. Default: no limit. */
  timeout?: Duration;
  /** How many bytes of each stream are kept, from its end. Default: 1 MiB. */
  maxOutput?: number;
}

export interface ShellResult {
  /** 128 and the signal's number, if a signal ended it. */
  exitCode: number;
  stdout: string;
  /** With Holdpoint's own lines on what was refused. */
  stderr: string;
}

function collector(limit: number): [Writable, () => string] {
  let kept = Buffer.alloc(0);
  let dropped = 0;
  const stream = new Writable({
    write(chunk: Buffer, _, done) {
      const all = Buffer.concat([kept, chunk]);
      kept = all.subarray(Math.max(all.length - limit, 0));
      dropped += all.length - kept.length;
      done();
    },
  });
  return [stream, () => (dropped > 0 ? `[${dropped} earlier bytes are left out]\n` : '') + kept.toString()];
}

const commandIn = (args: Json) => (isJsonObject(args) && typeof args.command === 'string' ? args.command : undefined);

const schema: Tool['schema'] = {
  '~standard': {
    version: 1,
    vendor: 'holdpoint',
    validate: (value) =>
      commandIn(value as Json) === undefined
        ? { issues: [{ path: ['command'], message: 'It must be text' }] }
        : { value: value as Json },
  },
};

/**
 * A guarded tool, `shell`, that runs bash commands in the sandbox. Whatever leaves it is another call of the same gate.
 * Background processes end when the gate closes.
 */
export function sandboxedShell(
  gate: Gate,
  options: SandboxedShellOptions = {},
): GuardedTool<{ command: string }, ShellResult> {
  const internals = internalsOf(gate);
  const { queue, namespace } = internals;
  const { maxOutput = DEFAULT_MAX_OUTPUT } = options;
  if (!Number.isSafeInteger(maxOutput) || maxOutput < 0) misuse('`maxOutput` must be a whole number of bytes.');
  const timeout =
    options.timeout === undefined ? Number.POSITIVE_INFINITY : toMilliseconds(options.timeout, '`timeout`');
  const named = resolve(options.workspace ?? internals.workspace);
  const workspace = realWorkspace(named) ?? misuse(`The workspace ${named} does not exist.`);
  const withoutTurn = `shell-${newId()}`;
  const closing = new AbortController();
  const background = new Set<Promise<void>>();
  internals.beforeClose.push(async () => {
    closing.abort();
    await Promise.all(background);
  });

  function runnerFor({ unattended, wait = Number.POSITIVE_INFINITY }: { unattended?: boolean; wait?: number }) {
    return async (args: Json, { id, cwd, signal }: ToolContext): Promise<ShellResult> => {
      const script = commandIn(args) as string;
      const call = (await queue.ask('progress', { id }))?.call ?? misuse(`The call ${id} is not on record.`);
      // `gate.resume` may bring a call that another sandboxed shell made, for another workspace.
      const { turn, session = withoutTurn, agent, workspace } = call;
      const [[stdout, readStdout], [stderr, readStderr]] = [collector(maxOutput), collector(maxOutput)];
      const { run } = await prepareCommand(internals, {
        ...{ key: { namespace, session, workspace }, policy: await sandboxSettings(queue), turn, agent, unattended },
        ...{
          program: { shell: 'bash', script },
          cwd: cwd ?? workspace,
          stdin: 'ignore',
          stdout,
          stderr,
          wait: () => wait,
          closing: closing.signal,
          timeout,
        },
      });
      const { status, cleanUp } = await run({ id, command: script }, signal);
      const over = cleanUp();
      background.add(over);
      over.catch(() => {}).finally(() => background.delete(over));
      return { exitCode: status, stdout: readStdout(), stderr: readStderr() };
    };
  }

  // So that `gate.resume` finds it.
  gate.guard(SHELL_TOOL.name, runnerFor({}), { shell: SHELL_TOOL.shell, schema });
  return async (args, callOptions = {}) => {
    const { unattended, wait } = callOptions;
    const run = runnerFor({ unattended, wait: wait === undefined ? undefined : toMilliseconds(wait, '`wait`') });
    const { outcome } = await internals.call({ ...SHELL_TOOL, schema, run }, args, {
      ...callOptions,
      workspace,
      sandbox: CONFINED,
    });
    return outcome as Outcome<ShellResult>;
  };
}
