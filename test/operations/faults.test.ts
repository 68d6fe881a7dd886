import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { needs } from '../support/needs.js';
import { postgresUrl } from '../support/postgres.js';

async function faults(...args: string[]) {
  const run = promisify(execFile)(process.execPath, ['--import', 'tsx', 'faults/main.ts', '--calls', '1000', ...args]);
  const { stdout, stderr } = await run.catch((failure) => failure);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

describe.skipIf(!needs('prlimit', 'apt-get install util-linux'))(
  'a short round of faults',
  { timeout: 180_000 },
  () => {
    test.each(['sqlite', ...(postgresUrl ? ['postgres'] : [])])('breaks nothing on %s', async (store) => {
      const report = await faults('--store', store, '--faults', '8');
      expect(report.examples).toEqual([]);
      expect(report.effects).toBeGreaterThan(100);
    });

    test.each([
      ['once', 'ran twice'],
      ['live', 'ran on a dead turn'],
    ])('fails a gate whose "%s" check is taken out', async (check, violation) => {
      expect((await faults('--without', check, '--faults', '0')).examples).toContainEqual(
        expect.stringContaining(violation),
      );
    });
  },
);
