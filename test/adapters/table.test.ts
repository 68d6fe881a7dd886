import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { SCENARIOS } from './table/scenarios.mjs';

let measured: any;

beforeAll(async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['test/adapters/table/main.mjs', '--json']);
  measured = JSON.parse(stdout);
}, 300_000);

test.each(SCENARIOS)('behind a gate, $name: $due run in every framework', ({ name, due }) => {
  const guarded = measured.rows.find((row: any) => row.name === name).cells.filter((cell: any) => cell.guarded);
  expect(guarded).toHaveLength(3);
  for (const { framework, paid, statuses, error } of guarded) {
    expect(paid, framework).toEqual(Array(due).fill('grace'));
    // A scenario that broke before it made a request would run nothing too.
    expect(statuses, error).not.toEqual([]);
  }
});

test('the docs carry the table as it is measured', () => {
  expect(readFileSync('docs/frameworks.md', 'utf8')).toContain(measured.table);
});
