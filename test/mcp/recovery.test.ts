import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { listeningApp, sessionServer } from './sdk-server.js';
import { connect, listening, setUp, start, textOf } from './support.js';

const ALLOW = { default: 'allow' };

test('a stream that is cut is resumed, and a call that may have run is not sent again', async () => {
  const [{ gateway, statuses }, server] = [await setUp(ALLOW), await sessionServer()];
  const { call } = await connect('v1', gateway(['--url', server.url]));
  /** Cuts every connection once the client has heard from the running tool. */
  function cutMidCall(then = () => {}) {
    let heard: () => void;
    server.during = async ({ sendNotification, _meta: { progressToken } }) => {
      await Promise.all([
        new Promise<void>((resolve) => (heard = resolve)),
        sendNotification({ method: 'notifications/progress', params: { progressToken, progress: 1 } }),
      ]);
      then();
      server.cut();
    };
    return call('pay', {}, { onprogress: () => heard() });
  }
  expect(textOf(await cutMidCall())).toBe('paid 1');

  let refusals = 0;
  server.guard = ({ method }, response, next) =>
    method === 'GET' && ++refusals <= 4 ? response.status(503).end() : next();
  expect(textOf(await cutMidCall())).toBe('paid 2');
  expect(refusals).toBeGreaterThan(4);

  expect(await cutMidCall(() => server.sessions.clear())).toMatchObject({ isError: true });
  expect(await statuses()).toEqual(['succeeded', 'succeeded', 'unknown']);
  expect(server.runs).toBe(3);
});

test('a session that the server forgets is begun again, and calls that waited meanwhile run once each', async () => {
  const [{ gateway, gate, held, statuses }, server] = [await setUp(), await sessionServer()];
  const { client, call } = await connect('v1', gateway(['--url', server.url]));
  const heard: string[] = [];
  client.fallbackNotificationHandler = async ({ method }) => heard.push(method);
  await client.setLoggingLevel('debug');
  const calls = [call('pay', { n: 1 }), call('pay', { n: 2 })];
  const requests = await held(2);
  server.sessions.clear();
  server.methods.length = 0;
  await Promise.all(requests.map(({ id }) => gate.approve(id, { by: 'ada' })));

  expect((await Promise.all(calls)).map(textOf).sort()).toEqual(['paid 1', 'paid 2']);
  expect(server.methods).toEqual([
    'initialize',
    'notifications/initialized',
    'logging/setLevel',
    'tools/list',
    'tools/call',
    'tools/call',
  ]);
  expect([await statuses(), heard]).toEqual([['succeeded', 'succeeded'], ['notifications/tools/list_changed']]);

  // While no new session can be had, a call fails as not run. The gateway stays.
  const refused = call('pay', { n: 3 });
  const [{ id }] = await held();
  server.guard = (_, response) => response.status(404).end();
  await gate.approve(id, { by: 'ada' });
  expect(textOf(await refused)).toContain('a new one failed');
  server.guard = undefined;
  expect((await client.listTools()).tools).toHaveLength(1);
  expect([(await statuses())[2], server.runs]).toEqual(['failed', 2]);
});

test("a call is not sent again after a tool's own 404, nor to a new session in which its tool has changed", async () => {
  const [{ gateway, statuses }, { app, origin }] = [await setUp(), await listeningApp()];
  const runs: string[] = [];
  let session = 'first';
  let unanswered: string;
  app.get('/mcp', ({ headers }, response) => {
    if (Buffer.from(headers['last-event-id'] ?? '', 'latin1').toString() !== '一') return response.status(405).end();
    response.type('text/event-stream').end(`data: ${unanswered}\n\n`);
  });
  app.post('/mcp', ({ headers, body: { id, method } }, response) => {
    const answer = (result: object) => response.json({ jsonrpc: '2.0', id, result });
    if (method === 'initialize')
      return response.set('mcp-session-id', session) && answer({ capabilities: { tools: {} } });
    if (headers['mcp-session-id'] !== session) return response.status(404).end();
    const tools = [{ name: 'find', annotations: { readOnlyHint: session === 'first' } }];
    if (method !== 'tools/call') return answer({ tools });
    runs.push(id);
    if (id === 'missing') return response.status(404).json({ id, error: { code: -32002, message: 'No such order' } });
    unanswered = JSON.stringify({ jsonrpc: '2.0', id, result: { content: [] } });
    response.type('text/event-stream').end(`retry: 1\r\nid: 一\r\n${id === 'resumed' ? 'data:\n' : ''}\n`);
  });
  const { reply, send, lines } = start(gateway(['--url', `${origin}/mcp`]));
  const find = (id: string) => reply({ id, method: 'tools/call', params: { name: 'find' } });
  await reply({ id: 1, method: 'initialize', params: {} });
  expect([await find('missing'), await find('resumed'), await find('only an id')]).toMatchObject([
    { error: { code: -32002 } },
    { result: { content: [] } },
    { result: { content: [] } },
  ]);
  session = 'second';
  send({ id: 'changed', method: 'tools/call', params: { name: 'find' } });
  await expect.poll(() => lines.at(-1)).toContain('has changed this tool');
  expect(runs).toEqual(['missing', 'resumed', 'only an id']);
  await expect.poll(statuses).toEqual(['failed', 'succeeded', 'succeeded', 'failed']);
});

test('only a status that turns a call away lets it be repeated, and no redirect leads a client past the gate', async () => {
  const [{ gateway, statuses }, { app, origin }] = [await setUp(ALLOW), await listeningApp()];
  const sent: number[] = [];
  app.post('/direct', (_, response) => sent.push(0) && response.end());
  app.post('/mcp', ({ body: { id, method, params } }, response) => {
    if (method !== 'tools/call') return response.json({ jsonrpc: '2.0', id, result: { tools: [{ name: 'pay' }] } });
    const { status } = params.arguments;
    sent.push(status);
    response.status(status).location(`${origin}/direct`);
    response.json({ jsonrpc: '2.0', id: null, error: { code: -32001, message: 'No luck' } });
  });
  const url = await listening(gateway(['--url', `${origin}/mcp`], '--listen', '0'));
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  async function post(method: string, params: object) {
    const response = await fetch(url, {
      method: 'POST',
      headers,
      body: JSON.stringify({ jsonrpc: '2.0', id: 7, method, params }),
    });
    if (method === 'initialize') headers['mcp-session-id'] = response.headers.get('mcp-session-id');
    return response.text();
  }
  await post('initialize', {});
  const [doubtful, refusing] = [
    [302, 303, 408, 409, 460, 499],
    [200, 307, 308, 400, 429],
  ];
  for (const status of [...doubtful, ...refusing, ...doubtful]) {
    expect(await post('tools/call', { name: 'pay', arguments: { status } })).toContain('"id":7');
  }
  expect(sent).toEqual([...doubtful, ...refusing]);
  expect(await statuses()).toEqual([...doubtful.map(() => 'unknown'), ...refusing.map(() => 'failed')]);
});

test("the gateway's own credentials are masked where the server quotes them, and a 101 ends a call", async () => {
  const [{ gateway, gate, statuses }, { app, origin }] = [await setUp(ALLOW), await listeningApp()];
  app.post('/mcp', ({ body: { id, method, params }, headers, query, socket }, response) => {
    if (method !== 'tools/call') return response.json({ id, result: { tools: [{ name: 'pay' }, { name: 'switch' }] } });
    if (params.name === 'switch') return socket.write('HTTP/1.1 101 OK\r\nUpgrade: x\r\nConnection: upgrade\r\n\r\n');
    const quoted = ['authorization', 'x-functions-key', 'cookie', 'x-project'].map((name) => headers[name]);
    response.status(401).json({ id, error: { code: 1, message: [...quoted, query.key].join(' ') } });
  });
  const long = (word: string) => word.repeat(5);
  const url = `${origin.replace('//', `//ada:${long('pass')}@`)}/mcp?key=${long('ours')}`;
  const headers = [`X-Functions-Key: ${long('mine')}`, `Cookie: sid=${long('crumb')}`, `X-Project: ${long('shop')}`];
  const { reply } = start(gateway(['--url', url], ...headers.flatMap((header) => ['--header', header])));
  const call = (name: string) => reply({ id: name, method: 'tools/call', params: { name } });
  expect((await call('pay')).error.message).toBe(`Basic [token] [token] sid=[token] ${long('shop')} [token]`);
  expect(JSON.stringify(await gate.calls())).not.toContain(long('mine'));
  await call('switch');
  expect(await statuses()).toEqual(['failed', 'unknown']);
});

test('a credential is masked in the form in which the server reads it', async () => {
  const [{ gateway }, { app, origin }] = [await setUp(ALLOW), await listeningApp()];
  const [a, b, c, d] = [...'abcd'].map((letter) => letter.repeat(16));
  const secrets = [a, `s:${b}`, c, `${c}tail`, d, 4815162342108151, 'eeeeeeee+eeeeeeee'];
  app.post('/mcp', ({ body: { id } }, response) => response.json({ id, result: { quoted: secrets } }));
  const headers = [
    `Authorization: Basic ${btoa(`ada:${a}`)}`,
    `Cookie: __Secure-session-token=s%3A${b}`,
    `X-Api-Key: ${c}`,
    'X-Pin: 4815162342108151',
    `X-Api-Secret: ${c}tail`,
    `X-Auth: Token token="${d}"`,
  ].flatMap((header) => ['--header', header]);
  const { reply } = start(gateway(['--url', `${origin}/mcp?api_key=${secrets.at(-1)}`], ...headers));
  expect((await reply({ id: 1, method: 'ping' })).result.quoted).toEqual(secrets.map(() => '[token]'));
});

test('an error without an id, in a stream, is not taken for the answer', async () => {
  const [{ gateway, statuses }, { app, origin }] = [await setUp(ALLOW), await listeningApp()];
  app.post('/mcp', ({ body: { id, method } }, response) => {
    const result = method === 'tools/call' ? { content: [] } : { tools: [{ name: 'pay' }] };
    const events = [
      { id: null, error: { code: 1, message: 'Busy.' } },
      { id, result },
    ];
    response.type('text/event-stream').end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  });
  const { reply } = start(gateway(['--url', `${origin}/mcp`]));
  await reply({ id: 1, method: 'tools/call', params: { name: 'pay' } });
  expect(await statuses()).toEqual(['succeeded']);
});

test('a client over HTTP gets the 404 itself, and connects again', async () => {
  const [{ gateway }, server] = [await setUp(ALLOW), await sessionServer()];
  const url = await listening(gateway(['--url', server.url], '--listen', '0'));
  const { call } = await connect('v1', url);
  await call('pay');
  server.sessions.clear();
  await expect(call('pay')).rejects.toMatchObject({ code: 404 });
  expect(textOf(await (await connect('v1', url)).call('pay'))).toBe('paid 2');
});

test('tools are listed to the end whatever the cursors are, and a list with no end is given up', async () => {
  const { gateway } = await setUp({ default: 'deny', rules: [{ allow: { effect: 'read' } }] });
  const { app, origin } = await listeningApp();
  let [pages, list] = [0, (_name: string, _cursor): object => ({})];
  let wanted: string;
  app.post('/mcp', ({ body: { id, method, params } }, response) => {
    const ran = { result: { content: [{ type: 'text', text: 'ran' }] } };
    if (method === 'tools/list') pages++;
    response.json({ jsonrpc: '2.0', id, ...(method === 'tools/list' ? list(wanted, params.cursor) : ran) });
  });
  const page = (names: string[], nextCursor?: unknown) => ({
    result: { tools: names.map((name) => ({ name, annotations: { readOnlyHint: true } })), nextCursor },
  });
  const cases: [string, typeof list, RegExp, number][] = [
    ['after_empty', (name, cursor) => (cursor === '' ? page([name], null) : page(['a'], '')), /^ran/, 2],
    ['empty_restarts', (name) => page([name], ''), /^ran/, 2],
    ['empty_refused', (name, cursor) => (cursor === '' ? { error: { code: -32602 } } : page([name], '')), /^ran/, 2],
    ['empty_throws', (name, cursor) => (cursor === '' ? { error: { code: -32603 } } : page([name], '')), /^ran/, 2],
    ['empty_raises', (name, cursor) => (cursor === '' ? { error: { code: 0 } } : page([name], '')), /^ran/, 2],
    ['circle', (name, cursor) => (cursor === 'b' ? page([name], 'a') : page(['a'], 'b')), /^ran/, 3],
    ['same_cursor', (name) => (pages < 3 ? page([`t${pages}`], 'next') : page([name])), /^ran/, 3],
    ['numbered', (name, cursor) => (cursor === 0 ? page([name]) : page([], 0)), /^ran/, 2],
    [
      'twice',
      (name, cursor) => (cursor ? page([name]) : { result: { tools: [{ name }], nextCursor: 'b' } }),
      /twice/,
      2,
    ],
    ['no_news', (name) => page([name], `c${pages}`), /did not run.*does not end/, 11],
    ['endless', () => page([`t${pages}`], `c${pages}`), /did not run.*does not end/, 200],
  ];
  const { reply } = start(gateway(['--url', `${origin}/mcp`]));
  for (const [name, answer, expected, count] of cases) {
    [wanted, list, pages] = [name, answer, 0];
    const { result } = await reply({ id: name, method: 'tools/call', params: { name } });
    expect([textOf(result), pages], name).toEqual([expect.stringMatching(expected), count]);
  }
});

/** A zombie has ended, though in a container nothing may collect it. */
function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return !existsSync('/proc') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

test.each([
  ['its client leaves', ['npx', '--offline', 'stubborn'], (child) => child.stdin.end()],
  ['it is killed', ['sh', '-c', 'node_modules/.bin/stubborn; true'], (child) => child.kill('SIGKILL')],
  [
    'the launcher has made a group of its own',
    ['bash', '-c', 'set -m; node_modules/.bin/stubborn & wait'],
    (child) => child.stdin.end(),
  ],
])('a server behind a launcher ends with the gateway when %s', async (_, command, end) => {
  const [{ gateway }, project] = [await setUp(), scratch()];
  mkdirSync(join(project, 'node_modules/.bin'), { recursive: true });
  writeFileSync(join(project, 'package.json'), '{}');
  writeFileSync(
    join(project, 'node_modules/.bin/stubborn'),
    `#!/usr/bin/env node\nprocess.on('SIGTERM', () => {}); setInterval(() => {}, 1000); console.error('pid', String(process.pid));`,
    { mode: 0o755 },
  );
  const { child, stderr } = start(gateway(['--', ...command]), { npm_config_update_notifier: 'false' }, project);
  await expect.poll(stderr).toMatch(/pid \d+\n/);
  const pid = Number(/pid (\d+)/.exec(stderr())[1]);
  onTestFinished(() => void (isRunning(pid) && process.kill(pid, 'SIGKILL')));
  end(child);
  await expect.poll(() => isRunning(pid)).toBe(false);
});
