import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { createGate } from '../../src/client/index.js';
import { guarded } from '../support/rig.js';
import { served } from '../support/server.js';

const LEASE = 200;

test.each([
  ['is found to have lapsed', 'lease_lost', 'lease ran out'],
  ['cannot be renewed', 'lease_lost', 'lease ran out'],
  ['meets a stop', 'stopped', 'was stopped'],
])('an allowed call whose reply comes so late that its lease %s gives the true cause', async (fate, cause, words) => {
  const { server, token, gate } = await served({ policy: { default: 'allow' } });
  const admin = await gate(await token('admin'));
  async function fetch(url, init) {
    if (fate === 'cannot be renewed' && url.endsWith('/renew')) return new Response('', { status: 403 });
    const reply = await server.fetch(new Request(url, init));
    if (!url.endsWith('/submit')) return reply;
    if (fate === 'meets a stop') await admin.stop('chat');
    await setTimeout(LEASE + 20);
    if (fate === 'is found to have lapsed') expect(await admin.calls()).toMatchObject([{ status: 'unknown' }]);
    return reply;
  }
  const agent = await createGate({ store: 'http://localhost:1', token: await token('agent'), fetch, lease: LEASE });
  onTestFinished(() => agent.close());
  const { call, runs } = guarded(agent);
  const outcome = await call({ order: 7 }, { turn: await agent.beginTurn('chat') });
  expect([outcome, runs]).toMatchObject([{ status: 'cancelled', cause, message: expect.stringContaining(words) }, []]);
  expect(await admin.calls()).toMatchObject([{ status: 'cancelled', cause }]);
});

test('a call does not start on a renewal whose reply came after a person resolved it as not run', async () => {
  const { server, url, token, gate } = await served({ policy: { default: 'allow' } });
  const admin = await gate(await token('admin'));
  let isResolved = false;
  async function fetch(url, init) {
    const reply = await server.fetch(new Request(url, init));
    if (url.endsWith('/submit')) await setTimeout(LEASE + 20);
    if (url.endsWith('/renew') && !isResolved) {
      await setTimeout(10 * LEASE);
      const [{ id }] = await admin.calls();
      isResolved = (await admin.resolve(id, { by: 'ada', ran: false })).accepted;
    }
    return reply;
  }
  const agent = await createGate({ store: url, token: await token('agent'), fetch, lease: LEASE });
  onTestFinished(() => agent.close());
  const { call, runs } = guarded(agent);
  expect([await call({ order: 7 }), isResolved, runs]).toMatchObject([{ cause: 'lease_lost' }, true, []]);
});
