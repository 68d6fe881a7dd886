import { createPublicKey } from 'node:crypto';
import { expect, test } from 'vitest';
import { Keys, sealedWith } from './keys.js';

const keys = new Keys('0123456789abcdef0123456789abcdef');
const other = new Keys('x'.repeat(32));

// If one of these changes, no existing store opens.
test('the fixed vectors hold', () => {
  expect(keys.id).toBe('3e1a42fd59370b94');
  expect(keys.digest('call', 'héllo')).toBe('c0e6187d2e1e535519ff111e09749318e84cc593fba1c6acc9992974445ba0af');
  const sealed = Buffer.from(
    '013e1a42fd59370b940707070707070707070707073c567560657ae884a202242cc64b5b2cf3725cd90929',
    'hex',
  );
  expect(keys.unseal(sealed, 'call/7')).toBe('héllo');
  expect(sealedWith(sealed)).toBe(keys.id);
  const publicKey = createPublicKey(keys.signingKey).export({ type: 'spki', format: 'der' });
  expect(publicKey.subarray(-32).toString('hex')).toBe(
    '715a97e2e1118fc581e25f76f59e420176d18298aeea1b94322fe442088ce21d',
  );
});

test('a digest depends on the key, the purpose and every code unit of the text', () => {
  const texts = ['b', '\ud800', '\ud801', '\ufffd'];
  const digests = [other.digest('a', 'b'), keys.digest('ab', ''), ...texts.map((text) => keys.digest('a', text))];
  expect(new Set(digests).size).toBe(6);
});

test.each(['', '\ufeff{"a":"😀"}'])('a seal of %j opens only with its key and what it is bound to', (plain) => {
  const sealed = keys.seal(plain, 'call/1');
  expect(keys.unseal(new Uint8Array(sealed), 'call/1')).toBe(plain);
  expect(keys.unseal(sealed, 'call/2')).toBeUndefined();
  expect(other.unseal(sealed, 'call/1')).toBeUndefined();
});

test('a seal with any byte changed, cut short or not bytes at all does not open', () => {
  const sealed = keys.seal('secret', 'b');
  expect(sealed.includes('secret')).toBe(false);
  for (let at = 0; at < sealed.length; at++) {
    expect(keys.unseal(sealed.with(at, sealed[at] ^ 1), 'b')).toBeUndefined();
    expect(keys.unseal(sealed.subarray(0, at), 'b')).toBeUndefined();
  }
  for (const garbage of [null, 7, 'x'.repeat(99)]) expect(keys.unseal(garbage as any, 'b')).toBeUndefined();
});

test('no nonce repeats as the pool is refilled', () => {
  const seals = Array.from({ length: 2000 }, () => keys.seal('', 'b').toString('hex'));
  expect(new Set(seals).size).toBe(2000);
});

test('a short secret is refused, however it is padded', () => {
  expect(() => new Keys(`${'x'.repeat(31)}  \n`)).toThrow('32 characters or more');
});

test('printing the keys shows only their id', () => {
  expect(JSON.stringify(keys)).toBe(`{"id":"${keys.id}"}`);
});
