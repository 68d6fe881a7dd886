import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import type Database from 'better-sqlite3';
import { backoff } from '../core/backoff.js';
import { MINUTE } from '../core/duration.js';
import { peer } from '../core/peer.js';
import { codeOf } from '../util/system-errors.js';
import { sleep } from '../util/timeout.js';
import { DATABASE } from './location.js';

const FORMAT = 1;
/** The first snapshot of a large workspace holds the lock for a while. */
const LOCK_TIMEOUT = 2 * MINUTE;
const LOCK_BACKOFF = { first: 2, longest: 50 };

const SCHEMA = `
  CREATE TABLE facts (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
  CREATE TABLE files (
    parent TEXT, name TEXT, entry TEXT NOT NULL, stamp TEXT NOT NULL, size INTEGER NOT NULL, unsaved INTEGER NOT NULL,
    PRIMARY KEY (parent, name)
  ) WITHOUT ROWID;
  CREATE INDEX unsaved_files ON files (unsaved) WHERE unsaved = 1;
  CREATE TABLE deltas (snapshot INTEGER, path TEXT, before TEXT, after TEXT, PRIMARY KEY (snapshot, path)) WITHOUT ROWID;
  CREATE TABLE changes (
    id TEXT PRIMARY KEY, session TEXT, turn TEXT, undoes TEXT, at INTEGER NOT NULL, began INTEGER NOT NULL, ended INTEGER
  ) WITHOUT ROWID;
  PRAGMA user_version = ${FORMAT};`;

/** One workspace's SQLite file. Its write lock also guards the blobs, and dies with the process that holds it. */
export class Connection {
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();

  static async open(directory: string): Promise<Connection> {
    const driver = await peer('better-sqlite3', 'Undo', import('better-sqlite3'));
    const file = `${directory}/${DATABASE}`;
    if (!existsSync(file)) {
      mkdirSync(directory, { recursive: true, mode: 0o700 });
      closeSync(openSync(file, 'a', 0o600));
    }
    return new Connection(new driver.default(file, { timeout: 0 }));
  }

  private constructor(database: Database.Database) {
    this.#database = database;
  }

  sql<Row = unknown>(source: string): Database.Statement<unknown[], Row> {
    const statement = this.#statements.get(source) ?? this.#database.prepare(source);
    this.#statements.set(source, statement);
    return statement as Database.Statement<unknown[], Row>;
  }

  /** Runs `work` in a transaction, with no other process reading or writing. */
  async exclusively<T>(work: () => T | Promise<T>): Promise<T> {
    await this.#lock();
    try {
      const format = this.#database.pragma('user_version', { simple: true }) as number;
      if (format === 0) this.#database.exec(SCHEMA);
      if (format > FORMAT) throw new Error('a newer Holdpoint wrote these checkpoints');
      const result = await work();
      this.#database.exec('COMMIT');
      return result;
    } finally {
      if (this.#database.inTransaction) this.#database.exec('ROLLBACK');
    }
  }

  close(): void {
    this.#database.close();
  }

  /** SQLite's own wait would block the event loop, and the holder may be in this process. */
  async #lock(): Promise<void> {
    const giveUpAt = performance.now() + LOCK_TIMEOUT;
    for (let failures = 1; ; failures++) {
      try {
        this.#database.exec('PRAGMA secure_delete = ON; BEGIN EXCLUSIVE');
        return;
      } catch (error) {
        if (!codeOf(error).startsWith('SQLITE_BUSY') || performance.now() > giveUpAt) throw error;
      }
      await sleep(backoff(LOCK_BACKOFF, failures, Math.random()));
    }
  }
}
