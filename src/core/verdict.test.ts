import { expect, test } from 'vitest';
import { onlyReads } from './verdict.js';

test('a call only reads if it is known to read and does nothing else', () => {
  expect([onlyReads(['read']), onlyReads(['read', 'network']), onlyReads([])]).toEqual([true, false, false]);
});
