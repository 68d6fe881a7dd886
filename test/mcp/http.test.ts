import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import {
  createMcpHandler,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { shop } from './shop-server.mjs';
import { connect, listening, setUp, start, textOf } from './support.js';

const by = 'ada';
const AUTHORIZATION = 'Bearer let-me-in';
const CHALLENGE = 'Bearer realm="shop"';
const headers = { authorization: AUTHORIZATION };

/** The shop over HTTP, on the official SDK, for those who have its token. */
async function httpShop(log: string) {
  const stateless = createMcpHandler(() => shop(log));
  const sessions = new Map();
  async function handle(incoming: Request): Promise<Response> {
    if (incoming.headers.get('authorization') !== AUTHORIZATION) {
      return new Response('Who are you?', { status: 401, headers: { 'www-authenticate': CHALLENGE } });
    }
    if (!(await isLegacyRequest(incoming))) return stateless.fetch(incoming);
    const known = sessions.get(incoming.headers.get('mcp-session-id'));
    if (known) return known.handleRequest(incoming);
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await shop(log).connect(transport);
    return transport.handleRequest(incoming);
  }
  const server = createServer(async (incoming, outgoing) => {
    const gone = new AbortController();
    outgoing.on('close', () => outgoing.writableEnded || gone.abort());
    const { method, headers } = incoming;
    const body = method === 'POST' ? await buffer(incoming) : undefined;
    const response = await handle(new Request(url, { method, headers, body, signal: gone.signal }));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
    await pipeline(Readable.from(response.body ?? []), outgoing).catch(() => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/mcp`;
  const crash = () => server.close().closeAllConnections();
  onTestFinished(crash);
  return { url, crash, sessions };
}

async function post(url: string, body: string | object, extra: object = {}) {
  const sending = request(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...extra },
  });
  const [response] = await once(sending.end(typeof body === 'string' ? body : JSON.stringify(body)), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

const ROUTES = {
  'stdio to HTTP': async ({ gateway, log }) =>
    gateway(['--url', (await httpShop(log)).url, '--header', 'Authorization: ${SHOP_TOKEN}']),
  'HTTP to stdio': ({ gateway, shop }) => listening(gateway(shop, '--listen', '0')),
  'HTTP to HTTP': async ({ gateway, log }) => listening(gateway(['--url', (await httpShop(log)).url], '--listen', '0')),
};

describe.each(Object.keys(ROUTES))('%s', (route) => {
  test.each(['v1', 'v2 negotiating'])(
    'the %s client reads, is held, edited, asked for input and cancels',
    async (kind) => {
      const world = await setUp();
      const { gate, events, held, statuses } = world;
      const elicit = () => ({ action: 'accept', content: { city: 'Oslo' } });
      const options = { headers, env: { SHOP_TOKEN: AUTHORIZATION }, elicit };
      const { client, call } = await connect(kind, await ROUTES[route](world), options);
      if (kind !== 'v1') expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
      await client.listTools();

      const progress: number[] = [];
      const refunding = call(
        'refund',
        { order: 7, region: 'eu' },
        { onprogress: (each) => progress.push(each.progress) },
      );
      const [{ id }] = await held();
      await expect.poll(() => progress).toContain(0);
      expect(textOf(await call('stock'))).toBe('12 in stock');
      expect(events()).toEqual([]);
      await gate.approve(id, { by, args: { order: 7, region: 'Åland' } });
      expect(textOf(await refunding)).toContain('refunded 7');

      const shipping = call('ship', { order: 8 });
      await gate.approve((await held())[0].id, { by });
      expect(textOf(await shipping)).toBe('shipped to Oslo');

      const [first, second] = [new AbortController(), new AbortController()];
      call('refund', { order: 9 }, { signal: first.signal });
      await held();
      first.abort();
      await held(0);
      call('hang', {}, { signal: second.signal });
      await gate.approve((await held())[0].id, { by });
      await expect.poll(events).toContainEqual({ started: 'hang' });
      second.abort();

      await expect.poll(statuses).toEqual(['succeeded', 'succeeded', 'succeeded', 'cancelled', 'unknown']);
      await expect
        .poll(events)
        .toEqual([
          { refund: { order: 7, region: 'Åland' } },
          { ship: { order: 8, city: 'Oslo' } },
          { started: 'hang' },
          { cancelled: 'hang' },
        ]);
    },
  );
});

const STATELESS = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': 'refund' };
const refund = (args: object) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: {
    name: 'refund',
    arguments: args,
    _meta: {
      'io.modelcontextprotocol/protocolVersion': '2026-07-28',
      'io.modelcontextprotocol/clientCapabilities': {},
    },
  },
});

test('a bad request gets its status and runs nothing', async () => {
  const { gateway, shop, events } = await setUp({ default: 'allow' });
  const url = await listening(gateway(shop, '--listen', '0'));
  const call = refund({ order: 7, region: 'eu' });
  const good = { ...STATELESS, 'mcp-param-region': 'eu' };
  const cases: [string | object, object, number, RegExp][] = [
    [call, { ...good, host: 'rebound.example' }, 403, /Host/],
    [call, { ...good, origin: 'https://localhost.example' }, 403, /Origin/],
    [call, { ...good, origin: 'null' }, 403, /Origin/],
    [call, { ...good, 'content-type': 'text/plain' }, 415, /application\/json/],
    [call, { ...good, 'mcp-name': 'stock' }, 400, /-32020.*mcp-name/],
    [call, { ...good, 'mcp-param-region': 'us' }, 400, /-32020.*mcp-param-region/],
    [call, STATELESS, 400, /-32020.*mcp-param-region/],
    [call, { ...good, 'mcp-session-id': 'none' }, 404, /no such session/],
    [[call], good, 400, /batch/],
    ['{', good, 400, /not valid JSON/],
    [{ ...call, params: { name: 'refund' } }, {}, 400, /initialize/],
    [refund({ order: 7, text: 'x'.repeat(17 * 1024 * 1024) }), good, 413, /16 MiB/],
  ];
  for (const [body, extra, status, cause] of cases) {
    expect(await post(url, body, extra)).toMatchObject({ status, body: expect.stringMatching(cause) });
  }
  expect(events()).toEqual([]);
  expect((await post(url, call, { ...good, origin: 'http://localhost:5173' })).body).toContain('refunded 7');
});

test('stateless clients that use the same id each get their own answer', async () => {
  const { gateway, shop } = await setUp({ default: 'allow' });
  const url = await listening(gateway(shop, '--listen', '0'));
  const orders = [1, 2, 3, 4, 5, 6];
  const answers = await Promise.all(orders.map((order) => post(url, refund({ order }), STATELESS)));
  expect(answers.map(({ body }) => JSON.parse(body)).map(({ id, result }) => [id, textOf(result)])).toEqual(
    orders.map((order) => [1, `refunded ${order}`]),
  );
});

test("the server's challenge reaches a client without credentials, and nobody is asked about its call", async () => {
  const { gateway, log, statuses } = await setUp();
  const url = await listening(gateway(['--url', (await httpShop(log)).url], '--listen', '0'));
  for (const answer of [
    await post(url, { jsonrpc: '2.0', id: 1, method: 'initialize', params: {} }),
    await post(url, refund({ order: 7 }), STATELESS),
  ]) {
    expect(answer).toMatchObject({ status: 401, headers: { 'www-authenticate': CHALLENGE } });
  }
  expect(await statuses()).toEqual([]);
});

test.each(['HTTP to stdio', 'HTTP to HTTP'])('%s: ending one session stops it, and no other', async (route) => {
  const world = await setUp();
  const url = await ROUTES[route](world);
  const clients = [await connect('v1', url, { headers }), await connect('v1', url, { headers })];
  for (const [index, { call }] of clients.entries()) {
    call('refund', { order: 7 });
    await world.held(index + 1);
  }
  await clients[0].transport.terminateSession();
  expect(await world.gate.calls()).toMatchObject([{ status: 'cancelled', cause: 'stopped' }, { status: 'pending' }]);
});

test('a stopped stateless client is refused until it connects again', async () => {
  const { gate, gateway, shop } = await setUp();
  const url = await listening(gateway(shop, '--listen', '0'));
  const { call } = await connect('v2 negotiating', url);
  await call('stock');
  await expect.poll(() => gate.calls()).toHaveLength(1);
  await gate.stop((await gate.calls())[0].session);
  await expect.poll(async () => textOf(await call('stock'))).toContain('stopped');
  expect(textOf(await (await connect('v2 negotiating', url)).call('stock'))).toBe('12 in stock');
});

test('a server that goes mid-call leaves it unknown, and one that cannot be reached has run nothing', async () => {
  const { gateway, log, events, statuses } = await setUp({ default: 'allow' });
  const { url, crash } = await httpShop(log);
  const { call } = await connect('v1', gateway(['--url', url, '--header', `Authorization: ${AUTHORIZATION}`]));
  const hanging = call('hang');
  await expect.poll(events).toHaveLength(1);
  crash();
  expect(await hanging).toMatchObject({ isError: true });
  expect(textOf(await call('refund', { order: 7 }))).toContain('cannot be reached');
  expect(await statuses()).toEqual(['unknown', 'failed']);
});

test('a client that leaves ends its session at the server', async () => {
  const { gateway, log } = await setUp();
  const { url, sessions } = await httpShop(log);
  const { client } = await connect('v1', gateway(['--url', url, '--header', `Authorization: ${AUTHORIZATION}`]));
  expect(sessions.size).toBe(1);
  await client.close();
  await expect.poll(() => sessions.size).toBe(0);
});

test('a port that is taken is named', async () => {
  const { gateway, shop, log } = await setUp();
  const { port } = new URL((await httpShop(log)).url);
  const { exitCode, stderr } = start(gateway(shop, '--listen', port));
  expect(await exitCode()).toBe(1);
  expect(stderr()).toContain(`Cannot listen on port ${port}`);
});
