import { generateText, stepCountIs, tool } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { guardTools } from '../../src/adapters/ai/index.js';
import { sqlite } from '../support/backends.js';
import { ada, rig } from '../support/rig.js';
import { resultsSeenBy, scriptedModel } from './ai-model.mjs';
import { gateWithTurn } from './support.js';

/** Has a model call `pay` once, and returns the result that it was then shown. */
function agentWith(gate, execute, options) {
  const tools = guardTools(gate, { pay: tool({ inputSchema: z.object({ amount: z.number() }), execute }) }, options);
  return async (id: string, amount: number) => {
    const model = scriptedModel(MockLanguageModelV4, [{ id, name: 'pay', args: { amount } }]);
    await generateText({ model, tools, prompt: 'Pay.', stopWhen: stepCountIs(3) });
    return resultsSeenBy(model)[0];
  };
}

test("a run does not pause for a model reviewer's yes or no, and a retry finds the override", async () => {
  const modelReviewer = { name: 'judge', review: ({ args }) => (args.amount < 10 ? 'allow' : 'deny') };
  const { gate, turn } = await rig(sqlite, { rules: [{ ask: { tool: 'pay' }, model: 'allow' }] }, { modelReviewer });
  const execute = vi.fn(() => 'paid');
  const pay = agentWith(gate, execute, { turn, wait: 0 });
  expect(await pay('c1', 5)).toMatchObject({ id: 'c1', value: 'paid' });
  expect(await pay('c2', 50)).toMatchObject({ id: 'c2', value: expect.stringContaining('turned it down') });
  await gate.approve((await gate.pending())[0].id, ada);
  expect(await pay('c3', 50)).toMatchObject({ id: 'c3', value: 'paid' });
  expect(execute).toHaveBeenCalledTimes(2);
});

test("a framework's tool can be given `reconcile`", async () => {
  const { gate, turn } = await rig(sqlite, { default: 'allow' });
  const execute = vi.fn(() => Promise.reject(new Error('socket hang up')));
  const settings = { effectKey: () => 'invoice 7', reconcile: ({ amount }) => amount === 5 };
  const pay = agentWith(gate, execute, { turn, tools: { pay: settings } });
  await pay('c1', 5);
  await pay('c2', 5);
  expect(await gate.calls()).toMatchObject([{ status: 'succeeded', resolvedBy: 'tool:pay' }, { cause: 'duplicate' }]);
  expect(execute).toHaveBeenCalledOnce();
});

test.for(['c1', undefined])('an approval does not serve a context with stricter rules (id: %s)', async (callId) => {
  const rules = [{ ask: { tool: 'pay', when: 'context.env == "prod"' }, approvers: ['bob'] }];
  const { gate, turn } = await gateWithTurn({ default: 'ask', rules });
  let runs = 0;
  const pay = gate.guard('pay', async () => ++runs);
  const payIn = (context?: object) => pay({}, { turn, callId, context, wait: 0 });
  await gate.approve((await payIn({ env: 'test' })).id, { by: 'ada' });
  const held = await payIn({ env: 'prod' });
  expect([held.status, runs]).toEqual(['pending', 0]);
  await gate.approve(held.id, { by: 'bob' });
  expect([(await payIn({ env: 'prod', attempt: 2 })).id, runs]).toEqual([held.id, 1]);
});
