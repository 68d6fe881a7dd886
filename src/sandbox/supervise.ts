import { join } from 'node:path';
import { SECOND } from '../core/duration.js';
import { messageOf } from '../core/errors.js';
import { masked } from '../display/masked.js';
import { shortId } from '../display/words.js';
import type { Queue } from '../protocol/queue.js';
import { beginChange } from '../undo/index.js';
import { sleep, startTimer, within } from '../util/timeout.js';
import { KILL_FILE, listCommand, unlistCommand } from './background.js';
import type { SandboxedCommand } from './command.js';
import type { Calls } from './doors/calls.js';
import { statOf } from './safe-files.js';
import type { Spares } from './set-aside/change.js';
import { isTimeToTidy, tidy } from './tidy.js';

/** How often git's state is copied across, and a stop is looked for. */
const TICK = SECOND / 4;

/** How long a command's end waits for an answer about a file that was set aside. After that it is asked in the background. */
const RESTORE_WAIT = 2 * SECOND;

/** A background process's files are looked at this often, unless that would take more than this share of the time. */
const REVIEW = { every: 2 * SECOND, share: 0.02 };

/** A changed file stays in place while the store is asked who wrote it. */
const STORE_WAIT = 5 * SECOND;

export interface Supervision {
  queue: Queue;
  calls: Calls;
  /** The shell call that the gate has allowed. */
  call: { id: string; namespace: string; session: string; turn?: string; command: string };
  store?: string;
  /** Aborts when the caller has gone, or its turn has ended. It does not reach a command that has already exited. */
  signal: AbortSignal;
  /** Aborts when background processes must end too. */
  closing?: AbortSignal;
  /** In milliseconds, from when the command starts. */
  timeout?: number;
}

export interface Exit {
  status: number;
  /** Where a shell ended. */
  cwd?: string;
  /** To be called once the caller has the status. Resolves when its background processes have ended, and its requests are settled. */
  cleanUp(): Promise<void>;
}

/** Whether the gate has lately let file tools make that change, which is then no work of this command's. */
function approvalsSince({ queue, call: { namespace } }: Supervision, workspace: string): Spares {
  let isLate = false;
  return async (change, since) => {
    if (isLate) return false;
    const { isFileToolsWork } = await import('./set-aside/file-tools.js');
    const answer = await within(STORE_WAIT, isFileToolsWork(queue, { namespace, workspace }, change, since));
    isLate = 'cut' in answer;
    return 'value' in answer && answer.value;
  };
}

/** Runs an allowed command: saves the workspace, follows it to its exit, and looks after what it leaves running. */
export async function supervise(command: SandboxedCommand, supervision: Supervision): Promise<Exit> {
  const { queue, calls, call, store, signal, closing, timeout = Number.POSITIVE_INFINITY } = supervision;
  const { directories, guard, say } = command;
  const { workspace, workspaceState, control } = directories;
  const report = (error: unknown) => say(messageOf(error));
  const ended = new AbortController();
  const unwanted = closing ? AbortSignal.any([closing, ended.signal]) : ended.signal;
  const requests: Promise<void>[] = [];
  const id = shortId(call.id);
  let listed = '';
  let lookingForStop: Promise<unknown> | undefined;

  async function save() {
    const change = await beginChange({ workspace, callId: call.id, session: call.session, turn: call.turn, store });
    if (change.notice) say(change.notice);
    signal.throwIfAborted();
    return change;
  }

  const { status: exiting, saved: change } = await command.start(save);

  async function obeyStop(): Promise<void> {
    const turn = call.turn === undefined ? null : await queue.ask('turn', { id: call.turn }).catch(() => null);
    if (!turn?.sessionStopped || ended.signal.aborted) return;
    say('The session was stopped, so its commands are ended.');
    ended.abort();
    command.killSession();
  }

  async function tick(): Promise<void> {
    const entry = {
      id,
      command: String(masked(call.command) ?? ''),
      session: call.session,
      ports: command.ports,
      supervisor: process.pid,
      control,
    };
    if (JSON.stringify(entry) !== listed) listCommand(workspaceState, entry);
    listed = JSON.stringify(entry);
    // Not awaited: a command must still be ended, and git kept in step, while the store is out of reach.
    lookingForStop ??= obeyStop()
      .catch(report)
      .finally(() => (lookingForStop = undefined));
    if (statOf(join(control, KILL_FILE)) || closing?.aborted) await command.end();
    await guard.privateCopy?.sync();
  }

  async function review(wait: number): Promise<void> {
    const setting = { calls, directories, versions: guard.versions, signal: unwanted, say };
    const files = await guard.review(approvalsSince(supervision, workspace));
    if (files.length === 0) return;
    const { askToRestore } = await import('./set-aside/ask.js');
    const asks = askToRestore(setting, files);
    requests.push(...asks.map(({ ended }) => ended));
    await Promise.all(asks.map(({ asked }) => asked));
    await Promise.race([Promise.all(requests), sleep(wait, { keepAlive: false })]);
  }

  const exited = new AbortController();
  const ticking = (async () => {
    for (await sleep(TICK, exited); !exited.signal.aborted; await sleep(TICK, exited)) await tick().catch(report);
  })();
  let ending: Promise<void> | undefined;
  const end = () => {
    ending = command.end();
  };
  if (signal.aborted) end();
  signal.addEventListener('abort', end);
  const cancelTimer = startTimer(timeout, () => {
    say(`The command was ended after ${timeout} ms.`);
    end();
  });
  const status = await exiting.finally(cancelTimer);
  signal.removeEventListener('abort', end);
  exited.abort();
  await Promise.all([ticking, ending]);

  // Asked before the review, so that whatever is written after that gets a second one.
  const isInBackground = command.hasProcesses;
  const cwd = await command.afterExit(status).catch(() => undefined);
  if (!isInBackground) await command.shut().catch(report);
  await review(RESTORE_WAIT).catch((error) => say(`The workspace could not be checked: ${messageOf(error)}`));
  await change.finish().catch(report);
  if (isInBackground) await tick().catch(report);

  async function linger(): Promise<void> {
    if (isInBackground) {
      for (let due = performance.now() + REVIEW.every; command.hasProcesses; await sleep(TICK)) {
        await tick().catch(report);
        if (performance.now() < due) continue;
        const began = performance.now();
        await review(0).catch(report);
        due = began + Math.max(REVIEW.every, (performance.now() - began) / REVIEW.share);
      }
      await command.shut().catch(report);
      await review(0).catch(report);
    }
    unlistCommand(workspaceState, id);
    await command.release();
  }
  const released = linger().catch(report);
  if (!isInBackground) await released;
  // This writes, so it comes before the caller is let go, who may then remove a temporary home.
  const tidies = isTimeToTidy();

  async function cleanUp(): Promise<void> {
    await released;
    await command.close().catch(report);
    await Promise.all(requests);
    if (tidies) tidy();
  }
  return { status, cwd, cleanUp };
}
