import { isOpen } from '../core/call.js';
import { HoldpointError } from '../core/errors.js';
import type { Outcome } from '../core/outcome.js';
import type { Queue } from '../protocol/queue.js';
import { Alarm } from '../util/alarm.js';
import { CallRunner, type RunnerDeps } from './call-runner.js';
import type { CallResult, GateInternals } from './internals.js';
import type { Stage } from './observe/trace.js';
import { storedResult, tamperedOrThrow } from './outcome.js';
import { ReadySessions } from './ready/sessions.js';
import { submissionOf } from './submission.js';
import type { EntryOptions, Tool, WaitOptions } from './tool.js';

export interface GateSettings extends Omit<RunnerDeps, 'queue' | 'onRun'> {
  namespace: string;
  workspace: string;
  store?: string;
}

/** Starts a gate's calls, and keeps track of them so that the gate can close. */
export class ActiveCalls implements GateInternals {
  readonly queue: Queue;
  readonly namespace: string;
  readonly ready: ReadySessions;
  readonly workspace: string;
  readonly store: string | undefined;
  readonly beforeClose: GateInternals['beforeClose'] = [];
  wrappedTool: GateInternals['wrappedTool'];
  readonly #deps: RunnerDeps & GateSettings;
  /** The runners whose tools have not started, and those whose tools have. */
  readonly #waiting = new Set<CallRunner>();
  readonly #running = new Set<CallRunner>();
  readonly #handlers = new Set<Promise<unknown>>();
  readonly #changed = new Alarm();
  #closed = false;

  constructor(queue: Queue, settings: GateSettings) {
    this.queue = queue;
    this.namespace = settings.namespace;
    this.workspace = settings.workspace;
    this.store = settings.store;
    const onRun = (runner: CallRunner) => {
      this.#waiting.delete(runner);
      this.#running.add(runner);
      this.#changed.ring();
    };
    this.#deps = { ...settings, queue, onRun };
    this.ready = new ReadySessions(queue, settings, (handler) => {
      this.#handlers.add(handler);
      void handler.finally(() => this.#handlers.delete(handler));
    });
  }

  call(tool: Tool, args: unknown, options: EntryOptions = {}): Promise<CallResult> {
    return this.#withRunner('call', tool, options, (runner) =>
      submissionOf(this.#deps, tool, args, options).then((input) => runner.call(input)),
    );
  }

  probe(tool: Tool, args: unknown, options: EntryOptions = {}): Promise<CallResult | undefined> {
    return this.#withRunner('probe', tool, options, (runner) =>
      submissionOf(this.#deps, tool, args, options).then((input) => runner.probe(input)),
    );
  }

  /** Continues a stored call with the tool of its name. */
  async resume(id: string, tools: ReadonlyMap<string, Tool>, options: WaitOptions): Promise<CallResult> {
    try {
      const progress = await this.queue.ask('progress', { id });
      if (progress?.call.namespace !== this.namespace) {
        throw new HoldpointError('not_found', `There is no call "${id}" in the namespace "${this.namespace}".`);
      }
      const { call } = progress;
      const tool = tools.get(call.tool) ?? (await this.wrappedTool?.(call));
      if (!tool && isOpen(call)) {
        throw new HoldpointError('tool_not_guarded', `Guard a tool named "${call.tool}" before resuming call ${id}.`);
      }
      return await this.#withRunner('call', tool ?? { name: call.tool }, options, (runner) =>
        runner.follow(progress, true),
      );
    } catch (error) {
      return tamperedOrThrow({ id }, error);
    }
  }

  async outcome(id: string): Promise<Outcome | undefined> {
    try {
      const progress = await this.queue.ask('progress', { id });
      return progress ? storedResult(progress.call, true).outcome : undefined;
    } catch (error) {
      return tamperedOrThrow({ id }, error).outcome;
    }
  }

  /** Resolves waiting calls as `pending`. Running tools and handlers are not awaited, but the queue stays open for their reports. */
  async close(beforeQueueCloses: () => Promise<void> | undefined): Promise<void> {
    this.#closed = true;
    this.ready.close();
    for (const runner of [...this.#waiting, ...this.#running]) runner.caller.onGateClose();
    await this.#untilEmpty(this.#waiting);
    for (const work of this.beforeClose) await work();
    await beforeQueueCloses();
    if (this.#running.size + this.#handlers.size === 0) return this.queue.close();
    Promise.all([this.#untilEmpty(this.#running), ...this.#handlers])
      .then(() => this.queue.close())
      .catch(() => {});
    await this.queue.flush();
  }

  async #untilEmpty(runners: Set<CallRunner>): Promise<void> {
    while (runners.size > 0) await this.#changed.sleep(Infinity, { keepAlive: false });
  }

  async #withRunner<T extends CallResult | undefined>(
    stage: Stage,
    tool: Tool,
    options: EntryOptions,
    work: (runner: CallRunner) => Promise<T>,
  ): Promise<T> {
    if (this.#closed) throw new HoldpointError('closed', 'The gate is closed.');
    const runner = new CallRunner(this.#deps, tool, options);
    this.#waiting.add(runner);
    try {
      return await this.#deps.trace(stage, tool.name, () => work(runner), itself);
    } finally {
      runner.release();
      this.#waiting.delete(runner);
      this.#running.delete(runner);
      this.#changed.ring();
    }
  }
}

const itself = <T>(value: T) => value;
