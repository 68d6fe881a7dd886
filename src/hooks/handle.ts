import { resolve } from 'node:path';
import { internalsOf } from '../client/internals.js';
import type { Tool } from '../client/tool.js';
import { isHoldpointError, messageOf } from '../core/errors.js';
import { canonical, type Json, type JsonObject } from '../core/json.js';
import { openQueue } from '../gate/open-queue.js';
import type { AfterTool, BeforeTool, HookEvent, HostSession, Reply } from '../hosts/event.js';
import type { Host } from '../hosts/host.js';
import { isEditable } from '../hosts/tools/edits.js';
import { previewsOfPatch } from '../hosts/tools/patch.js';
import type { Queue } from '../protocol/queue.js';
import { createWaitingGate } from '../waiting/waiting-gate.js';
import { confine, unwrapped } from './confine.js';
import { timeToWait } from './limits.js';
import type { OwnRulesSetting } from './own-rules.js';
import { noteOn, replyTo } from './replies.js';
import { saveAfter, saveAtEndOfTurn, saveBefore } from './snapshots.js';
import { type Translation, translate } from './translate.js';

export interface HookSettings extends OwnRulesSetting {
  host: Host;
  /** The event as the host sent it. */
  payload: JsonObject;
  namespace: string;
  wait: number;
  /** Leaves an ask to the host's own prompt, where it has one. */
  hostPrompt: boolean;
  signal: AbortSignal;
  /** Given a line for the user when the call begins to wait. */
  onPending?(notice: string): void;
}

const MAX_ERROR_LENGTH = 2000;

async function using<Open extends { close(): Promise<void> }>(opened: Open, work: (opened: Open) => Promise<Reply>) {
  try {
    return await work(opened);
  } finally {
    await opened.close();
  }
}

function sessionOf({ namespace }: HookSettings, { session, workspace, cwd }: HostSession) {
  return { namespace, session, workspace: resolve(workspace ?? cwd ?? '.') };
}

/** An agent may work with no prompt seen, as after a wake-up. Only a person's prompt lifts a reviewer's stop. */
function currentTurn(queue: Queue, settings: HookSettings, place: HostSession) {
  return queue.send('beginTurn', { ...sessionOf(settings, place), keepLive: true, keepStopped: true });
}

/** Rejects an edit that the host cannot be given exactly, before the approval is spent. */
function editSchema({ args, inputFor }: Translation): Tool['schema'] {
  function validate(value: unknown) {
    try {
      if (canonical(value as Json) !== canonical(args)) inputFor(value as Json);
      return { value: value as Json };
    } catch (error) {
      return { issues: [{ message: messageOf(error).replace(/\.$/, '') }] };
    }
  }
  return { '~standard': { version: 1, vendor: 'holdpoint', validate } };
}

async function toolOf(host: Host, event: BeforeTool, translation: Translation, cwd: string): Promise<Tool> {
  const { name, args, facts, changes } = translation;
  return {
    name,
    ...facts,
    ...(changes.length > 0 && (await import('../file-tools/fresh-file.js')).freshFiles(changes, cwd)),
    ...(name === 'patch' && { preview: () => previewsOfPatch(args.patch as string) }),
    schema: editSchema(translation),
    editable: isEditable(event.edits ?? 'replaces', event.input),
    host: host.title,
  };
}

async function beforeTool(settings: HookSettings, event: BeforeTool): Promise<Reply> {
  const { host, store, policy, namespace, wait, signal, onPending } = settings;
  const asSent = translate(host, event);
  if (!asSent) return { kind: 'abstain' };
  return using(await createWaitingGate({ store, policy, namespace, onPending }), async (gate) => {
    const { queue } = internalsOf(gate);
    const turn = await currentTurn(queue, settings, event);
    // Never the event's `cwd` alone, which follows the agent wherever it goes.
    const workspace = resolve(event.workspace ?? turn.workspace ?? '.');
    const { facts: sandbox, input, wrap } = await confine(settings, queue, event, asSent, workspace);
    const translation = (input && translate(host, { ...event, input })) ?? asSent;
    const cwd = resolve(workspace, event.cwd ?? '.', translation.directory ?? '.');
    const { callId, agent, otherNames } = event;
    // The host's own prompt would go on to run the input that the agent gave.
    const hostAsks = settings.hostPrompt && event.canAsk && !wrap && !input;
    const options = { turn, callId, joins: true, cwd, workspace, agent, otherNames, wait, hostAsks, sandbox, signal };
    const tool = await toolOf(host, event, translation, cwd);
    const called = await internalsOf(gate).call(tool, translation.args, options);
    const reply = replyTo(called, translation);
    if (!called.call || reply.kind === 'deny') return reply;
    // A wrapped command saves the workspace itself, when it starts.
    if (wrap) return wrap(reply, called.call);
    const notice = await saveBefore(called.call, store);
    return input && reply.kind === 'allow' ? { kind: 'edit', input, notice } : { ...reply, notice };
  });
}

async function afterTool(settings: HookSettings, event: AfterTool): Promise<Reply> {
  const translation = translate(settings.host, event);
  if (!translation) return { kind: 'done' };
  const { name: tool, args, facts, directory } = translation;
  const cwd = directory && resolve(event.workspace ?? '.', event.cwd ?? '.', directory);
  const { session, callId: hostCallId } = event;
  const error = event.error ? { name: 'Error', message: event.error.slice(0, MAX_ERROR_LENGTH) } : undefined;
  return using(await openQueue(settings), async (queue) => {
    const { namespace } = settings;
    const { settled } = await queue.send('report', { namespace, session, hostCallId, tool, args, cwd, error });
    if (settled) {
      const call = (await queue.ask('progress', { id: settled }))?.call;
      if (call) await saveAfter(call);
      return noteOn(call);
    }
    if (facts.output === 'untrusted' && !error) {
      // The model has the content, however the call got past.
      await queue.send('mark', { turn: (await currentTurn(queue, settings, event)).id, source: tool });
    }
    return { kind: 'done' };
  });
}

/** Only a call to a tool loads the policy, so a broken one keeps no turn from ending. */
async function handleOnce(settings: HookSettings, event: HookEvent): Promise<Reply> {
  switch (event.kind) {
    case 'before':
      return beforeTool(settings, event);
    case 'after':
      return afterTool(settings, unwrapped(event));
    case 'prompt':
      return using(await openQueue(settings), async (queue) => {
        await queue.send('beginTurn', sessionOf(settings, event));
        return { kind: 'begun' };
      });
    case 'stop':
      return using(await openQueue(settings), async (queue) => {
        const turn = event.mayRetry ? await currentTurn(queue, settings, event) : undefined;
        await queue.send('stop', { namespace: settings.namespace, session: event.session, turnOnly: true });
        await saveAtEndOfTurn(sessionOf(settings, event).workspace);
        // Asked last, since a person may have stopped the session meanwhile.
        const isStopped = turn && (await queue.ask('turn', { id: turn.id }))?.sessionStopped;
        return isStopped ? { kind: 'done', halts: true } : { kind: 'done' };
      });
    case 'other':
      return { kind: 'done' };
  }
}

/** Acts on one event. A store that is locked has changed nothing, so it is tried again while there is time. */
export async function handle(settings: HookSettings, event: HookEvent): Promise<Reply> {
  for (;;) {
    try {
      return await handleOnce({ ...settings, wait: Math.max(0, settings.wait - performance.now()) }, event);
    } catch (error) {
      const hasTime = performance.now() < timeToWait(event.kind, settings.wait) && !settings.signal.aborted;
      if (!hasTime || !isHoldpointError(error, 'store_locked')) throw error;
    }
  }
}
