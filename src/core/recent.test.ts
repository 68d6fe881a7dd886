import { expect, test } from 'vitest';
import { Recent } from './recent.js';

test('what is used is kept, and what is not is forgotten', () => {
  const recent = new Recent<number>(3);
  expect(['a', 'b', 'c', 'd'].map((key, n) => recent.set(key, n))).toEqual([0, 1, 2, 3]);
  expect([recent.get('d'), recent.get('x'), recent.get('a')]).toEqual([3, undefined, 0]);
  recent.set('e', 4);
  expect(['b', 'c', 'a'].map((key) => recent.get(key))).toEqual([undefined, undefined, 0]);
});
