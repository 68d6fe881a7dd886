import { expect, test } from 'vitest';
import { Keys } from './keys.js';
import { chain, hashOf, readEntry, tombstone } from './ledger.js';

const keys = new Keys('0123456789abcdef0123456789abcdef');

const { data, ...bare } = {
  seq: 1,
  at: 1_800_000_000_000,
  type: 'call.pending',
  actor: 'ada',
  actorKind: 'person',
  auth: 'os',
  policy: 'p',
  namespace: 'shop',
  tenant: 't',
  principal: 'k',
  subject: 'c1',
  sessionTag: 's1',
  data: { tool: 'refund' },
} as const;
const event = { ...bare, data };

// If this stops being read, so does every existing ledger.
const vector = {
  seq: 1,
  subject: 'c1',
  session: 's1',
  body: '{"v":1,"seq":1,"prev":null,"at":1800000000000,"type":"call.pending","actor":"ada","actorKind":"person","auth":"os","policy":"p","namespace":"shop","tenant":"t","principal":"k","subject":"c1","sessionTag":"s1","payload":"9102db9850487a6728508b3b3e9fed1f2bdfbfa663656947884d1decdd0b9180"}',
  mac: '3e1a42fd59370b94:0351573bbd6dc32bacd85bf963add2a9a387be0d78f63cca530521d790134620',
  payload: '00112233445566778899aabbccddeeff:{"tool":"refund"}',
};

test('the fixed vector is read, erased and written as it always was', () => {
  expect(readEntry(keys, vector)).toStrictEqual(event);
  expect(tombstone(keys, vector)).toBe(
    'erased:3e1a42fd59370b94:560e3916c58fc344e6b1f0ef600e9c0b9b9ee41061198c4bfa0fb1c00187851b',
  );
  const [written] = chain(keys, undefined, [event]);
  expect(written.body).toBe(vector.body.replace(hashOf(vector.payload), hashOf(written.payload)));
  expect(written.payload).toMatch(/^[0-9a-f]{32}:\{"tool":"refund"\}$/);
});

test('each entry holds the hash of the body before it, and equal details hash differently', () => {
  const [second, third] = chain(keys, vector, [
    { ...event, seq: 2 },
    { ...event, seq: 3 },
  ]);
  expect(JSON.parse(second.body).prev).toBe(hashOf(vector.body));
  expect(JSON.parse(third.body).prev).toBe(hashOf(second.body));
  expect(JSON.parse(second.body).payload).not.toBe(JSON.parse(third.body).payload);
});

test('an event with no details has none when read', () => {
  expect(readEntry(keys, chain(keys, undefined, [bare])[0])).toStrictEqual(bare);
});

test.each([
  { seq: 2 },
  { subject: 'c2' },
  { session: null },
  { body: vector.body.replace('ada', 'eve') },
  { body: null },
  { mac: '' },
  { mac: new Keys('x'.repeat(32)).mac('entry', vector.body) },
  { mac: keys.mac('erased', vector.body) },
])('an entry changed by %j is not read', (change) => {
  expect(readEntry(keys, { ...vector, ...change })).toBeUndefined();
});

test.each([tombstone(keys, vector), vector.payload.replace('refund', 'read'), '', null])(
  'with the payload %j, the event has no details',
  (payload) => expect(readEntry(keys, { ...vector, payload })).toStrictEqual(bare),
);
