import { expect, test } from 'vitest';
import { start } from './support.js';

test('without a terminal, the demo plays all five steps', async () => {
  const { exitCode, lines, stderr } = start([process.execPath, '--import', 'tsx', 'examples/demo/main.ts']);
  expect(await exitCode(), stderr()).toBe(0);
  expect(lines.filter((line) => /^(On disk|agent ←)/.test(line))).toEqual([
    'agent ← Launch on Tuesday.',
    expect.stringContaining('Successfully wrote'),
    'On disk, plan.txt was written.',
    expect.stringContaining('The date is fixed.'),
    'On disk, notes.txt is untouched.',
    expect.stringContaining('stopped'),
    'On disk, announcement.txt is untouched.',
  ]);
});
