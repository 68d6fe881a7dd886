import { checkedFacts, isName, refuseMisspelt } from '../../client/checks.js';
import type { Gate } from '../../client/gate-types.js';
import { type CallResult, type GateInternals, internalsOf } from '../../client/internals.js';
import type { EntryOptions, Tool, WaitOptions } from '../../client/tool.js';
import { TOOL_SAFEGUARDS } from '../../client/tool.js';
import { ambientTurn } from '../../client/turn.js';
import { isOpen } from '../../core/call.js';
import { toMilliseconds } from '../../core/duration.js';
import { HoldpointError } from '../../core/errors.js';
import type { Outcome } from '../../core/outcome.js';
import type { AgentCall } from '../../protocol/agent-call.js';
import type { CallFilter } from '../../protocol/queue.js';
import type { CallView } from '../../protocol/views.js';
import { type Ending, endingOf, type Observed, pausedItself } from './ending.js';
import { type Execute, type FrameworkTool, gateTool, takesStored } from './gate-tool.js';
import { hasForm, jsonForm } from './json-form.js';
import type { AdapterOptions, ToolSettings } from './options.js';
import { resumableOn } from './resumable.js';

/** A tool call as a framework presents it. */
export interface ToolInvocation<Run> {
  tool: FrameworkTool;
  input: unknown;
  callId: string | undefined;
  /** Set where the history shows that `callId` was used in an earlier model step. */
  step?: string;
  run: Run;
  signal?: AbortSignal;
  /** The framework is continuing a call that it paused, perhaps in an earlier turn. */
  resumed?: boolean;
  /** The framework gives a repeated call a new id, so it finds its approval by its digest. */
  joins?: boolean;
  /** The sub-agent that makes the call, where the framework names it. */
  agent?: string;
  /** The framework's name for whichever agent makes the call. The `agent` option, which rules may match, comes first. */
  defaultAgent?: unknown;
}

type Options<Run> = AdapterOptions<Run> & { tools?: object };

export function unguardable(name: string, why: string): never {
  throw new HoldpointError('misuse', `The tool "${name}" cannot be guarded: ${why}. Leave it out of guardTools.`);
}

/** What all adapters do between a framework and the gate. Nothing that a framework says here authorises a call. */
export class Guard<Run> {
  /** Whether a call that needs an answer pauses the run. */
  readonly pauses: boolean;
  readonly #gate: GateInternals;
  readonly #options: Options<Run>;
  readonly #settings: Map<string, ToolSettings<unknown> | undefined>;
  // A stream that is read outside `turn.run` still belongs to the turn that its tools were made in.
  readonly #madeIn = ambientTurn();

  /** `names` are the tools that there are, if they are known. */
  constructor(gate: Gate, options: Options<Run>, names?: string[]) {
    this.#gate = internalsOf(gate);
    this.#options = options;
    this.#settings = new Map(Object.entries(options.tools ?? {}));
    this.pauses = options.wait !== undefined && toMilliseconds(options.wait, '`wait`') === 0;
    for (const [name, settings] of this.#settings) {
      refuseMisspelt(settings ?? {}, TOOL_SAFEGUARDS);
      checkedFacts(settings ?? {});
      if (names && !names.includes(name)) {
        throw new HoldpointError('misuse', `\`tools\` names "${name}", which is not one of: ${names.join(', ')}.`);
      }
    }
  }

  /** Lets `gate.resume` run the tool's approved calls with `execute`, outside any run of the framework. */
  offer(tool: FrameworkTool, execute: Execute): void {
    const { turn = this.#madeIn } = this.#options;
    const madeFor = typeof turn === 'object' ? String(turn?.id) : typeof turn === 'string' ? turn : undefined;
    resumableOn(this.#gate).add(madeFor, tool.name, async ({ args, original }) =>
      // An edit is checked at the claim. Any other call that does not fit keeps its approval for the framework.
      original || (await takesStored(tool, args)) ? this.#toolFor({ tool, input: undefined }, execute) : undefined,
    );
  }

  /** Takes a stored call to its outcome, outside any run of the framework. */
  async resume(call: AgentCall, tool: FrameworkTool, execute: Execute, options: WaitOptions): Promise<Outcome> {
    // A schema that changes its own output again has made these arguments already. The framework would pass them as they are.
    const input = call.original || (await takesStored(tool, call.args)) ? undefined : call.args;
    const tools = new Map([[tool.name, this.#toolFor({ tool, input }, execute)]]);
    return (await this.#gate.resume(call.id, tools, options)).outcome;
  }

  /**
   * Whether the run must pause before the call: because it waits for a person, or because the tool itself asks to.
   * Makes the request if one is needed, and never runs the tool.
   */
  async mustPause(invocation: ToolInvocation<Run>, toolAsks: boolean): Promise<boolean> {
    if (!toolAsks && !this.pauses) return false;
    const options = await this.#callOptions(invocation);
    const result = await this.#gate.probe(this.#toolFor(invocation), jsonForm(invocation.input), options);
    return toolAsks || result?.outcome.status === 'pending';
  }

  /** Takes the call to its outcome, and calls `execute` only if the gate lets it run now. */
  async run(invocation: ToolInvocation<Run>, execute: Execute): Promise<Ending> {
    let observed: Observed;
    const tool = this.#toolFor(invocation, async (input, call) => {
      try {
        const value = await execute(input, call);
        observed = { value };
        return value;
      } catch (thrown) {
        observed = { thrown };
        throw thrown;
      }
    });
    let result = await this.#call(invocation, tool);
    // One approval starts one execution, so a tool that paused itself goes on as another call.
    for (let round = 2; !observed && pausedItself(result.outcome); round++) {
      result = await this.#call({ ...invocation, callId: `${invocation.callId}:${round}` }, tool);
    }
    return endingOf(result, observed);
  }

  /** Takes the call to its outcome for a framework that runs the tool itself. */
  handOff(invocation: ToolInvocation<Run>): Promise<CallResult> {
    return this.#call(invocation, this.#toolFor(invocation));
  }

  /** For a framework that pauses from inside a tool. A tool that has paused itself owns what the run is resumed with. */
  shouldPauseFor(invocation: ToolInvocation<Run>, outcome: Outcome): boolean {
    return this.pauses && outcome.status === 'pending' && outcome.callId === invocation.callId;
  }

  /** The record of this very call: its own turn's (`ofStep` first), or else the newest from another turn of the session. */
  async stored(invocation: ToolInvocation<Run>, ofStep?: Pick<AgentCall, 'step'>): Promise<AgentCall | undefined> {
    const { tool, input, callId, run } = invocation;
    if (!callId) return undefined;
    const { agent } = this.#agentOf(invocation);
    const turn = await this.#turn(run);
    let ofOtherStep: AgentCall | undefined;
    let elsewhere: AgentCall | undefined;
    for (const { id } of await this.#inSession(run, { callId, newestFirst: true })) {
      const call = (await this.#gate.queue.ask('progress', { id }))?.call;
      if (call?.tool !== tool.name || !hasForm(input, (call.original ?? call).args)) continue;
      if (agent !== undefined && call.agent !== undefined && call.agent !== agent) continue;
      if (call.turn === turn && (!ofStep || call.step === ofStep.step)) return call;
      if (call.turn === turn) ofOtherStep ??= call;
      else elsewhere ??= call;
    }
    // A history that was shortened since the pause counts its steps differently.
    if (ofOtherStep) return ofOtherStep;
    if (!elsewhere || !isOpen(elsewhere) || turn === undefined) return elsewhere;
    // A turn that has ended may learn how a call ended, but it may not take up another turn's request.
    return (await this.#gate.queue.ask('turn', { id: turn }))?.ended ? undefined : elsewhere;
  }

  /** Cancels the open requests that the framework was told to reject. No reviewer said so, so it is not a denial. */
  async withdraw(run: Run, isRejected: (callId: string, tool: string) => boolean): Promise<void> {
    const detail = 'The framework was told to reject it.';
    for (const { id, callId, tool } of await this.#inSession(run, { status: ['pending', 'approved'] })) {
      if (callId && isRejected(callId, tool)) await this.#gate.queue.send('cancel', { id, cause: 'aborted', detail });
    }
  }

  async #call(invocation: ToolInvocation<Run>, tool: Tool): Promise<CallResult> {
    const args = jsonForm(invocation.input);
    const options = await this.#callOptions(invocation);
    // Made afresh, a paused call would miss its record in an earlier turn, and be asked about again where it is stale.
    const paused = invocation.resumed && (await this.stored(invocation, invocation));
    if (paused) return this.#gate.resume(paused.id, new Map([[tool.name, tool]]), options);
    return this.#gate.call(tool, args, options);
  }

  async #inSession(run: Run, filter: CallFilter): Promise<CallView[]> {
    const { queue, namespace } = this.#gate;
    const turn = await this.#turn(run);
    const session = turn === undefined ? undefined : (await queue.ask('turn', { id: turn }))?.session;
    if (turn !== undefined && session === undefined) return [];
    return (await queue.ask('calls', { ...filter, namespace, session })).filter((view) => view.session === session);
  }

  #toolFor({ tool, input }: Pick<ToolInvocation<Run>, 'tool' | 'input'>, run?: Execute): Tool {
    return gateTool(tool, this.#settings.get(tool.name) ?? {}, input, run);
  }

  async #turn(run: Run): Promise<string | undefined> {
    const { turn: given } = this.#options;
    if (given === undefined) return ambientTurn() ?? this.#madeIn;
    const turn = typeof given === 'function' ? await given(run) : given;
    const id = typeof turn === 'string' ? turn : turn?.id;
    // Without its turn, a call would be out of the reach of a stop.
    if (typeof id !== 'string') throw new HoldpointError('misuse', '`turn` gave no turn, so the call did not run.');
    return id;
  }

  #agentOf({
    agent = this.#options.agent,
    defaultAgent,
  }: ToolInvocation<Run>): Pick<EntryOptions, 'agent' | 'perAgent'> {
    return agent === undefined && isName(defaultAgent) ? { agent: defaultAgent, perAgent: true } : { agent };
  }

  async #callOptions(invocation: ToolInvocation<Run>): Promise<EntryOptions> {
    const { tool, input, run, step, signal, joins } = invocation;
    // Some providers give every call an empty id.
    const callId = invocation.callId || undefined;
    const { cwd, unattended, continues, wait, onWait, heartbeat, context, explanation } = this.#options;
    return {
      ...this.#agentOf(invocation),
      ...{ cwd, unattended, continues, wait, onWait, heartbeat, callId, step, signal, joins },
      turn: await this.#turn(run),
      context: typeof context === 'function' ? await context(run) : context,
      explanation: typeof explanation === 'function' ? await explanation(run, { tool: tool.name, input }) : explanation,
      ownsRequest: true,
    };
  }
}

/** For a framework that keeps its tools by name. */
export function guardByName<Run, Tools extends Record<string, object>>(
  gate: Gate,
  tools: Tools,
  options: Options<Run>,
  wrap: (guard: Guard<Run>, name: string, tool: object) => object,
): Tools {
  const guard = new Guard(gate, options, Object.keys(tools));
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, wrap(guard, name, tool)])) as Tools;
}
