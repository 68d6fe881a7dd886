import type Database from 'better-sqlite3';
import { backoff } from '../../core/backoff.js';
import { MINUTE } from '../../core/duration.js';
import { HoldpointError } from '../../core/errors.js';
import { peer } from '../../core/peer.js';
import { sleep } from '../../util/timeout.js';
import { codeOf, storeFailure } from './failure.js';
import { ensureFile, IN_MEMORY, isStoreFile, trackFiles, trackLogSize } from './file.js';
import { openReadOnlyCopy } from './read-only-copy.js';
import { prepareDatabase } from './schema.js';

/** Short, or a process that commits without pause would starve those that wait. */
const LOCK_BACKOFF = { first: 2, longest: 8 };
const LONGEST_MIGRATION = 10 * MINUTE;

/** Whatever may start a tool looks whether the files are still there. Queries are many, and look this often. */
export const READ_CHECK_MS = 100;

/** One SQLite connection that never blocks on a lock, and fails only with a `HoldpointError`. */
export class Connection {
  /** The file's real path, or `:memory:`. */
  readonly path: string;
  readonly #database: Database.Database;
  readonly #lockTimeoutMs: number;
  readonly #statements = new Map<string, Database.Statement>();
  #findLostFile: (() => string | undefined) | undefined;
  #hasLogShrunk: (() => boolean) | undefined;
  #lostFile: string | undefined;
  #checkedAt = 0;

  /** `mayBeReadOnly`: a store that cannot be written is opened for reading, whatever that takes. */
  static async open(path: string, lockTimeoutMs: number, mayBeReadOnly = false): Promise<Connection> {
    // It is optional, for an install that only talks to a server or to Postgres.
    const driver = await peer('better-sqlite3', 'A SQLite store', import('better-sqlite3'));
    let database: Database.Database | undefined;
    try {
      database = new driver.default(path === IN_MEMORY ? path : ensureFile(path), { timeout: 0 });
      const connection = new Connection(database, database.name, lockTimeoutMs);
      await connection.#migrate();
      if (path === IN_MEMORY) return connection;
      connection.#findLostFile = trackFiles(database.name, path);
      connection.#hasLogShrunk = trackLogSize(database.name);
      return connection;
    } catch (error) {
      database?.close();
      const cannotWrite = /^SQLITE_(READONLY|CANTOPEN|FULL|IOERR_(WRITE|SHMSIZE))/.test(codeOf((error as Error).cause));
      if (!database || !mayBeReadOnly || !cannotWrite || !isStoreFile(path)) throw storeFailure(path, error);
      const copy = await openReadOnlyCopy(driver.default, database.name).catch((cause) =>
        Promise.reject(storeFailure(path, cause)),
      );
      return new Connection(copy, database.name, lockTimeoutMs);
    }
  }

  private constructor(database: Database.Database, path: string, lockTimeoutMs: number) {
    this.path = path;
    this.#database = database;
    this.#lockTimeoutMs = lockTimeoutMs;
  }

  async #migrate(): Promise<void> {
    const { isNew, steps } = await this.whenFree(() => prepareDatabase(this.#database));
    for (const step of steps) {
      // Another process may be at the same work.
      await this.whenFree(step, performance.now() + (isNew ? 0 : LONGEST_MIGRATION));
      // Lets timers and signals be heard between steps.
      if (!isNew) await new Promise(setImmediate);
    }
  }

  /** Throws, from then on, once a file of the store is gone. A check made within `maxAgeMs` is not repeated. */
  assertInPlace(maxAgeMs = 0): void {
    const now = performance.now();
    if (now - this.#checkedAt >= maxAgeMs) {
      this.#lostFile ??= this.attempt(() => this.#findLostFile?.());
      // A checkpoint may have done that, or `truncate`. Without its cached pages, SQLite notices if any are gone.
      this.attempt(() => this.#hasLogShrunk?.() && this.#database.pragma('shrink_memory'));
      this.#checkedAt = now;
    }
    if (this.#lostFile === undefined) return;
    throw new HoldpointError(
      'store_corrupt',
      `The store's file ${this.#lostFile} was emptied, deleted or replaced while it was open, so nothing more can be recorded. Stop every process that uses the store, restore it if need be, and start them again.`,
    );
  }

  statement(sql: string): Database.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#database.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  attempt<T>(action: () => T): T {
    if (!this.#database.open) throw new HoldpointError('closed', `The store ${this.path} is closed.`);
    try {
      return action();
    } catch (error) {
      throw storeFailure(this.path, error);
    }
  }

  /** Repeats `action` while a lock is in its way, until the timeout has passed since `waitingSince`. */
  async whenFree<T>(action: () => T, waitingSince = performance.now()): Promise<T> {
    for (let failures = 1; ; failures++) {
      try {
        return this.attempt(action);
      } catch (error) {
        const locked = (error as HoldpointError).code === 'store_locked';
        if (!locked || performance.now() - waitingSince >= this.#lockTimeoutMs) throw error;
      }
      await sleep(backoff(LOCK_BACKOFF, failures, Math.random()));
    }
  }

  /** Differs whenever another connection has committed. Nothing if it cannot be read, which the next read will explain. */
  dataVersion(): number | undefined {
    try {
      // An allowed read starts on the strength of this alone, before anything is written.
      this.assertInPlace();
      return this.statement('PRAGMA data_version').pluck().get() as number;
    } catch {
      return undefined;
    }
  }

  /** Ends the transaction, unless a commit or an error already has. */
  rollBack(): void {
    if (this.#database.inTransaction) this.attempt(() => this.statement('ROLLBACK').run());
  }

  close(): void {
    this.#database.close();
  }
}
