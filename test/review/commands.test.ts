import { execFileSync, spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, holdpoint } from '../support/cli.js';
import { shop } from '../support/shop.js';

test('a request is listed, shown whole and approved by a short id, under a policy that does not load', async () => {
  const { gate, hold, cli, payments, directory } = await shop();
  const args = { order: 7, apiKey: 'planted', note: `${'x'.repeat(5000)}\u202e\x1b[2Kthe end` };
  const id = await hold(args);
  const policy = join(directory, 'broken.yaml');
  writeFileSync(policy, 'rules: [');

  const outputs = await Promise.all([
    cli('pending'),
    cli('--json', 'pending'),
    cli('show', id),
    cli('audit', 'list', '--json'),
  ]);
  for (const { stdout } of outputs) {
    expect(stdout).toContain(id.slice(0, 8));
    for (const unwanted of ['planted', '\u202e', '\x1b']) expect(stdout).not.toContain(unwanted);
  }
  expect(outputs[1].json()).toMatchObject([{ id, args: { ...args, apiKey: '[masked]' } }]);
  expect(outputs[2].stdout).toContain(`${'x'.repeat(5000)}⟨U+202E⟩`);

  expect(await cli('approve', id.slice(0, 5).toUpperCase(), '--policy', policy)).toMatchObject({ code: 0, stderr: '' });
  await gate.resume(id);
  expect(payments).toEqual([args]);
  expect((await cli('audit', 'list', '--call', id, '--json')).json()).toContainEqual(
    expect.objectContaining({
      type: 'call.approved',
      actor: userInfo().username,
      actorKind: 'person',
      auth: 'os-user',
    }),
  );
});

test('a no carries feedback and a name, leaves other requests open, and cannot be overturned', async () => {
  const { gate, hold, cli, status, payments } = await shop();
  const [id, other] = [await hold({ order: 1 }), await hold({ order: 2 })];
  expect((await cli('--as', 'ada', 'deny', id, '--feedback', 'Too much.')).code).toBe(0);
  const late = await cli('approve', id, '--json');
  expect([late.code, late.json()]).toEqual([1, { id, accepted: false, reason: 'already_decided' }]);
  expect(late.stderr).toContain('denied by ada');
  expect(await gate.resume(id)).toMatchObject({ status: 'denied', by: 'ada', feedback: 'Too much.' });
  expect([await status(other), payments]).toEqual(['pending', []]);
  expect((await cli('audit', 'list', '--limit', '2', '--json')).json()).toMatchObject([
    { type: 'call.denied', auth: 'os-user, self-named' },
    { type: 'answer.refused' },
  ]);
});

test('the list of entries names one that was altered, and shows the others', async () => {
  const { store, hold, cli } = await shop();
  for (const order of [1, 2, 3]) await hold({ order });
  new Database(store).exec("UPDATE ledger SET body = '{}' WHERE seq = 3").close();
  const listed = await cli('audit', 'list', '--json');
  expect(listed.json().map(({ seq }) => seq)).toEqual([1, 2, 4]);
  expect(listed.stderr).toContain('Entry 3 is missing or altered');
});

test('an edit runs, and a wrong digest, a mask or a stranger approves nothing', async () => {
  const { gate, hold, cli, payments } = await shop({ policy: { default: 'ask', approvers: ['ada'] } });
  const id = await hold({ amount: 900 });
  const refusals = await Promise.all([
    cli('approve', id, '--as', 'ada', '--digest', 'other', '--json'),
    cli('approve', id, '--as', 'ada', '--args', '{"amount":"[masked]"}', '--json'),
    cli('approve', id, '--as', 'mallory', '--json'),
  ]);
  expect(refusals.map((each) => each.json().reason)).toEqual(['digest_mismatch', 'invalid_args', 'not_authorized']);
  await cli('approve', id, '--as', 'ada', '--args', '{"amount":9}', '--digest', (await gate.get(id))?.digest as string);
  await gate.resume(id);
  expect(payments).toEqual([{ amount: 9 }]);
});

test('a grant covers later calls until it is revoked', async () => {
  const { hold, cli, payments, status } = await shop();
  const approved = await cli(
    'approve',
    await hold({ order: 1 }),
    '--scope',
    'session',
    '--covers',
    'tool',
    '--expires',
    '2h',
  );
  await hold({ order: 2 });
  const [grant] = (await cli('grants', '--json')).json();
  expect(grant.expiresAt - grant.createdAt).toBe(7_200_000);
  expect(approved.stdout).toContain(grant.label);
  expect((await cli('grants')).stdout).toContain(grant.label);
  expect((await cli('revoke', grant.id.slice(0, 8))).code).toBe(0);
  expect(await status(await hold({ order: 3 }))).toBe('pending');
  expect(payments).toEqual([{ order: 2 }]);
});

test('a stop cancels, and --namespace narrows what commands see', async () => {
  const { hold, cli, status } = await shop();
  const id = await hold({ order: 1 });
  const elsewhere = await Promise.all(
    [
      ['stop', 'chat-42'],
      ['approve', id],
      ['pending', '--json'],
    ].map((args) => cli(...args, '--namespace', 'other')),
  );
  expect(elsewhere).toMatchObject([{ code: 1 }, { code: 1 }, { stdout: '[]\n' }]);
  expect(await status(id)).toBe('pending');
  expect((await cli('stop', 'chat-42')).stdout).toContain('cancelled 1 request');
  expect(await cli('approve', id)).toMatchObject({ code: 1, stderr: expect.stringContaining('cancelled') });
});

test('resolving an unknown call as not run frees its effect', async () => {
  const { gate, cli } = await shop({ policy: { default: 'allow' } });
  let attempts = 0;
  const pay = gate.guard('pay', async () => Promise.reject(new Error(`timeout ${++attempts}`)), {
    effectKey: () => 'k',
  });
  const { id } = await pay({ n: 1 });
  await pay({ n: 2 });
  expect(attempts).toBe(1);
  expect((await cli('resolve', id, '--not-run')).code).toBe(0);
  await pay({ n: 3 });
  expect(attempts).toBe(2);
});

test('bad input gets one line that names the cause, and answers nothing', async () => {
  const { gate, hold, cli, directory } = await shop();
  const ids: string[] = [];
  for (let order = 0; order < 17; order++) ids.push(await hold({ order }));
  const [id] = ids;
  const shared = ids.map((each) => each[0]).find((first, index, all) => all.indexOf(first) < index);
  const notAStore = join(directory, 'notes.txt');
  writeFileSync(notAStore, 'These are my notes. '.repeat(50));
  const cases: [string[], number, RegExp][] = [
    [['approve', shared], 1, /ambiguous/],
    [['approve', 'nothing\x1b'], 1, /No call was found.*⟨ESC⟩/],
    [['approve', ''], 2, /empty/],
    [['approve', id, '--scope', 'forever'], 2, /once, turn, session, always/],
    [['approve', id, '--args', '{'], 2, /not JSON/],
    [['approve', id, '--args', '{"n":1e999}'], 2, /Infinity/],
    [['approve', id, '--args', 'null'], 1, /invalid_args/],
    [['approve', id, '--expires', '1h'], 2, /--scope/],
    [['approve', id, '--as', ''], 2, /empty/],
    [['resolve', id], 2, /--ran or --not-run/],
    [['resolve', id, '--ran'], 1, /only a call whose outcome is unknown.*Its status: /],
    [['resolve', id, '--ran', '--not-run'], 2, /cannot be used with/],
    [['aprove', id], 2, /approve/],
    [['pending', '--store', notAStore], 1, /notes\.txt/],
  ];
  for (const [args, code, cause] of cases) {
    const result = await cli(...args);
    expect(result, args.join(' ')).toMatchObject({
      code,
      stdout: '',
      stderr: expect.stringMatching(/^holdpoint: .*\n$/),
    });
    expect(result.stderr).toMatch(cause);
  }
  expect(await gate.pending()).toHaveLength(17);
});

test('audit verify names an edited entry', async () => {
  const { hold, store } = await shop();
  await hold({ order: 1 });
  await hold({ order: 2 });
  const verify = () => holdpoint(['audit', 'verify', '--store', store]);
  expect(await verify()).toMatchObject({ code: 0, stdout: expect.stringContaining('3 entries') });
  const database = new Database(store);
  database.exec(`UPDATE ledger SET body = replace(body, 'pending', 'approved') WHERE seq = 2`).close();
  expect(await verify()).toMatchObject({ code: 1, stdout: expect.stringMatching(/^Entry 2 was edited/) });
});

test('long lists are whole, and a reader that leaves early is no error', async () => {
  const { hold, cli, store } = await shop();
  await Promise.all(Array.from({ length: 450 }, (_, order) => hold({ order, note: 'x'.repeat(500) })));
  expect((await cli('pending', '--json')).json()).toHaveLength(450);
  expect((await cli('audit', 'list', '--json')).json()).toHaveLength(451);
  const line = '{ "$0" "$1" audit list --json --store "$2" 2>&3; echo "exit $?" >&3; } | head -n 1 >/dev/null';
  expect(execFileSync('sh', ['-c', `exec 3>&1; ${line}`, process.execPath, CLI, store], { encoding: 'utf8' })).toBe(
    'exit 0\n',
  );
});

test.each(['--help', '--version'])('%s into a closed pipe is no error', (flag) => {
  const line = `exec 3>&1; { "$0" "$1" ${flag} 2>&3; echo "exit $?" >&3; } | true`;
  expect(execFileSync('sh', ['-c', line, process.execPath, CLI], { encoding: 'utf8' })).toBe('exit 0\n');
});

test('observe mode is said', async () => {
  const { hold, cli } = await shop({ policy: { default: 'ask', mode: 'observe' } });
  const id = await hold({ order: 1 });
  for (const { stdout } of await Promise.all([cli('pending'), cli('show', id), cli('audit', 'list')])) {
    expect(stdout).toMatch(/not(hing is)? enforced/);
  }
});

test('watch without a terminal lists requests, and piped text answers none', async () => {
  const { hold, store, status } = await shop();
  const first = await hold({ order: 1 });
  const child = spawn(process.execPath, [CLI, 'watch', '--json', '--store', store]);
  onTestFinished(() => void child.kill());
  child.stdin.write('yes\nyes\n');
  let printed = '';
  child.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  await expect.poll(() => printed).toContain(first);
  const second = await hold({ order: 2 });
  await expect.poll(() => printed).toContain(second);
  expect(
    printed
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).id),
  ).toEqual([first, second]);
  expect(await status(first)).toBe('pending');
});
