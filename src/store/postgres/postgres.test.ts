import { spawn } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { holdpoint } from '../../../test/support/cli.js';
import { commitCutter } from '../../../test/support/commit-cutter.js';
import { needs } from '../../../test/support/needs.js';
import { postgresStore, postgresUrl } from '../../../test/support/postgres.js';
import { freePort, sql, unprivileged, untilAccepting } from '../../../test/support/postgres-server.js';
import { ada, guarded, requests } from '../../../test/support/rig.js';
import { scratch } from '../../../test/support/scratch.js';
import { createGate } from '../../index.js';
import { storeContract } from '../contract.js';
import { PostgresStore } from './postgres.js';

const pgbouncer = needs('pgbouncer', 'apt-get install pgbouncer', ['/usr/sbin']);
const schemaOf = (store: string) => new URL(store).searchParams.get('schema');

async function open(store: string, policy = {}) {
  const gate = await createGate({ store, policy });
  onTestFinished(() => gate.close());
  return gate;
}

async function pooler(): Promise<string> {
  const [directory, port] = [scratch(), await freePort()];
  chmodSync(directory, 0o755);
  writeFileSync(
    join(directory, 'pgbouncer.ini'),
    `[databases]\npostgres = host=127.0.0.1 port=${new URL(postgresUrl).port} user=holdpoint\n[pgbouncer]\n` +
      `listen_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\nauth_type = any\n` +
      'pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n',
  );
  const child = spawn(pgbouncer, [join(directory, 'pgbouncer.ini')], { ...unprivileged, stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  const url = `postgres://holdpoint@127.0.0.1:${port}/postgres`;
  await untilAccepting(url);
  return url;
}

describe.skipIf(!postgresUrl)('Postgres', () => {
  describe('keeps the store contract', () => {
    for (const { name, run } of storeContract) {
      test(name, () => {
        const store = postgresStore();
        return run(() => PostgresStore.open(store));
      });
    }
  });

  test.each(['before', 'after'])('a connection cut %s each commit loses nothing and repeats nothing', async (when) => {
    const tally = { commits: 0, cuts: 0, armed: false };
    const everyOther = () => (tally.armed && ++tally.commits % 2 === 1 && ++tally.cuts ? when : undefined);
    const { url, close } = await commitCutter(postgresUrl, everyOther);
    onTestFinished(close);
    const store = postgresStore(url);
    const gate = await open(store);
    const { call, runs } = guarded(gate);
    tally.armed = true;
    const outcome = call({ order: 7 }, { turn: await gate.beginTurn('chat') });
    expect(await gate.approve((await requests(gate))[0].id, ada)).toEqual({ accepted: true });
    expect(await outcome).toMatchObject({ status: 'succeeded', replayed: false, message: 'The call ran.' });
    expect([runs.length, tally.cuts]).toEqual([1, 5]);
    expect((await holdpoint(['audit', 'verify', '--json', '--store', store])).json()).toMatchObject({
      ok: true,
      entries: 5,
    });
  });

  test.skipIf(!pgbouncer)(
    'behind a transaction-mode pooler, gates start at once, wake each other and run each call once',
    async () => {
      const store = postgresStore(await pooler());
      const gates = await Promise.all([open(store), open(store), open(store)]);
      const tools = gates.map((gate) => guarded(gate));
      const outcomes = tools.flatMap(({ call }) => [1, 2, 3, 4].map((n) => call({ n }, { callId: `c${n}` })));
      for (const { id } of await requests(gates[0], 4)) await gates[0].approve(id, ada);
      expect((await Promise.all(outcomes)).map(({ status }) => status)).toEqual(Array(12).fill('succeeded'));
      expect(tools.flatMap(({ runs }) => runs.map(({ n }) => n)).sort()).toEqual([1, 2, 3, 4]);
    },
  );

  test('several processes may start and migrate at once', async () => {
    const store = postgresStore();
    const results = await Promise.all(
      Array.from({ length: 5 }, () => holdpoint(['pending', '--json', '--store', store])),
    );
    expect(results.map(({ code, stderr }) => [code, stderr])).toEqual(Array(5).fill([0, '']));
  });

  test("the database's clock decides, not the process's", async () => {
    const gate = await open(postgresStore());
    const { id } = await guarded(gate).call({}, { wait: 0 });
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 365 * 86_400_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect(await gate.approve(id, ada)).toEqual({ accepted: true });
  });

  test('a commit is durable even where the connection asks for less', async () => {
    const store = postgresStore();
    const gate = await open(`${store}&options=-c%20synchronous_commit%3Doff`, { default: 'allow' });
    const schema = schemaOf(store);
    await sql(
      postgresUrl,
      `ALTER TABLE ${schema}.ledger ADD durability text DEFAULT current_setting('synchronous_commit')`,
    );
    await guarded(gate).call({});
    expect(await sql(postgresUrl, `SELECT DISTINCT durability FROM ${schema}.ledger`)).toEqual([{ durability: 'on' }]);
  });

  test('a store that cannot be used says why, and never shows its password', async () => {
    const store = postgresStore();
    const refusal = (location) => open(location).then(undefined, (error) => error);
    await open(store);
    const unreachable = await refusal(`postgres://ada:hunter2@127.0.0.1:${await freePort()}/x`);
    expect(unreachable.code).toBe('store_unreachable');
    expect(unreachable.message).not.toContain('hunter2');
    expect((await refusal(`${postgresUrl}?schema=a;b`)).code).toBe('invalid_config');
    expect((await refusal(`${postgresUrl}_missing`)).code).toBe('invalid_config');
    await sql(postgresUrl, `CREATE SCHEMA ${schemaOf(store)}_x; CREATE TABLE ${schemaOf(store)}_x.ledger ()`);
    expect((await refusal(`${store}_x`)).message).toContain("another program's tables");
    vi.stubEnv('HOLDPOINT_KEY', 'another key, also 32 characters long');
    expect((await refusal(store)).code).toBe('wrong_key');
    vi.stubEnv('HOLDPOINT_KEY', '');
    expect((await refusal(store)).code).toBe('missing_key');
    await sql(postgresUrl, `UPDATE ${schemaOf(store)}.holdpoint_schema SET version = 99`);
    await expect(PostgresStore.open(store)).rejects.toMatchObject({ code: 'store_too_new' });
  });
});
