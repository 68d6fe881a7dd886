import { spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createGate } from '../../src/client/index.js';
import { sqlite } from '../support/backends.js';
import { holdpoint } from '../support/cli.js';
import { postgresStore, postgresUrl } from '../support/postgres.js';
import { ada, guarded } from '../support/rig.js';
import { served } from '../support/server.js';
import { operated, stores } from './support.js';

const keyed = { effectKey: ({ order }) => `refund:${order}` };

describe.each(stores)('upkeep, on $name', (backend) => {
  test('prune keeps effect keys, open requests, grants, marks and a chain that verifies, and frees no repeat', async () => {
    const { gate, turn, ask, approved, done } = await operated(backend);
    const { call, runs } = guarded(gate, 'pay', keyed);
    const idle = await gate.beginTurn('idle');
    await idle.markUntrusted('an e-mail');
    const old = await approved({ order: 1 }, { turn: idle, callId: 'c1' }, call);
    await gate.resume(old);
    const inLiveTurn = await ask({ order: 2 }, { callId: 'c2' }, call);
    await gate.approve(inLiveTurn, { ...ada, scope: 'always' });
    await gate.resume(inLiveTurn);
    const open = await approved({ order: 3 }, {}, call);

    expect((await done('prune', '--older-than', '1h', '--json')).json().entries).toBe(0);
    expect((await done('prune', '--older-than', '0', '--json')).json()).toEqual({
      entries: 14,
      calls: 1,
      turns: 1,
      grants: 0,
    });
    expect((await done('audit', 'verify', '--json')).json()).toMatchObject({ ok: true, entries: 1 });
    expect([await gate.get(old), (await gate.grants()).length]).toEqual([undefined, 1]);
    expect((await call({ order: 1 }, { turn })).cause).toBe('duplicate');
    expect((await call({ order: 1 }, { turn: idle, callId: 'c1' })).cause).toBe('invalid_call');
    expect((await call({ order: 2 }, { turn, callId: 'c2' })).replayed).toBe(true);
    expect((await gate.get(await ask({}, { turn: await gate.beginTurn('idle') }))).untrusted).toBe('an e-mail');
    expect((await gate.resume(open)).status).toBe('succeeded');
    expect(runs.map(({ order }) => order)).toEqual([1, 2, 3]);
    await done('prune', '--older-than', '0');
    await done('audit', 'verify');
  });

  test("prune ends an idle turn's grants with it", async () => {
    const { gate, ask, done } = await operated(backend);
    const id = await ask();
    await gate.approve(id, { ...ada, scope: 'turn' });
    await gate.resume(id);
    expect(await gate.grants()).toHaveLength(1);
    await done('prune', '--older-than', '0');
    expect(await gate.grants()).toEqual([]);
  });

  test('erase leaves a call whose effect key could otherwise never be freed', async () => {
    const { gate, approved, cli, done } = await operated(backend);
    const { call } = guarded(gate, 'pay', keyed, () => Promise.reject(new Error('Cut off.')));
    const { id } = await gate.resume(await approved({ order: 1 }, {}, call));
    expect((await cli('erase', '--session', 'chat')).stderr).toContain(`whether call ${id} ran`);
    await done('resolve', id, '--not-run');
    await done('erase', '--session', 'chat');
    expect((await call({ order: 1 }, { wait: 0 })).status).toBe('pending');
  });

  test.each([1, 2])('prune does not drop the sign that entry %i was removed, unless it is forced', async (seq) => {
    const { approved, cli, done, query } = await operated(backend);
    await approved();
    await query(`DELETE FROM ledger WHERE seq = ${seq}`);
    expect(await cli('prune', '--older-than', '0')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`Entry ${seq}`),
    });
    await done('prune', '--older-than', '0', '--force');
    await done('audit', 'verify');
    expect((await done('audit', 'list', '--json')).json()).toMatchObject([{ data: { forced: true } }]);
  });

  test.each([
    ['--session', 'PRIVATE chat'],
    ['--person', 'grace'],
  ])('erase %s deletes that data and no other, and the chain verifies', async (flag, name) => {
    const { gate, turn, store, ask, done, query } = await operated(backend);
    const { call, runs } = guarded(gate, 'pay', keyed);
    const hers = await gate.beginTurn('PRIVATE chat', { owner: 'grace' });
    const paid = await ask({ order: 1, to: 'PRIVATE' }, { turn: hers }, call);
    await gate.approve(paid, { by: 'grace', scope: 'always' });
    await gate.resume(paid);
    const waiting = call({ order: 2, to: 'PRIVATE' }, { turn: hers });
    await expect.poll(() => gate.pending()).toHaveLength(1);
    const other = await ask({ note: 'kept' });
    await gate.deny(other, { by: 'grace', feedback: flag === '--person' ? 'PRIVATE words' : 'words' });

    await done('erase', flag, name);
    expect((await waiting).status).toMatch(/cancelled|blocked/);
    const left = JSON.stringify([
      await query('SELECT body, payload FROM ledger'),
      await gate.calls(),
      await gate.grants(),
    ]);
    expect(left).not.toContain('PRIVATE');
    expect(left).toContain('kept');
    if (backend === sqlite) {
      // By another process: closing a descriptor here would drop the gate's locks.
      const holding = (text: string) => spawnSync('grep', ['-la', text, store, `${store}-wal`]).stdout.toString();
      expect([holding('PRIVATE'), holding('kept')]).toEqual(['', expect.stringContaining(store)]);
    }
    expect((await gate.calls()).map(({ id }) => id)).toEqual([other]);
    expect(JSON.stringify(await guarded(gate).call({ note: 'kept' }, { turn }))).not.toContain('PRIVATE');
    expect([(await call({ order: 1 }, { turn })).cause, runs.length]).toEqual(['duplicate', 1]);
    await done('audit', 'verify');
  });

  test('after a rotation everything goes on under the new key, and the old one can do nothing', async () => {
    const { gate, turn, store, ask, approved, open, cli, done, file, query } = await operated(backend);
    const old = guarded(gate, 'pay', keyed);
    await gate.resume(await approved({ order: 1 }, {}, old.call));
    await Promise.all(Array.from({ length: 300 }, (_, n) => ask({ n })));
    const id = await approved({ order: 2 }, { callId: 'c2' }, old.call);
    const checkpoint = file('checkpoint', (await done('audit', 'checkpoint')).stdout);
    const oldKey = process.env.HOLDPOINT_KEY ?? readFileSync(`${store}.key`, 'utf8');

    const newKey = 'the next key, also of 32 characters or more';
    const env = backend === sqlite ? {} : { HOLDPOINT_NEW_KEY: newKey };
    const rotated = await holdpoint(['rotate-key', '--json', '--store', store], { env });
    expect(rotated.json().records).toBeGreaterThan(300);
    await expect(gate.resume(id)).rejects.toMatchObject({ code: 'wrong_key' });
    await expect(old.call({ order: 3 })).rejects.toMatchObject({ code: 'wrong_key' });
    expect((await holdpoint(['pending', '--store', store], { env: { HOLDPOINT_KEY: oldKey } })).code).toBe(1);

    if (backend !== sqlite) vi.stubEnv('HOLDPOINT_KEY', newKey);
    const renewed = await open();
    const { call, runs } = guarded(renewed, 'pay', keyed);
    expect(await call({ order: 2 }, { turn: turn.id, callId: 'c2' })).toMatchObject({ id, status: 'succeeded' });
    expect([(await call({ order: 1 })).cause, runs.length, (await renewed.pending()).length]).toEqual([
      'duplicate',
      1,
      300,
    ]);
    await done('audit', 'verify', '--checkpoint', checkpoint);
    const sealers = (await query('SELECT sealed FROM records')).map(({ sealed }) =>
      sealed.subarray(1, 9).toString('hex'),
    );
    expect(new Set(sealers)).toEqual(new Set([rotated.json().key]));
    expect((await cli('audit', 'export')).code).toBe(0);
  });
});

test('after a restore, an approval that was spent since the backup does not run again', async () => {
  const { gate, store, workspace, runs, ask, approved, open, done } = await operated(sqlite);
  const ids = [
    await approved({ order: 1 }),
    await approved({ order: 2 }, { turn: undefined }),
    await ask({ order: 3 }),
  ];
  await Promise.all(Array.from({ length: 250 }, (_, n) => ask({ n })));
  const backup = `${workspace}/backup.db`;
  await done('backup', backup);
  await gate.approve(ids[2], ada);
  await gate.resumeApproved();
  expect(runs).toHaveLength(3);

  copyFileSync(`${store}.key`, `${backup}.key`);
  expect((await holdpoint(['after-restore', '--json', '--store', backup])).json()).toEqual({ cancelled: 253 });
  const restored = await open({ store: backup });
  const again = guarded(restored);
  expect(await restored.approve(ids[2], ada)).toEqual({ accepted: false, reason: 'cancelled' });
  for (const id of ids) expect((await restored.resume(id)).message).toContain('may have run');
  expect(again.runs).toEqual([]);
});

test('erase wakes a caller whose request has no session, even if it reads the ledger only afterwards', async () => {
  const { store, url, token } = await served();
  let erasing: ReturnType<typeof holdpoint> | undefined;
  async function slowToFollow(address, init) {
    if (/v1\/events/.test(address)) {
      // By then the caller has read its request again, as it does when the feed starts.
      await sleep(300);
      erasing ??= holdpoint(['erase', '--person', 'grace', '--store', store]);
    }
    await erasing;
    return fetch(address, init);
  }
  const agent = await createGate({ store: url, token: await token('agent', { owner: 'grace' }), fetch: slowToFollow });
  onTestFinished(() => agent.close());
  const { call, runs } = guarded(agent);
  const { message } = await call({ order: 1 });
  expect([(await erasing)?.code, message, runs]).toEqual([0, expect.stringContaining('holdpoint erase'), []]);
});

test('after a restore, an approval that has since run out is not said to be unused', async () => {
  const { gate, approved, done } = await operated(sqlite, { rules: [{ ask: { tool: 'refund' }, expires: '1s' }] });
  const id = await approved();
  await sleep(1100);
  expect((await done('after-restore', '--json')).json()).toEqual({ cancelled: 1 });
  const { message } = await gate.resume(id);
  expect(message).toContain('may have run');
  expect(message).not.toContain('did not run');
});

test('a backup made while a gate writes verifies and resumes, and overwrites nothing', async () => {
  const { gate, store, workspace, approved, ask, open, cli, done } = await operated(sqlite);
  const id = await approved();
  const backup = `${workspace}/backup.db`;
  let finished = false;
  const backingUp = done('backup', backup).finally(() => {
    finished = true;
  });
  for (let n = 0; !finished; n++) await gate.deny(await ask({ n }, { turn: undefined }), ada);
  await backingUp;
  expect([statSync(backup).mode & 0o777, (await cli('backup', backup)).code]).toEqual([0o600, 1]);
  copyFileSync(`${store}.key`, `${backup}.key`);
  expect((await holdpoint(['audit', 'verify', '--store', backup])).code).toBe(0);
  const restored = await open({ store: backup });
  const { runs } = guarded(restored);
  expect([(await restored.resume(id)).status, runs.length]).toEqual(['succeeded', 1]);
});

test.skipIf(!postgresUrl)('a copy to Postgres verifies and goes on, and never duplicates an approval', async () => {
  const { gate, store, ask, approved, open, cli, done, file } = await operated(sqlite);
  const key = readFileSync(`${store}.key`, 'utf8');
  const target = postgresStore();
  vi.stubEnv('HOLDPOINT_KEY', key);
  const spent = await approved({ order: 1 });
  expect(await cli('copy', target)).toMatchObject({ code: 1, stderr: expect.stringContaining('could run twice') });
  await gate.resume(spent);
  const [id] = await Promise.all(Array.from({ length: 300 }, (_, n) => ask({ n })));
  const checkpoint = file('checkpoint', (await done('audit', 'checkpoint')).stdout);
  expect((await done('copy', target, '--json')).json().entries).toBe(305);
  expect((await cli('copy', target)).stderr).toContain('not empty');

  const moved = await open({ store: target });
  const { runs } = guarded(moved);
  expect(await moved.pending()).toEqual(await gate.pending());
  await moved.approve(id, ada);
  expect([(await moved.resume(id)).status, (await moved.resume(spent)).replayed, runs]).toEqual([
    'succeeded',
    true,
    [{ n: 0 }],
  ]);
  expect((await holdpoint(['audit', 'verify', '--checkpoint', checkpoint, '--store', target])).code).toBe(0);
});
