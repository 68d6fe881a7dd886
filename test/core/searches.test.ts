// A wider search would give the same answers, but would read and unseal every call in the store while holding its lock.
import { expect, test } from 'vitest';
import { boundTo, idOf, inTurn, Machine } from './machine.js';

const session = idOf('session tag', 'chat');
const searched = (m, kind = 'call') => m.searches.map(({ find }) => find).filter((query) => query?.kind === kind);

test('a new call looks for twins by its session and digest', () => {
  const { m, turn } = inTurn();
  const { digest } = m.call({ turn });
  expect(searched(m)[0]).toEqual({ kind: 'call', session, digest });
});

test("a denial reads its session's approved calls", () => {
  const { m, turn } = inTurn();
  m.deny(m.call({ turn }));
  expect(searched(m)).toEqual([{ kind: 'call', session, status: ['approved'] }]);
});

test("a stop reads its session's unsettled calls", () => {
  const { m } = inTurn();
  m.stop();
  expect(searched(m)).toEqual([{ kind: 'call', session, status: ['pending', 'approved', 'running'] }]);
});

test("a session's grant reads that session's pending calls", () => {
  const { m, turn } = inTurn();
  m.approve(m.call({ turn }), { scope: 'session' });
  expect(searched(m)).toEqual([{ kind: 'call', namespace: 'app', session, status: ['pending'] }]);
});

test("an owner's grant does not weigh the grants of another owner's requests", () => {
  const m = new Machine();
  m.call({ args: 1 }, boundTo({ owner: 'grace' }));
  m.approve(m.call({}, boundTo({ owner: 'ada' })), { scope: 'always' });
  expect(searched(m, 'grant')).toEqual([]);
});
