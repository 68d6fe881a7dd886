import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { backends } from '../support/backends.js';
import { ada, guarded, rig } from '../support/rig.js';
import { scratch } from '../support/scratch.js';

async function granting(backend, policy?) {
  const base = await rig(backend, policy);
  const { gate, turn, refund, ask } = base;

  async function grant(scope, covers = 'exact', args: unknown = { order: 7 }, options = {}, tool = refund) {
    const id = await ask(args, options, tool);
    expect(await gate.approve(id, { ...ada, scope, covers })).toEqual({ accepted: true });
    await gate.resume(id);
  }

  /** Whether the call runs without anybody being asked. */
  async function isCovered(args: unknown = { order: 7 }, options = {}, tool = refund) {
    const { status, value } = await tool(args, { turn, wait: 0, ...options });
    expect(['pending', 'succeeded']).toContain(status);
    return value === 'done';
  }

  return { ...base, grant, isCovered };
}

describe.each(backends)('G7 scoped, on $name', (backend) => {
  test('once is the default, and makes no grant', async () => {
    const { gate, approved, isCovered } = await granting(backend);
    await gate.resume(await approved());
    expect([await gate.grants(), await isCovered()]).toEqual([[], false]);
  });

  test('turn lasts until the next message', async () => {
    const { gate, grant, isCovered } = await granting(backend);
    await grant('turn');
    expect(await isCovered()).toBe(true);
    expect(await isCovered(undefined, { turn: await gate.beginTurn('chat') })).toBe(false);
    expect(await gate.grants()).toEqual([]);
  });

  test('session covers later turns for 24 hours, and neither a fork nor another session', async () => {
    const { gate, grant, isCovered } = await granting(backend);
    await grant('session');
    expect(await isCovered(undefined, { turn: await gate.beginTurn('chat') })).toBe(true);
    expect(await isCovered(undefined, { turn: await gate.beginTurn('fork', { forkOf: 'chat' }) })).toBe(false);
    expect(await isCovered(undefined, { turn: await gate.beginTurn('other') })).toBe(false);
    const [{ createdAt, expiresAt, label }] = await gate.grants();
    expect([expiresAt - createdAt, label]).toEqual([
      86_400_000,
      'Allow this exact refund call in this session, for at most 24 hours',
    ]);
  });

  test('always covers this owner in this workspace for 30 days, and no other owner, workspace, tenant or namespace', async () => {
    const { gate, grant, isCovered, open } = await granting(backend, { approvers: ['ada'] });
    const covers = async (on, session, options) =>
      isCovered(undefined, { turn: await on.beginTurn(session, options) }, guarded(on).call);
    await grant('always', 'exact', undefined, { turn: await gate.beginTurn('first', { owner: 'ada' }) });
    expect(await covers(gate, 'second', { owner: 'ada' })).toBe(true);
    expect(await covers(gate, 'hers', { owner: 'grace' })).toBe(false);
    expect(await covers(gate, 'unowned', {})).toBe(false);
    expect(await covers(gate, 'acme', { owner: 'ada', tenant: 'acme' })).toBe(false);
    expect(await covers(await open({ workspace: scratch() }), 'moved', { owner: 'ada' })).toBe(false);
    expect(await covers(await open({ namespace: 'other' }), 'second', { owner: 'ada' })).toBe(false);
    const [{ createdAt, expiresAt }] = await gate.grants();
    expect(expiresAt - createdAt).toBe(30 * 86_400_000);
  });

  test('a grant ends when it was told to, and a session grant cannot be told to last longer', async () => {
    const { gate, ask, isCovered } = await granting(backend);
    const id = await ask();
    expect(await gate.approve(id, { ...ada, scope: 'session', expires: '25h' })).toEqual({
      accepted: false,
      reason: 'not_offered',
    });
    await gate.approve(id, { ...ada, scope: 'always', expires: '100ms' });
    await gate.resume(id);
    await expect.poll(() => gate.grants()).toEqual([]);
    expect(await isCovered()).toBe(false);
  });

  test('exact covers the same digest only', async () => {
    const { grant, isCovered } = await granting(backend);
    await grant('session');
    expect([await isCovered(), await isCovered({ order: 8 }), await isCovered(undefined, { cwd: '/x' })]).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('tool covers any arguments of that tool only', async () => {
    const { gate, grant, isCovered } = await granting(backend);
    await grant('session', 'tool');
    expect([await isCovered({ order: 8 }), await isCovered({}, {}, guarded(gate, 'charge').call)]).toEqual([
      true,
      false,
    ]);
  });

  test('similar covers the same subcommand, alone or with other grants, and a shell is never offered whole', async () => {
    const { gate, ask, grant, isCovered } = await granting(backend, { extends: ['read-only'] });
    const { call } = guarded(gate, 'shell', { effects: undefined });
    const covers = (command) => isCovered({ command }, {}, call);
    await grant('session', 'similar', { command: 'git commit -m one' }, {}, call);
    await grant('session', 'similar', { command: 'npm run build' }, {}, call);
    expect(await covers('git commit -m two')).toBe(true);
    expect(await covers('npm run build && git commit -m three | head')).toBe(true);
    for (const command of ['git push', 'npm run deploy', 'git commit -m x; git push'])
      expect(await covers(command)).toBe(false);

    const inline = await ask({ command: 'python -c "print(1)"' }, {}, call);
    expect(new Set((await gate.get(inline)).choices.map(({ covers }) => covers))).toEqual(new Set(['exact']));
    expect(await gate.approve(inline, { ...ada, scope: 'session', covers: 'tool' })).toEqual({
      accepted: false,
      reason: 'not_offered',
    });
  });

  test('similar covers the same effect in that directory for a file tool', async () => {
    const { gate, workspace, grant, isCovered } = await granting(backend);
    mkdirSync(join(workspace, 'docs'));
    const save = guarded(gate, 'save', { effects: ['write'], paths: ['file'] }).call;
    const remove = guarded(gate, 'remove', { effects: ['delete'], paths: ['file'] }).call;
    await grant('session', 'similar', { file: 'docs/a.md' }, {}, save);
    expect(await isCovered({ file: 'docs/b.md' }, {}, save)).toBe(true);
    expect(await isCovered({ file: 'docs/../b.md' }, {}, save)).toBe(false);
    expect(await isCovered({ file: 'docs/b.md' }, {}, remove)).toBe(false);
  });

  test('a call without a turn is offered only once and always, and a rule can narrow that', async () => {
    const { gate, ask } = await granting(backend, {
      rules: [{ ask: { when: 'args.order == 1' }, scopes: ['once', 'turn'] }],
    });
    const scopes = async (id) => [...new Set((await gate.get(id)).choices.map(({ scope }) => scope))];
    expect(await scopes(await ask({ order: 0 }, { turn: undefined }))).toEqual(['once', 'always']);
    const narrowed = await ask({ order: 1 });
    expect(await scopes(narrowed)).toEqual(['once', 'turn']);
    expect(await gate.approve(narrowed, { ...ada, scope: 'session' })).toEqual({
      accepted: false,
      reason: 'not_offered',
    });
  });

  test.each([{ approvers: ['grace'] }, { quorum: 2 }, { scopes: ['once'] }])(
    'a grant does not cover a call whose rule says %j',
    async (terms) => {
      const { grant, isCovered } = await granting(backend, {
        rules: [{ ask: { when: 'args.amount > 100' }, ...terms }],
      });
      await grant('session', 'tool', { amount: 1 });
      expect([await isCovered({ amount: 2 }), await isCovered({ amount: 500 })]).toEqual([true, false]);
    },
  );

  test('a new grant approves the requests that it covers, and revoking it takes back those not yet run', async () => {
    const { gate, runs, ask, grant, isCovered } = await granting(backend);
    const [used, unused] = [await ask({ order: 1 }), await ask({ order: 2 })];
    const elsewhere = await ask({ order: 3 }, { turn: await gate.beginTurn('other') });
    await grant('session', 'tool');
    expect((await gate.pending()).map(({ id }) => id)).toEqual([elsewhere]);
    await gate.resume(used);
    const [{ id }] = await gate.grants();
    expect(await gate.revoke(id, ada)).toEqual({ accepted: true });
    expect(await gate.revoke(id, ada)).toEqual({ accepted: false, reason: 'already_decided' });
    expect([(await gate.resume(unused, { wait: 0 })).status, await isCovered({ order: 4 })]).toEqual([
      'pending',
      false,
    ]);
    expect(runs).toEqual([{ order: 7 }, { order: 1 }]);
  });

  describe('after untrusted content', () => {
    const policy = {
      rules: [{ allow: { tool: ['refund', 'fetch', 'look'] } }, { allow: { tool: 'note' }, untrusted: 'allow' }],
    };
    const fetcher = (gate, run?) => guarded(gate, 'fetch', { effects: ['read'], output: 'untrusted' }, run).call;

    test.each([
      ['returns', () => 'page'],
      ['throws', () => Promise.reject(new Error('page'))],
    ])('from a tool that %s, all but reads and exempt rules ask, in every gate, turn and fork', async (_, run) => {
      const { gate, turn, isCovered, open } = await granting(backend, policy);
      expect(await isCovered()).toBe(true);
      await fetcher(gate, run)({}, { turn });
      expect(await isCovered(undefined, {}, guarded(await open()).call)).toBe(false);
      expect(await gate.pending()).toMatchObject([{ untrusted: 'fetch' }]);
      expect(await isCovered({}, {}, guarded(gate, 'look', { effects: ['read'] }).call)).toBe(true);
      expect(await isCovered({}, {}, guarded(gate, 'look', { effects: undefined }).call)).toBe(false);
      expect(await isCovered({}, {}, guarded(gate, 'note').call)).toBe(true);
      expect(await isCovered({}, { turn: await gate.beginTurn('chat') })).toBe(false);
      expect(await isCovered({}, { turn: await gate.beginTurn('fork', { forkOf: 'chat' }) })).toBe(false);
      expect(await isCovered({}, { turn: await gate.beginTurn('other') })).toBe(true);
    });

    test("a grant counts only if made since, but a person's own yes stands", async () => {
      const { gate, turn, grant, approved, isCovered } = await granting(backend);
      const own = await approved({ order: 1 });
      await grant('session', 'tool');
      await turn.markUntrusted('an e-mail');
      expect([await isCovered({ order: 2 }), (await gate.resume(own)).status]).toEqual([false, 'succeeded']);
      await grant('session', 'tool');
      expect(await isCovered({ order: 3 })).toBe(true);
    });

    test('covers: untrusted outlasts later marks, and covers nothing that the policy itself asks about', async () => {
      const { gate, turn, ask, grant, isCovered } = await granting(backend, policy);
      await turn.markUntrusted('an e-mail');
      const { choices } = await gate.get(await ask());
      expect(choices.filter(({ covers }) => covers === 'untrusted').map(({ scope }) => scope)).toEqual([
        'turn',
        'session',
      ]);
      await grant('session', 'untrusted');
      await fetcher(gate)({}, { turn });
      expect([await isCovered({ order: 8 }), await isCovered({}, {}, guarded(gate, 'charge').call)]).toEqual([
        true,
        false,
      ]);
    });
  });
});
