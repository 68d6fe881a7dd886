import { expect, test } from 'vitest';
import { STATUSES, UNSETTLED } from './call.js';

test('a call is settled once it has ended for certain, or has been handed to its host', () => {
  const settled = ['handed_off', 'succeeded', 'failed', 'denied', 'expired', 'cancelled', 'blocked'];
  expect(STATUSES.filter((status) => !UNSETTLED.includes(status))).toEqual(settled);
});
