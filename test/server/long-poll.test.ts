import { expect, test } from 'vitest';
import { served } from '../support/server.js';

test('a wait for a call from before the server started leaves the server free to take the answer', async () => {
  const first = await served();
  const [agent, reviewer] = [await first.token('agent'), await first.token('reviewer')];
  const refund = (await first.gate(agent)).guard('refund', () => 'paid');
  const { id } = await refund({ order: 7 }, { wait: 0 });
  await refund({ order: 8 }, { wait: 0 });

  const { api } = await served({ store: first.store });
  const waiting = api(`GET /v1/calls/${id}?wait=10s`, agent);
  expect((await api(`GET /v1/calls/${id}?wait=100ms`, agent)).body.call.state.status).toBe('pending');
  await api('POST /v1/commands/approve', reviewer, { id });
  expect((await waiting).body.call.state.status).toBe('approved');
});
