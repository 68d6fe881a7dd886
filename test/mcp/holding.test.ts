import { describe, expect, test } from 'vitest';
import { CLIENTS, connect, setUp, start, textOf } from './support.js';

const by = 'ada';
const SAVE = { id: 1, method: 'tools/call', params: { name: 'save', arguments: {} } };

describe.each(CLIENTS)('the %s client', (kind) => {
  test('repeating a pending call makes one request, and one execution after the approval', async () => {
    const { gate, gateway, shop, events } = await setUp();
    const { client, call } = await connect(kind, gateway(shop, '--wait', '50ms'));
    if (kind === 'v2 negotiating') expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
    for (let attempt = 0; attempt < 3; attempt++) {
      const result = await call('refund', { order: 7 });
      expect(result.isError).toBe(true);
      expect(textOf(result)).toMatch(/still pending.*repeat this call/);
    }
    const requests = await gate.calls();
    expect(requests).toHaveLength(1);
    await gate.approve(requests[0].id, { by });
    expect(events()).toEqual([]);

    expect(textOf(await call('refund', { order: 7 }))).toBe('refunded 7');
    expect(textOf(await call('refund', { order: 7 }))).toMatch(/still pending/);
    expect(events()).toEqual([{ refund: { order: 7 } }]);
  });

  test('a cancel ends a held call, and reaches the server for a running one', async () => {
    const { gate, gateway, shop, events, held, statuses } = await setUp();
    const { call } = await connect(kind, gateway(shop));
    const [first, second] = [new AbortController(), new AbortController()];

    call('refund', { order: 7 }, { signal: first.signal });
    const [{ id }] = await held();
    first.abort();
    await expect.poll(statuses).toEqual(['cancelled']);
    expect(await gate.approve(id, { by })).toEqual({ accepted: false, reason: 'cancelled' });

    call('hang', {}, { signal: second.signal });
    await gate.approve((await held())[0].id, { by });
    await expect.poll(events).toEqual([{ started: 'hang' }]);
    second.abort();
    await expect.poll(events).toEqual([{ started: 'hang' }, { cancelled: 'hang' }]);
    await expect.poll(statuses).toEqual(['cancelled', 'unknown']);
  });

  test("a server's question to the client is part of the one approved call", async () => {
    const { gate, gateway, shop, events, held, statuses } = await setUp();
    const elicit = () => ({ action: 'accept', content: { city: 'Oslo' } });
    const { call } = await connect(kind, gateway(shop), { elicit });
    const shipping = call('ship', { order: 7 });
    await gate.approve((await held())[0].id, { by, args: { order: 8 } });
    expect(textOf(await shipping)).toContain('shipped to Oslo');
    expect(events()).toEqual([{ ship: { order: 8, city: 'Oslo' } }]);
    expect(await statuses()).toEqual(['succeeded']);
  });

  test('a client that leaves stops its session', async () => {
    const { gate, gateway, shop, held } = await setUp();
    const { client, call } = await connect(kind, gateway(shop));
    call('refund', { order: 7 });
    const [{ id, session }] = await held();
    await client.close();
    await expect.poll(() => gate.currentTurn(session)).toBeUndefined();
    expect(await gate.approve(id, { by })).toEqual({ accepted: false, reason: 'cancelled' });
  });
});

const stateless = (id: number, name: string, params: object = {}, meta: object = {}) => ({
  id,
  method: 'tools/call',
  params: {
    name,
    arguments: { order: 7 },
    ...params,
    _meta: {
      'io.modelcontextprotocol/protocolVersion': '2026-07-28',
      'io.modelcontextprotocol/clientCapabilities': { elicitation: { form: {} } },
      ...meta,
    },
  },
});

test("progress is sent during the hold, and keeps rising when the server's follows", async () => {
  const { gate, gateway, shop, held } = await setUp();
  const { send, lines } = start(gateway(shop));
  send(stateless(0, 'refund', {}, { progressToken: 0 }));
  const [{ id }] = await held();
  await expect.poll(() => lines.length).toBeGreaterThan(1);
  await gate.approve(id, { by });
  await expect.poll(() => lines.at(-1)).toContain('refunded 7');

  const reports = lines.slice(0, -1).map((line) => JSON.parse(line).params);
  expect(reports[0]).toMatchObject({ progressToken: 0, message: expect.stringContaining(id) });
  expect(reports.map(({ progress }) => progress)).toEqual(reports.map((_, index) => index));
  expect(reports.at(-1).total).toBe(reports.at(-1).progress);
});

test('a request state is no approval, and the state of an approved call serves that call once', async () => {
  const { gate, gateway, shop, events, held } = await setUp();
  const { reply } = start(gateway(shop, '--wait', '0'));
  const input = { requestState: 'asked', inputResponses: { address: { action: 'accept', content: { city: 'Oslo' } } } };
  const text = async (message) => textOf((await reply(message)).result);

  expect(await text(stateless(1, 'ship', input))).toMatch(/still pending/);
  await gate.approve((await held())[0].id, { by });
  expect((await reply(stateless(2, 'ship'))).result.resultType).toBe('input_required');
  expect(await text(stateless(3, 'ship', { ...input, arguments: { order: 9 } }))).toMatch(/still pending/);
  expect(await text(stateless(4, 'ship', input))).toBe('shipped to Oslo');
  expect(await text(stateless(5, 'ship', input))).toMatch(/still pending/);
  expect(events()).toEqual([{ ship: { order: 7, city: 'Oslo' } }]);
});

test('the same call made twice at once runs once, and both get its result', async () => {
  const { gate, gateway, shop, events, held } = await setUp();
  const { call } = await connect('v1', gateway(shop));
  const waiting = new Set();
  const results = [0, 1].map((index) => call('refund', { order: 7 }, { onprogress: () => waiting.add(index) }));
  await expect.poll(() => waiting.size).toBe(2);
  await gate.approve((await held())[0].id, { by });
  expect((await Promise.all(results)).map(textOf)).toEqual(['refunded 7', 'refunded 7']);
  expect(events()).toHaveLength(1);
});

test('a cancelled call is never answered, and the server hears nothing of it', async () => {
  const { gateway, echo, logLines, held, statuses } = await setUp();
  const { send, reply, lines } = start(gateway(echo));
  send(SAVE);
  await held();
  send({ method: 'notifications/cancelled', params: { requestId: 1 } });
  await expect.poll(statuses).toEqual(['cancelled']);
  await reply({ id: 2, method: 'ping' });
  expect(lines).toHaveLength(1);
  expect(logLines().join()).not.toMatch(/cancelled|tools\/call/);
});

test('a stop cancels a running call at the server, and a lost read may be repeated', async () => {
  const { gate, gateway, shop, events, statuses } = await setUp();
  const { call } = await connect('v1', gateway(shop));
  const reading = call('hang_reading');
  await expect.poll(statuses).toEqual(['running']);
  await expect.poll(events).toHaveLength(1);
  await gate.stop((await gate.calls())[0].session);
  expect(await reading).toMatchObject({ isError: true });
  expect(events()).toEqual([{ started: 'hang_reading' }, { cancelled: 'hang_reading' }]);
  await expect.poll(statuses).toEqual(['failed']);
});

test.each(['SIGTERM', 'SIGINT', 'SIGHUP'] as const)('%s stops the session', async (signal) => {
  const { gateway, echo, held, statuses } = await setUp();
  const { child, send, exitCode } = start(gateway(echo));
  send(SAVE);
  await held();
  child.kill(signal);
  expect(await exitCode()).toBe(0);
  expect(await statuses()).toEqual(['cancelled']);
});

test('a named session outlives its client, and the next one finds the approval', async () => {
  const { gate, gateway, shop, events, held } = await setUp();
  const command = gateway(shop, '--session', 'nightly');
  const first = await connect('v1', command);
  first.call('refund', { order: 7 });
  const [{ id, session }] = await held();
  await first.client.close();
  expect(session).toBe('nightly');
  expect(await gate.approve(id, { by })).toEqual({ accepted: true });

  const second = await connect('v2 negotiating', command);
  expect(textOf(await second.call('refund', { order: 7 }))).toBe('refunded 7');
  expect(events()).toHaveLength(1);
});

test('a tool without annotations is never taken for a read', async () => {
  const { gateway, shop } = await setUp();
  const { call } = await connect('v1', gateway(shop, '--wait', '0'));
  expect(textOf(await call('stock'))).toBe('12 in stock');
  expect(textOf(await call('unannotated'))).toMatch(/still pending/);
  expect(textOf(await call('not_listed'))).toMatch(/still pending/);
});

test('after a tool of the open world has answered, what was allowed is asked about', async () => {
  const { gateway, shop, events, held } = await setUp({ default: 'allow' });
  const { call } = await connect('v1', gateway(shop, '--wait', '0'));
  await call('unannotated');
  expect(textOf(await call('refund', { order: 1 }))).toBe('refunded 1');
  await call('browse');
  expect(textOf(await call('refund', { order: 2 }))).toMatch(/still pending/);
  expect(JSON.stringify(await held())).toContain('browse');
  expect(textOf(await call('stock'))).toBe('12 in stock');
  expect(events()).toHaveLength(1);
});

test("the server is not given Holdpoint's own settings", async () => {
  const { gateway, shop } = await setUp();
  const { call } = await connect('v1', gateway(shop), { env: { HOLDPOINT_TOKEN: 'secret', SHOP_REGION: 'eu' } });
  const names = textOf(await call('environment'));
  expect(names).toContain('SHOP_REGION');
  expect(names).not.toContain('HOLDPOINT');
});
