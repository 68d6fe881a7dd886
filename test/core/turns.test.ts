import { describe, expect, test } from 'vitest';
import { boundTo, idOf, inTurn, Machine, NO_ID, START, thrown } from './machine.js';

const chat = { namespace: 'app', session: 'chat' };
const chatId = idOf('session', 'app', undefined, 'chat');
const bindsSession = { terms: { binds: 'session' } };

describe('beginning a turn', () => {
  test('records the session and the turn', () => {
    const m = new Machine();
    const hands = { ...chat, owner: 'ada', tenant: 'acme' };
    const reply = m.send('beginTurn', { ...hands, workspace: '/shop' });
    const { id } = reply;
    expect(reply).toEqual({ id, session: 'chat', position: 1, steps: 0, workspace: '/shop' });
    expect(m.entries).toEqual([{ type: 'turn.begun', about: id, actor: 'bot', owner: 'ada' }]);
    expect(m.all('session')).toEqual([
      { ...hands, id: chatId, position: 1, turn: id, lastTurn: id, workspace: '/shop', updatedAt: START },
    ]);
    expect(m.all('turn')).toEqual([
      { ...hands, id, position: 1, sessionId: chatId, beganAt: START, noes: {}, steps: 0 },
    ]);
  });

  test('ends the one before, cancels its requests and tells its running tools to abort', () => {
    const { m, turn } = inTurn();
    const [pending, approved] = [m.call({ turn, callId: 'a' }), m.approved({ turn, callId: 'b' })];
    const running = m.claim(m.approved({ turn, callId: 'c' }));
    m.begin();
    expect(m.entries).toMatchObject([
      { type: 'turn.superseded', about: turn },
      { type: 'call.cancelled', about: pending.id, cause: 'superseded' },
      { type: 'call.cancelled', about: approved.id, cause: 'superseded' },
      { type: 'call.aborting', about: running.id, cause: 'superseded' },
      { type: 'turn.begun' },
    ]);
    expect(m.get('turn', turn).ended).toBe('superseded');
    expect(m.stored(running)).toMatchObject({ state: running.state, lease: { ...running.lease, abort: 'superseded' } });
    m.stop();
    expect(m.logged).toEqual(['turn.stopped']);
  });

  test('tells an allowed call to abort too', () => {
    const { m, turn } = inTurn({ decision: 'allow' });
    m.call({ turn });
    m.begin();
    expect(m.logged).toContain('call.aborting');
  });

  test('leaves a request that binds its session', () => {
    const { m, turn } = inTurn(bindsSession);
    const call = m.call({ turn });
    m.begin();
    expect(m.status(call)).toBe('pending');
  });

  test('searches for nothing when no turn is live', () => {
    expect(inTurn().m.searches).toEqual([]);
  });

  test('gives the same turn for the same message, even once it is over', () => {
    const { m, turn } = inTurn({}, { messageId: 'm1', workspace: '/first' });
    expect(turn).toBe(idOf('turn', chatId, 'm1'));
    expect(m.begin({ messageId: 'm2' })).not.toBe(turn);
    const again = m.send('beginTurn', { ...chat, messageId: 'm1', workspace: '/second' });
    expect(again).toMatchObject({ id: turn, ended: 'superseded', workspace: '/first' });
    expect(m.entries).toEqual([]);
  });

  test('with keepLive begins one only if none is live', () => {
    const { m, turn } = inTurn();
    expect(m.begin({ keepLive: true })).toBe(turn);
    m.stop();
    expect(m.begin({ keepLive: true })).not.toBe(turn);
  });

  test('with keepStopped leaves a stopped session so, until a message comes', () => {
    const m = new Machine();
    const first = m.begin({ keepStopped: true });
    m.stop({ turnOnly: true });
    const second = m.begin({ keepStopped: true });
    expect(second).not.toBe(first);
    m.stop();
    m.stop({ turnOnly: true });
    expect(m.begin({ keepStopped: true })).toBe(second);
    const third = m.begin();
    m.stop({ turnOnly: true });
    expect([first, second, third]).not.toContain(m.begin({ keepStopped: true }));
  });

  test('moves on from a turn that is damaged', () => {
    const { m, turn } = inTurn();
    m.damage('turn', turn);
    m.begin();
    expect(m.logged).toEqual(['turn.superseded', 'turn.begun']);
    expect(m.all('turn')).toHaveLength(2);
    const ended = m.begin();
    m.stop({ turnOnly: true });
    m.damage('turn', ended);
    expect(m.begin({ keepStopped: true })).not.toBe(ended);
  });

  test.each(['owner', 'tenant'])("cannot change a session's %s", (field) => {
    const { m } = inTurn({}, { [field]: 'one' });
    expect(thrown(() => m.begin({ [field]: 'two' }))).toEqual([
      'session_conflict',
      `The session "chat" was begun with another ${field}, and a session's ${field} never changes.`,
    ]);
    expect(m.get('turn', m.begin({ [field]: 'one' }))[field]).toBe('one');
    expect(m.get('turn', m.begin())[field]).toBe('one');
  });

  test.each(['namespace', 'tenant', 'owner'])('cannot name another %s than the token is bound to', (field) => {
    const m = new Machine();
    const actor = boundTo({ [field]: 'mine' });
    expect(thrown(() => m.begin({ [field]: 'theirs' }, actor))).toEqual([
      'forbidden',
      `This token is bound to the ${field} "mine".`,
    ]);
    expect(m.get('turn', m.begin({ [field]: 'mine' }, actor))[field]).toBe('mine');
  });

  test('takes what is not named from the token, whose session names are its own', () => {
    const { m, turn } = inTurn();
    const bound = { tenant: 'acme', owner: 'ada', principal: 'p1' };
    expect(m.get('turn', m.begin({}, boundTo(bound)))).toMatchObject(bound);
    expect(m.get('turn', turn).ended).toBeUndefined();
  });
});

describe('a fork', () => {
  test("inherits the mark, the tenant and, unless it names one, its parent's owner", () => {
    const { m, turn } = inTurn({}, { owner: 'ada', tenant: 'acme' });
    m.send('mark', { turn, source: 'a web page' });
    m.begin({ session: 'b', forkOf: 'chat' });
    expect(m.entries).toMatchObject([{ type: 'turn.begun', forkOf: 'chat' }]);
    m.begin({ session: 'c', forkOf: 'chat', owner: 'grace' });
    const inherited = { tenant: 'acme', mark: { source: 'a web page', seq: 2 } };
    expect(m.all('session').slice(1)).toMatchObject([
      { session: 'b', owner: 'ada', ...inherited },
      { session: 'c', owner: 'grace', ...inherited },
    ]);
  });

  test('needs a parent that the sender may know of, in the same tenant', () => {
    const { m } = inTurn({}, { owner: 'ada', tenant: 'acme' });
    const fork = (input, actor?) => thrown(() => m.begin({ session: 'b', forkOf: 'chat', ...input }, actor));
    expect(fork({ forkOf: 'caht' })).toEqual(['not_found', 'There is no session "caht" to fork.']);
    expect(fork({}, boundTo({ owner: 'grace' }))?.[0]).toBe('not_found');
    expect(fork({ tenant: 'other' })?.[0]).toBe('session_conflict');
  });
});

describe('a stop', () => {
  test('ends the turn and cancels every open request of the session', () => {
    const { m, turn } = inTurn(bindsSession);
    const older = m.call({ turn });
    const newer = m.begin();
    const approved = m.approved({ turn: newer, args: 1 });
    m.now += 5;
    expect(m.stop()).toEqual({ sessions: 1, cancelled: [older.id, approved.id] });
    expect(m.entries[0]).toEqual({ type: 'turn.stopped', about: newer, actor: 'bot' });
    expect(m.stored(older).state).toEqual({ status: 'cancelled', cause: 'stopped' });
    expect(m.get('turn', newer).ended).toBe('stopped');
    expect(m.get('session', chatId)).toMatchObject({ turn: undefined, stoppedSeq: m.ledger.length, updatedAt: m.now });
    expect(m.stop()).toEqual({ sessions: 1, cancelled: [] });
    expect(m.entries).toEqual([]);
  });

  test('that names an older turn leaves the newer one alone', () => {
    const { m, turn } = inTurn(bindsSession);
    const older = m.call({ turn });
    const newer = m.begin();
    const kept = m.approved({ turn: newer, args: 1 });
    expect(m.stop({ turn }).cancelled).toEqual([older.id]);
    expect(m.get('session', chatId).turn).toBe(newer);
    expect(m.get('turn', newer).ended).toBeUndefined();
    expect(m.claim(kept).state.status).toBe('running');
  });

  test('that names the latest turn also cancels a request which that turn took up from an earlier one', () => {
    const { m, turn } = inTurn(bindsSession);
    const call = m.call({ turn });
    const newer = m.begin();
    expect(m.call({ turn: newer }).id).toBe(call.id);
    expect(m.stop({ turn: newer }).cancelled).toEqual([call.id]);
    expect(m.get('turn', newer).ended).toBe('stopped');
  });

  test('of the turn only leaves what binds the session', () => {
    const { m, turn } = inTurn(bindsSession);
    const kept = m.approved({ turn });
    m.verdict = {};
    const ordinary = m.call({ turn, args: 1 });
    expect(m.stop({ turnOnly: true }).cancelled).toEqual([ordinary.id]);
    expect(m.get('session', chatId).turn).toBeUndefined();
    expect(m.claim(kept).state.status).toBe('running');
  });

  test('reaches the session in one namespace or in all, whatever the index says', () => {
    const m = new Machine();
    const callIn = (place, actor?) => m.call({ namespace: place.namespace, turn: m.begin(place, actor) }, actor);
    const [here, there] = [callIn(chat), callIn({ namespace: 'other' })];
    const others = callIn(chat, boundTo({ principal: 'p1' }));
    callIn({ ...chat, session: 'b' });
    m.indexLies = true;
    expect(m.stop({ namespace: 'app' }, boundTo({ principal: 'p1' }))).toEqual({ sessions: 1, cancelled: [others.id] });
    expect(m.stop({ namespace: 'app' })).toEqual({ sessions: 2, cancelled: [here.id] });
    expect(m.stop()).toEqual({ sessions: 3, cancelled: [there.id] });
  });

  test('does not tell a call that has ended to abort', () => {
    const { m, turn } = inTurn({ decision: 'allow' });
    m.finish(m.call({ turn }));
    m.call({ turn });
    m.now += 30_000;
    m.indexLies = true;
    m.stop();
    expect(m.logged).toEqual(['turn.stopped', 'call.unknown']);
  });
});

describe('a turn', () => {
  test('counts each step, and a keyed step once', () => {
    const { m, turn } = inTurn();
    const keys = [undefined, undefined, 'a', 'b', 'a', undefined, 'b'];
    expect(keys.map((key) => m.send('step', { turn, key }).steps)).toEqual([1, 2, 3, 4, 4, 5, 5]);
    expect(m.get('turn', turn).stepKeys).toEqual([idOf('step', 'a'), idOf('step', 'b')]);
  });

  test('marks its session', () => {
    const { m, turn } = inTurn();
    m.now += 5;
    expect(m.send('mark', { turn, source: 'mail' })).toBeNull();
    expect(m.entries).toEqual([{ type: 'session.marked', about: chatId, actor: 'bot', source: 'mail' }]);
    expect(m.get('session', chatId)).toMatchObject({ turn, mark: { source: 'mail', seq: 2 }, updatedAt: m.now });
  });

  test('does not exist for an actor bound to something else', () => {
    const { m, turn } = inTurn();
    const missing = (id) => ['not_found', `There is no turn with the id "${id}".`];
    expect(thrown(() => m.send('step', { turn: NO_ID }))).toEqual(missing(NO_ID));
    expect(thrown(() => m.send('step', { turn }, boundTo({ tenant: 'other' })))).toEqual(missing(turn));
  });

  test('is not looked up by what is no id', () => {
    const { m, turn } = inTurn();
    m.plant('turn', { ...m.get('turn', turn), id: 'x' });
    expect(thrown(() => m.send('step', { turn: 'x' }))?.[0]).toBe('not_found');
  });

  test('whose session is gone authorises nothing', () => {
    const { m, turn } = inTurn();
    m.remove('session', chatId);
    expect(thrown(() => m.send('step', { turn }))).toEqual([
      'tampered',
      `The stored session ${chatId} was altered without the key, so it authorises nothing.`,
    ]);
  });
});

test("a stop that names a request reaches only that request's session, and only for someone who may see it", () => {
  const m = new Machine();
  const [one, two] = ['p1', 'p2'].map((principal) => boundTo({ principal }));
  const [first, second] = [one, two].map((actor) => m.call({ turn: m.begin({}, actor) }, actor));
  for (const request of [first.id, NO_ID]) {
    expect(thrown(() => m.stop({ request }, two))).toEqual(['not_found', `There is no call with the id "${request}".`]);
  }
  expect(m.stop({ request: first.id })).toEqual({ sessions: 1, cancelled: [first.id] });
  expect(m.status(second)).toBe('pending');
});
