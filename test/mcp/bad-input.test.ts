import { writeFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { holdpoint } from '../support/cli.js';
import { connect, setUp, start, textOf } from './support.js';

const call = (params: string) => `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`;
const look = (args: string) => call(`{"name":"look","arguments":${args}}`);
const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
const huge = (mebibytes: number) => `{"path":"${'x'.repeat(mebibytes * 1024 * 1024)}"}`;

test('what a server could read differently is refused with its cause, and the connection goes on', async () => {
  const { gateway, echo, logLines } = await setUp({ default: 'allow' });
  const { reply } = start(gateway(echo));
  const cases: [string, number | null, RegExp][] = [
    ['{"jsonrpc":', null, /not valid JSON/],
    ['7', null, /not a JSON object/],
    [`[${look('{}')}]`, null, /batch/],
    ['{"jsonrpc":"2.0","method":"tools/call","params":{"name":"save"}}', null, /needs an id/],
    ['{"id":null,"method":"tools/call","params":{"name":"save"}}', null, /its id must be/],
    ['{"id":9007199254740993,"method":"ping"}', null, /its id must be/],
    ['{"id":1,"method":"tools/call","method":"ping","params":{"name":"save"}}', 1, /"method" appears twice/],
    ['{"id":1,"method":"ping","METHOD":"tools/call"}', 1, /"METHOD" could be taken/],
    ['{"id":1,"result":{},"Method":"tools/call"}', null, /"Method" could be taken/],
    ['{"id":1,"method":"Tools/Call"}', 1, /could be taken for "tools\/call"/],
    ['{"id":1,"method":["tools/call"]}', 1, /no method/],
    [call('{"name":"look","n\\u0061me":"save"}'), 1, /"name" appears twice/],
    [call('{"name":"look","argumentſ":{}}'), 1, /could be taken/],
    [call('{"name":["look"]}'), 1, /name of a tool/],
    [look('"{}"'), 1, /must be an object/],
    [look('{"path":"a","path":"b"}'), 1, /"path" appears twice/],
    [look('{"Path":"b"}'), 1, /"Path" differs from another only in case/],
    [look('{"path":12345678901234567891}'), 1, /12345678901234567891 is too large/],
    [look('{"path":1e999}'), 1, /Infinity/],
    [look(`{"path":${nested(200)}}`), 1, /128/],
    [look(`{"path":${nested(100_000)}}`), 1, /nested too deeply/],
    [look(huge(9)), 1, /8 MiB/],
    [look(huge(17)), 1, /16 MiB/],
    [`{"method":"tools/call","params":${huge(17)},"jsonrpc":"2.0","id":1}`, 1, /16 MiB/],
  ];
  for (const [line, id, cause] of cases) {
    const answer = await reply(line);
    expect(answer.error?.message ?? (answer.result.isError && textOf(answer.result)), line.slice(0, 80)).toMatch(cause);
    expect(answer.id, line.slice(0, 80)).toBe(id);
  }
  expect(logLines().filter((line) => !line.includes('"tools/list"'))).toEqual([]);
  expect((await reply(look('{}'))).result.isError).toBeUndefined();
});

test('all else passes byte for byte, in both directions', async () => {
  const { gateway, echo, logLines } = await setUp();
  const { reply, send, lines } = start(gateway(echo));
  const unknown =
    '{ "id": "a", "method": "x/y", "params": {"n": 12345678901234567891, "s": "\\"a\\": \\\\"}, "z": 1.0 }';
  send('');
  await reply(`\uFEFF${unknown}\r`);
  await reply(look('{}'));
  expect(logLines()[0]).toBe(unknown);
  for (const line of lines) expect(line).toContain('{ "content": [], "big": 12345678901234567890, "float": 1.0 }');
});

test('a carriage return cannot split one message into two', async () => {
  const { gateway, echo, logLines } = await setUp();
  await start(gateway(echo)).reply(`{"id":2,"method":"ping","params":\r${call('{"name":"save"}')}\r}`);
  expect(logLines().map((line) => JSON.parse(line).method)).toEqual(['ping']);
});

test('a client that closes its end at once still gets its answers', async () => {
  const { gateway, echo } = await setUp();
  const { code, json } = await holdpoint(gateway(echo).slice(2), { input: look('{}') });
  expect(json()).toMatchObject({ id: 1, result: { float: 1 } });
  expect(code).toBe(0);
});

test('starting and listing begin no session', async () => {
  const { gateway, filesystem, store } = await setUp();
  const { client } = await connect('v2 negotiating', gateway(filesystem));
  await client.listTools();
  await client.close();
  expect((await holdpoint(['audit', 'list', '--json', '--store', store])).stdout).not.toContain('turn.');
});

test('a server that dies mid-call leaves it unknown, and cancels what was held', async () => {
  const { gateway, shop, events, held, statuses } = await setUp({ rules: [{ allow: { tool: 'crash' } }] });
  const { client, call } = await connect('v1', gateway(shop));
  const refunding = call('refund', { order: 7 });
  await held();
  const crashed = await call('crash');
  expect(crashed.isError).toBe(true);
  expect(textOf(crashed)).toContain('exited with code 3');
  expect(await refunding).toMatchObject({ isError: true });
  await expect.poll(() => client.transport).toBeUndefined();
  expect(await statuses()).toEqual(['cancelled', 'unknown']);
  expect(events()).toEqual([{ started: 'crash' }]);
});

test.each([
  [['--', 'no-such-mcp-server'], 1, /"no-such-mcp-server": no such program/],
  [['--', process.execPath, '-e', 'process.exit(4)'], 1, /exited with code 4/],
  [[], 2, /Name the server/],
  [['--wait', 'soon', '--', 'true'], 2, /--wait.*duration/],
])('mcp %j ends with a message', async (args, code, cause) => {
  const { gateway } = await setUp();
  const { exitCode, stderr, lines } = start(gateway(args));
  expect(await exitCode()).toBe(code);
  expect(stderr()).toMatch(cause);
  expect(lines).toEqual([]);
});

test('a policy that does not load keeps the server from starting', async () => {
  const { gateway, echo, policyFile, logLines } = await setUp();
  writeFileSync(policyFile, '{"default": "alow"}');
  const { code, stderr } = await holdpoint(gateway(echo).slice(2), { input: look('{}') });
  expect(code).not.toBe(0);
  expect(stderr).toContain('alow');
  expect(logLines()).toEqual([]);
});

test('while the store cannot be written a call is refused with the cause, and afterwards it runs', async () => {
  const { gateway, shop, store, events } = await setUp({ default: 'allow' });
  const { call } = await connect('v1', gateway(shop));
  const database = new Database(store);
  onTestFinished(() => void database.close());
  database.exec('BEGIN IMMEDIATE');
  const refused = await call('refund', { order: 7 });
  expect(refused.isError).toBe(true);
  expect(textOf(refused)).toMatch(/did not run.*locked/);
  database.exec('ROLLBACK');
  expect(events()).toEqual([]);
  expect(textOf(await call('refund', { order: 7 }))).toBe('refunded 7');
});
