import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect } from 'vitest';
import { postgres, sqlite } from '../support/backends.js';
import { holdpoint } from '../support/cli.js';
import { postgresUrl } from '../support/postgres.js';
import { sql } from '../support/postgres-server.js';
import { rig } from '../support/rig.js';

export const stores = [sqlite, ...(postgresUrl ? [postgres] : [])];

/** A rig, with the command line and raw SQL aimed at its store. */
export async function operated(backend, policy?) {
  const base = await rig(backend, policy);
  const { store } = base;
  const cli = (...args: string[]) => holdpoint([...args, '--store', store]);

  async function done(...args: string[]) {
    const result = await cli(...args);
    expect(result.code, result.stderr + result.stdout).toBe(0);
    return result;
  }

  function file(name: string, text: string) {
    writeFileSync(join(base.workspace, name), text);
    return join(base.workspace, name);
  }

  async function query(statement: string): Promise<any[]> {
    if (backend !== sqlite)
      return sql(`${store}&options=-csearch_path%3D${new URL(store).searchParams.get('schema')}`, statement);
    const database = new Database(store);
    const prepared = database.prepare(statement);
    const rows = prepared.reader ? prepared.all() : [prepared.run()];
    database.close();
    return rows;
  }

  return { ...base, cli, done, file, query };
}
