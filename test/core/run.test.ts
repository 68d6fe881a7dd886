import { describe, expect, test } from 'vitest';
import { recordStarted } from '../../src/core/machine/run.js';
import { accepted, ada, agent, boundTo, grace, host, inTurn, Machine, refused, thrown } from './machine.js';

const allow = { decision: 'allow' };
const error = { name: 'Error', message: 'card 4242 was declined' };
const about = (call, actor = 'bot') => ({ about: call.id, actor, tool: 'refund', rule: 'refunds' });

describe('a lease', () => {
  const renew = (m, { id }, holder = 'worker') => m.send('renew', { id, holder, leaseMs: 500 }).call;

  test('is renewed without an entry, even if it ran out unnoticed', () => {
    const m = new Machine(allow);
    const call = m.call();
    m.now += 60_000;
    renew(m, call);
    expect(m.stored(call)).toEqual({ ...call, state: { status: 'running', due: m.now + 500 } });
    expect(m.entries).toEqual([]);
  });

  test('that lapses leaves the call unknown, until its holder reports', () => {
    const m = new Machine(allow);
    const call = m.call();
    m.now += 30_000;
    m.send('sweep', call);
    const detail = 'The process that was running it stopped reporting.';
    expect(m.entries).toEqual([{ type: 'call.unknown', ...about(call, 'holdpoint'), detail }]);
    expect(renew(m, call).state).toEqual({ status: 'unknown', detail });
    expect(m.finish(call).state.status).toBe('succeeded');
  });

  test("is its holder's alone", () => {
    const m = new Machine();
    const [pending, running] = [m.call(), m.claim(m.approved({ args: 1 }))];
    const forbidden = ({ id }) => ['forbidden', `Call ${id} was not claimed by this caller.`];
    expect(thrown(() => renew(m, running, 'rival'))).toEqual(forbidden(running));
    expect(thrown(() => m.finish(pending))).toEqual(forbidden(pending));
  });
});

describe("a tool's result", () => {
  const partway = { status: 'unknown', detail: 'It failed partway.', error };

  test.each([
    [{ kind: 'returned', value: 5 }, { status: 'succeeded', value: 5 }, {}, 1],
    [{ kind: 'returned', unstored: 'too large' }, { status: 'succeeded', unstored: 'too large' }, {}, 1],
    [{ kind: 'threw', error }, partway, { detail: partway.detail }, 1],
    [{ kind: 'not_executed', error }, { status: 'failed', error, noEffect: true }, { noEffect: true }, 0],
    [{ kind: 'abandoned', cause: 'aborted' }, { status: 'cancelled', cause: 'aborted' }, { cause: 'aborted' }, 0],
  ])('of %j settles a keyed call, and stays out of the ledger', (result, state, details, keysHeld) => {
    const m = new Machine(allow);
    const call = m.call({ effectKey: 'k' });
    expect(m.finish(call, result).state).toEqual(state);
    expect(m.entries).toEqual([{ type: `call.${state.status}`, ...about(call), ...details }]);
    expect(m.all('effect')).toHaveLength(keysHeld);
  });

  test('with no key is failed if it threw, and unknown if it lost sight of its work', () => {
    const m = new Machine(allow);
    expect(m.finish(m.call(), { kind: 'threw', error }).state).toEqual({ status: 'failed', error });
    expect(m.finish(m.call(), { kind: 'uncertain', error }).state).toEqual(partway);
    expect(m.finish(m.call(), { kind: 'not_executed', error }).state.noEffect).toBe(true);
    expect(m.all('effect')).toEqual([]);
  });

  test('is final', () => {
    const m = new Machine(allow);
    const done = m.finish(m.call({ effectKey: 'k' }));
    expect(m.finish(done, { kind: 'not_executed', error })).toEqual(done);
    expect(m.all('effect')).toHaveLength(1);
  });

  test('that is untrusted marks the session, unless the tool never started', () => {
    const { m, turn } = inTurn({ ...allow, untrustedOutput: true, whenMarked: undefined });
    m.finish(m.call({ turn }), { kind: 'abandoned', cause: 'aborted' });
    expect(m.logged).toEqual(['call.cancelled']);
    m.finish(m.call({ turn }), { kind: 'threw', error });
    expect(m.entries[1]).toMatchObject({ type: 'session.marked', source: 'refund' });
    m.finish(m.call());
    expect(m.logged).toEqual(['call.succeeded']);
    m.call({ turn });
    expect(m.logged).toEqual(['call.running']);
    m.verdict = { ...allow, whenMarked: undefined };
    m.finish(m.call({ turn }));
    expect(m.logged).toEqual(['call.succeeded']);
  });
});

describe('an unknown call', () => {
  function unknown() {
    const m = new Machine(allow);
    const call = m.call({ effectKey: 'k' });
    m.now += 30_000;
    return { m, call, resolve: (ran, actor = ada) => m.send('resolve', { id: call.id, ran }, actor) };
  }

  test('resolved as run has succeeded, and keeps its key', () => {
    const { m, call, resolve } = unknown();
    expect(resolve(true, agent)).toEqual(refused('not_authorized'));
    expect(m.entries[1]).toMatchObject({ type: 'answer.refused', answer: 'resolve' });
    expect(resolve(true)).toEqual(accepted);
    expect(m.entries).toEqual([{ type: 'call.succeeded', ...about(call, 'ada'), resolved: true }]);
    expect(m.stored(call)).toMatchObject({ state: { status: 'succeeded' }, resolution: { by: 'ada', ran: true } });
    expect(m.all('effect')).toHaveLength(1);
    expect(resolve(false)).toEqual(refused('already_decided'));
  });

  test('resolved as not run has failed, and frees its key', () => {
    const { m, call, resolve } = unknown();
    resolve(false);
    const error = { name: 'NotExecutedError', message: 'ada found that nothing took effect.' };
    expect(m.stored(call).state).toEqual({ status: 'failed', error, noEffect: true });
    expect(m.all('effect')).toEqual([]);
  });

  test('is resolved only by one who could have answered it, and not before it is unknown', () => {
    const m = new Machine({ terms: { approvers: ['ada'] } });
    const call = m.approved();
    const resolve = (actor) => m.send('resolve', { id: call.id, ran: true }, actor);
    expect(resolve(ada)).toEqual(refused('not_offered'));
    m.claim(call);
    expect(resolve(ada)).toEqual(refused('not_offered'));
    m.now += 30_000;
    expect(resolve(grace)).toEqual(refused('not_authorized'));
  });

  test.each([
    [true, 'returned', 'succeeded', { conflict: false, status: 'succeeded', keys: 1 }],
    [true, 'not_executed', 'failed', { conflict: true, status: 'succeeded', keys: 1 }],
    [false, 'returned', 'succeeded', { conflict: true, status: 'succeeded', keys: 1 }],
    [false, 'threw', 'unknown', { conflict: false, status: 'failed', keys: 1 }],
    [false, 'not_executed', 'failed', { conflict: false, status: 'failed', keys: 0 }],
  ])('resolved with ran: %s, whose tool then reports %s, is never said not to have run', (ran, kind, reported, end) => {
    const { m, call, resolve } = unknown();
    resolve(ran);
    const { state, resolution } = m.finish(call, { kind, error });
    expect(m.entries).toEqual([{ type: 'call.conflict', ...about(call), reported, resolvedAsRun: ran }]);
    expect(resolution).toEqual({ by: 'ada', ran, conflict: end.conflict });
    expect([state.status, m.all('effect').length]).toEqual([end.status, end.keys]);
  });

  test('is reconciled by its agent, unless it has changed since the tool looked', () => {
    const { m, call } = unknown();
    const reconcile = (seq, actor = agent) => m.send('reconcile', { id: call.id, seq, ran: false }, actor).call;
    expect(thrown(() => reconcile(2, ada))).toEqual(['forbidden', 'Only the agent of a call reconciles it.']);
    expect(reconcile(1).state.status).toBe('unknown');
    const settled = reconcile(2);
    expect(settled).toMatchObject({ state: { status: 'failed' }, resolution: { by: 'tool:refund', ran: false } });
    expect(m.entries).toMatchObject([{ type: 'call.failed', cause: 'reconciled' }]);
    expect(m.all('effect')).toEqual([]);
    expect(reconcile(3)).toEqual(settled);
  });

  test('takes back a key that another call has taken since, which then cannot free it', () => {
    const { m, call, resolve } = unknown();
    resolve(false);
    const second = m.call({ effectKey: 'k' });
    m.finish(call);
    m.finish(second, { kind: 'abandoned', cause: 'aborted' });
    expect(m.call({ effectKey: 'k' }).state).toMatchObject({ cause: 'duplicate', repeats: call.id });
  });
});

describe('a call that is handed to its host', () => {
  const report = (m, input = {}, actor = agent) =>
    m.send('report', { namespace: 'app', session: 'chat', tool: 'refund', args: { order: 7 }, ...input }, actor)
      .settled;

  test('marks the session at once and again when the host reports', () => {
    const { m, turn } = inTurn({ ...allow, untrustedOutput: true });
    const call = m.call({ turn, runner: host });
    expect(m.logged).toEqual(['call.handed_off', 'session.marked']);
    expect(report(m)).toBe(call.id);
    expect(m.logged).toEqual(['call.succeeded', 'session.marked']);
    expect(m.stored(call).state).toEqual({ status: 'succeeded', unstored: 'the host ran the tool itself' });
  });

  test("is found behind a page of hand-offs in others' sessions of the same name", () => {
    const m = new Machine(allow);
    const [own, other] = ['p1', 'p2'].map((principal) => boundTo({ principal }));
    const call = m.call({ turn: m.begin({}, own), runner: host }, own);
    const turn = m.begin({}, other);
    for (let n = 0; n < 64; n++) m.call({ turn, callId: `${n}`, runner: host }, other);
    expect(report(m, {}, own)).toBe(call.id);
    expect(m.searches.map(({ find }) => find.before)).toEqual([undefined, m.all('call')[1].position]);
  });

  test("is settled by the host's id for it, or else the newest by its arguments", () => {
    const { m, turn } = inTurn(allow);
    const [a, b, c] = ['a', 'b', 'c'].map((callId) => m.call({ turn, callId, runner: host }));
    expect(report(m, { hostCallId: 'b', args: 'rewritten', error })).toBe(b.id);
    expect(m.stored(b).state).toEqual({ status: 'failed', error });
    expect([report(m), report(m), report(m)]).toEqual([c.id, a.id, null]);
  });

  test('is not settled by a report about anything else, whatever the index says', () => {
    const { m, turn } = inTurn(allow);
    m.call({ turn, runner: host });
    m.call({ turn, args: 'running' });
    m.indexLies = true;
    for (const input of [{ namespace: 'other' }, { session: 'b' }, { tool: 'other' }, { args: 'running' }]) {
      expect(report(m, input)).toBeNull();
    }
    expect(report(m, {}, boundTo({ principal: 'p1' }))).toBeNull();
  });

  test('is looked for among the latest 64 of its session', () => {
    const { m, turn } = inTurn(allow);
    const call = m.call({ turn, runner: host });
    const later = (n, more = {}) => m.plant('call', { ...call, id: `later ${n}`, position: 9, args: n, ...more });
    for (let n = 0; n < 64; n++) later(n);
    expect(report(m)).toBeNull();
    later(0, { state: { status: 'succeeded' } });
    expect(report(m)).toBe(call.id);
  });
});

test('a read that started before it was recorded is recorded as if it were new', () => {
  const deciding = new Machine(allow);
  const call = deciding.call();
  const { m } = inTurn();
  m.run((draft) => recordStarted(draft, call));
  expect(m.entries).toEqual(deciding.entries);
  expect(m.stored(call)).toEqual({ ...call, position: 2, seq: 2 });
});
