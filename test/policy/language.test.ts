import { symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { judging, writeFiles } from '../support/policy.js';
import { scratch } from '../support/scratch.js';

const HOUR = 3_600_000;

describe('rules', () => {
  test('deny beats ask beats allow, in any order', async () => {
    const rules = [{ allow: { tool: '*' } }, { ask: { tool: ['b', 'c'] } }, { deny: { tool: 'c' } }];
    for (const order of [rules, rules.toReversed()]) {
      const { call } = await judging({ default: 'deny', rules: order });
      expect(['a', 'b', 'c'].map((tool) => call(tool).decision)).toEqual(['allow', 'ask', 'deny']);
    }
  });

  test.each(['allow', 'ask', 'deny'])('default: %s decides only what no rule matches', async (decision) => {
    const { call } = await judging({ default: decision, rules: [{ name: 'mine', ask: { tool: 'b' } }] });
    expect(call('a').decision).toBe(decision);
    expect(call('a').rule).toBeUndefined();
    expect(call('b')).toMatchObject({ decision: 'ask', rule: 'mine' });
  });

  test('all that a matcher holds must match', async () => {
    const { call } = await judging({ rules: [{ allow: { namespace: 'git*', tool: '{get,list}_*', agent: 'scout' } }] });
    const decide = (tool, more) => call(tool, {}, {}, { namespace: 'github/eu', agent: 'scout', ...more }).decision;
    expect(decide('list_issues', {})).toBe('allow');
    expect(decide('delete_issue', {})).toBe('ask');
    expect(decide('get_issue', { namespace: 'mail' })).toBe('ask');
    expect(decide('get_issue', { agent: undefined })).toBe('ask');
  });

  test('an allow needs every effect, a deny needs one, and no effects match neither', async () => {
    const { call } = await judging({ rules: [{ allow: { effect: 'read' } }, { deny: { effect: 'spend' } }] });
    const decide = (...effects) => call('t', {}, { effects }).decision;
    expect([decide('read'), decide('read', 'write'), decide('read', 'spend'), decide()]).toEqual([
      'allow',
      'ask',
      'deny',
      'ask',
    ]);
  });

  test("the policy's facts override the tool's own", async () => {
    const { call } = await judging({ extends: 'read-only', tools: { t: { effects: ['send'], output: 'untrusted' } } });
    expect(call('t', {}, { effects: ['read'], risk: 'critical' })).toMatchObject({
      decision: 'ask',
      effects: ['send'],
      risk: 'critical',
      untrustedOutput: true,
    });
  });

  test('only shell is known by its name', async () => {
    const { call, policy } = await judging('coding');
    for (const tool of ['read', 'search', 'write', 'constructor'])
      expect(call(tool, { path: 'a' }).decision).toBe('ask');
    expect(policy.factsOf({ namespace: 'app', tool: 'shell', declared: {} }).ignore).toContain('description');
  });

  test('observe mode marks every verdict but a built-in deny', async () => {
    const { shell } = await judging({ mode: 'observe', default: 'deny' });
    expect(shell('ls')).toMatchObject({ decision: 'deny', observed: true });
    expect(shell('ls; holdpoint approve 1')).toMatchObject({ decision: 'deny', observed: false });
  });

  test('only a read or an exempt rule escapes the untrusted mark', async () => {
    const { read, write, remove, shell } = await judging('coding-trusted');
    for (const free of [read('a'), write('a'), shell('ls; echo x > a')]) expect(free.whenMarked).toBeUndefined();
    expect(remove('a').whenMarked?.similar).toHaveLength(1);
    expect(shell('echo x > a.py; python a.py').whenMarked?.similar).toHaveLength(1);
    expect(shell('python -c 1').whenMarked).toEqual({});
  });
});

describe('conditions', () => {
  const holds = async (when, args, more = {}) =>
    (await judging({ default: 'deny', rules: [{ allow: { when } }] })).call('t', args, {}, more);

  test.each([
    'args.n + 1 == 5',
    '2 * args.n > 7.5 && args.n / 8 == 0.5 && args.n % 2 == 0 && args.n - 1 != 4',
    'args.n in [3, 4] && size(args.list) == 2 && args.list[1] == "namespace"',
    'args.list.all(x, x.matches("^[a-z]+$")) && matches(tool, "t")',
    'namespace == "app" && owner == "ada" && tenant == null && cwd.startsWith("/")',
    'args.namespace == "prod" && !has(context.plan) && args.?missing.orValue(true)',
  ])('%s', async (when) => {
    const args = { n: 4, list: ['a', 'namespace'], namespace: 'prod' };
    expect((await holds(when, args, { owner: 'ada' })).decision).toBe('allow');
    expect((await holds(`!(${when})`, args, { owner: 'ada' })).decision).toBe('deny');
  });

  test('a pattern that would make a backtracking engine hang is answered', async () => {
    expect((await holds('args.s.matches("^(a+)+$")', { s: `${'a'.repeat(5000)}!` })).decision).toBe('deny');
  });

  test.each(['allow', 'ask', 'deny'])('an error in an %s rule asks, once only', async (kind) => {
    const { call } = await judging({
      default: 'allow',
      rules: [{ [kind]: { tool: ['t', 'u'], when: 'args.n > 5' } }, { allow: { tool: '*' } }, { deny: { tool: 'u' } }],
    });
    for (const args of [{}, { n: '9' }, { n: null }]) {
      expect(call('t', args)).toMatchObject({ decision: 'ask', terms: { scopes: ['once'] } });
    }
    expect(call('u').decision).toBe('deny');
    expect(call('other').decision).toBe('allow');
  });

  test("a failed ask rule's approvers still hold", async () => {
    const { call } = await judging({ rules: [{ ask: { when: 'args.n > 5' }, approvers: ['ada', 'bo'], quorum: 2 }] });
    expect(call('t').terms).toMatchObject({ approvers: ['ada', 'bo'], quorum: 2, scopes: ['once'] });
  });

  test.each(['int(context.key) > 1', 'args[context.key] == 1', 'context.key', 'tool.matches(context.key + "(")'])(
    'the reason for a failure of %s shows nothing of the context',
    async (when) => {
      const verdict = await holds(when, {}, { context: { key: 'hunter2' } });
      expect(verdict.decision).toBe('ask');
      expect(JSON.stringify(verdict)).not.toContain('hunter2');
    },
  );
});

describe('terms', () => {
  const termsOf = async (rules, top = {}) =>
    (await judging({ ...top, rules: rules.map((rule) => ({ ask: { tool: 't' }, ...rule })) })).call('t');

  test('the defaults', async () => {
    expect((await termsOf([])).terms).toEqual({
      quorum: 1,
      excludeOwner: false,
      scopes: ['once', 'turn', 'session', 'always'],
      expires: HOUR,
      binds: 'turn',
    });
  });

  test('of several ask rules the strictest terms hold', async () => {
    const { terms } = await termsOf([
      { approvers: ['a', 'b', 'c'], scopes: ['turn', 'session'], expires: '1d', binds: 'session', model: 'allow' },
      { approvers: ['b', 'c', 'd'], scopes: ['turn', 'always'], expires: '2h', quorum: 2, exclude_owner: true },
    ]);
    expect(terms).toEqual({
      approvers: ['b', 'c'],
      quorum: 2,
      excludeOwner: true,
      scopes: ['once', 'turn'],
      expires: 2 * HOUR,
      binds: 'turn',
    });
  });

  test('a call that nobody could approve is denied', async () => {
    const verdict = await termsOf([{ approvers: ['a', 'b'], quorum: 2 }, { approvers: ['b', 'c'] }]);
    expect(verdict).toMatchObject({ decision: 'deny', reason: expect.stringContaining('Nobody can approve') });
  });

  test("a rule's approvers replace the policy's, and its escalation", async () => {
    const top = { approvers: ['ada'], escalate: { after: '1h', to: ['oncall'] } };
    expect((await termsOf([{ model: 'allow' }], top)).terms).toMatchObject({
      approvers: ['ada'],
      escalation: { after: HOUR, approvers: ['oncall'] },
      modelMayAllow: true,
    });
    const { terms } = await termsOf([{ approvers: 'cfo' }, {}], top);
    expect([terms.approvers, terms.escalation]).toEqual([['cfo'], undefined]);
  });

  test("one part's lenient terms do not carry another part", async () => {
    const rules = [{ ask: { command: 'git push' }, approvers: ['ada', 'intern'], model: 'allow' }];
    const { shell } = await judging({ approvers: ['ada'], rules });
    expect(shell('git push').terms).toMatchObject({ approvers: ['ada', 'intern'], modelMayAllow: true });
    const { terms } = shell('git push; rm -r x');
    expect([terms.approvers, terms.modelMayAllow]).toEqual([['ada'], undefined]);
  });
});

describe('limits', () => {
  const rule = { allow: { tool: 'pay' }, limit: { sum: 'args.amount', max: 500, per: '1d', by: 'owner' } };

  test('a budget keeps its key when the policy is edited around it', async () => {
    const limitsOf = async (rules) => (await judging({ rules })).call('pay', { amount: 19.5 }).limits;
    const [before] = await limitsOf([rule]);
    const [after] = await limitsOf([{ deny: { tool: 'x' } }, { ...rule, limit: { ...rule.limit, max: 9 } }]);
    expect(before).toMatchObject({ amount: 19.5, max: 500, per: 24 * HOUR, byOwner: true });
    expect(after).toMatchObject({ key: before.key, max: 9 });
  });

  test.each([-1, '5', null, undefined])('an amount of %s asks, once only', async (amount) => {
    const { call } = await judging({ rules: [rule] });
    expect(call('pay', amount === undefined ? {} : { amount })).toMatchObject({
      decision: 'ask',
      terms: { scopes: ['once'] },
    });
  });

  test('a count counts each part of a command', async () => {
    const { shell } = await judging({ rules: [{ allow: { command: 'git push' }, limit: { count: 3, per: '1h' } }] });
    expect(shell('git push a; git push b').limits).toMatchObject([{ amount: 2, max: 3 }]);
  });
});

describe('paths', () => {
  const ENV = { default: 'allow', rules: [{ deny: { path: '**/.env*', except: { path: '**/.env.example' } } }] };

  test.each([
    ['src/**', 'src/a/b.ts', 'lib/src/b.ts'],
    ['src/*', 'src/.a', 'src/a/b'],
    ['./src', 'src/a/b', 'src2/a'],
    ['*.md', 'docs/a.md', '../a.md'],
    ['~/notes', '~/notes/a', 'notes/a'],
    ['/srv/*/logs', '/srv/a/logs/b', '/srv/a/logs/../b'],
    ['**/*.{js,ts}', '/any/a.ts', 'a.json'],
    ['app/(shop)/*', 'app/(shop)/a\nb', 'app/shop/a'],
    ['../shared', '../shared/a', 'shared/a'],
  ])('%s matches %j and not %j', async (path, inside, outside) => {
    for (const kind of ['allow', 'deny']) {
      const { write } = await judging({ rules: [{ [kind]: { path } }] });
      expect([write(inside).decision, write(outside).decision]).toEqual([kind, 'ask']);
    }
  });

  test('an exception applies to each path', async () => {
    const { read } = await judging(ENV);
    expect(read('.env.example').decision).toBe('allow');
    expect(read(['.env.example', '.env']).decision).toBe('deny');
  });

  test('a deny sees through links and letter case, and an allow follows no link out', async () => {
    const outside = scratch();
    const workspace = writeFiles(scratch(), { '.env': '' });
    symlinkSync('.env', join(workspace, '.env.example'));
    symlinkSync(outside, join(workspace, 'out'));
    const { read } = await judging(ENV, { workspace });
    expect([read('.env.example').decision, read('.ENV').decision]).toEqual(['deny', 'deny']);
    for (const [kind, decision] of Object.entries({ allow: 'ask', deny: 'deny' })) {
      const { write } = await judging({ rules: [{ [kind]: { path: 'out/**' } }] }, { workspace });
      expect([write('out/a').decision, write(join(outside, 'a')).decision]).toEqual([decision, decision]);
    }
  });

  test.each([7, { a: 1 }, ['a', 7], '', 'a\0b', undefined])('a path of %j asks', async (path) => {
    const { write } = await judging({ default: 'allow' });
    expect(write(path)).toMatchObject({ decision: 'ask', reason: expect.stringContaining('"path"') });
  });

  test('a directory above a denied path is not a way round it', async () => {
    const rules = [{ deny: { path: 'conf/secrets/**' } }];
    const { search, read, shell } = await judging({ default: 'allow', rules });
    expect(search('conf')).toMatchObject({ decision: 'ask', terms: { scopes: ['once'] } });
    expect([search('src').decision, read('conf').decision]).toEqual(['allow', 'allow']);
    expect(shell('rm -r conf').decision).toBe('deny');
    for (const command of ['cat conf/*/key', 'cat c?nf/sec*/*', 'cp -r conf x', 'mv conf x']) {
      expect(shell(command).decision, command).not.toBe('allow');
    }
  });

  test('a wildcard is not a way round a denied name', async () => {
    const { shell } = await judging(ENV);
    for (const command of ['cat .en?', 'cat .e*', 'cat .env*', 'cat */.env', 'find . -name .env -exec cat {} +']) {
      expect(shell(command).decision, command).not.toBe('allow');
    }
    for (const command of ['cat *', 'cat *.py', 'grep -r x .']) expect(shell(command).decision, command).toBe('allow');
  });

  test('each argument has its own access', async () => {
    const { call } = await judging('coding');
    const copy = { effects: ['read', 'write'], access: { from: 'read', to: 'write' } };
    expect(call('copy', { from: '/etc/hosts', to: 'a' }, copy).decision).toBe('allow');
    expect(call('copy', { from: 'a', to: '/etc/hosts' }, copy).decision).toBe('ask');
    const patch = { effects: ['write', 'delete'], access: { paths: 'write', deletes: 'delete' } };
    expect(call('patch', { paths: ['a'] }, patch)).toMatchObject({ decision: 'allow', effects: ['write'] });
    expect(call('patch', { paths: ['a'], deletes: ['b'] }, patch).decision).toBe('allow');
    expect(call('patch', { paths: ['a'], deletes: ['../b'] }, patch).decision).toBe('ask');
  });

  test('similar is the same effect in that directory', async () => {
    const { write, remove } = await judging('read-only');
    expect(write('/srv/a').similar).toEqual(write('/srv/b').similar);
    expect(write('/srv/a').similar).toMatchObject([{ label: 'writing any file directly in /srv' }]);
    for (const other of [write('/srv/c/a'), remove('/srv/a')])
      expect(other.similar).not.toEqual(write('/srv/a').similar);
    expect(write(join(homedir(), '.bashrc')).similar).toBeUndefined();
  });
});
