import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createGate } from '../../src/index.js';
import { holdpoint } from '../support/cli.js';
import { guarded } from '../support/rig.js';
import { scratch } from '../support/scratch.js';
import { serveProcess } from '../support/server.js';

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
