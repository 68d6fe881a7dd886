import { join } from 'node:path';
import { expect, test } from 'vitest';
import { internalsOf } from '../../src/client/internals.js';
import { createGate } from '../../src/index.js';
import { holdpoint } from '../support/cli.js';
import { judging, writeFiles } from '../support/policy.js';
import { scratch } from '../support/scratch.js';
import { doors, not, ORIGIN, update } from './support.js';

test('a connection asks unless it is to a registry or a rule allows its host', async () => {
  const { connect } = await doors({ rules: [{ allow: { host: ['Docs.RS', '*.example.com', 'localhost:5432'] } }] });
  const to = ([host, port]: any[]) => connect(host, port);
  expect(
    not('allow', to, [['docs.rs'], ['DOCS.rs.', 80], ['a.b.example.com'], ['127.0.0.1', 5432], ['::1', 5432]]),
  ).toEqual([]);
  const others = [
    ['example.com'],
    ['badexample.com'],
    ['docs.rs.example.net'],
    ['localhost', 22],
    ['x/.example.com'],
    ['docs.rs', '443'],
    [7],
  ];
  expect(not('ask', to, others)).toEqual([]);
  expect(connect('update.googleapis.com')).toMatchObject({ decision: 'deny', rule: 'browser services' });
  expect(connect('mirror.example.net', 443, { registry: true })).toMatchObject({
    decision: 'allow',
    rule: 'registries',
  });
  expect(connect('mirror.example.net', 443, { registry: true }).whenMarked).toBeUndefined();
});

test('a denied host is denied in every spelling, and wherever it shows', async () => {
  const { connect, fetch, shell, outside } = await doors({
    default: 'allow',
    rules: [{ deny: { host: ['192.0.2.1', 'bücher.example'] } }],
  });
  expect(
    not('deny', connect, ['3221225985', '0xc0.0.2.1', '::ffff:192.0.2.1', 'xn--bcher-kva.example', 'BÜCHER.example.']),
  ).toEqual([]);
  expect(connect('192.0.2.1', 443, { registry: true }).decision).toBe('deny');
  expect(not('deny', fetch, ['http://docs.rs@192.0.2.1/', ['https://docs.rs', 'http://192.0.2.1:8/']])).toEqual([]);
  expect(not('deny', shell, ['curl -s http://192.0.2.1/x', 'wget 192.0.2.1/x', 'git clone git@192.0.2.1:x'])).toEqual(
    [],
  );
  const remotes =
    'ssh://git@192.0.2.1/x git+ssh://192.0.2.1:2222/x a+b@192.0.2.1:x 192.0.2.1:x ssh://[::ffff:192.0.2.1]/x ssh://[192.0.2.1]/x [git@192.0.2.1]:x';
  expect(not('deny', (url) => outside('git fetch x', { transfer: { url, known: true } }), remotes.split(' '))).toEqual(
    [],
  );
  expect([fetch('https://docs.rs\\@192.0.2.1/').decision, shell('curl "$URL"').decision]).toEqual(['ask', 'ask']);
});

test('an allowed host allows no unconfined command, which could go anywhere', async () => {
  const { shell, foreseen } = await doors({ rules: [{ allow: { host: 'docs.rs' } }] });
  expect([shell, foreseen].map((judge) => judge('curl -L https://docs.rs').decision)).toEqual(['ask', 'allow']);
});

test('the pack fetches documentation, and connects to it only when asked', async () => {
  const { fetch, connect, call } = await doors();
  const docs = [
    'https://docs.python.org/3/',
    'https://developer.mozilla.org/x?y',
    ['https://docs.rs/a', 'https://go.dev'],
  ];
  expect(not('allow', fetch, docs)).toEqual([]);
  expect(fetch('https://docs.rs').whenMarked).toBeUndefined();
  expect(fetch('https://anybody.readthedocs.io')).toMatchObject({ decision: 'allow', whenMarked: expect.anything() });
  expect(
    not('ask', fetch, ['https://example.com', ['https://docs.rs', 'https://example.com'], 'file:///etc/hosts', [], 7]),
  ).toEqual([]);
  expect(connect('github.com').decision).toBe('ask');
  expect(call('web_fetch', { url: 'https://docs.rs' }, { effects: ['network', 'send'] }).decision).toBe('ask');
});

test('a web fetch that asks names the network and the host', async () => {
  const { fetch } = await doors({ extends: 'coding' });
  expect(fetch('https://docs.rs/serde').reason).toMatch(/docs\.rs over the network/);
});

test('an address with no scheme has its host named and denied, but not allowed or granted', async () => {
  const { fetch } = await doors({ rules: [{ allow: { host: 'docs.rs' } }] });
  const asked = fetch('docs.rs/serde');
  expect(asked).toMatchObject({ decision: 'ask', reason: expect.stringMatching(/docs\.rs over the network/) });
  expect(JSON.stringify(asked)).not.toContain('fetching from');
  expect(JSON.stringify(fetch('https://example.com'))).toContain('fetching from');
  for (const url of ['docs/a.md', 'docs.rs:1@example.com', 'docs.rs\\@example.com', `${'я'.repeat(2 ** 23)}.rs`])
    expect(fetch(url).reason).not.toMatch(/Fetches from|RangeError/);

  const denying = await doors({ default: 'allow', rules: [{ deny: { host: ['example.com', 'localhost:3000'] } }] });
  const urls = ['example.com', 'EXAMPLE.com:8/a', '//example.com?a', '[::1]:3000', ['a b', 'example.com/a']];
  expect(not('deny', denying.fetch, urls)).toEqual([]);
  expect(denying.fetch('docs.rs/example.com').decision).toBe('ask');
});

test.each([
  ['https://docs.rs', 'is not a host'],
  ['docs.rs/serde', 'is not a host'],
  ['a.com, b.com', 'looks like a list'],
  ['.example.com', 'is not a host'],
  ['a*.com', 'is not a host'],
  ['*example.com', 'is not a host'],
  ['x:99999', 'is not a host'],
  ['::1', 'is not a host'],
  ['“docs.rs”', 'curly quotes'],
])('the host %s is a mistake, in an allow too', async (host, cause) => {
  for (const rule of [{ deny: { host } }, { allow: { host } }])
    await expect(judging({ rules: [rule] })).rejects.toThrow(cause);
});

test('the settings of all that a policy extends add up, with what its rules deny reading', async () => {
  const directory = writeFiles(scratch(), {
    'base.yaml': 'sandbox: { hide: ~/tax, env: [DATABASE_URL] }',
    'policy.yaml': `extends: [coding, ./base.yaml]
sandbox: { hide: [~/mail], write: ~/scratch }
rules:
  - deny: [{ path: secrets/** }, { path: LICENSE, effect: write }, { path: data, command: cp }]`,
  });
  const { policy } = await judging(join(directory, 'policy.yaml'), { protect: [join(directory, 'queue.db')] });
  expect(policy.sandbox).toEqual({
    enabled: true,
    store: join(directory, 'queue.db'),
    write: ['~/scratch'],
    hide: ['~/tax', '~/mail', 'secrets/**'],
    secrets: [join(directory, 'queue.db')],
    env: ['DATABASE_URL'],
    readOnly: ['policy.yaml', 'base.yaml', '.', 'queue.db'].map((name) => join(directory, name)),
  });
  expect((await judging('coding')).policy.sandbox.enabled).toBe(false);
});

test.each([
  [{ hide: '$HOME/tax' }, 'not expanded'],
  [{ env: 'A=1' }, "not a variable's name"],
  [{ writes: 'x' }, 'write'],
])('the settings %j are a mistake', (sandbox, message) => expect(judging({ sandbox })).rejects.toThrow(message));

test('check --sandboxed says what would be confined, and what would ask at a door', async () => {
  const calls = [
    { tool: 'shell', args: { command: 'cargo test' } },
    { tool: 'shell', args: { command: 'cargo test && git push' } },
    { tool: 'outside', args: { argv: ['gh', 'pr', 'view'] } },
    { tool: 'connect', args: { host: 'example.com', port: 443 } },
  ];
  const check = async (...flags: string[]) => {
    const input = calls.map((call) => JSON.stringify(call)).join('\n');
    const { stdout } = await holdpoint(['check', '--json', ...flags], { input, cwd: scratch() });
    return stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .map(({ verdict, sandbox }) => (sandbox ? `${verdict} confined` : verdict));
  };
  expect(await check('--policy', 'coding-sandboxed', '--sandboxed')).toEqual([
    'allow confined',
    'ask confined',
    'allow',
    'ask',
  ]);
  expect(await check('--policy', 'coding-sandboxed')).toEqual(['ask', 'ask', 'allow', 'ask']);
  expect(await check('--policy', 'coding', '--sandboxed')).toEqual(['ask', 'ask', 'ask', 'ask']);
});

test('policy suggest proposes a host that people keep approving, and no push', async () => {
  const store = join(scratch(), 'queue.db');
  const gate = await createGate({ store, policy: 'coding-sandboxed' });
  const calls: any[] = [
    ['connect', { host: 'example.com', port: 443 }, { kind: 'connect' }],
    [
      'outside',
      { argv: ['git', 'push', 'origin', 'feat'] },
      { kind: 'outside', transfer: { ...ORIGIN, updates: [update()] } },
    ],
  ];
  for (const [name, args, sandbox] of [...calls, ...calls, ...calls]) {
    const call = () => internalsOf(gate).call({ name, run: () => null }, args, { wait: 0, sandbox });
    await gate.approve((await call()).outcome.id, { by: 'ada' });
    await call();
  }
  await gate.close();
  const { json } = await holdpoint(['policy', 'suggest', '--json', '--store', store, '--policy', 'coding-sandboxed']);
  expect(json()).toMatchObject([{ rule: { allow: { tool: 'connect', host: 'example.com:443' } }, approvals: 3 }]);
});
