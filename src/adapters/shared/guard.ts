import { type Call, isOpen } from '../../core/call.js';
import { toMilliseconds } from '../../core/duration.js';
import { HoldpointError } from '../../core/errors.js';
import { checkedFacts } from '../../gate/checks.js';
import type { Gate } from '../../gate/gate-types.js';
import { type Called, type GateInternals, internalsOf } from '../../gate/internals.js';
import type { EntryOptions, Tool } from '../../gate/tool.js';
import { ambientTurn } from '../../gate/turn.js';
import { type Ending, endingOf, type Seen } from './ending.js';
import { type FrameworkTool, gateTool } from './gate-tool.js';
import { hasForm, jsonForm } from './json-form.js';
import type { AdapterOptions, ToolSettings } from './options.js';

/** A tool call as a framework presents it. */
export interface Attempt<Run> {
  tool: FrameworkTool;
  input: unknown;
  callId: string | undefined;
  run: Run;
  signal?: AbortSignal;
  /** The framework is continuing a call that it paused, perhaps in an earlier turn. */
  resumed?: boolean;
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
      checkedFacts(settings ?? {});
      if (names && !names.includes(name)) {
        throw new HoldpointError('misuse', `\`tools\` names "${name}", which is not one of: ${names.join(', ')}.`);
      }
    }
  }

  /** Makes the request if the call needs one, and returns its id while it waits for a person. Never runs the tool. */
  async hold(attempt: Attempt<Run>): Promise<string | undefined> {
    const options = await this.#callOptions(attempt);
    const called = await this.#gate.probe(this.#toolFor(attempt), jsonForm(attempt.input), options);
    return called?.outcome.status === 'pending' ? called.outcome.id : undefined;
  }

  /** Sees the call through, and calls `execute` only if the gate lets it run now. */
  async run(attempt: Attempt<Run>, execute: (input: unknown, signal: AbortSignal) => unknown): Promise<Ending> {
    let seen: Seen;
    const tool = this.#toolFor(attempt, async (input, signal) => {
      try {
        const value = await execute(input, signal);
        seen = { value };
        return value;
      } catch (thrown) {
        seen = { thrown };
        throw thrown;
      }
    });
    const called = await this.#call(attempt, tool);
    return endingOf(called, seen);
  }

  /** Sees the call through for a framework that runs the tool itself. */
  handOff(attempt: Attempt<Run>): Promise<Called> {
    return this.#call(attempt, this.#toolFor(attempt));
  }

  /** Cancels the open requests of calls that the framework has turned down. It is not a person's no, so not a denial. */
  async withdraw(run: Run, callId: string): Promise<void> {
    const detail = 'The framework was told to reject it.';
    for (const call of await this.#stored(await this.#turn(run), callId)) {
      if (isOpen(call)) await this.#gate.queue.send('cancel', { id: call.id, cause: 'aborted', detail });
    }
  }

  async #call(attempt: Attempt<Run>, tool: Tool): Promise<Called> {
    const args = jsonForm(attempt.input);
    const options = await this.#callOptions(attempt);
    // Made afresh, a paused call would miss its record in an earlier turn, and be asked about again where it is stale.
    const stored = attempt.resumed && attempt.callId ? await this.#stored(options.turn, attempt.callId) : [];
    const paused = stored.find((call) => call.tool === tool.name && hasForm(args, (call.original ?? call).args));
    if (paused) return this.#gate.resume(paused.id, new Map([[tool.name, tool]]), options);
    return this.#gate.call(tool, args, options);
  }

  /** The calls that have this id in the turn's session, newest first. */
  async #stored(turn: string | undefined, callId: string): Promise<Call[]> {
    const { queue, namespace } = this.#gate;
    const session = turn === undefined ? undefined : (await queue.ask('turn', { id: turn }))?.session;
    if (turn !== undefined && session === undefined) return [];
    const views = await queue.ask('calls', { namespace, session, callId, newestFirst: true });
    const own = views.filter((view) => view.session === session);
    const records = await Promise.all(own.map(({ id }) => queue.ask('progress', { id })));
    return records.flatMap((record) => record?.call ?? []);
  }

  #toolFor({ tool, input }: Attempt<Run>, run?: Parameters<typeof gateTool>[3]): Tool {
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

  async #callOptions({ run, callId, signal }: Attempt<Run>): Promise<EntryOptions & { turn: string | undefined }> {
    const { agent, cwd, unattended, wait, onWait, heartbeat, context } = this.#options;
    return {
      ...{ agent, cwd, unattended, wait, onWait, heartbeat, callId, signal },
      turn: await this.#turn(run),
      context: typeof context === 'function' ? await context(run) : context,
      ownsRequest: true,
    };
  }
}
