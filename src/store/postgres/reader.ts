import type { EntryQuery, Reader, Row, RowQuery, StoredEntry } from '../../core/store.js';
import {
  countRows,
  NOW,
  type Run,
  type Shaped,
  selectEntries,
  selectLastSeq,
  selectRows,
  together,
} from './queries.js';

interface Asker {
  query: Shaped;
  resolve(rows: unknown[]): void;
  reject(error: unknown): void;
}

/** Reads that are asked for in the same tick and have the same shape make one round trip. */
export class PostgresReader implements Reader {
  readonly #schema: string;
  readonly #run: Run;
  #askers = new Map<string, [Asker, ...Asker[]]>();

  constructor(schema: string, run: Run) {
    this.#schema = `"${schema}"`;
    this.#run = run;
  }

  rows(query: RowQuery): Promise<Row[]> {
    return this.#ask(selectRows(this.#schema, query));
  }

  count(query: RowQuery): Promise<number> {
    return this.#number(countRows(this.#schema, query));
  }

  entries(query: EntryQuery): Promise<StoredEntry[]> {
    return this.#ask(selectEntries(this.#schema, query));
  }

  lastSeq(subject?: string): Promise<number> {
    return this.#number(selectLastSeq(this.#schema, subject));
  }

  clock(): Promise<number> {
    return this.#number({ text: `SELECT ${NOW} AS value`, keys: [] });
  }

  async #number(query: Shaped): Promise<number> {
    const [result] = await this.#ask<{ value: number }>(query);
    return result?.value ?? 0;
  }

  #ask<Result>(query: Shaped): Promise<Result[]> {
    // Postgres would refuse these, and with them the others in the statement. No stored row could match.
    const isUnstorable = ([, type, value]: Shaped['keys'][number]) =>
      type === 'bigint' ? !Number.isSafeInteger(value) : typeof value === 'string' && value.includes('\0');
    if (query.keys.some(isUnstorable)) return Promise.resolve([]);
    return new Promise((resolve, reject) => {
      const asker = { query, resolve, reject } as Asker;
      // From inside a promise's callback, nextTick comes after every other callback that is ready.
      if (this.#askers.size === 0) queueMicrotask(() => process.nextTick(() => this.#send()));
      const others = this.#askers.get(query.text);
      if (others) others.push(asker);
      else this.#askers.set(query.text, [asker]);
    });
  }

  #send(): void {
    const groups = this.#askers.values();
    this.#askers = new Map();
    for (const askers of groups) void this.#answer(askers);
  }

  async #answer(askers: [Asker, ...Asker[]]): Promise<void> {
    try {
      const queries = askers.map(({ query }) => query) as [Shaped, ...Shaped[]];
      const answers = askers.map((): unknown[] => []);
      for (const { asker, ...row } of await this.#run<{ asker: number }>(together(queries)))
        answers[asker - 1]?.push(row);
      for (const [n, { resolve }] of askers.entries()) resolve(answers[n] ?? []);
    } catch (error) {
      for (const { reject } of askers) reject(error);
    }
  }
}
