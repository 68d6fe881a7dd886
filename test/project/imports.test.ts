import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';

const LAYERS = [
  ['core'],
  ['policy'],
  ['display'],
  ['store'],
  ['gate'],
  ['index.ts'],
  ['mcp', 'hooks'],
  ['adapters'],
  ['channels'],
  ['server', 'testing'],
  ['cli'],
];

const layerOf = (file: string) =>
  LAYERS.findIndex((names) => names.includes(file.split('/')[0].replace(/\.js$/, '.ts')));

const imports = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((file) => /\.tsx?$/.test(file) && !file.includes('.test.'))
  .flatMap((file) =>
    [...readFileSync(join('src', file), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, name]) => ({
      file,
      name,
      target: name.startsWith('.') ? relative('src', join('src', dirname(file), name)) : undefined,
    })),
  );

test('imports point one way', () => {
  const within = imports.filter(({ target }) => target && !target.startsWith('..'));
  expect(within.length).toBeGreaterThan(500);
  expect(within.filter(({ file, target }) => layerOf(target) < 0 || layerOf(target) > layerOf(file))).toEqual([]);
});

test('the core imports nothing that could do I/O', () => {
  const outside = imports.filter(({ file, target }) => layerOf(file) === 0 && !target);
  expect([...new Set(outside.map(({ name }) => name))]).toEqual(['canonicalize']);
});
