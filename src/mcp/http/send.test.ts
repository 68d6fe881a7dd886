import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { messagesIn } from './send.js';

test.each([
  ['application/json', '{"id":"é"}', ['é']],
  ['application/json', '{\r\n  "id": 1\r\n}\r\n', [1]],
  ['application/json', '{"id":1}\n{"id":2}\n', [1, 2]],
  [
    'text/event-stream',
    ': hello\n\nid: 7\ndata:\n\ndata: {"id":\r\ndata: 1}\r\n\r\nevent: other\ndata: {"id":2}\n\n',
    [1],
  ],
  ['text/event-stream', '\uFEFFdata: {"id":1}\r\r', [1]],
  ['application/json', '\uFEFF{"id":1}', [1]],
  ['text/html', '<p>Sign in</p>', []],
])('%s: %j, a byte at a time', async (type, body, ids) => {
  const bytes = [...Buffer.from(body)].map((byte) => Buffer.of(byte));
  const response = Object.assign(Readable.from(bytes, { objectMode: false }), { headers: { 'content-type': type } });
  const messages = await Readable.from(messagesIn(response)).toArray();
  expect(messages.map(({ body }) => body.id)).toEqual(ids);
  expect(messages.map(({ text }) => text).join()).not.toMatch(/[\r\n]/);
});
