import type { CallResult, GateInternals } from '../../client/internals.js';
import type { Tool } from '../../client/tool.js';
import { SECOND } from '../../core/duration.js';
import { NotExecutedError } from '../../core/errors.js';
import type { Outcome } from '../../core/outcome.js';
import type { SandboxFacts } from '../../core/sandbox.js';
import { shortId } from '../../display/words.js';

/** How often a waiting call checks that it is still wanted. */
const SLICE = SECOND / 2;

export interface CallsOptions {
  gate: GateInternals;
  workspace: string;
  /** The turn in which a call made now belongs. A background process outlives the turn that started it. */
  turn(): Promise<string | undefined>;
  agent?: string;
  unattended?: boolean;
  /** How long a request may wait for a person, in milliseconds. */
  wait(): number;
}

export interface Asking {
  sandbox: SandboxFacts;
  cwd?: string;
  /** Aborts when nobody is left to take the result. */
  signal: AbortSignal;
  wait?: number;
  onPending?(id: string): void;
}

/** Makes a command's calls of the gate. */
export class Calls {
  readonly #options: CallsOptions;

  constructor(options: CallsOptions) {
    this.#options = options;
  }

  get store(): string | undefined {
    return this.#options.gate.store;
  }

  /** When the wait ends the request stays open, and the same call made again finds it. */
  async make(tool: Required<Pick<Tool, 'run'>> & Tool, args: unknown, asking: Asking): Promise<CallResult> {
    const { gate, workspace, agent, unattended } = this.#options;
    const { sandbox, cwd, signal, wait = this.#options.wait() } = asking;
    const deadline = performance.now() + wait;
    const run: Tool['run'] = (...parameters) => {
      if (signal.aborted) throw new NotExecutedError('The command that wanted it has ended.');
      return tool.run(...parameters);
    };
    const guarded = { ...tool, run, editable: false };
    const turn = await this.#options.turn();
    let result = await gate.call(guarded, args, {
      turn,
      agent,
      unattended,
      workspace,
      cwd,
      sandbox,
      joins: true,
      wait: 0,
    });
    const { id } = result.outcome;
    if (result.outcome.status === 'pending') asking.onPending?.(id);
    while (result.outcome.status === 'pending' && !signal.aborted && performance.now() < deadline) {
      const slice = Math.ceil(Math.min(SLICE, deadline - performance.now()));
      result = await gate.resume(id, new Map([[tool.name, guarded]]), { wait: Math.max(slice, 0) });
    }
    return result;
  }

  /** Whether the policy took that call for one that only reads. */
  async onlyReads(id: string): Promise<boolean> {
    const call = (await this.#options.gate.queue.ask('progress', { id }))?.call;
    return (
      call?.lease?.basis === 'rule' &&
      (call.ruling.effects?.every((effect) => effect === 'read' || effect === 'network') ?? false)
    );
  }
}

export const waitingNotice = (what: string, id: string): string =>
  `${what} needs a person's approval. Request ${shortId(id)} is waiting in \`holdpoint watch\`.`;

/** Why a call did not run, for the agent. */
export function refusalNotice(what: string, outcome: Outcome): string {
  if (outcome.status !== 'pending') return `${what}: ${outcome.message}`;
  return (
    `${what} has not happened: request ${shortId(outcome.id)} is still pending a person's approval. Nobody denied it. ` +
    'Repeat the command to go on waiting. Do not work around it.'
  );
}
