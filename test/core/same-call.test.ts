import { describe, expect, test } from 'vitest';
import { boundTo, HOUR, idOf, inTurn, Machine } from './machine.js';

const bindsSession = { terms: { binds: 'session' } };
const [before, after] = [{ hash: 'before' }, { hash: 'after' }];

describe('a call with a callId', () => {
  test('gets its stored record, even when its turn has died since', () => {
    const { m, turn } = inTurn({ decision: 'allow' });
    const call = m.finish(m.call({ turn, callId: 'c1' }));
    m.stop();
    expect(m.submit({ turn, callId: 'c1', world: 'unread' })).toEqual({ call, now: m.now, created: false });
    expect(m.entries).toEqual([]);
  });

  test('is another call with another id, other arguments or in another turn', () => {
    const { m, turn } = inTurn(bindsSession);
    m.call({ turn, callId: 'c1' });
    expect(m.submit({ turn, callId: 'c2' }).created).toBe(true);
    expect(m.submit({ turn, callId: 'c1', args: { order: 8 } }).created).toBe(true);
    expect(m.submit({ turn: m.begin(), callId: 'c1' }).created).toBe(true);
  });

  test("joins an open twin if it is a hook's, and is otherwise found by that id", () => {
    const { m, turn } = inTurn();
    const first = m.call({ turn, callId: 'c1', joins: true });
    expect(m.call({ turn, callId: 'c2', joins: true }).id).toBe(first.id);
    m.deny(first);
    expect(m.submit({ turn, callId: 'c1', joins: true })).toMatchObject({ created: false, call: { id: first.id } });
  });
});

describe('a call with no callId', () => {
  test('joins its twin until that has settled', () => {
    const m = new Machine();
    const call = m.call();
    const joined = () => m.call().id === call.id;
    expect(joined()).toBe(true);
    m.approve(call);
    expect(joined()).toBe(true);
    m.claim(call);
    expect(joined()).toBe(true);
    m.now += 30_000;
    expect(m.call()).toMatchObject({ id: call.id, state: { status: 'unknown' } });
    m.finish(call);
    expect(joined()).toBe(false);
  });

  test('does not join one that runs without an approval, or has expired', () => {
    const m = new Machine({ decision: 'allow' });
    expect(m.call().id).not.toBe(m.call().id);
    m.verdict = {};
    const asked = m.call({ args: 1 });
    m.now += HOUR;
    expect(m.call({ args: 1 }).id).not.toBe(asked.id);
  });

  test('joins an edited call by the arguments that it was made with', () => {
    const m = new Machine();
    const call = m.call();
    m.approve(call, { args: { order: 8 } });
    expect(m.call().id).toBe(call.id);
  });

  test('joins only a call in the same hands, whatever the index says', () => {
    const m = new Machine(bindsSession);
    m.indexLies = true;
    m.call();
    for (const input of [
      { args: 1 },
      { workspace: '/other' },
      { turn: m.begin() },
      { turn: m.begin({ session: 'b' }) },
    ]) {
      expect(m.submit(input).created).toBe(true);
    }
    for (const bound of [{ tenant: 'acme' }, { principal: 'p1' }])
      expect(m.submit({}, boundTo(bound)).created).toBe(true);
  });

  test.each(['ask', 'allow'])("does not join an earlier turn's unknown call (%s)", (decision) => {
    const { m, turn } = inTurn({ decision });
    const call = m.claim(m.approved({ turn }));
    m.now += 30_000;
    expect(m.call({ turn: m.begin() }).id).not.toBe(call.id);
  });

  test('joins a request that binds the session from any live turn, and from its own dead one', () => {
    const { m, turn } = inTurn(bindsSession);
    const call = m.approved({ turn });
    const second = m.begin();
    expect(m.call({ turn: second }).id).toBe(call.id);
    m.begin();
    expect(m.call({ turn: second }).state).toEqual({ status: 'cancelled', cause: 'superseded' });
    expect(m.call({ turn }).id).toBe(call.id);
  });
});

describe('a call made again', () => {
  test.each([
    ['the same callId', 'c1', 'c1'],
    ['another callId', 'c1', 'c2'],
    ['no callId', undefined, undefined],
  ])('in a changed world, with %s, replaces the request', (_, first, callId) => {
    const m = new Machine();
    const old = m.approved({ callId: first, world: before });
    expect(m.submit({ callId, world: 'unread' })).toEqual({ needs: 'world' });
    const fresh = m.call({ callId, world: after });
    const detail = 'What it depends on has changed, so the call was made afresh.';
    expect(m.stored(old).state).toEqual({ status: 'cancelled', cause: 'replaced', detail });
    expect(fresh.state.status).toBe('pending');
    expect(m.call({ callId, world: after }).id).toBe(fresh.id);
  });

  test('takes the next id in a fixed series', () => {
    const m = new Machine();
    m.call({ callId: 'c1', world: before });
    const { id, digest } = m.call({ callId: 'c1', world: after });
    expect(id).toBe(idOf('call id', 'app', undefined, undefined, undefined, 'c1', digest, 1));
  });

  test('leaves the request if nothing shows that the world has changed', () => {
    const m = new Machine();
    const call = m.call({ world: before });
    for (const input of [{ world: before }, {}, { world: { unavailable: 'down' } }, { world: after, aborted: true }]) {
      expect(m.call(input)).toEqual(call);
    }
    m.call({ callId: 'c2', world: before });
    expect(m.stored(call)).toEqual(call);
  });

  test('does not compare the world with a request that has no fingerprint, or is spent', () => {
    const m = new Machine();
    const plain = m.call();
    expect(m.call({ world: 'unread' })).toEqual(plain);
    m.call({ callId: 'c2', world: after });
    expect(m.stored(plain)).toEqual(plain);

    const running = m.claim(m.approved({ args: 1, world: before }), { world: before });
    expect(m.call({ args: 1, world: 'unread' })).toEqual(running);
    m.call({ args: 1, callId: 'c3', world: after });
    expect(m.stored(running)).toEqual(running);
  });

  test('after its tool has been redefined does not spend the yes that the old tool was given', () => {
    const m = new Machine();
    const old = m.approved({ toolVersion: 'v1' });
    expect(m.call({ toolVersion: 'v1' }).id).toBe(old.id);
    expect(m.call({ toolVersion: 'v2', aborted: true })).toEqual(old);
    const fresh = m.call({ toolVersion: 'v2' });
    expect(fresh.state.status).toBe('pending');
    expect(m.stored(old).state.cause).toBe('replaced');
    m.approve(fresh);
    const running = m.claim(fresh);
    expect(m.call({ toolVersion: 'v3' })).toEqual(running);
    const waiting = m.call({ args: 1, callId: 'a', toolVersion: 'v1' });
    m.call({ args: 1, callId: 'b', toolVersion: 'v2' });
    expect(m.stored(waiting).state.cause).toBe('replaced');
  });
});
