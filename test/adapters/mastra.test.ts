import { Agent } from '@mastra/core/agent';
import { Mastra } from '@mastra/core/mastra';
import { RequestContext } from '@mastra/core/request-context';
import { InMemoryStore } from '@mastra/core/storage';
import { createTool } from '@mastra/core/tools';
import { MockLanguageModelV3 } from 'ai-v6/test';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { guardTools, idempotencyKeyOf, stepLimit } from '../../src/adapters/mastra/index.js';
import { resultsSeenBy, scriptedModel } from './ai-model.mjs';
import { handlerOn } from './page-handler.js';
import { ada, gateWithTurn, keyNoter, requests } from './support.js';

vi.hoisted(() => {
  process.env.MASTRA_TELEMETRY_DISABLED = '1';
});

const pay = (id: string, args: object = { amount: 5 }) => ({ id, name: 'pay', args });
const ALLOW = { default: 'allow' } as const;

async function setUp({ policy = undefined as any, own = {}, options = {}, steps = [[pay('c1')]] as any[] } = {}) {
  const { gate, turn, statuses } = await gateWithTurn(policy);
  const runs: any[] = [];
  const execute = async (input: any) => {
    runs.push(input);
    return { paid: input.amount };
  };
  const schemas = { inputSchema: z.object({ amount: z.number() }), outputSchema: z.object({ paid: z.number() }) };
  const payTool = createTool({ id: 'pay', description: 'Pays.', ...schemas, execute, ...own });
  const tools = guardTools(gate, { pay: payTool }, { turn, wait: 0, ...options });
  const model = scriptedModel(MockLanguageModelV3, ...steps);
  const agent = new Agent({ id: 'clerk', name: 'clerk', instructions: 'Pay.', model, tools });
  new Mastra({ agents: { agent }, storage: new InMemoryStore(), logger: false });

  const start = (more = {}): Promise<any> => agent.generate('Pay.', more);
  const resume = ({ runId, suspendPayload }: any, more = {}): Promise<any> =>
    agent.approveToolCallGenerate({ runId, toolCallId: suspendPayload.toolCallId, ...more });
  const approve = async (more = {}) => gate.approve((await requests(gate))[0].id, { ...ada, ...more });
  const seen = () => resultsSeenBy(model).map(({ value }: any) => value);
  return { gate, turn, statuses, runs, tools, model, agent, start, resume, approve, seen };
}

test.each([{}, { requireApproval: true }])(
  'with %j a call suspends the run, and runs once it is approved',
  async (own) => {
    const { start, resume, approve, runs, seen } = await setUp({ own });
    const paused = await start();
    expect(paused).toMatchObject({
      finishReason: 'suspended',
      suspendPayload: { toolName: 'pay', args: { amount: 5 } },
    });
    await approve();
    expect(await resume(paused)).toMatchObject({ text: 'done' });
    expect([runs, seen()]).toEqual([[{ amount: 5 }], [{ paid: 5 }]]);
  },
);

test("Mastra's approval alone runs nothing, and a denial reaches the model", async () => {
  const { gate, start, resume, runs, seen } = await setUp();
  const paused = await resume(await start());
  expect(paused.finishReason).toBe('suspended');
  await gate.deny((await requests(gate))[0].id, { ...ada, feedback: 'Too much.' });
  await resume(paused);
  expect([runs, seen()]).toEqual([[], [expect.stringContaining('Too much.')]]);
});

test('a replayed call gets the stored result', async () => {
  const { tools, start, resume, approve, runs } = await setUp();
  const paused = await start();
  await approve();
  await Promise.allSettled([resume(paused), resume(paused)]);
  expect(await tools.pay.execute?.({ amount: 5 }, { agent: { toolCallId: 'c1' } } as any)).toEqual({ paid: 5 });
  expect(runs).toHaveLength(1);
});

test('the gate resumes a call with its context, and the paused run gets its result', async () => {
  const heard: unknown[] = [];
  const execute = async (input: any, { requestContext, agent }: any) => ({
    paid: heard.push([input, requestContext.get('user'), agent.toolCallId]),
  });
  const inputSchema = z.object({ on: z.string().transform((day) => new Date(day)) });
  const { gate, start, resume, approve, seen } = await setUp({
    own: { execute, inputSchema },
    options: { context: { user: 'ada' }, turn: () => gate.currentTurn('chat') },
    steps: [[pay('c1', { on: '2027-01-02' })]],
  });
  const paused = await start();
  await approve();
  expect(await gate.resumeApproved()).toMatchObject([{ status: 'succeeded', value: { paid: 1 } }]);
  await gate.beginTurn('chat');
  await resume(paused);
  expect([heard, seen()]).toEqual([[[{ on: new Date('2027-01-02') }, 'ada', 'c1']], [{ paid: 1 }]]);
});

test.each([{}, { requireApproval: true }])(
  'with %j a later turn may reuse a call id, and an earlier run is not asked about again',
  async (own) => {
    const { gate, start, resume, approve, runs, seen, statuses } = await setUp({
      own,
      options: { turn: () => gate.currentTurn('chat') },
      steps: [[pay('c1')], 'done', [pay('c1')], 'done', [pay('c1')]],
    });
    const ignored = await start();
    await gate.beginTurn('chat');
    await resume(ignored);
    expect(seen()).toEqual([expect.stringContaining('moved on')]);
    for (const _ of [1, 2]) {
      await gate.beginTurn('chat');
      const paused = await start();
      await approve();
      await resume(paused);
    }
    expect([await statuses(), runs.length]).toEqual([['cancelled', 'succeeded', 'succeeded'], 2]);
  },
);

test('a call id that a later step of the turn uses again needs its own approval', async () => {
  const { start, resume, approve, runs, statuses } = await setUp({ steps: [[pay('c1')], [pay('c1')]] });
  const first = await start();
  await approve();
  const second = await resume(first);
  expect([second.finishReason, runs.length]).toEqual(['suspended', 1]);
  await approve();
  await resume(second);
  expect([await statuses(), runs.length]).toEqual([['succeeded', 'succeeded'], 2]);
});

test('a stop takes back an approval', async () => {
  const { gate, start, resume, approve, runs, seen } = await setUp();
  const paused = await start();
  await approve();
  await gate.stop('chat');
  await resume(paused);
  expect([runs, seen()]).toEqual([[], [expect.stringContaining('stopped')]]);
});

test('a streamed run pauses with an approval chunk', async () => {
  const { agent, approve, runs } = await setUp();
  const stream = await agent.stream('Pay.');
  const types = [];
  for await (const { type } of stream.fullStream) types.push(type);
  expect(types).toContain('tool-call-approval');
  await approve();
  expect(await (await agent.approveToolCall({ runId: stream.runId, toolCallId: 'c1' })).text).toBe('done');
  expect(runs).toHaveLength(1);
});

test('a call may wait in place, with its turn from the request context, and the abort signal cancels it', async () => {
  const options = { wait: undefined, turn: ({ requestContext }: any) => requestContext.get('turn') };
  const { gate, turn, start, approve, runs } = await setUp({ options, steps: [[pay('c1')], [pay('c2')]] });
  const abort = new AbortController();
  const running = start({ abortSignal: abort.signal, requestContext: new RequestContext([['turn', turn.id]]) });
  await approve();
  await expect.poll(() => gate.pending()).toMatchObject([{ callId: 'c2', turn: turn.id }]);
  abort.abort();
  await running.catch(() => {});
  await expect.poll(() => gate.calls()).toMatchObject([{ status: 'succeeded' }, { cause: 'aborted' }]);
  expect(runs).toHaveLength(1);
});

test("a schema's transform is applied once", async () => {
  const inputSchema = z.object({ amount: z.number().transform((n) => n * 100) });
  const { gate, start, resume, approve, runs } = await setUp({ own: { inputSchema } });
  const paused = await start();
  expect(await gate.pending()).toMatchObject([{ args: { amount: 500 } }]);
  await approve();
  await resume(paused);
  expect(runs).toEqual([{ amount: 500 }]);
});

test.each([
  [{ amount: 2 }, [{ amount: 2 }], /edited the arguments/],
  [{ amount: 'two' }, [], /schema refuses/],
])(
  "an edit to %j goes through the tool's schema, and the model is told or it comes back",
  async (args, expected, told) => {
    const { gate, start, resume, approve, runs, seen } = await setUp();
    const paused = await start();
    await approve({ args });
    await resume(paused);

    const [back] = await gate.pending();
    expect(back?.refusedEdit.reason ?? JSON.stringify(seen())).toMatch(told);
    expect(runs).toEqual(expected);
  },
);

test('output that Mastra finds invalid is a failure', async () => {
  const { start, statuses } = await setUp({ policy: ALLOW, own: { execute: async () => ({ paid: 'yes' }) } });
  await start();
  expect(await statuses()).toEqual(['failed']);
});

test('a tool that suspends itself goes on with its own answer', async () => {
  const execute = async (_: unknown, { agent }: any) => agent.resumeData ?? agent.suspend({ ask: 'How much?' });
  const { agent, start, seen } = await setUp({ policy: ALLOW, own: { execute } });
  const { runId, finishReason } = await start();
  expect(finishReason).toBe('suspended');
  await agent.resumeGenerate({ paid: 9 }, { runId });
  expect(seen()).toEqual([{ paid: 9 }]);
});

test('a tool with a suspendSchema can still be held', async () => {
  const { start, resume, approve, runs } = await setUp({ own: { suspendSchema: z.object({ ask: z.string() }) } });
  const paused = await start();
  await approve();
  await resume(paused);
  expect(runs).toHaveLength(1);
});

test('suspending and resuming does not reset a step limit', async () => {
  const { turn, model, start, resume, approve } = await setUp({ steps: [[pay('c1')], [pay('c2')]] });
  let paused = await start(stepLimit(turn, 2));
  for (const _ of [1, 2]) {
    await approve();
    paused = await resume(paused, stepLimit(turn, 2));
  }
  const withTools = model.doGenerateCalls.filter(({ toolChoice }: any) => toolChoice?.type !== 'none');
  expect(withTools).toHaveLength(2);
  expect(paused.finishReason).not.toBe('suspended');
});

test("the page's handler goes on after a yes and a no, with the run's id as the context", async () => {
  const steps = [[pay('c1'), pay('c2', { amount: 6 })]];
  const { gate, agent, start, runs, seen } = await setUp({ steps, options: { continues: true, context: 'run-1' } });
  await start({ runId: 'run-1' });
  for (const { id, callId } of await gate.pending()) await gate[callId === 'c1' ? 'approve' : 'deny'](id, ada);
  expect(await gate.drainReady(handlerOn('mastra', gate, { agentFor: () => agent }))).toBe(1);
  expect([seen(), runs]).toEqual([[{ paid: 5 }, expect.stringContaining('denied')], [{ amount: 5 }]]);
});

test.each(['generate', 'stream'])('the held calls of one step are asked together, and one %s runs all', async (how) => {
  const policy = { rules: [{ allow: { when: 'args.amount == 1' } }] };
  const steps = [[5, 1, 'x', 6, 7].map((amount, n) => pay(`c${n}`, { amount }))];
  const { gate, agent, start, resume, runs, seen } = await setUp({ policy, steps });
  const paused: any = how === 'stream' ? await (await agent.stream('Pay.')).getFullOutput() : await start();
  const open = await gate.pending();
  expect([open.map(({ callId }) => callId), runs]).toEqual([['c0', 'c3', 'c4'], []]);
  for (const { id, callId } of open) await gate[callId === 'c3' ? 'deny' : 'approve'](id, ada);
  const done = how === 'stream' ? await agent.approveToolCall({ runId: paused.runId }) : await resume(paused);
  expect([await done.text, runs.map(({ amount }) => amount), seen().length]).toEqual(['done', [5, 1, 7], 5]);
  expect(await gate.calls()).toHaveLength(4);
});

test('a run whose second call is still held pauses again, at that call', async () => {
  const { gate, start, resume, approve, runs } = await setUp({ steps: [[pay('c1'), pay('c2')]] });
  const first = await start();
  await gate.approve((await gate.pending())[0].id, ada);
  const second = await resume(first);
  expect([second.suspendPayload.toolCallId, runs.length]).toEqual(['c2', 1]);
  await approve();
  expect([(await resume(second)).text, runs.length]).toEqual(['done', 2]);
});

test("a sub-agent's call bears its name, and its run goes on through its parent", async () => {
  const { gate, agent, approve, runs } = await setUp();
  const model = scriptedModel(MockLanguageModelV3, [{ id: 'p1', name: 'agent-clerk', args: { prompt: 'Pay.' } }]);
  const boss = new Agent({ id: 'boss', name: 'boss', instructions: 'Delegate.', model, agents: { clerk: agent } });
  new Mastra({ agents: { boss, clerk: agent }, storage: new InMemoryStore(), logger: false });
  const { runId } = await boss.generate('Pay.');
  expect(await gate.pending()).toMatchObject([{ agent: 'clerk' }]);
  await approve();
  await boss.approveToolCallGenerate({ runId });
  expect(runs).toHaveLength(1);
});

test('a rule about an agent holds where Mastra names it only after its own pause', async () => {
  const policy = { default: 'ask', rules: [{ deny: { agent: 'clerk' } }] };
  const { gate, start, resume, approve, runs } = await setUp({ policy, own: { requireApproval: true } });
  const paused = await start();
  await approve();
  await resume(paused);
  expect([runs, await gate.calls()]).toMatchObject([[], [{ agent: 'clerk', status: 'blocked' }]]);
});

test("an agent that uses another's call id does not get its approval", async () => {
  const policy = { default: 'ask', rules: [{ deny: { agent: 'intern' } }] };
  const { tools, start, resume, approve, runs, statuses } = await setUp({ policy });
  const paused = await start();
  await approve();
  const model = scriptedModel(MockLanguageModelV3, [pay('c1')]);
  await new Agent({ id: 'intern', name: 'intern', instructions: 'Pay.', model, tools }).generate('Pay.');
  expect([runs, await statuses()]).toEqual([[], ['approved', 'blocked']]);
  await resume(paused);
  expect(runs).toHaveLength(1);
});

test.for([
  [{ deny: { agent: 'intern' } }, 'blocked'],
  [{ ask: { agent: 'intern' }, approvers: ['bob'] }, 'pending'],
])("an agent named by an option does not get another's approval: %j", async ([rule, status]) => {
  const { gate, turn } = await gateWithTurn({ default: 'ask', rules: [rule] });
  const runs: string[] = [];
  const inputSchema = z.object({});
  function runAs(agent: string) {
    const pay = createTool({ id: 'pay', description: 'Pays.', inputSchema, execute: async () => runs.push(agent) });
    const model = scriptedModel(MockLanguageModelV3, [{ id: 'c1', name: 'pay', args: {} }]);
    const tools = guardTools(gate, { pay }, { turn, agent, wait: 1 });
    return new Agent({ id: 'a', name: 'a', instructions: 'Pay.', model, tools }).generate('Pay.');
  }
  const withoutCallId = (agent: string) =>
    gate.guard('pay', async () => runs.push(agent))({}, { turn, agent, wait: 0 });
  await runAs('boss');
  await gate.approve((await gate.pending())[0].id, ada);
  await runAs('intern');
  expect([await withoutCallId('intern'), runs]).toMatchObject([{ status }, []]);
  await withoutCallId('boss');
  expect(runs).toEqual(['boss']);
});

test('a tool gets one idempotency key for an effect, in a run and when the gate resumes it', async () => {
  const { keys, note, options } = keyNoter(idempotencyKeyOf);
  const own = { execute: async (_, context) => note(context) };
  const { gate, start, resume, approve } = await setUp({ own, options, steps: [[pay('c1')], [pay('c2')]] });
  const paused = await start();
  await approve();
  await resume(paused);
  await approve();
  await gate.resumeApproved();
  expect(keys).toEqual([expect.any(String), keys[0]]);
});
