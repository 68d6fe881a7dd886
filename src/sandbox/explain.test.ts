import { expect, test } from 'vitest';
import { explainFailure } from './explain.js';

test('a request that waits is not taken for a refused socket', () => {
  expect(explainFailure('curl --unix-socket app.sock has not happened. Nobody denied it.', [])).toBeUndefined();
  expect(explainFailure('dial unix /run/app.sock: connect: permission denied', [])).toContain('sockets');
});
