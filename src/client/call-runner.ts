import { isOpen, wasDeniedByModel } from '../core/call.js';
import type { Claim, Runner, Submit, Submitted } from '../core/commands.js';
import { HoldpointError } from '../core/errors.js';
import { staleOutcome } from '../core/outcome.js';
import type { AgentCall, AgentProgress, Sent } from '../protocol/agent-call.js';
import { newId } from '../util/ids.js';
import type { CallScope } from './call-scope.js';
import { Caller } from './caller.js';
import { execute } from './execute.js';
import type { CallResult } from './internals.js';
import { storedResult, tamperedOrThrow } from './outcome.js';
import { readForClaim, readForRequest } from './prepare.js';
import { reconciledResult } from './reconcile.js';
import type { EntryOptions, Tool } from './tool.js';
import { Waiter } from './waiter.js';

/** What all of a gate's runners share. */
export interface RunnerDeps extends Pick<CallScope, 'queue' | 'leaseMs' | 'trace'> {
  /** Called just before a tool starts. */
  onRun(runner: CallRunner): void;
  /** Called with a pending request that a runner has made or waits on, perhaps more than once. */
  onRequest?(call: AgentCall): void;
  /** Puts a new request to the model reviewer, and gives the call as it then stands. */
  review?(scope: CallScope, made: AgentProgress): Promise<AgentProgress>;
}

/** Takes one call, for one caller, through its stages: submit, wait, claim and run. */
export class CallRunner {
  readonly caller: Caller;
  readonly #deps: RunnerDeps;
  readonly #scope: CallScope;
  readonly #waiter: Waiter;
  readonly #runner: Runner;
  readonly #claimant: Pick<Claim, 'hostCallId' | 'agent'>;
  #ownsRequest: boolean;
  #claimedAt = 0;

  constructor(deps: RunnerDeps, tool: Tool, options: EntryOptions) {
    const { queue, leaseMs, trace } = deps;
    this.caller = new Caller(options);
    this.#deps = deps;
    this.#scope = { queue, leaseMs, trace, tool, caller: this.caller };
    this.#waiter = new Waiter(this.#scope, (call) => this.#announce(call));
    this.#runner = { holder: newId(), leaseMs, handOff: !tool.run };
    this.#claimant = { hostCallId: options.callId, agent: options.agent };
    this.#ownsRequest = options.ownsRequest ?? false;
  }

  /** Submits a new call and follows it to its outcome. */
  async call(input: Submit): Promise<CallResult> {
    const reply = await this.#submit(input, this.#runner);
    if (!('call' in reply)) return unrecorded(input, reply);
    this.#ownsRequest ||= reply.created;
    // Not awaited here, which would keep the input in memory for the whole wait.
    if (!wasDeniedByModel(reply.call)) return this.follow(reply, !reply.created);
    const result = await this.follow(reply, !reply.created);
    // A retry that found a turned-down request has an id of its own, and its result must carry that.
    result.outcome.callId = input.callId;
    return result;
  }

  /** Makes the request if one is needed, and goes no further. */
  async probe(input: Submit): Promise<CallResult | undefined> {
    const reply = await this.#submit(input);
    if ('ready' in reply) return undefined;
    if (!('call' in reply)) return unrecorded(input, reply);
    const { call, created } = reply;
    return call.state.status === 'approved' ? undefined : storedResult(call, !created && !isOpen(call));
  }

  /** Waits for a stored call, and runs it if this caller wins the claim. */
  async follow(first: AgentProgress, existed: boolean): Promise<CallResult> {
    const { queue, tool, caller, trace } = this.#scope;
    let progress = first;
    try {
      for (;;) {
        const { call } = progress;
        const { status } = call.state;
        if (call.lease?.holder === this.#runner.holder) return await this.#run(call);
        if (!isOpen(call) && status !== 'running') {
          const replayed = (existed && progress === first) || call.lease !== undefined;
          return await reconciledResult(this.#scope, call, replayed);
        }
        if (caller.aborted && this.#ownsRequest && isOpen(call)) {
          progress = await queue.send('cancel', { id: call.id, cause: 'aborted' });
        } else if (caller.hasLeft) {
          return storedResult(call, false);
        } else if (status === 'approved') {
          const claimed = await this.#claim(call);
          const stale = claimed?.call.state.status === 'approved' && claimed.call.request?.stale;
          if (stale) return { outcome: staleOutcome(call, stale), call: claimed.call, handedOff: false };
          if (claimed) this.#announce(claimed.call);
          progress = claimed ?? progress;
        } else if (this.#waiter.shouldWait(call)) {
          const wait = this.#waiter.untilChanged.bind(this.#waiter, progress);
          progress = await (status === 'pending' ? trace('wait', tool.name, wait) : wait());
        } else {
          return storedResult(call, false);
        }
      }
    } catch (error) {
      return tamperedOrThrow(progress.call, error);
    }
  }

  release(): void {
    this.#waiter.stop();
    this.caller.release();
  }

  #announce(call: AgentCall): void {
    if (call.state.status === 'pending') this.#deps.onRequest?.(call);
  }

  async #submit(input: Submit, runner?: Runner): Promise<Sent<Submitted>> {
    const { queue, tool, caller } = this.#scope;
    this.#claimedAt = performance.now();
    const reply = await queue.send('submit', { ...input, runner, aborted: caller.aborted });
    if ('call' in reply && reply.created) {
      // The model reviewer goes first, so that nobody is prompted for a request that it allows.
      const progress = this.#deps.review ? await this.#deps.review(this.#scope, reply) : reply;
      this.#announce(progress.call);
      return { ...reply, ...progress };
    }
    if (!('needs' in reply)) return reply;
    const read = await caller.unlessLeft(readForRequest(tool, input));
    if (!read && !caller.aborted) throw new HoldpointError('closed', 'The gate closed before the call was made.');
    return this.#submit({ ...input, ...read?.value }, runner);
  }

  /** `undefined` if the caller left before the claim was sent. */
  async #claim(call: AgentCall): Promise<AgentProgress | undefined> {
    const { queue, tool, caller } = this.#scope;
    const read = await caller.unlessLeft(readForClaim(tool, call));
    if (!read) return undefined;
    this.#claimedAt = performance.now();
    const { id, digest } = call;
    return queue.send('claim', { id, digest, runner: this.#runner, ...this.#claimant, ...read.value });
  }

  async #run(call: AgentCall): Promise<CallResult> {
    const { queue, tool, caller, trace } = this.#scope;
    const { name, run: untraced } = tool;
    this.#waiter.stop();
    if (!untraced) return { ...storedResult(call, false), handedOff: call.state.status === 'handed_off' };
    this.#deps.onRun(this);
    const run: typeof untraced = (args, context) => trace('run', name, () => untraced(args, context));
    const execution = { queue, call, run, runner: this.#runner, claimedAt: this.#claimedAt, signal: caller.signal };
    return {
      ...(await execute({ ...execution, reference: tool.reference, relaysResults: tool.relaysResults })),
      handedOff: false,
    };
  }
}

/** A call whose precondition could not be read never becomes a request, so it has no record. */
function unrecorded({ callId, context }: Submit, reply: Sent<Submitted>): CallResult {
  const detail = 'unavailable' in reply ? reply.unavailable : undefined;
  return {
    outcome: staleOutcome({ id: newId(), callId, context }, 'precondition_unavailable', detail),
    handedOff: false,
  };
}
