import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parseText } from '../../src/policy/parse.js';
import { judging, writeFiles } from '../support/policy.js';
import { scratch } from '../support/scratch.js';

vi.mock('../../src/policy/parse.js', { spy: true });

function setUp(files: Record<string, string>) {
  const [rules, state] = [writeFiles(scratch(), files), scratch()];
  return {
    rules,
    cached: () => readdirSync(state).map((name) => join(state, name)),
    async open() {
      vi.mocked(parseText).mockClear();
      const opened = await judging(join(rules, 'p.yaml'), { protect: [join(state, 'q.db')] });
      return { ...opened, decision: opened.call('t').decision, parsed: vi.mocked(parseText).mock.calls.length };
    },
  };
}

test('only the files that changed are parsed again', async () => {
  const { open, rules } = setUp({ 'p.yaml': 'extends: ./base.yaml', 'base.yaml': 'default: deny' });
  expect(await open()).toMatchObject({ decision: 'deny', parsed: 2 });
  expect(await open()).toMatchObject({ decision: 'deny', parsed: 0 });
  writeFiles(rules, { 'base.yaml': 'default: ask ' });
  expect(await open()).toMatchObject({ decision: 'ask', parsed: 1 });
});

test.each([
  ['edited', (text: string) => text.replace('deny', 'allow')],
  ['cut short', (text: string) => text.slice(0, -3)],
  ['emptied', () => ''],
])('a cache that was %s is not trusted, and is mended', async (_name, damage) => {
  const { open, cached } = setUp({ 'p.yaml': 'default: deny' });
  await open();
  for (const file of cached()) writeFileSync(file, damage(readFileSync(file, 'utf8')));
  expect(await open()).toMatchObject({ decision: 'deny', parsed: 1 });
  expect(await open()).toMatchObject({ decision: 'deny', parsed: 0 });
});

test('an agent may not touch the cache', async () => {
  const { open, cached } = setUp({ 'p.yaml': 'default: allow' });
  const { write } = await open();
  expect(cached().map((file) => write(file))).toMatchObject([{ decision: 'deny', rule: 'built-in' }]);
});

test('a mistake in a cached file still has its line', async () => {
  const { open, rules } = setUp({
    'p.yaml': 'extends: ./base.yaml\ndisable: [a]',
    'base.yaml': 'rules: [{ name: a, deny: { tool: t } }]',
  });
  await open();
  writeFiles(rules, { 'base.yaml': 'default: ask' });
  await expect(open()).rejects.toThrow('p.yaml:2: no inherited rule is named "a"');
});
