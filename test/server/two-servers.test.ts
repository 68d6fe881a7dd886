import { expect, onTestFinished, test } from 'vitest';
import { createGate } from '../../src/index.js';
import { createServer } from '../../src/server/index.js';
import { postgresStore, postgresUrl } from '../support/postgres.js';
import { guarded } from '../support/rig.js';
import { http, serveProcess } from '../support/server.js';

test.skipIf(!postgresUrl).each(['asked', 'answered'] as const)(
  'two servers on one Postgres run a call once, though the one that is %s is killed',
  async (victim) => {
    const store = postgresStore();
    const serve = (port = '0') => serveProcess(['--store', store, '--port', port]);
    const [asked, answered, desk] = await Promise.all([serve(), serve(), createServer({ store })]);
    onTestFinished(() => desk.close());
    const { token: agent } = await desk.tokens.create({ name: 'shop', role: 'agent' });
    const { token: reviewer } = await desk.tokens.create({ name: 'ada', role: 'reviewer' });
    async function agentAt(url: string) {
      const gate = await createGate({ store: url, token: agent });
      onTestFinished(() => gate.close());
      return { gate, ...guarded(gate) };
    }
    const waiting = async () => (await http(answered.url, 'GET /v1/requests', reviewer)).body.items;
    const revive = ({ url }: { url: string }) => serve(new URL(url).port);

    const first = await agentAt(asked.url);
    const outcome = first.call({ order: 7 }, { turn: await first.gate.beginTurn('chat') });
    await expect.poll(waiting).toHaveLength(1);
    const [{ id, digest }] = await waiting();
    const approve = async (url: string) =>
      (await http(url, `POST /v1/requests/${id}/approve`, reviewer, { digest }, { 'idempotency-key': 'yes' })).body;

    await { asked, answered }[victim].stop('SIGKILL');
    expect(first.runs).toEqual([]);
    if (victim === 'answered') {
      await expect(approve(answered.url)).rejects.toThrow();
      await revive(answered);
    }
    expect(await approve(answered.url)).toEqual({ accepted: true });

    // A second copy of the agent races the first for the approval, through the other server.
    const second = await agentAt(answered.url);
    const [resumed] = await Promise.all([second.gate.resume(id), victim === 'asked' && revive(asked)]);
    expect([await outcome, resumed]).toMatchObject([{ status: 'succeeded' }, { status: 'succeeded' }]);
    // The answer, sent again to the other server as after a lost reply, is known there and spends nothing more.
    expect(await approve(asked.url)).toEqual({ accepted: true });
    expect(await first.gate.resume(id)).toMatchObject({ status: 'succeeded' });
    expect([...first.runs, ...second.runs]).toEqual([{ order: 7 }]);
    expect((await http(asked.url, 'GET /v1/ledger/verification', reviewer)).body.ok).toBe(true);
  },
);
