import { expect, test } from 'vitest';
import { sqlite } from '../support/backends.js';
import { holdpoint } from '../support/cli.js';
import { ada, guarded, rig } from '../support/rig.js';
import { served } from '../support/server.js';

test('stats tells how often people are asked, by which rules, and what came of it', async () => {
  const rules = [{ name: 'refunds', ask: { tool: 'refund' }, model: 'allow' }, { deny: { tool: 'drop' } }];
  const modelReviewer = { name: 'judge', review: ({ args }) => (args.order === 0 ? 'allow' : 'ask') };
  const { store, gate, refund, ask, approved } = await rig(sqlite, { rules }, { modelReviewer });
  await refund({ order: 0 });
  await gate.resume(await approved());
  await gate.deny(await ask({ order: 8 }), ada);
  await guarded(gate, 'drop').call({});

  const stats = (...args: string[]) => holdpoint(['stats', '--store', store, ...args]);
  const { stdout } = await stats();
  expect(stdout).toContain('4 calls in 7 days, and 3 asks: 75 per 100 calls.\n2 approved, 1 denied, 0 unanswered.');
  expect(stdout).toMatch(/^People answered in \S+ at the median/m);
  expect(stdout).toMatch(/^1 +blocked +rule$/m);
  expect(stdout).toMatch(/^3 +2 +1 +0 +refunds$/m);
  expect((await stats('--json')).json()).toMatchObject({ asksPer100Calls: 75, timeToAnswer: { count: 2 } });
  expect((await stats('--namespace', 'other', '--since', '2h')).stdout).toMatch(/^0 calls in 2 hours/);
  expect(await stats('--since', '0')).toMatchObject({ code: 2, stderr: expect.stringContaining('longer than 0') });
});

test("behind a server, stats takes an auditor's token and not an agent's", async () => {
  const { url, token, gate } = await served();
  const agent = await token('agent');
  await guarded(await gate(agent)).call({}, { wait: 0 });
  const stats = (HOLDPOINT_TOKEN: string) =>
    holdpoint(['stats', '--json', '--store', url], { env: { HOLDPOINT_TOKEN } });
  expect((await stats(await token('auditor'))).json()).toMatchObject({ calls: 1, asks: 1 });
  expect(await stats(agent)).toMatchObject({ code: 1, stderr: expect.stringContaining('auditor') });
});
