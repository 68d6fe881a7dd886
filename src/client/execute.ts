import type { ToolError } from '../core/call.js';
import type { Result, Runner } from '../core/commands.js';
import { type ErrorCode, HoldpointError, messageOf, NotExecutedError, UncertainError } from '../core/errors.js';
import { copyJson } from '../core/json.js';
import { type Outcome, outcomeOf } from '../core/outcome.js';
import { stateAfter } from '../core/result.js';
import { warn } from '../display/warn.js';
import type { AgentCall } from '../protocol/agent-call.js';
import type { Queue } from '../protocol/queue.js';
import { lazyProperty } from '../util/lazy.js';
import { isName, nameProblem } from './checks.js';
import { keepRenewing, sendThroughOutage } from './lease.js';
import type { Tool, ToolContext } from './tool.js';

const unrecordedOutcomes = new WeakMap<Outcome, ErrorCode>();

/** The code of the error that kept this outcome out of the store, if one did. */
export const whyUnrecorded = (outcome: Outcome): ErrorCode | undefined => unrecordedOutcomes.get(outcome);

interface Execution {
  queue: Queue;
  call: AgentCall;
  run: NonNullable<Tool['run']>;
  reference?: Tool['reference'];
  relaysResults?: boolean;
  runner: Runner;
  /** When the claim was sent, by `performance.now()`. The lease began no earlier. */
  claimedAt: number;
  signal: AbortSignal | undefined;
}

function errorOf(thrown: unknown): ToolError {
  return { name: thrown instanceof Error ? String(thrown.name) : 'Error', message: messageOf(thrown).slice(0, 65_536) };
}

function resultOfThrow(thrown: unknown): Result {
  const kind =
    thrown instanceof NotExecutedError ? 'not_executed' : thrown instanceof UncertainError ? 'uncertain' : 'threw';
  return { kind, error: errorOf(thrown) };
}

function resultOfReturn(value: unknown, { relaysResults, call }: Execution): Result {
  if (value === undefined) return { kind: 'returned' };
  if (relaysResults && !call.request) return { kind: 'returned', unstored: 'it was passed on, and not kept' };
  const copied = copyJson(value, 'the result');
  return 'json' in copied
    ? { kind: 'returned', value: copied.json }
    : { kind: 'returned', unstored: `it was not stored, because ${copied.problem}` };
}

/** The tool has run, so a failure here must not pass for the tool's. */
function referenceIn(value: unknown, { reference, call }: Execution): { reference?: string } {
  try {
    const found = reference?.(value);
    if (found === undefined || found === null) return {};
    if (typeof found === 'number' || isName(found)) return { reference: String(found) };
    throw new Error(nameProblem('It'));
  } catch (error) {
    warn(`The \`reference\` of ${call.tool} failed, so the receipt has none`, error);
    return {};
  }
}

const withSignal = lazyProperty('signal');

/** The tool's context, and a function that releases it. Most tools never look at their signal, so it is made on demand. */
function contextFor({ queue, call, signal }: Execution): [ToolContext, release: () => void] {
  let toolSignal: AbortSignal | undefined;
  let unwatch: (() => void) | undefined;
  let released = false;

  function watchTurn(): AbortSignal {
    const turnEnded = new AbortController();
    if (call.turn !== undefined && !released) {
      unwatch = queue.watch(call.id, call.seq, async () => {
        const cause = (await queue.ask('progress', { id: call.id }).catch(() => null))?.call.lease?.abort;
        if (cause) turnEnded.abort(new DOMException(`The turn was ${cause}.`, 'AbortError'));
      });
    }
    return signal ? AbortSignal.any([signal, turnEnded.signal]) : turnEnded.signal;
  }

  const { id, callId, cwd } = call;
  const context = { id, callId, cwd, context: structuredClone(call.context), idempotencyKey: call.effect ?? id };
  return [
    withSignal(context, () => (toolSignal ??= watchTurn())),
    () => {
      released = true;
      unwatch?.();
    },
  ];
}

type AbandonCause = Extract<Result, { kind: 'abandoned' }>['cause'];

const MAX_LATE_RENEWALS = 10;

/** A process that was frozen after its claim must not start a call that a person may since have resolved as not run. */
async function whyNotStart({ queue, call, runner, claimedAt }: Execution): Promise<AbandonCause | undefined> {
  // The reply to a claim that had to be sent again can bring news of a stop.
  if (call.lease?.abort) return call.lease.abort;
  for (let heldAt = claimedAt, renewals = 0; performance.now() - heldAt > runner.leaseMs; ) {
    // A store that is slower than the lease could otherwise keep this going for ever.
    if (renewals++ === MAX_LATE_RENEWALS) return 'interrupted';
    heldAt = performance.now();
    const renewed = await queue.send('renew', { id: call.id, ...runner }).catch(() => undefined);
    if (renewed?.call.lease?.abort) return renewed.call.lease.abort;
    if (renewed?.call.state.status !== 'running') return 'interrupted';
  }
  return undefined;
}

async function perform(execution: Execution): Promise<{ result: Result; value?: unknown; thrown?: unknown }> {
  const { queue, call, run, runner, signal } = execution;
  const cause = (await whyNotStart(execution)) ?? (signal?.aborted ? 'aborted' : undefined);
  if (cause) return { result: { kind: 'abandoned', cause } };

  const stopRenewing = keepRenewing(runner.leaseMs, () => queue.send('renew', { id: call.id, ...runner }));
  const [context, release] = contextFor(execution);
  try {
    const value = await run(structuredClone(call.args), context);
    return { result: { ...resultOfReturn(value, execution), ...referenceIn(value, execution) }, value };
  } catch (thrown) {
    return { result: resultOfThrow(thrown), thrown };
  } finally {
    stopRenewing();
    release();
  }
}

async function report({ queue, call, runner }: Execution, result: Result): Promise<AgentCall | Error> {
  try {
    return (await sendThroughOutage(() => queue.send('finish', { id: call.id, holder: runner.holder, result }))).call;
  } catch (error) {
    return error as Error;
  }
}

/** Runs a claimed call and records how it ended. The caller hears what really happened even if that cannot be recorded. */
export async function execute(execution: Execution): Promise<{ outcome: Outcome; call: AgentCall }> {
  const { call } = execution;
  const { result, value, thrown } = await perform(execution);
  const reported = await report(execution, result);
  const unrecorded = reported instanceof Error;
  // Untrusted output may reach the model only once the session is marked.
  const withheld = unrecorded && call.ruling.untrustedOutput && call.turn !== undefined;

  let forCaller: Result = result.kind === 'returned' ? { kind: 'returned' } : result;
  if (withheld && forCaller.kind === 'returned')
    forCaller = { kind: 'returned', unstored: 'it is untrusted and was withheld' };
  if (withheld && 'error' in forCaller)
    forCaller = { ...forCaller, error: { name: 'Error', message: 'Its message was withheld.' } };

  const outcome = outcomeOf(call, stateAfter(call, forCaller), false);
  if (outcome.status === 'succeeded' && !withheld) outcome.value = value;
  if (outcome.status === 'failed' && !withheld) Object.defineProperty(outcome.error, 'cause', { value: thrown });
  if (unrecorded)
    outcome.message += ` This could not be recorded, so the call may show as unknown. ${reported.message}`;
  if (reported instanceof HoldpointError) unrecordedOutcomes.set(outcome, reported.code);
  return { outcome, call: unrecorded ? call : reported };
}
