// A server with no SDK. It appends each line that it gets to the file named by its first argument, byte for byte.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const schema = { type: 'object', properties: { path: {} } };
const PAGES = {
  first: { tools: [{ name: 'save', inputSchema: schema }], nextCursor: 'second' },
  second: { tools: [{ name: 'look', inputSchema: schema, annotations: { readOnlyHint: true } }] },
};

console.log('Listening, and saying so in the wrong place.');
for await (const line of createInterface({ input: process.stdin })) {
  appendFileSync(process.argv[2], `${line}\n`);
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || method === undefined) continue;
  const result =
    method === 'tools/list'
      ? JSON.stringify(PAGES[params?.cursor ?? 'first'])
      : '{ "content": [], "big": 12345678901234567890, "float": 1.0 }';
  console.log(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}`);
}
