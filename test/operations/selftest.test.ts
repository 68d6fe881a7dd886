import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sqlite } from '../support/backends.js';
import { operated, stores } from './support.js';

async function selftest(backend, policy) {
  const base = await operated(backend);
  const result = await base.cli('selftest', '--json', '--policy', base.file('policy.json', JSON.stringify(policy)));
  const others = result.json().filter(({ result }) => result !== 'passed');
  return { ...base, code: result.code, total: result.json().length, others };
}

test.each(stores)("every guarantee passes on $name, and the user's store is left alone", async (backend) => {
  const { code, total, others, gate, directory, query } = await selftest(backend, {
    extends: ['coding'],
    approvers: ['group:ops'],
  });
  expect([code, total, others]).toEqual([0, 12, []]);
  expect(await gate.calls({ namespace: '*' })).toEqual([]);
  expect(readdirSync(directory).filter((name) => name.includes('selftest'))).toEqual([]);
  if (backend !== sqlite) expect(await query("SELECT FROM pg_namespace WHERE nspname LIKE '%selftest%'")).toEqual([]);
});

test('what a policy leaves no way to try is not applicable, with the reason', async () => {
  const { code, others } = await selftest(sqlite, { rules: [{ ask: { tool: '*' }, quorum: 2 }] });
  expect([code, others]).toMatchObject([
    0,
    [
      { guarantee: 'G7', result: 'not applicable' },
      { guarantee: 'G9', result: 'not applicable' },
    ],
  ]);
});

test.each([{ mode: 'observe' }, { rules: [{ deny: { tool: '*' } }] }])(
  'under %j nothing passes, and that is a failure',
  async (policy) => {
    const { code, others } = await selftest(sqlite, policy);
    expect([code, others.map(({ result }) => result)]).toEqual([1, Array(12).fill('not applicable')]);
  },
);

test('a set-up in which no approved call can run fails', async () => {
  const { code, others } = await selftest(sqlite, { rules: [{ ask: { tool: '*' }, expires: 1 }] });
  expect([code, others.length, others[0].result]).toEqual([1, 12, 'failed']);
});
