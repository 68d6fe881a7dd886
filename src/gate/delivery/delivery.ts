import { SYSTEM } from '../../core/actor.js';
import { messageOf } from '../../core/errors.js';
import type { LedgerEvent } from '../../core/event.js';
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
  /** Resolves when every request so far has been posted, or has failed to be. */
  flush(): Promise<void>;
  close(): Promise<void>;
}

/** A pending request on its way through the channels. */
interface Posting {
  /** By channel: its latest post or update, so that the next comes after it. */
  steps: Map<Channel, Promise<void>>;
  failures: Map<Channel, { cause: Parameters<Desk['giveUp']>[1]; detail: string }>;
}

const PAGE = 500;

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
  #cursor: number;
  #reading = Promise.resolve();

  constructor(queue: Queue, options: DeliveryOptions, cursor: number) {
    this.#queue = queue;
    this.#options = options;
    this.#cursor = cursor;
    for (const channel of options.channels) {
      const desk: Desk = { ...deskOf(queue), giveUp: (id, cause, detail) => this.#fail(channel, id, cause, detail) };
      const opened = (async () => channel.open?.(desk))();
      // Each post reports the failure.
      opened.catch(() => {});
      this.#opened.set(channel, opened);
    }
    this.#follow().catch((error) => this.#closing.signal.aborted || warn(error));
  }

  async flush(): Promise<void> {
    for (;;) {
      const entries = await this.#queue.ask('entries', { after: this.#cursor, limit: PAGE });
      for (const entry of entries) await this.#read(entry);
      if (entries.length < PAGE) break;
    }
    await this.#reading;
    await Promise.all(this.#underway);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#reading;
    await Promise.allSettled([...this.#opened].map(([channel, opened]) => opened.then(() => channel.close?.())));
  }

  async #follow(): Promise<void> {
    const { signal } = this.#closing;
    for await (const entry of this.#queue.events({ after: this.#cursor, signal, keepAlive: false })) {
      await this.#read(entry);
    }
  }

  /** The feed and a flush may both bring an entry. It is read once, in order. */
  #read({ seq, type, subject, namespace }: LedgerEvent): Promise<void> {
    if (seq <= this.#cursor || this.#closing.signal.aborted) return this.#reading;
    this.#cursor = seq;
    if (subject === undefined || type === 'answer.refused') return this.#reading;
    this.#reading = this.#reading
      .then(async () => {
        const isNew = type === 'call.pending' && namespace === this.#options.namespace;
        const view = isNew || this.#postings.has(subject) ? await this.#queue.ask('call', { id: subject }) : null;
        if (view) this.#deliver(view);
      })
      .catch(warn);
    return this.#reading;
  }

  #deliver(view: CallView): void {
    const known = this.#postings.get(view.id);
    const isPending = view.status === 'pending';
    if (!known && !isPending) return;
    const posting: Posting = known ?? { steps: new Map(), failures: new Map() };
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

/** Posts each request that is made from now on in the namespace to every channel, and tells them how it ends. */
export async function startDelivery(queue: Queue, options: DeliveryOptions): Promise<Delivery> {
  return new Courier(queue, options, await queue.ask('head', null));
}
