import { expect, onTestFinished, test, vi } from 'vitest';
import { createGate } from '../../src/index.js';
import { warnings } from '../channels/mock.js';
import { ada, guarded, requests } from '../support/rig.js';
import { served } from '../support/server.js';

test("a gate from 'holdpoint' reaches its server through the `fetch` that it is given", async () => {
  const [reached, named] = [await served(), await served()];
  const fetch = (url, init) => reached.server.fetch(new Request(url, init));
  // The server that `store` names does not know this token.
  const { call, runs } = guarded(await named.gate(await reached.token('agent'), { fetch }));
  const outcome = call({ order: 7 });
  const reviewer = await reached.gate(await reached.token('reviewer'));
  await reviewer.approve((await requests(reviewer))[0].id, ada);
  expect([(await outcome).status, runs]).toEqual(['succeeded', [{ order: 7 }]]);
});

test('one set of options serves a database too, which needs no `fetch`', async () => {
  const fetch = vi.fn();
  const gate = await createGate({ store: ':memory:', policy: { default: 'allow' }, fetch });
  onTestFinished(() => gate.close());
  expect((await guarded(gate).call({})).status).toBe('succeeded');
  expect(fetch).not.toHaveBeenCalled();
});

test.for([
  [{ fetch: { retries: 3 } }, '`fetch` is not a function, so it is not used.'],
  [{ fetch: null }, ''],
  [{ batch: 10 }, ''],
] as const)('a gate still opens with %j, which the release took', async ([options, warning]) => {
  const warned = warnings();
  const { gate, token } = await served({ policy: { default: 'allow' } });
  const { call } = guarded(await gate(await token('agent'), options as object));
  expect([(await call({})).status, warned()]).toEqual(['succeeded', warning]);
});
