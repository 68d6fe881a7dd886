import { setTimeout as sleep } from 'node:timers/promises';
import { SYSTEM } from '../core/actor.js';
import { liesAhead } from '../core/clock.js';
import { type Instant, SECOND } from '../core/duration.js';
import { isHoldpointError } from '../core/errors.js';
import { RECEIPT_LIFETIME } from '../core/machine/apply.js';
import { endWhatLiesAhead } from '../core/machine/clock-correction.js';
import type { Reader, Store, Transaction } from '../core/store.js';
import type { Policy } from '../core/verdict.js';
import { assertKeyIsCurrent } from '../store/keyring.js';
import type { Keys } from '../store/keys.js';
import { timeOf } from '../store/ledger.js';
import { newId } from '../util/ids.js';
import { Batch, changesOf, type FollowUp } from './batch.js';
import { Postponed } from './memo.js';
import { recordPolicy } from './policy-versions.js';
import { ReadCache, type SharedReads, type Written } from './read-cache.js';
import { type Results, rehearse, type Task } from './rehearsal.js';

/** After a longer wait for the lock, a batch is decided again, at the time when it got it. */
const MAX_WAIT_MS = 5;
const RETRY_FOR = 10 * SECOND;
const RETRY_EVERY = 200;

export interface WriterDeps {
  store: Store;
  keys: Keys;
  reads: SharedReads;
  policy(options: { fresh: boolean }): Promise<Policy> | undefined;
}

/** The state of the store that a batch is decided on. */
interface Basis {
  reader: Reader;
  cache: ReadCache;
  now: Instant;
  head: Transaction['head'];
}

/** A batch's results, which count once `written` has been committed. */
interface Decided {
  results: Results;
  written: Written;
  followUps: FollowUp[];
  /** The id of a receipt written with it. */
  receipt?: string;
  /** The hash of a policy that the store has once this is committed. */
  policy?: string;
}

const NOTHING = { written: { stored: [], removed: [], entries: [] }, followUps: [] };

const isPostponed = (result: PromiseSettledResult<unknown> | undefined) =>
  result?.status === 'rejected' && result.reason instanceof Postponed;

/** Commits a batch of jobs. Every job runs once before the write lock is taken, so that little is left to do under it. */
export class Writer {
  readonly #deps: WriterDeps;
  #recordedPolicy: string | undefined;
  /** How far the store's clock was ahead of this machine's. Asking it would cost a rehearsal a round trip. */
  #clockOffset = 0;

  constructor(deps: WriterDeps) {
    this.#deps = deps;
  }

  async commit(tasks: Task[]): Promise<Decided> {
    const decided = await (this.#deps.store.revision ? this.#decideThenLock(tasks) : this.#rehearseThenLock(tasks));
    this.#recordedPolicy = decided.policy ?? this.#recordedPolicy;
    return decided;
  }

  /** If nobody commits between the decision and the lock, it is just as if the lock had been held throughout. */
  async #decideThenLock(tasks: Task[]): Promise<Decided> {
    const { store, keys, reads } = this.#deps;
    const cache = reads.current();
    const early = await this.#decide(tasks, { reader: store, cache, now: await store.now(), head: await cache.head() });
    const ready = tasks.filter((task) => !isPostponed(early.results.get(task)));
    if (ready.length === 0) return early;

    const decidedAt = await store.now();
    let decided = early;
    await store.transact(async (transaction) => {
      if (store.revision?.() !== cache.revision || Math.abs(transaction.now - decidedAt) > MAX_WAIT_MS) {
        decided = await this.#decideLocked(ready, transaction, new ReadCache(transaction, keys, [cache]));
      }
      return changesOf(decided.written);
    });
    if (decided === early) cache.advance(early.written);
    reads.trim();
    return decided === early ? early : { ...decided, results: new Map([...early.results, ...decided.results]) };
  }

  /** Without revisions, all that the rehearsal read is read again under the lock, side by side to share round trips. */
  async #rehearseThenLock(tasks: Task[]): Promise<Decided> {
    const { store, keys } = this.#deps;
    const setting = { store, keys, policy: await this.#policyFor(tasks), now: Date.now() + this.#clockOffset };
    const { ready, postponed, caches } = await rehearse(tasks, setting);
    let decided: Decided | undefined;
    const work = async (transaction: Transaction) => {
      // After a lost connection the receipt tells whether the commit happened: under the lock, it is there or never will be.
      if (decided?.receipt && (await transaction.count({ kind: 'receipt', id: decided.receipt }))) return {};
      this.#clockOffset = transaction.now - Date.now();
      const cache = new ReadCache(transaction, keys, caches);
      await Promise.all(caches.flatMap(({ misses }) => misses.map((lookup) => cache.answer(lookup))));
      decided = await this.#decideLocked(ready, transaction, cache);
      return changesOf(decided.written);
    };
    if (ready.length > 0) await this.#transactWithRetry(work);
    return { ...NOTHING, ...decided, results: new Map([...postponed, ...(decided?.results ?? [])]) };
  }

  async #transactWithRetry(work: Parameters<Store['transact']>[0]): Promise<void> {
    const { store } = this.#deps;
    for (const giveUpAt = performance.now() + RETRY_FOR; ; await sleep(RETRY_EVERY)) {
      try {
        return await store.transact(work);
      } catch (error) {
        const isTransient = store.networked && isHoldpointError(error, 'store_unreachable');
        if (!isTransient || performance.now() > giveUpAt) throw error;
      }
    }
  }

  async #decideLocked(tasks: Task[], transaction: Transaction, cache: ReadCache): Promise<Decided> {
    for (const { memo } of tasks) memo.isLocked = true;
    try {
      return await this.#decide(tasks, { reader: transaction, cache, now: transaction.now, head: transaction.head });
    } finally {
      for (const { memo } of tasks) memo.isLocked = false;
    }
  }

  #policyFor(tasks: Task[]): Promise<Policy> | undefined {
    return this.#deps.policy({ fresh: tasks.some(({ job }) => job.claims) });
  }

  async #decide(tasks: Task[], { reader, cache, now, head }: Basis): Promise<Decided> {
    const { store, keys } = this.#deps;
    if (head && !String(head.mac).startsWith(keys.id)) await assertKeyIsCurrent(reader, keys);
    const policy = await this.#policyFor(tasks);
    const batch = new Batch(cache, { keys, policy, now, head });
    const lastAt = timeOf(head);
    if (liesAhead(lastAt, lastAt, now)) await batch.add({ actor: SYSTEM, step: endWhatLiesAhead });
    const results: Results = new Map();
    for (const task of tasks) {
      try {
        results.set(task, { status: 'fulfilled', value: await batch.add(task.job, task.memo) });
      } catch (reason) {
        if (isHoldpointError(reason, 'store_unreachable')) throw reason;
        results.set(task, { status: 'rejected', reason });
      }
    }
    const isNewPolicy = policy !== undefined && policy.hash !== this.#recordedPolicy && !batch.isEmpty;
    if (isNewPolicy) await batch.add({ actor: SYSTEM, step: (draft) => recordPolicy(draft, policy) });
    const receipt = store.networked && !batch.isEmpty ? newId() : undefined;
    if (receipt) {
      await batch.add({
        actor: SYSTEM,
        *step(draft) {
          draft.put('receipt', { id: receipt, reply: null, until: draft.now + RECEIPT_LIFETIME });
        },
      });
    }
    return {
      results,
      written: batch.finish(),
      followUps: batch.followUps,
      receipt,
      policy: isNewPolicy ? policy.hash : undefined,
    };
  }
}
