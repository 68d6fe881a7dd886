import { isDeepStrictEqual } from 'node:util';
import { SYSTEM } from '../../core/actor.js';
import type { Call } from '../../core/call.js';
import { messageOf } from '../../core/errors.js';
import type { CallView } from '../../display/view-types.js';
import type { Queue } from '../queue.js';
import type { Channel, Desk } from './channel.js';
import { deskOf } from './desk.js';

export interface DeliveryOptions {
  namespace: string;
  channels: Channel[];
  /** Leaves a request in the queue when every channel has failed. */
  fallback?: 'inbox';
}

export interface Delivery {
  /** Takes a request that this gate has made or waits on. */
  carry(call: Pick<Call, 'id' | 'seq'>): void;
  /** Resolves when every request so far has been posted, or has failed to be. */
  flush(): Promise<void>;
  close(): Promise<void>;
}

/** A pending request on its way through the channels. */
interface Posting {
  view: CallView;
  /** By channel: its latest post or update, so that the next comes after it. */
  steps: Map<Channel, Promise<void>>;
  failures: Map<Channel, { cause: Parameters<Desk['giveUp']>[1]; detail: string }>;
}

function warn(error: unknown): void {
  process.emitWarning(`Delivery to channels: ${messageOf(error)}`, 'HoldpointWarning');
}

class Courier implements Delivery {
  readonly #queue: Queue;
  readonly #options: DeliveryOptions;
  readonly #opened = new Map<Channel, Promise<void>>();
  readonly #postings = new Map<string, Posting>();
  readonly #underway = new Set<Promise<void>>();
  readonly #closing = new AbortController();
  readonly #watches = new Map<string, () => void>();
  #reading = Promise.resolve();

  constructor(queue: Queue, options: DeliveryOptions) {
    this.#queue = queue;
    this.#options = options;
    for (const channel of options.channels) {
      const desk: Desk = { ...deskOf(queue), giveUp: (id, cause, detail) => this.#fail(channel, id, cause, detail) };
      const opened = (async () => channel.open?.(desk))();
      // Each post reports the failure.
      opened.catch(() => {});
      this.#opened.set(channel, opened);
    }
  }

  carry({ id, seq }: Pick<Call, 'id' | 'seq'>): void {
    if (this.#watches.has(id) || this.#closing.signal.aborted) return;
    this.#watches.set(
      id,
      this.#queue.watch(id, seq, () => this.#read(id)),
    );
    this.#read(id);
  }

  async flush(): Promise<void> {
    await this.#reading;
    await Promise.all(this.#underway);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const unwatch of this.#watches.values()) unwatch();
    await this.#reading;
    await Promise.allSettled([...this.#opened].map(([channel, opened]) => opened.then(() => channel.close?.())));
  }

  #read(id: string): void {
    this.#reading = this.#reading
      .then(async () => {
        const view = this.#closing.signal.aborted ? null : await this.#queue.ask('call', { id });
        if (view) this.#deliver(view);
        if (view?.status === 'pending') return;
        this.#watches.get(id)?.();
        this.#watches.delete(id);
      })
      .catch(warn);
  }

  #deliver(view: CallView): void {
    const known = this.#postings.get(view.id);
    const isPending = view.status === 'pending';
    if (known ? isDeepStrictEqual(known.view, view) : !isPending) return;
    const posting: Posting = known ?? { view, steps: new Map(), failures: new Map() };
    posting.view = view;
    if (isPending) this.#postings.set(view.id, posting);
    else this.#postings.delete(view.id);

    for (const [channel, opened] of this.#opened) {
      const step = (posting.steps.get(channel) ?? opened)
        .then(async () => {
          if (posting.failures.has(channel) || this.#closing.signal.aborted) return;
          // Each gets its own copy, so that none can change what another shows.
          await (known ? channel.update?.(structuredClone(view)) : channel.post(structuredClone(view)));
        })
        .catch((error) => (known ? warn(error) : this.#fail(channel, view.id, 'undeliverable', messageOf(error))))
        .catch(warn)
        .finally(() => this.#underway.delete(step));
      posting.steps.set(channel, step);
      this.#underway.add(step);
    }
  }

  async #fail(channel: Channel, id: string, cause: 'undeliverable' | 'interrupted', why: string): Promise<void> {
    const failures = this.#postings.get(id)?.failures;
    if (!failures || this.#closing.signal.aborted) return;
    failures.set(channel, { cause, detail: `${channel.name}: ${why}` });
    if (failures.size < this.#opened.size || this.#options.fallback) return;

    const all = [...failures.values()];
    const detail = all.map((failure) => failure.detail).join('; ');
    const wasInterrupted = all.some((failure) => failure.cause === 'interrupted');
    await this.#queue.send('cancel', { id, cause: wasInterrupted ? 'interrupted' : 'undeliverable', detail }, SYSTEM);
  }
}

/** Posts each request that it is handed to every channel, and tells them how it ends. */
export async function startDelivery(queue: Queue, options: DeliveryOptions): Promise<Delivery> {
  return new Courier(queue, options);
}
