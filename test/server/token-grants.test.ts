import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createGate } from '../../src/index.js';
import { holdpoint } from '../support/cli.js';
import { guarded } from '../support/rig.js';
import { scratch } from '../support/scratch.js';
import { served, serveProcess } from '../support/server.js';

test.each(['the store', 'a server'])(
  "revoking a reviewer's token on %s lists her grants, and can end them",
  async (place) => {
    const local = ['--store', join(scratch(), 'queue.db')];
    const { url } = await serveProcess([...local, '--port', '0']);
    const tokenFor = async (name: string, role: string) =>
      (await holdpoint(['token', 'create', name, '--role', role, ...local])).stdout.trim();
    async function gateFor(name: string, role: string) {
      const gate = await createGate({ store: url, token: await tokenFor(name, role) });
      onTestFinished(() => gate.close());
      return gate;
    }
    const agent = await gateFor('bot', 'agent');
    const { call } = guarded(agent);
    const refund = (order: number) => call({ order }, { wait: 0 });
    for (const [order, by] of ['ada', 'grace'].entries()) {
      const { id } = await refund(order);
      await (await gateFor(by, 'reviewer')).approve(id, { by, scope: 'always' });
      await agent.resume(id);
    }
    const env = { HOLDPOINT_TOKEN: await tokenFor('root', 'admin') };
    const revoke = (...args: string[]) =>
      holdpoint(['token', 'revoke', ...args, ...(place === 'a server' ? ['--store', url] : local)], { env });

    const { stdout } = await revoke('ada');
    expect(stdout).toMatch(/ada made 1 grant.*Allow this exact refund call.*--end-grants/s);
    expect((await refund(0)).status).toBe('succeeded');
    expect(await revoke(/Revoked (\w+)/.exec(stdout)[1], '--end-grants')).toMatchObject({
      stdout: expect.stringContaining('Ended 1 grant.'),
      stderr: '',
    });
    expect([(await refund(0)).status, (await refund(1)).status]).toEqual(['pending', 'succeeded']);
  },
);

test('an admin who revokes the token in use can end her grants, also those under her address in another case', async () => {
  const { url, token, gate, api } = await served();
  const own = await token('admin', { name: 'ada@example.com' });
  const agent = await gate(await token('agent'));
  const { call } = guarded(agent);
  const refund = (order: number) => call({ order }, { wait: 0 });
  const held = [await refund(0), await refund(1)];
  for (const [at, secret] of [own, await token('reviewer', { name: 'Ada@Example.com' })].entries()) {
    await (await gate(secret)).approve(held[at].id, { by: 'ada', scope: 'always' });
    await agent.resume(held[at].id);
  }
  const args = ['token', 'revoke', 'ada@example.com', '--end-grants', '--json', '--store', url];
  const result = await holdpoint(args, { env: { HOLDPOINT_TOKEN: own } });
  expect([result.stderr, result.json()]).toMatchObject([
    '',
    { status: 'revoked', grants: [{}, {}], grantsEnded: true },
  ]);
  expect([(await refund(0)).status, (await refund(1)).status]).toEqual(['pending', 'pending']);
  expect((await api('GET /v1/me', own)).status).toBe(401);
});
