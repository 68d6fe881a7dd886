import { once } from 'node:events';
import { get } from 'node:http';
import { createParser } from 'eventsource-parser';
import { Hono } from 'hono';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createServer } from '../../src/server/index.js';
import { guarded } from '../support/rig.js';
import { served } from '../support/server.js';

async function shop(options = {}) {
  const service = await served(options);
  const [agent, ada] = [await service.token('agent'), await service.token('reviewer', { name: 'ada' })];
  const gate = await service.gate(agent);
  const { call: refund, runs } = guarded(gate);
  const ask = async (args: object = { order: 7 }, more = {}) => gate.get((await refund(args, { wait: 0, ...more })).id);

  async function stream(query = '', headers = {}) {
    const { body } = await service.api(`GET /v1/events${query}`, ada, undefined, headers);
    const seen = { events: [], ended: false };
    const parser = createParser({ onEvent: ({ id, data }) => seen.events.push({ id, ...JSON.parse(data) }) });
    const sink = new WritableStream({ write: (chunk) => parser.feed(chunk) });
    const end = () => Object.assign(seen, { ended: true });
    body.pipeThrough(new TextDecoderStream()).pipeTo(sink).then(end, end);
    return seen;
  }
  return { ...service, agent, ada, gate, runs, ask, stream };
}

describe('answering', () => {
  test('an approval must carry the digest, and is in the name of the token', async () => {
    const { api, ada, gate, ask, runs } = await shop();
    const { id, digest } = await ask();
    const approve = (body: object) => api(`POST /v1/requests/${id}/approve`, ada, body);
    expect((await approve({})).body).toMatchObject({ status: 400, detail: expect.stringContaining('body.digest') });
    const refused = await approve({ digest: 'another' });
    expect(refused.headers.get('content-type')).toBe('application/problem+json');
    expect(refused.body).toMatchObject({ status: 409, code: 'refused', reason: 'digest_mismatch' });
    expect([(await gate.resume(id, { wait: 0 })).status, runs]).toEqual(['pending', []]);

    expect((await approve({ digest, by: 'grace' })).body).toEqual({ accepted: true });
    await gate.resume(id);
    expect([(await gate.get(id)).answeredBy, runs]).toEqual(['ada', [{ order: 7 }]]);
  });

  test('a repeat under one key gets the first reply', async () => {
    const { api, ada, ask } = await shop();
    let { id } = await ask();
    const deny = async (key: string) =>
      (await api(`POST /v1/requests/${id}/deny`, ada, {}, { 'idempotency-key': key })).status;
    expect([await deny('one'), await deny('one'), await deny('two')]).toEqual([200, 200, 409]);
    ({ id } = await ask());
    expect([await deny('one'), await deny('three')]).toEqual([200, 409]);
  });

  test("stopping from a request leaves another agent's session of that name alone", async () => {
    const service = await served();
    const [one, two] = [
      await service.gate(await service.token('agent')),
      await service.gate(await service.token('agent')),
    ];
    const turns = [await one.beginTurn('chat'), await two.beginTurn('chat')];
    const { id } = await guarded(one).call({}, { turn: turns[0], wait: 0 });
    const { body } = await service.api(`POST /v1/requests/${id}/stop`, await service.token('reviewer'));
    expect([body, await turns[0].isLive(), await turns[1].isLive()]).toEqual([
      { sessions: 1, cancelled: [id] },
      false,
      true,
    ]);
  });
});

test('lists are paged in either order, and searched only in what is shown', async () => {
  const { api, ada, ask } = await shop();
  for (const order of [1, 2, 3, 4, 5]) await ask({ order, note: order % 2 ? 'Odd' : 'even', password: 'hunter2' });
  async function pages(query: string) {
    const found = [];
    for (let after = ''; ; ) {
      const { items, next } = (await api(`GET /v1/requests?limit=2&${query}${after}`, ada)).body;
      found.push(items.map(({ args }) => args.order));
      if (!next) return found;
      after = `&after=${next}`;
    }
  }
  expect(await pages('status=pending,denied')).toEqual([[1, 2], [3, 4], [5]]);
  expect(await pages('order=newest&q=odd')).toEqual([[5, 3], [1]]);
  expect(await pages('q=hunter2')).toEqual([[]]);
});

test('bad input is refused by name, and leaves no record', async () => {
  const { api, agent, ada, gate } = await shop();
  const call = { namespace: 'default', tool: 'refund', workspace: '/', args: {} };
  const submit = 'POST /v1/commands/submit';
  const cases = [
    [submit, '{"tool":', 400, 'not JSON'],
    [submit, [], 400, 'expected object'],
    [submit, { ...call, args: undefined }, 400, 'body.args'],
    [submit, { ...call, tool: 'a\0b' }, 400, 'body.tool'],
    [submit, { ...call, namespace: '*' }, 400, 'body.namespace'],
    [submit, { ...call, actor: { kind: 'person' } }, 400, '"actor"'],
    [submit, { ...call, declared: { effects: ['wirte'] } }, 400, 'body.declared.effects.0'],
    [submit, { ...call, world: { hash: 'the raw state' } }, 400, 'SHA-256'],
    [submit, { ...call, runner: { holder: 'h', leaseMs: 1e15 } }, 400, 'body.runner.leaseMs'],
    [submit, JSON.stringify(call).replace('{}', '['.repeat(50_000) + ']'.repeat(50_000)), 400, 'limit of 128'],
    [submit, JSON.stringify(call).replace('{}', '1e999'), 400, 'Infinity'],
    [submit, { ...call, args: 'x'.repeat(8.5 * 2 ** 20) }, 400, 'limit of 8 MiB'],
    ['POST /v1/commands/mark', { turn: 't', source: 'x'.repeat(2 ** 20) }, 413, 'larger than the limit'],
    ['POST /v1/commands/sweep', {}, 404, 'no such route'],
    ['POST /v1/commands/constructor', {}, 404, 'no such route'],
    ['GET /v1/commands/submit', undefined, 405, 'Use POST'],
  ] as const;
  for (const [route, body, status, detail] of cases) {
    expect((await api(route, agent, body)).body).toMatchObject({ status, detail: expect.stringContaining(detail) });
  }
  for (const query of ['limit=0', 'limit=1001', 'limit=ten', 'status=waiting', 'staus=all']) {
    expect((await api(`GET /v1/requests?${query}`, ada)).status, query).toBe(400);
  }
  expect(await gate.calls()).toEqual([]);
  expect((await api(submit, agent, `\uFEFF${JSON.stringify(call, null, 2).replaceAll('\n', '\r\n')}`)).status).toBe(
    200,
  );
});

test('a token past its rate is told when to come back, and failures lock no good token out', async () => {
  const { api, token } = await served({ rateLimit: 1 });
  const [busy, calm] = [await token('auditor'), await token('auditor')];
  const flood = (bearer: string, length: number) =>
    Promise.all(Array.from({ length }, () => api('GET /v1/me', bearer)));
  const limited = (await flood(busy, 40)).find(({ status }) => status === 429);
  expect([limited.body.code, limited.headers.get('retry-after')]).toEqual(['rate_limited', '1']);
  expect(new Set((await flood('wrong', 150)).map(({ status }) => status))).toEqual(new Set([401, 429]));
  expect((await api('GET /v1/me', calm)).status).toBe(200);
});

describe('the event stream', () => {
  test('starts at the present, and resumes after the last id', async () => {
    const { ask, stream } = await shop();
    await ask({ order: 1 });
    const live = await stream();
    const ids = [(await ask({ order: 2 })).id, (await ask({ order: 3 })).id];
    await expect.poll(() => live.events.map(({ subject }) => subject)).toEqual(ids);
    const resumed = await stream('?after=0', { 'last-event-id': live.events[0].id });
    await expect.poll(() => resumed.events).toEqual(live.events.slice(1));
  });

  test('tells of an expiry that nobody looked for', async () => {
    const { ask, stream } = await shop({ policy: { default: 'ask', expires: '1s' } });
    const { events } = await stream();
    await ask();
    await expect.poll(() => events.map(({ type }) => type)).toEqual(['call.pending', 'call.expired']);
  });

  test('ends, and tells nothing more, once its token is revoked', async () => {
    const { server, ask, stream } = await shop();
    const seen = await stream();
    await server.tokens.revoke((await server.tokens.list()).find(({ name }) => name === 'ada').id);
    await ask();
    await expect.poll(() => seen).toEqual({ events: [], ended: true });
  });
});

test('only names that the server knows are answered, so a rebound one gets nothing', async () => {
  async function statuses(options: object, host: string) {
    const { url, token } = await served(options);
    const status = async (path: string, headers = {}) =>
      (await once(get(url + path, { headers: { host, ...headers }, agent: false }), 'response'))[0].resume().statusCode;
    return [
      await status('/v1/openapi.json'),
      await status('/v1/me', { authorization: `Bearer ${await token('agent')}` }),
    ];
  }
  const publicUrl = 'https://approvals.example';
  expect(await statuses({}, 'localhost:7420')).toEqual([200, 200]);
  expect(await statuses({}, 'rebound.example')).toEqual([403, 403]);
  expect(await statuses({ publicUrl }, 'approvals.example')).toEqual([200, 200]);
  expect(await statuses({ publicUrl }, 'holdpoint.internal')).toEqual([403, 200]);
});

test("it can be mounted under a prefix in a host's app", async () => {
  const server = await createServer({ store: ':memory:', publicUrl: 'https://shop.example/approvals' });
  onTestFinished(() => server.close());
  const app = new Hono().mount('/approvals', server.fetch);
  const [page, code] = (await server.signInLink({ name: 'ada' })).split('#sign-in=');
  const response = await app.request(`${page}v1/sign-in`, { method: 'POST', body: JSON.stringify({ code }) });
  expect([page, (await response.json()).name]).toEqual(['https://shop.example/approvals/', 'ada']);
  expect(response.headers.get('set-cookie')).toMatch(/Path=\/approvals\/; HttpOnly; Secure; SameSite=Strict$/);
});
