import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { HoldpointError } from '../../core/errors.js';
import { newId } from '../../gate/ids.js';
import { serverUrlIn } from '../../store/location.js';
import { addressOf, isPostgresUrl } from '../../store/postgres/address.js';
import { PostgresStore } from '../../store/postgres/postgres.js';
import { absolutePath } from '../../store/sqlite/file.js';

export interface Scratch {
  store: string;
  kind: string;
  directory: string;
  remove(): Promise<void>;
}

/** An empty store like the user's: a file on the same disk, or a schema in the same database. */
export function scratchLike(location: string): Scratch {
  if (serverUrlIn(location) !== undefined) {
    throw new HoldpointError(
      'misuse',
      "A server has no scratch space. Run selftest where it runs, with the server's store and policy.",
    );
  }
  const beside = isPostgresUrl(location) ? undefined : dirname(absolutePath(location));
  const directory = mkdtempSync(join(beside && existsSync(beside) ? beside : tmpdir(), 'holdpoint-selftest-'));
  const removeDirectory = async () => rmSync(directory, { recursive: true, force: true });
  if (beside) return { store: join(directory, 'scratch.db'), kind: 'SQLite', directory, remove: removeDirectory };

  const store = `${addressOf(location).connectionString}&schema=holdpoint_selftest_${newId()}`;
  const remove = async () => {
    await removeDirectory();
    await (await PostgresStore.open(store)).drop();
  };
  return { store, kind: 'Postgres', directory, remove };
}
