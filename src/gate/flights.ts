import type { Call } from '../core/call.js';
import { HoldpointError } from '../core/errors.js';
import type { Outcome } from '../core/outcome.js';
import { asItStands, Flight, tamperedOrThrow } from './flight.js';
import type { Called, GateInternals } from './internals.js';
import type { Consult } from './model-reviewer.js';
import type { Stage, Trace } from './observe/trace.js';
import type { Queue } from './queue.js';
import { submissionOf } from './submission.js';
import type { EntryOptions, Tool, WaitOptions } from './tool.js';

export interface GateSettings {
  namespace: string;
  workspace: string;
  leaseMs: number;
  /** Hears of each pending request that this gate makes or waits on. */
  onRequest?(call: Call): void;
  consult?: Consult;
  trace: Trace;
}

/** The calls that a gate has in the air. */
export class Flights implements GateInternals {
  readonly queue: Queue;
  readonly namespace: string;
  wrappedTool: GateInternals['wrappedTool'];
  readonly #settings: GateSettings;
  /** For each flight: when it is over or its tool has started, and when it is over. */
  readonly #active = new Map<Flight, { unheld: Promise<unknown>; over: Promise<unknown> }>();
  #closed = false;

  constructor(queue: Queue, settings: GateSettings) {
    this.queue = queue;
    this.namespace = settings.namespace;
    this.#settings = settings;
  }

  call(tool: Tool, args: unknown, options: EntryOptions = {}): Promise<Called> {
    return this.#fly('call', tool, options, async (flight) =>
      flight.call(await submissionOf(this.#settings, tool, args, options)),
    );
  }

  probe(tool: Tool, args: unknown, options: EntryOptions = {}): Promise<Called | undefined> {
    return this.#fly('probe', tool, options, async (flight) =>
      flight.probe(await submissionOf(this.#settings, tool, args, options)),
    );
  }

  /** Continues a stored call with the tool of its name. */
  async resume(id: string, tools: ReadonlyMap<string, Tool>, options: WaitOptions): Promise<Called> {
    try {
      const progress = await this.queue.ask('progress', { id });
      if (progress?.call.namespace !== this.namespace) {
        throw new HoldpointError('not_found', `There is no call "${id}" in the namespace "${this.namespace}".`);
      }
      const { call } = progress;
      const tool = tools.get(call.tool) ?? (await this.wrappedTool?.(call));
      if (!tool && (call.state.status === 'pending' || call.state.status === 'approved')) {
        throw new HoldpointError('tool_not_guarded', `Guard a tool named "${call.tool}" before resuming call ${id}.`);
      }
      return await this.#fly('call', tool ?? { name: call.tool }, options, (flight) => flight.follow(progress, true));
    } catch (error) {
      return tamperedOrThrow({ id }, error);
    }
  }

  async outcome(id: string): Promise<Outcome | undefined> {
    try {
      const progress = await this.queue.ask('progress', { id });
      return progress ? asItStands(progress.call, true).outcome : undefined;
    } catch (error) {
      return tamperedOrThrow({ id }, error).outcome;
    }
  }

  /** Sends waiters home. It does not wait for tools that are running, but the queue stays open until they have reported. */
  async close(beforeQueueCloses: () => Promise<void> | undefined): Promise<void> {
    this.#closed = true;
    for (const flight of this.#active.keys()) flight.caller.dismiss();
    await Promise.all([...this.#active.values()].map(({ unheld }) => unheld));
    await beforeQueueCloses();
    if (this.#active.size === 0) return this.queue.close();
    Promise.all([...this.#active.values()].map(({ over }) => over))
      .then(() => this.queue.close())
      .catch(() => {});
    await this.queue.flush();
  }

  async #fly<T extends Called | undefined>(
    stage: Stage,
    tool: Tool,
    options: EntryOptions,
    work: (flight: Flight) => Promise<T>,
  ): Promise<T> {
    if (this.#closed) throw new HoldpointError('closed', 'The gate is closed.');
    let unhold = () => {};
    const unheld = new Promise<void>((resolve) => {
      unhold = resolve;
    });
    const { leaseMs, onRequest, consult, trace } = this.#settings;
    const flight = new Flight({ queue: this.queue, leaseMs, onRequest, consult, trace, onRun: unhold }, tool, options);
    const traced = trace(
      stage,
      tool.name,
      () => work(flight),
      (called) => called,
    );
    const done = Promise.resolve(traced).finally(() => {
      flight.release();
      this.#active.delete(flight);
      unhold();
    });
    this.#active.set(flight, { unheld, over: done.catch(() => {}) });
    return done;
  }
}
