import { type Actor, SYSTEM } from '../core/actor.js';
import type { CommandName, Envelope, Input, Reply, Submit } from '../core/commands.js';
import { type Instant, MINUTE, SECOND } from '../core/duration.js';
import { HoldpointError, misuse } from '../core/errors.js';
import type { LedgerEvent } from '../core/event.js';
import { apply } from '../core/machine/apply.js';
import type { Draft } from '../core/machine/draft.js';
import type { Hash, Kind, Records } from '../core/records.js';
import { isId, policyVersionId } from '../core/records.js';
import type { RowQuery, Store } from '../core/store.js';
import type { Policy } from '../core/verdict.js';
import type { LivePolicy } from '../policy/open.js';
import type { Sent } from '../protocol/agent-call.js';
import type { Queries, QueryName, Queue } from '../protocol/queue.js';
import { assertKeyIsCurrent } from '../store/keyring.js';
import type { Keys } from '../store/keys.js';
import { unsealRecord } from '../store/sealed-records.js';
import { type Verification, verifyLedger } from '../store/verify.js';
import { Alarm } from '../util/alarm.js';
import { startTimer } from '../util/timeout.js';
import { Batch, type Job } from './batch.js';
import { Committer } from './committer.js';
import { sweepIfDue } from './continuations.js';
import { DeferredReadLog } from './deferred-read-log.js';
import type { Evidence } from './evidence.js';
import { Feed } from './feed.js';
import { readEntries } from './listings.js';
import { policyForEdit } from './policy-versions.js';
import { QUERIES, type QueryContext } from './queries.js';
import { SharedReads } from './read-cache.js';
import { Retention } from './retention.js';
import { asSent } from './sent.js';
import type { Offload } from './threads/tasks.js';

export type { Verification };

const AGENT: Actor = { name: 'agent', kind: 'agent', auth: 'local' };
const EVENTS_PAGE = 200;
const SWEEP_EVERY = MINUTE;
/** As much as a call's commit writes, so that the probe does not fit where a call would not. */
const PROBE_BYTES = 64 * 1024;

/** The queue over a store that this process has open. A server puts the same one behind HTTP. */
export class LocalQueue implements Queue {
  /** The store's keyed hash, for deriving ids. */
  readonly hash: Hash;
  readonly policy: LivePolicy | undefined;
  readonly #store: Store;
  readonly #keys: Keys;
  readonly #feed: Feed;
  readonly #offload: Offload | undefined;
  readonly #reads: SharedReads;
  readonly #retention: Retention;
  readonly #committer: Committer;
  readonly #deferredReads: DeferredReadLog;
  #closing: Promise<void> | undefined;
  #healthProbe: Promise<void> | undefined;
  #sweptAt = performance.now();

  /** With `offload`, large calls are worked on in other threads, so that this one goes on serving. */
  constructor({ store, keys }: { store: Store; keys: Keys }, policy?: LivePolicy, offload?: Offload) {
    this.#store = store;
    this.#keys = keys;
    this.#offload = offload;
    this.hash = keys.digest;
    this.policy = policy;
    this.#feed = new Feed(store);
    this.#reads = new SharedReads(store, keys);
    this.#retention = new Retention(store, keys, policy);
    this.#committer = new Committer({
      store,
      keys,
      offload,
      reads: this.#reads,
      policy: (options) => policy?.current(options),
      onCommit: (entries) => {
        this.#feed.publish(entries);
        if (entries.length > 0) this.#deferredReads.resume();
        this.#sweepPeriodically();
        this.#retention.applySoon();
      },
    });
    this.#deferredReads = new DeferredReadLog({ store, keys, reads: this.#reads, committer: this.#committer });
  }

  async send<Name extends CommandName>(name: Name, input: Input<Name>, actor = AGENT): Promise<Sent<Reply<Name>>> {
    this.#assertOpen();
    const deferred =
      name === 'submit' && this.policy
        ? await this.#deferredReads.start(input as Submit, actor, await this.policy.current())
        : name === 'finish' && this.#deferredReads.finish(input as Input<'finish'>, actor);
    return deferred ? asSent(deferred as Reply<Name>) : this.commit({ name, input, actor }, asSent);
  }

  /** Applies a command, and resolves once it is durable. */
  execute<Name extends CommandName>(envelope: Envelope<Name>): Promise<Reply<Name>> {
    return this.commit(envelope, (reply) => reply);
  }

  /**
   * As `execute`, but narrows the reply in the step. There a large value is masked in another thread, and a promise that
   * was long in the queue keeps no whole record until a full collection.
   */
  async commit<Name extends CommandName, T>(
    envelope: Envelope<Name>,
    narrow: (reply: Reply<Name>, mask: Draft['mask']) => T,
  ): Promise<T> {
    this.#assertOpen();
    const { actor, name } = envelope;
    const submit = (policy?: () => Policy) =>
      this.#committer.submit({
        actor,
        claims: name === 'claim',
        *step(draft) {
          return narrow(yield* apply(policy ? { ...draft, policy } : draft, envelope), draft.mask);
        },
      });
    const input = envelope.input as Input<'approve'>;
    return name === 'approve' && input.args !== undefined ? this.#policyForEdit(input.id).then(submit) : submit();
  }

  /** Runs a step of the state machine that is no command, and so can never arrive from outside. */
  async run<T>(job: Job<T>): Promise<T> {
    this.#assertOpen();
    return this.#committer.submit(job);
  }

  /** Runs a step without the write lock, and keeps none of its changes. */
  async dryRun<T>(job: Job<T>): Promise<T> {
    const context = { keys: this.#keys, policy: undefined, now: await this.now(), head: undefined };
    return new Batch(this.#reads.current(), context).add(job);
  }

  /** The store's clock, on which all processes agree. */
  now(): Promise<Instant> {
    return this.#store.now();
  }

  /** Reads without the write lock, and leaves out records that were altered. */
  async records<K extends Kind>(query: RowQuery & { kind: K }): Promise<Records[K][]> {
    return (await this.#store.rows(query)).flatMap((row) => unsealRecord<K>(this.#keys, row) ?? []);
  }

  async record<K extends Kind>(kind: K, id: string): Promise<Records[K] | undefined> {
    return (await this.records({ kind, id }))[0];
  }

  /** Counts by the index, which is not sealed. Use it for figures and hints, never for a decision. */
  count(query: RowQuery): Promise<number> {
    return this.#store.count(query);
  }

  /** Rejects if the store is unreachable, or its key has been rotated since it was opened. */
  checkKey(): Promise<void> {
    return assertKeyIsCurrent(this.#store, this.#keys);
  }

  /** Rejects unless a call could be recorded now. Only a real commit shows that, and callers share one each second. */
  async checkHealth(): Promise<void> {
    await this.checkKey();
    // Fails at once if the store's file is gone, which a shared commit would not show yet.
    await this.#reads.current().head();
    this.#healthProbe ??= this.run({
      actor: SYSTEM,
      *step(draft) {
        draft.put('receipt', { id: 'health', reply: ' '.repeat(PROBE_BYTES), until: draft.now + MINUTE });
      },
    }).finally(() => startTimer(SECOND, () => (this.#healthProbe = undefined), false));
    await this.#healthProbe;
  }

  /** The evidence that this actor may have. It is loaded on demand, since an agent's process never needs it. */
  async evidence(actor: Actor): Promise<Evidence> {
    const { evidenceOf } = await import('./evidence.js');
    return evidenceOf({ store: this.#store, keys: this.#keys, queue: this, actor });
  }

  verifyLedger(): Promise<Verification> {
    return verifyLedger(this.#store, this.#keys);
  }

  async ask<Name extends QueryName>(name: Name, input: Queries[Name][0], actor = AGENT): Promise<Queries[Name][1]> {
    this.#assertOpen();
    if (this.#deferredReads.pending) await this.flush();
    return QUERIES[name](this.#context(actor), input);
  }

  watch(subject: string, after: number, listener: (seq: number) => void): () => void {
    return this.#feed.watch(subject, after, listener);
  }

  async *events(options: Parameters<Queue['events']>[0], actor = AGENT): AsyncIterable<LedgerEvent> {
    const { signal, keepAlive } = options;
    const news = new Alarm();
    const unfollow = this.#feed.onGrowth(news.ring);
    signal?.addEventListener('abort', news.ring);
    const isOver = () => signal?.aborted || this.#closing !== undefined;
    try {
      for (let after = options.after ?? 0; !isOver(); ) {
        const { events, last, more } = await readEntries(this.#context(actor), { after, limit: EVENTS_PAGE });
        for (const event of events) if (!isOver()) yield event;
        after = last ?? after;
        if (!more) await news.sleep(Infinity, { keepAlive });
      }
    } catch (error) {
      if (!isOver()) throw error;
    } finally {
      unfollow();
      signal?.removeEventListener('abort', news.ring);
    }
  }

  flush(): Promise<void> {
    return this.#committer.flush();
  }

  close(): Promise<void> {
    this.#closing ??= this.flush()
      .then(() => this.#retention.close())
      .then(() => this.#feed.close())
      .then(() => this.#store.close());
    return this.#closing;
  }

  /** Records expiries: of one call, or of everything. */
  async sweep(id?: string): Promise<void> {
    while ((await this.execute({ name: 'sweep', input: { id }, actor: SYSTEM })).more);
  }

  /** Takes the write lock only if a request, a lease or the retention is overdue. */
  sweepIfDue(): Promise<void> {
    this.#retention.applySoon();
    return sweepIfDue(this.#context(SYSTEM));
  }

  /** Keeps receipts and lapsed grants from piling up in a store that nobody lists. */
  #sweepPeriodically(): void {
    if (performance.now() - this.#sweptAt < SWEEP_EVERY) return;
    this.#sweptAt = performance.now();
    this.sweep().catch(() => {});
  }

  #context(actor: Actor): QueryContext {
    return {
      store: this.#store,
      keys: this.#keys,
      actor,
      hash: this.hash,
      policy: this.policy,
      offload: this.#offload,
      sweep: (id) => this.sweep(id),
    };
  }

  async #policyForEdit(id: string): Promise<() => Policy> {
    const hash = isId(id) ? (await this.record('call', id))?.request?.policy : undefined;
    const asked = hash === undefined ? undefined : await this.record('policy', policyVersionId(hash));
    const policy = await policyForEdit(asked, await this.policy?.current({ fresh: true }));
    return () =>
      policy ??
      misuse(
        'The store has no record of the policy that made this request, so an edit cannot be judged here. Edit it in the inbox, or send it back.',
      );
  }

  #assertOpen(): void {
    if (this.#closing) throw new HoldpointError('closed', 'The gate is closed.');
  }
}
