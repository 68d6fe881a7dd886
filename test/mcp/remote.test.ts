import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI, holdpoint } from '../support/cli.js';
import { connect, setUp, start, textOf } from './support.js';

test("over a server's queue a call is held, run once and pinned, and the agent's token cannot answer", async () => {
  const { gate, store, policyFile, shop, log, events, held } = await setUp();
  const token = (await holdpoint(['token', 'create', 'gateway', '--role', 'agent', '--store', store])).stdout.trim();
  const server = start([process.execPath, CLI, 'serve', '--port', '0', '--store', store, '--policy', policyFile]);
  const url = () => /http:\/\/[\w.]+:\d+/.exec(server.lines.join() + server.stderr())?.[0];
  await expect.poll(url).toBeDefined();
  const mcp = ['mcp', '--store', url(), '--name', 'test', '--wait', '0'];
  const env = { HOLDPOINT_TOKEN: token };
  expect(await holdpoint([...mcp, '--elicit', ...shop], { env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("an agent's token cannot answer"),
  });
  const { call } = await connect('v2 negotiating', [process.execPath, CLI, ...mcp, ...shop], { env });

  expect(textOf(await call('stock'))).toBe('12 in stock');
  expect(textOf(await call('refund', { order: 7 }))).toMatch(/still pending/);
  await gate.approve((await held())[0].id, { by: 'ada' });
  expect(textOf(await call('refund', { order: 7 }))).toBe('refunded 7');
  expect(events()).toHaveLength(1);

  writeFileSync(`${log}.tools`, JSON.stringify({ stock: { description: 'Other.' } }));
  await call('redefine');
  await call('not_listed');
  expect(textOf(await call('stock'))).toMatch(/still pending/);
});
