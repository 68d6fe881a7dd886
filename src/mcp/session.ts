import { randomBytes } from 'node:crypto';
import type { Settings } from './settings.js';

/** A connection's one session and one turn. Neither exists until the first tool call, because clients probe servers. */
export class Session {
  readonly #settings: Settings;
  readonly #name: string;
  #turn: Promise<string> | undefined;
  #begun = false;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#name = settings.session ?? `mcp-${randomBytes(6).toString('hex')}`;
  }

  turn(): Promise<string> {
    const { queue, namespace } = this.#settings.gate;
    this.#begun = true;
    this.#turn ??= queue.send('beginTurn', { namespace, session: this.#name, keepLive: true }).then(
      (turn) => turn.id,
      (error) => {
        this.#turn = undefined;
        throw error;
      },
    );
    return this.#turn;
  }

  /** Lets the next call begin a turn, if a person has stopped this one. */
  renew(): void {
    this.#turn = undefined;
  }

  /** Stops the session, unless it was named to outlive the connection. */
  async leave(): Promise<void> {
    if (!this.#begun || this.#settings.session !== undefined) return;
    await this.#turn;
    const { queue, namespace } = this.#settings.gate;
    await queue.send('stop', { namespace, session: this.#name });
  }
}
