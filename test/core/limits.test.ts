import { expect, test } from 'vitest';
import { boundTo, HOUR, idOf, Machine, RULING, START, TERMS } from './machine.js';

function limited(limit = {}, verdict = {}) {
  const budget = { key: 'k', rule: 'small refunds', max: 10, per: HOUR, byOwner: false, ...limit };
  const m = new Machine(({ args }) => ({ decision: 'allow', limits: [{ ...budget, amount: args }], ...verdict }));
  return { m, spend: (args, actor?) => m.call({ args }, actor).state.status };
}

test('a limit is spent to its maximum, and past it a person is asked, for that call only', () => {
  const { m, spend } = limited();
  expect([spend(4), spend(6)]).toEqual(['running', 'running']);
  const call = m.call({ args: 1 });
  const reason = 'It would go past the limit of "small refunds": 10 in 1 hour.';
  expect(call.ruling).toEqual({ ...RULING, rule: 'small refunds', reason });
  expect(call.request.terms).toMatchObject({ ...TERMS, scopes: ['once'] });
  m.approve(call);
  expect(m.claim(call).state.status).toBe('running');
  const id = idOf('budget', 'app', undefined, 'k', undefined);
  expect(m.all('budget')).toEqual([{ id, uses: [[START, 10]], until: START + HOUR }]);
});

test('a limit does not turn a deny into an ask', () => {
  expect(limited({}, { decision: 'deny' }).spend(11)).toBe('blocked');
});

test('a limit of zero allows what costs nothing', () => {
  expect(limited({ max: 0 }).spend(0)).toBe('running');
});

test('rounding does not take a sum past its limit', () => {
  const { spend } = limited({ max: 0.3 });
  expect([spend(0.1), spend(0.2), spend(0.000001)]).toEqual(['running', 'running', 'pending']);
});

test('the window slides', () => {
  const { m, spend } = limited();
  spend(6);
  m.now += HOUR / 2;
  spend(4);
  m.now += HOUR / 2 - 1;
  expect(spend(1)).toBe('pending');
  m.now += 1;
  expect([spend(7), spend(6)]).toEqual(['pending', 'running']);
});

test('uses within a two-hundredth of the window are merged under the later time', () => {
  const { m, spend } = limited({ per: 2000 });
  for (const after of [0, 9, 10]) {
    m.now = START + after;
    spend(1);
  }
  expect(m.all('budget')[0].uses).toEqual([
    [START + 9, 2],
    [START + 10, 1],
  ]);
});

test.each([
  [true, 'running'],
  [false, 'pending'],
])("with byOwner: %s, another owner's call is %s", (byOwner, status) => {
  const { spend } = limited({ byOwner });
  spend(10, boundTo({ owner: 'ada' }));
  expect(spend(1, boundTo({ owner: 'grace' }))).toBe(status);
});
