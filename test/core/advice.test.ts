import { describe, expect, test } from 'vitest';
import { choicesOf } from '../../src/core/choices.js';
import { accepted, ada, HOUR, inTurn, Machine, START, thrown } from './machine.js';

const model = { name: 'judge', kind: 'model', auth: 'library' } as const;
const mayAllow = { terms: { modelMayAllow: true } };
const advise = (m, { id }, decision, actor = model) => m.send('advise', { id, decision, reason: 'Why.' }, actor).call;

test('only a model advises', () => {
  const m = new Machine(mayAllow);
  expect(thrown(() => advise(m, m.call(), 'allow', ada))).toEqual(['forbidden', 'Only a model reviewer advises.']);
});

test('a request takes one piece of advice, and none once a person has had a say', () => {
  const m = new Machine();
  const [advised, approved, denied] = [advise(m, m.call(), 'ask'), m.approved({ args: 1 }), m.call({ args: 2 })];
  m.deny(denied);
  const [edited, granted] = [m.call({ args: 3 }), m.call({ tool: 'other' })];
  m.approve(edited, { args: 4 });
  m.approve(m.call({ tool: 'other', args: 1 }), { scope: 'always', covers: 'tool' });
  m.verdict = { terms: { quorum: 2, approvers: ['grace', 'edsger'] } };
  m.claim(edited);
  m.verdict = { terms: { quorum: 2 } };
  const counted = m.approved({ args: 5 });
  for (const call of [advised, approved, denied, edited, granted, counted]) {
    advise(m, call, 'deny');
    expect(m.entries).toEqual([]);
  }
});

describe("a model's yes", () => {
  test('approves one call where the rule lets it, under a name that is no person', () => {
    const m = new Machine(mayAllow);
    const call = advise(m, m.call(), 'allow');
    const once = { scope: 'once', covers: 'exact' };
    expect(m.entries).toMatchObject([
      { type: 'answer.advised', actor: 'model:judge', decision: 'allow', reason: 'Why.' },
      { type: 'call.approved', actor: 'model:judge', ...once, digest: call.digest },
    ]);
    expect(call.state).toEqual({ status: 'approved', due: START + HOUR });
    expect(call.request.advice).toEqual({ by: 'judge', decision: 'allow', reason: 'Why.' });
    expect(call.request.approvals).toEqual([{ by: { ...model, name: 'model:judge' }, at: START, ...once }]);
    expect(m.claim(call).lease.basis).toBe('model');
  });

  test.each([
    {},
    { terms: { modelMayAllow: true, quorum: 2 } },
    { ...mayAllow, limits: [{ key: 'k', amount: 2, max: 1, per: HOUR }] },
  ])('is only advice under %j', (verdict) => {
    const m = new Machine(verdict);
    expect(advise(m, m.call(), 'allow').state.status).toBe('pending');
  });

  test("does not count after a person's no, or after untrusted content, even if that comes later", () => {
    const { m, turn } = inTurn(mayAllow);
    const [denied, twin, early, late] = [1, 1, 2, 3].map((args, n) => m.call({ turn, args, callId: `${n}` }));
    m.deny(denied);
    expect(advise(m, twin, 'allow').state.status).toBe('pending');
    expect(advise(m, early, 'allow').state.status).toBe('approved');
    m.send('mark', { turn, source: 'mail' });
    expect(advise(m, late, 'allow').state.status).toBe('pending');
    expect(m.claim(early)).toMatchObject({ state: { status: 'pending' }, request: { approvals: [] } });
  });
});

describe("a model's no", () => {
  test('leaves the request for a person to override, once, and a retry finds it', () => {
    const m = new Machine(mayAllow);
    const call = advise(m, m.call({ callId: 'a' }), 'deny');
    expect(choicesOf(call).map(({ scope }) => scope)).toEqual(['once']);
    expect(m.submit({ callId: 'b' })).toEqual({ call, now: START, created: false });
    expect(m.approve(call)).toEqual(accepted);
    expect(m.claim(call).lease.basis).toBe('approval');
  });
});
