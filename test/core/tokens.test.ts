import { expect, test } from 'vitest';
import { createToken, liveToken, revokeToken, spendLink } from '../../src/core/machine/tokens.js';
import { ada, boundTo, HOUR, Machine, NO_ID, START, thrown } from './machine.js';

const [A, B, C] = ['a', 'b', 'c'].map((digit) => digit.repeat(24));

function desk() {
  const m = new Machine();
  return {
    m,
    create: (input = {}, actor = ada) =>
      m.run((draft) => createToken(draft, { id: A, name: 'ci', role: 'agent', kind: 'bearer', ...input }), actor),
    live: (id) => m.run((draft) => liveToken(draft, id)),
    revoke: (id, actor = ada) => m.run((draft) => revokeToken(draft, id), actor),
  };
}

test('a token is recorded, and is good until it expires', () => {
  const { m, create, live } = desk();
  const bounds = { namespace: 'app', tenant: 'acme', owner: 'ada' };
  const said = { name: 'ci', role: 'agent', groups: ['ops'], kind: 'bearer', expiresAt: START + HOUR };
  const token = create({ ...bounds, groups: ['ops'], lifetime: HOUR });
  expect(token).toEqual({ ...said, ...bounds, id: A, principal: A, position: 1, seq: 1, createdAt: START });
  expect(m.ledger).toEqual([
    { seq: 1, type: 'token.created', subject: { id: A, ...bounds }, details: said, actor: ada },
  ]);
  m.now += HOUR - 1;
  expect([live(A), live(NO_ID)]).toEqual([token, undefined]);
  m.now += 1;
  expect(live(A)).toBeUndefined();
});

test("only an agent's token has sessions of its own, which another agent's can take over", () => {
  const { create } = desk();
  create();
  expect(create({ id: B, replaces: A }).principal).toBe(A);
  expect(create({ id: B, principal: 'p1' }).principal).toBe('p1');
  expect(create({ id: C, role: 'reviewer', principal: 'p1' }).principal).toBeUndefined();
  const misuse = ['misuse', "Only an agent's token can replace another, and only another agent's."];
  expect(thrown(() => create({ id: B, replaces: C }))).toEqual(misuse);
  expect(thrown(() => create({ id: B, replaces: A, role: 'admin' }))).toEqual(misuse);
});

test('a bound admin makes and revokes tokens only within its bounds', () => {
  const { create, revoke } = desk();
  const admin = boundTo({ tenant: 'acme' }, ada);
  create();
  expect(thrown(() => create({ id: B }, admin))).toEqual([
    'forbidden',
    'A new token must be bound to all that your own is bound to.',
  ]);
  expect(create({ id: B, tenant: 'acme' }, admin).tenant).toBe('acme');
  for (const id of [A, NO_ID]) {
    expect(thrown(() => revoke(id, admin))).toEqual(['not_found', `There is no token with the id "${id}".`]);
  }
});

test('a token is revoked once and for good, and with it the browsers that signed in with it', () => {
  const { m, create, live, revoke } = desk();
  const token = create({ tenant: 'acme' });
  const browser = create({ id: B, kind: 'browser', parent: A });
  expect(live(B)).toEqual(browser);
  const revoked = revoke(A);
  expect(revoked).toEqual({ ...token, seq: 3, revokedAt: START });
  const details = { name: 'ci', role: 'agent', kind: 'bearer' };
  expect(m.ledger[2]).toEqual({
    seq: 3,
    type: 'token.revoked',
    subject: { id: A, tenant: 'acme' },
    details,
    actor: ada,
  });
  expect(revoke(A)).toEqual(revoked);
  expect([live(A), live(B)]).toEqual([undefined, undefined]);
  m.plant('token', token);
  expect(live(A)).toBeUndefined();
});

test('a link is traded for one browser session', () => {
  const { m, create } = desk();
  create({ kind: 'link', role: 'reviewer', tenant: 'acme', lifetime: 5 });
  const spend = (id) => m.run((draft) => spendLink(draft, A, { id, lifetime: HOUR }));
  const session = { id: B, name: 'ci', role: 'reviewer', tenant: 'acme', kind: 'browser', expiresAt: START + HOUR };
  expect(spend(B)).toMatchObject(session);
  expect(spend(C)).toBeUndefined();
});

test.each([false, true])('a new link clears away expired links, and nothing else (the index lies: %s)', (indexLies) => {
  const { m, create } = desk();
  const [link, bearer, browser, later, lasting, next] = [1, 2, 3, 4, 5, 6].map((n) => `${n}`.repeat(24));
  create({ id: link, kind: 'link', lifetime: 5 });
  create({ id: bearer, lifetime: 5 });
  create({ id: browser, kind: 'browser', lifetime: 5 });
  create({ id: later, kind: 'link', lifetime: 6 });
  create({ id: lasting, kind: 'link' });
  m.now += 5;
  m.indexLies = indexLies;
  create();
  create({ id: next, kind: 'link' });
  expect(m.all('token').map(({ id }) => id)).toEqual([bearer, browser, later, lasting, A, next]);
});
