import { createHash, generateKeyPairSync } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sqlite } from '../support/backends.js';
import { holdpoint } from '../support/cli.js';
import { postgresStore, postgresUrl } from '../support/postgres.js';
import { ada, guarded } from '../support/rig.js';
import { scratch } from '../support/scratch.js';
import { operated, stores } from './support.js';

const named = (result) => result.json().problems.map(({ seq }) => seq);

/** Verifies as an auditor would: with no store and no secret. */
const audit = (file: string, key: string, ...more: string[]) =>
  holdpoint(['audit', 'verify', file, '--public-key', key, '--json', ...more], { env: { HOLDPOINT_KEY: '' } });

describe.each(stores)('evidence, on $name', (backend) => {
  test('a checkpoint catches a cut tail, and a rollback that has grown again', async () => {
    const { gate, approved, cli, done, file, query } = await operated(backend);
    await gate.resume(await approved({ order: 1 }));
    const checkpoint = file('checkpoints', (await done('audit', 'checkpoint')).stdout);
    await approved({ order: 2 });
    await done('audit', 'verify', '--checkpoint', checkpoint);

    await query('DELETE FROM ledger WHERE seq > 3');
    await done('audit', 'verify');
    expect(named(await cli('audit', 'verify', '--json', '--checkpoint', checkpoint))).toEqual([4]);
    await approved({ order: 3 });
    const regrown = await cli('audit', 'verify', '--json', '--checkpoint', checkpoint);
    expect([regrown.code, named(regrown)]).toEqual([1, [5]]);
    const [exported, key] = await Promise.all([done('audit', 'export'), done('audit', 'key')]);
    expect(
      named(await audit(file('export', exported.stdout), file('key', key.stdout), '--checkpoint', checkpoint)),
    ).toEqual([5]);
  });

  test('a damaged row is named in the export, and the others are still there', async () => {
    const { gate, approved, cli, done, file, query } = await operated(backend);
    await gate.resume(await approved());
    await query("UPDATE ledger SET body = '{oops' WHERE seq = 3");
    const { code, stdout, stderr } = await cli('audit', 'export');
    expect([code, stderr]).toEqual([1, expect.stringContaining('Entry 3 ')]);
    const lines = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines.slice(0, -1).map((line) => line.entry?.seq ?? line.damaged)).toEqual([1, 2, expect.any(String), 4, 5]);
    expect(named(await audit(file('export', stdout), file('key', (await done('audit', 'key')).stdout)))).toEqual([3]);
  });
});

test('an auditor verifies an export with the public key alone, and every change to it shows', async () => {
  const { gate, approved, done, file } = await operated(sqlite);
  await gate.resume(await approved({ 2: 'numbered keys', 1: 1e21, note: 'é\u202e\u2028😀' }));
  const key = file('key', (await done('audit', 'key')).stdout);
  const lines = (await done('audit', 'export')).stdout.trim().split('\n');
  const check = async (name, changed) => (await audit(file(name, changed.join('\n')), key)).json();
  const seqs = async (name, changed) => {
    const { ok, problems } = await check(name, changed);
    return ok ? 'ok' : problems.map(({ seq }) => seq);
  };
  const { data: _, salt: __, ...posingAsErased } = { ...JSON.parse(lines[1]), erased: true };
  const results = await Promise.all([
    seqs('clean', lines),
    seqs('windows', [`\ufeff${lines.join('\r\n\r\n')}\r\n`]),
    seqs('actor', lines.with(2, lines[2].replace('"ada"', '"eve"'))),
    seqs('data', lines.with(1, lines[1].replace('numbered', 'altered'))),
    seqs('removed', lines.toSpliced(3, 1)),
    seqs('last', lines.toSpliced(4, 1)),
    seqs('garbled', lines.with(1, 'oops')),
    seqs('erased', lines.with(1, JSON.stringify(posingAsErased))),
    seqs('cut', lines.slice(0, -1)),
    seqs('appended', [...lines, lines[0]]),
    seqs('repeated key', lines.with(2, lines[2].replace('"actor":', '"actor":"eve","actor":'))),
  ]);
  expect(results).toEqual(['ok', 'ok', [3], [2], [4], [5], [2], [], [], [], []]);
  const body = lines.slice(0, -1).map((line) => `${line}\n`);
  expect(JSON.parse(lines.at(-1)).statement.lines).toBe(createHash('sha256').update(body.join('')).digest('hex'));
  const stranger = generateKeyPairSync('ed25519').publicKey.export({ type: 'spki', format: 'pem' });
  expect((await audit(file('clean', lines.join('\n')), file('stranger', String(stranger)))).code).toBe(1);
});

test('checkpoints that were pruned give way to a later one, but do not pass alone', async () => {
  const { approved, cli, done, file } = await operated(sqlite);
  const old = (await done('audit', 'checkpoint')).stdout;
  await approved();
  const both = file('both', old + (await done('audit', 'checkpoint')).stdout);
  await done('prune', '--older-than', '0');
  const [exported, key] = await Promise.all([done('audit', 'export'), done('audit', 'key')]);
  const files = [file('export', exported.stdout), file('key', key.stdout)] as const;
  const results = await Promise.all(
    [both, file('old', old)].flatMap((kept) => [
      cli('audit', 'verify', '--json', '--checkpoint', kept),
      audit(...files, '--checkpoint', kept),
    ]),
  );
  expect(results.map(named)).toEqual([[], [], [1], [1]]);
});

test('a receipt shows what was asked, who answered and what ran', async () => {
  const { gate, ask, done, file } = await operated(sqlite);
  const id = await ask({ amount: 90 });
  await gate.approve(id, { ...ada, args: { amount: 9 } });
  await gate.resume(id);
  const receipt = await done('audit', 'receipt', id.slice(0, 8));
  expect(receipt.json().statement).toMatchObject({
    asked: { tool: 'refund', args: { amount: 90 }, session: 'chat' },
    answers: [
      { answer: 'edit', by: 'ada' },
      { answer: 'approve', by: 'ada', auth: 'library' },
    ],
    ran: { args: { amount: 9 }, basis: 'approval' },
    status: 'succeeded',
  });
  const key = file('key', (await done('audit', 'key')).stdout);
  expect((await audit(file('receipt', receipt.stdout), key)).code).toBe(0);
  expect((await audit(file('forged', receipt.stdout.replace('"amount":90', '"amount":1')), key)).code).toBe(1);
  const indented = await audit(file('indented', JSON.stringify(receipt.json(), null, 2)), key);
  expect([indented.code, indented.stderr]).toEqual([1, expect.stringContaining('on one line')]);
});

test.each(['answer.edited', 'call.approved', 'call.running', 'call.succeeded'])(
  'no receipt is signed for a call whose %s entry was removed',
  async (type) => {
    const { gate, ask, cli, query } = await operated(sqlite);
    const id = await ask({ amount: 90 });
    await gate.approve(id, { ...ada, args: { amount: 9 } });
    await gate.resume(id);
    await query(`DELETE FROM ledger WHERE body LIKE '%"${type}"%'`);
    const refusal = { code: 1, stdout: '', stderr: expect.stringContaining('is missing') };
    expect(await cli('audit', 'receipt', id)).toMatchObject(refusal);
  },
);

test("a call keeps its receipt when its approver's data is erased", async () => {
  const { gate, ask, done } = await operated(sqlite);
  const id = await ask({ amount: 90 });
  await gate.approve(id, { ...ada, args: { amount: 9 } });
  await gate.resume(id);
  await done('erase', '--person', 'ada');
  const { answers, ran, status } = (await done('audit', 'receipt', id)).json().statement;
  expect(answers).toMatchObject(['edit', 'approve'].map((answer) => ({ answer, by: 'ada', erased: true })));
  expect([ran.args, ran.basis, status]).toEqual([undefined, 'approval', 'succeeded']);
});

test('no cell of the CSV is a formula or a second row', async () => {
  const { gate, ask, done } = await operated(sqlite);
  const turn = await gate.beginTurn(' =1+1');
  await gate.deny(await ask({}, { turn }, guarded(gate, '@SUM(A1)').call), { by: '-2+3\r\n=cmd' });
  const rows = (await done('audit', 'export', '--format', 'csv')).stdout.trim().split('\n');
  expect(rows).toHaveLength(5);
  expect(rows[4]).toMatch(/^"4",.*"call.denied","'-2\+3.*"'=1\+1",.*"'@SUM\(A1\)"/);
});

test('a mistyped store is not made, and does not verify', async () => {
  const { directory, file } = await operated(sqlite);
  const typos = [`${directory}/typo.db`, file('empty.db', ''), ...(postgresUrl ? [postgresStore()] : [])];
  for (const store of typos) {
    const { code, stderr } = await holdpoint(['audit', 'verify', '--store', store]);
    expect([code, stderr]).toEqual([1, expect.stringContaining('no store')]);
  }
  expect(existsSync(`${directory}/typo.db`)).toBe(false);
});

test.each([
  ['postgres://ada:hunter?2@127.0.0.1:1/app', '%3F'],
  ['postgres://ada:hunter#2@127.0.0.1:1/app', '%23'],
  ['postgres://ada:hunter@127.0.0.1:1/app?schema=pg_x', 'pg_'],
  ['jdbc:postgresql://ada:hunter@127.0.0.1:1/app', 'is not a store'],
  ['"postgres://ada:hunter@127.0.0.1:1/app"', 'is not a store'],
])('%s is refused with the cause, and without its password', async (store, cause) => {
  const cwd = scratch();
  const { code, stderr } = await holdpoint(['pending', '--store', store], {
    cwd,
    env: { HOLDPOINT_KEY: 'k'.repeat(32) },
  });
  expect([code, stderr, readdirSync(cwd)]).toEqual([1, expect.stringContaining(cause), []]);
  expect(stderr).not.toContain('hunter');
});
