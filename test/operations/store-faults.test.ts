import { execFileSync, spawnSync } from 'node:child_process';
import {
  appendFileSync,
  copyFileSync,
  linkSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createGate } from '../../src/index.js';
import { CLI } from '../support/cli.js';
import { needs } from '../support/needs.js';
import { postgresStore, postgresUrl } from '../support/postgres.js';
import { postgresPrograms, sql, startPostgres, unprivileged } from '../support/postgres-server.js';
import { guarded } from '../support/rig.js';
import { scratch } from '../support/scratch.js';
import { http, served, serveProcess } from '../support/server.js';

const bwrap = needs('bwrap', 'apt-get install bubblewrap');
const prlimit = needs('prlimit', 'apt-get install util-linux');
const openssl = needs('openssl', 'apt-get install openssl');
const policy = { default: 'allow' } as const;

async function open(store: string) {
  const gate = await createGate({ store, policy });
  onTestFinished(() => gate.close());
  return gate;
}

test.each<[string, (store: string) => void]>([
  ['deleted', (store) => rmSync(store)],
  ['deleted with its directory', (store) => rmSync(dirname(store), { recursive: true })],
  ['emptied', (store) => execFileSync('truncate', ['-s0', store])],
  ['parted from its log', (store) => rmSync(`${store}-wal`)],
  ['moved, with a link left behind', (store) => [renameSync(store, `${store}2`), symlinkSync(`${store}2`, store)]],
  ['replaced', (store) => [copyFileSync(store, `${store}.old`), renameSync(`${store}.old`, store)]],
])('a gate whose SQLite file is %s runs nothing more, and its server is unhealthy', async (_, damage) => {
  const { store, api } = await served({ policy, onError() {} });
  const { call, runs } = guarded(await open(store));
  const reading = await open(store);
  const reader = guarded(reading, 'look', { effects: ['read'] });
  await call({ order: 1 });
  expect(await api('GET /healthz')).toMatchObject({ status: 200 });
  await reader.call({ order: 1 });
  await reading.flush();
  damage(store);
  await expect(reader.call({ order: 2 })).rejects.toThrow('deleted or replaced');
  expect(reader.runs).toEqual([{ order: 1 }]);
  await expect(call({ order: 2 })).rejects.toThrow('deleted or replaced');
  expect(runs).toEqual([{ order: 1 }]);
  expect(await api('GET /healthz')).toMatchObject({ status: 500, body: { code: 'store_corrupt' } });
});

test('a gate goes on when a checkpoint empties its log, and stops when that loses commits', async () => {
  const store = join(scratch(), 'store.db');
  const { call, runs } = guarded(await open(store));
  await call({ order: 1 });
  new Database(store).exec('PRAGMA wal_checkpoint(TRUNCATE)').close();
  await call({ order: 2 });
  execFileSync('truncate', ['-s0', `${store}-wal`]);
  for (const order of [3, 4]) await expect(call({ order })).rejects.toThrow(store);
  expect(runs).toEqual([{ order: 1 }, { order: 2 }]);
});

test('an effect key runs once between a gate whose file was deleted and a gate on the new one', async () => {
  const store = join(scratch(), 'store.db');
  const tool = { effectKey: ({ order }) => `refund-${order}` };
  const oldGate = await open(store);
  const old = guarded(oldGate, 'refund', tool);
  await old.call({ order: 1 });
  rmSync(store);
  await expect(old.call({ order: 7 })).rejects.toMatchObject({ code: 'store_corrupt' });
  const renewed = guarded(await open(store), 'refund', tool);
  await renewed.call({ order: 7 });
  await oldGate.close();
  const third = guarded(await open(store), 'refund', tool);
  await third.call({ order: 7 });
  expect([old.runs, renewed.runs, third.runs]).toEqual([[{ order: 1 }], [{ order: 7 }], []]);
});

test('a gate goes on while the link to its store leads to the same file, and stops once it leads elsewhere', async () => {
  const [link, directory] = [join(scratch(), 'current'), scratch()];
  const point = (target: string) => [rmSync(link, { force: true }), symlinkSync(target, link)];
  point(directory);
  const { call, runs } = guarded(await open(join(link, 'store.db')));
  point(`${directory}/.`);
  await call({ order: 1 });
  const other = scratch();
  point(other);
  await expect(call({ order: 2 })).rejects.toThrow('deleted or replaced');
  linkSync(join(directory, 'store.db'), join(other, 'store.db'));
  await expect(call({ order: 3 })).rejects.toThrow('deleted or replaced');
  expect(runs).toEqual([{ order: 1 }]);
});

test.skipIf(!prlimit)('/healthz fails while the store cannot grow, and recovers', async () => {
  const store = join(scratch(), 'store.db');
  const { url, pid } = await serveProcess(['--store', store, '--port', '0']);
  const limit = (bytes: number | string) => execFileSync(prlimit, ['--pid', String(pid), `--fsize=${bytes}:`]);
  limit(statSync(`${store}-wal`).size);
  expect(await http(url, 'GET /healthz')).toMatchObject({ status: 500, body: { code: 'store_full' } });
  limit('unlimited');
  await expect.poll(async () => (await http(url, 'GET /healthz')).status, { interval: 300 }).toBe(200);
});

test.skipIf(!bwrap)('a store on a full disk verifies', async () => {
  const [source, disk] = [scratch(), scratch()];
  await (await open(join(source, 'store.db'))).close();
  const mounts = ['--dev-bind', '/', '/', '--size', '1048576', '--tmpfs', disk, '--chdir', disk];
  const script = 'cp -p "$0"/* . && ! head -c 2000000 /dev/zero >rest && "$@"';
  const verify = [process.execPath, CLI, 'audit', 'verify', '--store', 'store.db'];
  const { status, stderr } = spawnSync(bwrap, [...mounts, 'sh', '-c', script, source, ...verify], { encoding: 'utf8' });
  expect(status, stderr).toBe(0);
});

test.skipIf(!bwrap)('a store on a read-only mount verifies: open, crashed, closed, older or tampered', async () => {
  const [mount, temporary] = [scratch(), scratch()];
  const [store, crashed] = ['store.db', 'crashed.db'].map((name) => join(mount, name));
  const onMount = (path: string, ...args: string[]) =>
    spawnSync(
      bwrap,
      ['--dev-bind', '/', '/', '--ro-bind', mount, mount, process.execPath, CLI, ...args, '--store', path],
      {
        encoding: 'utf8',
        env: { ...process.env, TMPDIR: temporary },
      },
    );
  const verify = (path: string) => {
    const { stdout, stderr } = onMount(path, 'audit', 'verify', '--json');
    return stdout ? JSON.parse(stdout) : stderr;
  };
  const gate = await open(store);
  const { id } = await guarded(gate).call({ order: 1 });
  // A copy soon holds requests whose time is up, and that cannot be recorded there.
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 1000 });
  const hasty = await createGate({ store, policy: { default: 'ask', expires: '500ms' } });
  const overdue = await guarded(hasty).call({ order: 2 }, { wait: 0 });
  await hasty.close();
  vi.useRealTimers();
  const whole = verify(store);
  expect(whole).toMatchObject({ ok: true, entries: expect.toSatisfy((count) => count > 1) });

  for (const end of ['', '-wal', '.key']) execFileSync('cp', [store + end, crashed + end]);
  await gate.close();
  expect([verify(crashed), verify(store)]).toEqual([whole, whole]);
  for (const args of [['export', '--format', 'calls'], ['export'], ['receipt', overdue.id], ['list', '--call', id]]) {
    expect(onMount(store, 'audit', ...args)).toMatchObject({ status: 0, stderr: '' });
  }
  expect(onMount(store, 'prune', '--older-than', '1ms', '--force').stderr).toContain(`${store} cannot be written`);

  const released = join(import.meta.dirname, '../releases/1');
  execFileSync('cp', [join(released, 'holdpoint.db'), store]);
  writeFileSync(`${store}.key`, JSON.parse(readFileSync(join(released, 'facts.json'), 'utf8')).key);
  new Database(store).exec("UPDATE ledger SET mac = 'x' WHERE seq = 1").close();
  expect(verify(store)).toMatchObject({ ok: false, problems: [{ seq: 1 }] });
  expect(readdirSync(temporary)).toEqual([]);
});

test.skipIf(!postgresUrl || !openssl)('sslmode and sslrootcert mean what they mean to libpq', async () => {
  const server = await startPostgres(postgresPrograms());
  onTestFinished(server.stop);
  const [{ data_directory: data }] = (await sql(server.url, 'SHOW data_directory')) as any;
  const make = (name: string, ...more: string[]) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`];
    const args = ['req', '-x509', ...key, '-subj', `/CN=${name}`, '-out', `${name}.crt`, ...more];
    execFileSync(openssl, args, { ...unprivileged, cwd: data, stdio: 'ignore' });
    return join(data, `${name}.crt`);
  };
  const [ca, other] = [make('ca'), make('other')];
  make('server', '-CA', ca, '-CAkey', 'ca.key', '-addext', 'subjectAltName=DNS:localhost');

  const [empty, revoked, lockedKey] = ['empty', 'revoked.crl', 'locked.key'].map((name) => join(data, name));
  const inData = (...args: string[]) => execFileSync(openssl, args, { cwd: data, stdio: 'ignore' });
  for (const file of [empty, join(data, 'index')]) writeFileSync(file, '');
  writeFileSync(join(data, 'ca.cnf'), '[ca]\ndefault_ca=own\n[own]\ndatabase=index\ndefault_md=sha256\n');
  const asCa = ['ca', '-config', 'ca.cnf', '-cert', ca, '-keyfile', 'ca.key'];
  inData(...asCa, '-revoke', 'server.crt');
  inData(...asCa, '-gencrl', '-crldays', '1', '-out', revoked);
  inData('x509', '-in', ca, '-outform', 'der', '-out', `${ca}.der`);
  inData('pkey', '-in', 'other.key', '-aes128', '-passout', 'pass:hush', '-out', lockedKey);
  inData('pkey', '-in', 'other.key', '-aes128', '-passout', 'pass:a+b c', '-out', `${lockedKey}+`);
  for (const file of [ca, other, revoked]) copyFileSync(file, `${file}+1`);
  copyFileSync(ca, `${ca} 2`);

  const store = postgresStore(server.url);
  const outcome = (parameters: string, host = '127.0.0.1') =>
    createGate({ store: `${store.replace('127.0.0.1', host)}&${parameters}`, policy }).then(
      (gate) => gate.close().then(() => 'opened'),
      ({ code, message }) => `${code}: ${message}`,
    );
  expect(await outcome('sslmode=prefer')).toBe('opened');
  const demands =
    'sslmode=require sslmode=disable&sslmode=require sslmode=prefer&ssl=true requiressl=1 channel_binding=require ssl=0&channel_binding=require sslmode=prefer&ssl=require';
  for (const demand of demands.split(' '))
    expect(await outcome(demand), demand).toMatch(/invalid_config.*offers no TLS/);
  for (const slip of ['sslMode=require', 'ssl-mode=REQUIRED', 'tls=true', 'amp;sslmode=require', 'a=b?sslmode=require'])
    expect(await outcome(slip), slip).toMatch(/invalid_config.*not a TLS setting/);

  // From here on the server takes only TLS, so a store that opens is encrypted.
  writeFileSync(join(data, 'pg_hba.conf'), 'hostssl all all 127.0.0.1/32 trust\n');
  appendFileSync(join(data, 'postgresql.conf'), "ssl = on\nssl_max_protocol_version = 'TLSv1.2'\n");
  process.kill(server.pid(), 'SIGHUP');
  await expect.poll(() => outcome('sslmode=disable')).toMatch(/invalid_config.*no encryption.*sslmode/);
  const untrusted = /invalid_config.*Add sslrootcert=FILE/;
  const cases: [string, RegExp, string?][] = [
    ['', /^opened/],
    ['sslmode=prefer', /^opened/],
    ['sslmode=require', /^opened/],
    ['sslmode=no-verify', /^opened/],
    [`sslmode=require&sslrootcert=${ca}`, /^opened/],
    [`sslmode=verify-ca&sslrootcert=${ca}`, /^opened/],
    [`sslmode=verify-full&sslrootcert=${ca}`, /^opened/, 'localhost'],
    [`sslmode=verify-full&sslrootcert=${ca}`, /invalid_config.*another name/],
    [`sslrootcert=${ca}`, /another name/],
    [`sslmode=require&sslrootcert=${other}`, untrusted],
    ['sslmode=verify-ca', untrusted],
    ['sslmode=verify-full', untrusted, 'localhost'],
    ['sslrootcert=system', untrusted, 'localhost'],
    ['ssl=true', untrusted, 'localhost'],
    ['sslmode=require&sslrootcert=system', /Use sslmode=verify-full/],
    [`sslrootcert=${ca}.missing`, /sslrootcert cannot be read/],
    [`sslmode=verify-ca&sslrootcert=${ca}.der`, /invalid_config.*not in PEM form/],
    ['sslmode=required', /not an sslmode/],
    ['ssl=no-verify', /^opened/],
    ['sslmode=no-verify&channel_binding=require', untrusted],
    ...'gssencmode=require require_auth=scram-sha-256 requirepeer=postgres'
      .split(' ')
      .map((ignored): [string, RegExp] => [ignored, /invalid_config.*not supported/]),
    ['channel_binding=required', /must be disable, prefer or require/],
    ['channelBinding=require', /not a TLS setting/],
    ['sslmode=', /not an sslmode/],
    [`sslmode=require&sslrootcert=${empty}`, /sslrootcert cannot be read.*empty/],
    [`sslmode=require&sslrootcert=${ca}&sslrootcert=${other}`, untrusted],
    [`sslmode=verify-ca&sslrootcert=${ca}&sslcrl=${revoked}`, /invalid_config.*been revoked/],
    ['sslmode=require&channel_binding=require', untrusted],
    [`sslmode=require&channel_binding=require&sslrootcert=${ca}`, /^opened/],
    [`sslmode=require&sslcert=${other}&sslkey=${lockedKey}&sslpassword=hush`, /^opened/],
    [`sslmode=require&sslcert=${other}&sslkey=${lockedKey}`, /invalid_config.*sslpassword/],
    [`sslmode=require&sslrootcert=${other}`, /names a file already, that file lacks the root/],
    ...['+1', '%2B1', '+2', '%202'].map((end): [string, RegExp] => [
      `sslmode=verify-ca&sslrootcert=${ca}${end}`,
      /^opened/,
    ]),
    [`sslmode=verify-ca&sslrootcert=${ca}+1&sslrootcert=${other}+1`, untrusted],
    [`sslmode=verify-ca&sslrootcert=${ca}&sslcrl=${revoked}+1`, /been revoked/],
    [`sslmode=require&sslcert=${other}+1&sslkey=${lockedKey}+&sslpassword=a+b%20c`, /^opened/],
    ['sslmode=require&ssl_min_protocol_version=TLSv1.3', /protocol version/],
  ];
  for (const [parameters, expected, host] of cases)
    expect(await outcome(parameters, host), parameters).toMatch(expected);
  const warned = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  vi.stubEnv('PGSERVICE', 'shop');
  expect(await outcome('dbname=other&hostaddr=127.0.0.1&service=x')).toMatch(/^opened/);
  for (const name of ['dbname', 'hostaddr', 'service', 'PGSERVICE'])
    expect(warned).toHaveBeenCalledWith(expect.stringContaining(name), expect.anything());
  warned.mockRestore();
  vi.stubEnv('PGSSLMODE', 'verify-full');
  expect(await outcome('', 'localhost')).toMatch(untrusted);
  vi.stubEnv('PGSSLROOTCERT', ca);
  expect(await outcome('', 'localhost')).toBe('opened');
  vi.stubEnv('PGSSLCRLDIR', data);
  expect(await outcome('', 'localhost')).toMatch(/PGSSLCRLDIR is not supported/);
});
