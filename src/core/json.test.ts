import { expect, test } from 'vitest';
import { canonical, copyJson, isJsonObject, objectOf } from './json.js';

const LIMIT = 8 * 1024 * 1024;
const tooLarge = { problem: 'args is larger than the limit of 8 MiB' };
const copy = (value: unknown): any => copyJson(value, 'args');

test('equal values have equal text', () => {
  expect(canonical({ b: [1.0, null], a: 'x' })).toBe('{"a":"x","b":[1,null]}');
});

test('only an object is an object', () => {
  expect([{}, [], null, 'text'].map(isJsonObject)).toEqual([true, false, false, false]);
});

test('a copy shares nothing, drops what is undefined and has no negative zero', () => {
  const shared = { n: 1.5 };
  const bare = Object.assign(Object.create(null), { yes: true });
  const { json } = copy({ list: [shared, shared, null, 'é😀'], bare, gone: undefined, zero: -0 });
  expect(json).toStrictEqual({ list: [{ n: 1.5 }, { n: 1.5 }, null, 'é😀'], bare: { yes: true }, zero: 0 });
  expect(json.list[0]).not.toBe(shared);
});

test('a getter is read once', () => {
  let reads = 0;
  expect(copy(Object.defineProperty({}, 'n', { enumerable: true, get: () => ++reads }))).toEqual({ json: { n: 1 } });
  expect(reads).toBe(1);
});

const loop: any = {};
loop.self = loop;

test.each([
  ['args is undefined', undefined],
  ['args.b[1] is NaN', { a: 1, b: [0, Number.NaN] }],
  ['args[0] is a bigint', [1n]],
  ['args.when is an instance of Date', { when: new Date(0) }],
  ['args is an instance of a class', Object.create(Object.create(Object.create(null)))],
  ['args.self refers to itself', loop],
  ['args holds half of a surrogate pair', { '\ud800': 1 }],
  [`args.${'k'.repeat(40)} is a function`, { ['k'.repeat(41)]: () => {} }],
])('%s is refused', (what, value) => {
  expect(copy(value)).toEqual({ problem: `${what}, which is not JSON` });
});

test('a value that throws is refused without its words', () => {
  const hostile = Object.defineProperty({}, 'n', { enumerable: true, get: () => JSON.parse('secret') });
  expect(copy(hostile)).toEqual({ problem: 'args could not be read as JSON' });
});

test('nesting goes 128 deep', () => {
  const nested = (depth: number) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));
  expect(copy(nested(128)).problem).toBeUndefined();
  expect(copy(nested(129))).toEqual({ problem: 'args is nested deeper than the limit of 128' });
});

test('the text may take 8 MiB, escapes included', () => {
  expect(copy('x'.repeat(LIMIT - 2)).problem).toBeUndefined();
  expect(copy('\0'.repeat(LIMIT / 6 + 1)).problem).toBe(tooLarge.problem);
});

test('a value is refused as soon as it is too large, before the rest is read', () => {
  expect(copy(['x'.repeat(LIMIT - 3), undefined]).problem).toBe(tooLarge.problem);
});

test('anything but an object is taken for an empty one', () => {
  expect([{ a: 1 }, [1], 'a', null, undefined].map(objectOf)).toEqual([{ a: 1 }, {}, {}, {}, {}]);
});
