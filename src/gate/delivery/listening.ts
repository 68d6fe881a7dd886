import { SYSTEM } from '../../core/actor.js';
import { MINUTE, SECOND } from '../../core/duration.js';
import { releaseLease, takeLease } from '../../core/machine/delivery.js';
import { derivedId } from '../../core/records.js';
import { Alarm } from '../alarm.js';
import { newId } from '../ids.js';
import { attempt, setbackOf } from './attempt.js';
import type { RequestChannel } from './channel.js';
import type { LaneSetting } from './lane.js';

const LEASE = 15 * SECOND;
const RENEW_EVERY = LEASE / 3;
const POLL = SECOND / 2;
/** Long enough to tell whoever answered last that it counted. */
const LINGER = 3 * SECOND;
const HANG_UP_WITHIN = 3 * SECOND;

/** Runs a channel's listener in one process at a time, for as long as it is wanted. */
export class Listening {
  readonly #name: string;
  readonly #listener: NonNullable<RequestChannel['listener']>;
  readonly #setting: LaneSetting;
  readonly #lease: string;
  readonly #holder = newId();
  readonly #alarm = new Alarm();
  #connection: { stop: AbortController; over: Promise<void> } | undefined;
  #renewAt = 0;
  #connectAt = 0;
  #failures = 0;

  constructor(name: string, listener: NonNullable<RequestChannel['listener']>, setting: LaneSetting) {
    this.#name = name;
    this.#listener = listener;
    this.#setting = setting;
    this.#lease = derivedId((purpose, text) => setting.queue.keys.digest(purpose, text), 'listener', listener.account);
  }

  async run(isWanted: () => Promise<boolean>): Promise<void> {
    const { closing } = this.#setting;
    closing.addEventListener('abort', this.#alarm.ring);
    for (let wantedUntil = 0; !closing.aborted; await this.#alarm.sleep(POLL, { keepAlive: false })) {
      try {
        if (await isWanted()) wantedUntil = performance.now() + LINGER;
        await (performance.now() < wantedUntil ? this.#hold() : this.#leave());
      } catch {
        // The store is away, which the lane reports. The lease may lapse meanwhile, and no answer could be recorded.
        await this.#hangUp();
      }
    }
    await this.#leave().catch(() => {});
  }

  async #hold(): Promise<void> {
    const { queue, closing } = this.#setting;
    if (performance.now() >= this.#renewAt) {
      const mayBeFree = this.#renewAt > 0 || !(await this.#isTaken());
      const step = (draft: Parameters<typeof takeLease>[0]) => takeLease(draft, this.#lease, this.#holder, LEASE);
      const isHeld = mayBeFree && (await queue.run({ actor: SYSTEM, step }));
      this.#renewAt = isHeld ? performance.now() + RENEW_EVERY : 0;
      if (!isHeld) return this.#hangUp();
    }
    if (!this.#connection && performance.now() >= this.#connectAt && !closing.aborted) this.#connect();
  }

  async #isTaken(): Promise<boolean> {
    const { store } = this.#setting.queue;
    return (await store.count({ kind: 'lease', id: this.#lease, dueAfter: await store.now() })) > 0;
  }

  #connect(): void {
    const stop = new AbortController();
    const began = performance.now();
    const over = Promise.resolve()
      .then(() => this.#listener.run(stop.signal))
      .catch((error) => {
        if (stop.signal.aborted) return;
        const { detail, retryAfter, permanent } = setbackOf(error);
        this.#failures = performance.now() - began > MINUTE ? 1 : this.#failures + 1;
        const pause = permanent ? MINUTE : Math.min(POLL * 2 ** (this.#failures - 1), MINUTE);
        this.#connectAt = performance.now() + (retryAfter ?? pause);
        // One dropped connection is routine.
        if (this.#failures !== (permanent ? 1 : 3)) return;
        this.#setting.report(`The channel "${this.#name}" cannot take answers: ${detail}`);
      })
      .finally(() => {
        if (this.#connection?.stop === stop) this.#connection = undefined;
      });
    this.#connection = { stop, over };
  }

  async #hangUp(): Promise<void> {
    const connection = this.#connection;
    this.#connection = undefined;
    connection?.stop.abort();
    if (connection) await attempt(() => connection.over, HANG_UP_WITHIN).catch(() => {});
  }

  async #leave(): Promise<void> {
    if (this.#renewAt === 0) return;
    this.#renewAt = 0;
    await this.#hangUp();
    await this.#setting.queue.run({ actor: SYSTEM, step: (draft) => releaseLease(draft, this.#lease, this.#holder) });
  }
}
