import { describe, expect, test } from 'vitest';
import { internalsOf } from '../../src/client/internals.js';
import { DOOR_TOOLS } from '../../src/policy/doors/index.js';
import { sqlite } from '../support/backends.js';
import { remote } from '../support/remote-backend.js';
import { ada, rig } from '../support/rig.js';
import { CONFINED, ORIGIN, update, words } from './support.js';

describe.each([sqlite, remote])('the doors, on $name', (backend) => {
  /** The tools run nothing, and count what they were let do. */
  async function doorsRig(policy = {}) {
    const { gate, turn, workspace } = await rig(backend, { extends: 'coding-sandboxed', ...policy });
    const ran: unknown[] = [];
    const call = async (name: string, args: object, sandbox?: any) => {
      const tool = { name, ...DOOR_TOOLS[name], run: () => void ran.push(args) };
      return (await internalsOf(gate).call(tool, args, { turn, wait: 0, cwd: workspace, sandbox })).outcome;
    };
    const outside = (command: string, facts = {}) =>
      call('outside', { argv: words(command) }, { kind: 'outside', ...facts });
    return {
      ...{ gate, ran, call, outside },
      connect: (host: string, port = 443, facts = {}) => call('connect', { host, port }, { kind: 'connect', ...facts }),
      push: (ref = {}, more = {}) =>
        outside('git push origin feat', { transfer: { ...ORIGIN, updates: [update(ref)], ...more } }),
      async grant({ id }: { id: string }, covers = 'similar') {
        expect(await gate.approve(id, { ...ada, scope: 'session', covers })).toEqual({ accepted: true });
      },
    };
  }
  const statuses = async (calls: Promise<{ status: string }>[]) => [
    ...new Set((await Promise.all(calls)).map(({ status }) => status)),
  ];

  test('a confined call never joins an unconfined one', async () => {
    const { call, ran } = await doorsRig();
    expect((await call('shell', { command: 'make' })).status).toBe('pending');
    expect((await call('shell', { command: 'make' }, CONFINED)).status).toBe('succeeded');
    expect(ran).toHaveLength(1);
  });

  test("a guarded tool's caller cannot claim a sandbox", async () => {
    const { gate } = await doorsRig();
    const shell = gate.guard('shell', () => 'ran');
    expect((await shell({ command: 'make' }, { wait: 0, sandbox: CONFINED } as any)).status).toBe('pending');
  });

  test('a yes to a push is for those commits', async () => {
    const { gate, push, ran } = await doorsRig();
    await gate.approve((await push()).id, ada);
    expect((await push({ to: 'c3' })).status).toBe('pending');
    expect(ran).toEqual([]);
    expect((await push()).status).toBe('succeeded');
    expect(ran).toHaveLength(1);
  });

  test('a grant to push covers new commits on that branch, and nothing else', async () => {
    const { push, grant, ran } = await doorsRig();
    await grant(await push());
    const refs = [
      { ref: 'refs/heads/main' },
      { dropped: 1 },
      { to: undefined },
      { ref: 'refs/tags/feat', from: undefined },
    ];
    const transfers = [{ url: 'git@example.net:x.git' }, { workflows: ['.github/workflows/ci.yml'] }];
    expect(await statuses([...refs.map((ref) => push(ref)), ...transfers.map((more) => push({}, more))])).toEqual([
      'pending',
    ]);
    expect((await push({ from: 'b2', to: 'c3' })).status).toBe('succeeded');
    expect(ran).toHaveLength(1);
  });

  test('a grant to comment covers no other act, repository or file', async () => {
    const { outside, grant } = await doorsRig();
    await grant(await outside('gh pr comment 1 --body a'));
    const others = [
      'gh pr merge 1',
      'gh pr -b comment merge',
      'gh pr comment 1 -b a -R x/y',
      'gh pr comment https://example.com/x/y/pull/1 -b a',
      'gh pr comment 1 -F /etc/hosts',
      'gh pr comment 1 --delete-last',
    ];
    expect(await statuses(others.map((command) => outside(command)))).toEqual(['pending']);
    expect((await outside(`gh pr comment 2 --body '- b'`)).status).toBe('succeeded');
  });

  test.each(['exact', 'similar'])(
    'a grant (%s) holds only while the obeyed files stay as they were',
    async (covers) => {
      const { outside, grant } = await doorsRig();
      const up = (hash: string) => outside('docker compose up -d', { files: [{ path: '/shop/compose.yaml', hash }] });
      await grant(await up('before'), covers);
      expect([(await up('before')).status, (await up('before')).status, (await up('after')).status]).toEqual([
        'succeeded',
        'succeeded',
        'pending',
      ]);
    },
  );

  test('a grant covers one host, and no door is ever granted whole', async () => {
    const { gate, connect, outside, grant } = await doorsRig();
    const request = await connect('example.com');
    for (const { id } of [request, await outside('gh pr merge 1')]) {
      expect(await gate.approve(id, { ...ada, scope: 'session', covers: 'tool' })).toMatchObject({
        reason: 'not_offered',
      });
    }
    await grant(request);
    expect((await connect('example.com', 80)).status).toBe('succeeded');
    expect(await statuses([connect('example.com', 22), connect('a.example.com')])).toEqual(['pending']);
  });

  test('what cannot be taken back offers only once', async () => {
    const { gate, outside } = await doorsRig();
    const view = await gate.get((await outside('docker compose down -v')).id);
    expect(view).toMatchObject({ risk: 'critical', choices: [{ scope: 'once' }] });
  });

  test("strangers' text voids grants and allows at the doors, and makes nothing ask inside", async () => {
    const { gate, call, outside, connect, push, grant } = await doorsRig({
      rules: [{ allow: { command: 'gh pr create' } }],
    });
    await grant(await push());
    expect((await outside('gh issue view 1')).status).toBe('succeeded');
    expect((await push({ to: 'c3' })).status).toBe('pending');
    const held = await gate.get((await outside('gh pr create')).id);
    expect(held).toMatchObject({
      status: 'pending',
      reason: expect.stringMatching(/^Opens a pull request.*untrusted content/),
    });
    const quiet = [
      call('shell', { command: 'rm -rf x; make' }, CONFINED),
      outside('gh pr view'),
      connect('example.org', 443, { registry: true }),
    ];
    expect(await statuses(quiet)).toEqual(['succeeded']);
  });

  test("the policy's settings reach the agent", async () => {
    const { gate } = await doorsRig({ sandbox: { env: 'DATABASE_URL' } });
    expect(await internalsOf(gate).queue.ask('sandbox', null)).toMatchObject({ env: ['DATABASE_URL'] });
    expect(await internalsOf((await rig(backend)).gate).queue.ask('sandbox', null)).toMatchObject({ enabled: false });
  });
});
