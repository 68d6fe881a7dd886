import { messageOf } from '../../core/errors.js';
import { DOOR_TOOLS } from '../../policy/doors/tools.js';
import { type Address, nameOf } from './address.js';
import { refusalNotice, waitingNotice } from './calls.js';
import type { DoorContext } from './context.js';
import { isOpenedInside } from './published.js';
import { registryTest } from './registries.js';

export interface Decision {
  /** Why there is to be no connection. */
  refusal?: string;
  registry?: boolean;
}

/** Decides on a command's connections, with one call of `connect` for each address. */
export class Connections {
  readonly #context: DoorContext;
  readonly #signal: AbortSignal;
  readonly #decisions = new Map<string, Promise<Decision>>();
  readonly #publishable = new Map<number, Promise<boolean>>();
  readonly #isRegistry: (address: Address) => Promise<boolean>;

  constructor(context: DoorContext, signal: AbortSignal) {
    this.#context = context;
    this.#signal = signal;
    this.#isRegistry = registryTest(context.programs);
  }

  async decide(address: Address): Promise<Decision> {
    if (address.host === 'localhost' && isOpenedInside(this.#context.directories.workspaceState, address.port))
      return {};
    const name = nameOf(address);
    const decision = this.#decisions.get(name) ?? this.#ask(address, name);
    this.#decisions.set(name, decision);
    return decision;
  }

  /** Whether a port that the command has opened may appear on the machine. If not, the command is told once. */
  mayPublish(port: number): Promise<boolean> {
    const answer = this.#publishable.get(port) ?? this.#isUnreserved(port);
    this.#publishable.set(port, answer);
    return answer;
  }

  /** Resolves when no call is under way. */
  async settled(): Promise<void> {
    await Promise.all(this.#decisions.values());
  }

  async #isUnreserved(port: number): Promise<boolean> {
    const { calls, settings, say } = this.#context;
    const remotes = settings.remotes.flatMap(({ urls }) => urls);
    const named = { store: calls.store, remotes, proxies: settings.proxies };
    const use = await (await import('./reserved.js')).reservedFor(port, named);
    if (use) say(`Port ${port} is kept for ${use}, so only this command can reach its server there.`);
    return !use;
  }

  async #ask(address: Address, name: string): Promise<Decision> {
    const { calls, say } = this.#context;
    const what = `A connection to ${name}`;
    let refusal: string;
    try {
      const registry = await this.#isRegistry(address);
      const { outcome } = await calls.make({ name: 'connect', ...DOOR_TOOLS.connect, run() {} }, address, {
        sandbox: { kind: 'connect', registry },
        signal: this.#signal,
        onPending: (id) => say(waitingNotice(what, id)),
      });
      if (outcome.status === 'succeeded') return { registry };
      // It was allowed, and its command ended first, as with npm's check for updates.
      if (outcome.status === 'failed' && this.#signal.aborted) return { refusal: outcome.message };
      // A process that tries again later can still get its answer.
      if (outcome.status === 'pending') this.#decisions.delete(name);
      refusal = refusalNotice(what, outcome);
    } catch (error) {
      this.#decisions.delete(name);
      refusal = `${what} could not be checked, so it was refused: ${messageOf(error)}`;
    }
    say(refusal);
    return { refusal };
  }
}
