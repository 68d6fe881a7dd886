import { AIMessage } from '@langchain/core/messages';
import { fakeModel } from '@langchain/core/testing';
import { Agent } from '@mastra/core/agent';
import { createTool } from '@mastra/core/tools';
import { Agent as OpenAiAgent, tool as openAiTool, run, setTracingDisabled } from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import * as ai7 from 'ai';
import * as ai6 from 'ai-v6';
import { MockLanguageModelV3 } from 'ai-v6/test';
import { createAgent, tool as langChainTool } from 'langchain';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { guardTools as guardAi } from '../../src/adapters/ai/index.js';
import { guardTools as guardLangChain } from '../../src/adapters/langchain/index.js';
import { guardTools as guardMastra } from '../../src/adapters/mastra/index.js';
import { guardTools as guardOpenAi } from '../../src/adapters/openai-agents/index.js';
import { resultsSeenBy, scriptedModel } from './ai-model.mjs';
import { ada, gateWithTurn, requests } from './support.js';

vi.hoisted(() => {
  process.env.MASTRA_TELEMETRY_DISABLED = '1';
});
setTracingDisabled(true);

const NAMES = ['test', 'fix', 'test', 'fix', 'test'];
const callOf = (name: string) => ({ id: `${name}_0`, name, args: {} });
const steps = (names = NAMES) => names.map((name) => [callOf(name)]);
const schema = z.object({});

/** Each plays the same steps, with its tools guarded or, without a gate, as they are. */
const FRAMEWORKS = {
  ...Object.fromEntries(
    Object.entries({ 6: ai6, 7: ai7 }).map(([major, ai]: [string, any]) => [
      `AI SDK ${major}`,
      (execute, gate, turn) => {
        const own = Object.fromEntries(NAMES.map((name) => [name, { inputSchema: schema, execute: execute(name) }]));
        const model = scriptedModel(MockLanguageModelV3, ...steps());
        const tools = gate ? guardAi(gate, own, { turn }) : own;
        return ai.generateText({ model, tools, prompt: 'Go.', stopWhen: () => false });
      },
    ]),
  ),
  Mastra(execute, gate, turn) {
    const toolOf = (id: string) => createTool({ id, description: id, inputSchema: schema, execute: execute(id) });
    const own = Object.fromEntries(NAMES.map((name) => [name, toolOf(name)]));
    const model = scriptedModel(MockLanguageModelV3, ...steps());
    const tools = gate ? guardMastra(gate, own, { turn }) : own;
    return new Agent({ id: 'a', name: 'a', instructions: 'Go.', model, tools }).generate('Go.', { maxSteps: 10 });
  },
  LangChain(execute, gate, turn) {
    const own = ['test', 'fix'].map((name) => langChainTool(execute(name), { name, description: name, schema }));
    const model = fakeModel();
    for (const tool_calls of [...steps(), []]) model.respond(new AIMessage({ content: '', tool_calls }));
    return createAgent({ model, tools: gate ? guardLangChain(gate, own, { turn }) : own }).invoke({
      messages: ['Go.'],
    });
  },
  'OpenAI Agents'(execute, gate, turn) {
    const toolOf = (name: string) =>
      openAiTool({ name, description: name, parameters: schema, execute: execute(name) });
    const own = ['test', 'fix'].map(toolOf);
    const calls = NAMES.map((name) => [functionCall(name, {}, { callId: `${name}_0` })]);
    const model = new ScriptedModel([...calls, [assistantMessage('done')]]);
    return run(new OpenAiAgent({ name: 'a', model, tools: gate ? guardOpenAi(gate, own, { turn }) : own }), 'Go.');
  },
};

test.each(Object.entries(FRAMEWORKS))(
  'in %s, allowed calls whose ids restart run as they do without a gate',
  async (_, play) => {
    const { gate, turn } = await gateWithTurn({ default: 'allow' });
    const noting = (runs: string[]) => (name: string) => async () => `run ${runs.push(name)}`;
    const [plain, guarded] = [[], []];
    await play(noting(plain));
    await play(noting(guarded), gate, turn);
    expect(plain.slice(0, 2)).toEqual(['test', 'fix']);
    expect(guarded).toEqual(plain);
  },
);

describe.each(Object.entries({ 6: ai6, 7: ai7 }))('AI SDK %s', (_, ai: any) => {
  test('each use of an id needs its own approval, and a replay of either step gets that step’s result', async () => {
    const { gate, turn } = await gateWithTurn();
    let runs = 0;
    const tools = guardAi(gate, { test: { inputSchema: schema, execute: async () => ++runs } }, { turn, wait: 0 });
    const go = async (messages: any[], ...names: string[]) => {
      const model = scriptedModel(MockLanguageModelV3, ...steps(names));
      const result = await ai.generateText({ model, tools, messages });
      const asked = result.content.filter(({ type }) => type === 'tool-approval-request');
      const content = asked.map(({ approvalId }) => ({ type: 'tool-approval-response', approvalId, approved: true }));
      const next = [...messages, ...(result.responseMessages ?? result.response.messages), { role: 'tool', content }];
      return { next, seen: resultsSeenBy(model).map(({ value }) => value) };
    };
    const approve = async () => gate.approve((await requests(gate))[0].id, ada);

    const first = await go([{ role: 'user', content: 'Go.' }], 'test');
    await approve();
    const second = await go(first.next, 'test');
    expect(runs).toBe(1);
    await approve();
    expect([(await go(first.next)).seen, runs]).toEqual([[1], 1]);
    expect((await go(second.next)).seen).toEqual([1, 2]);
    expect([(await go(second.next)).seen, runs]).toEqual([[1, 2], 2]);
  });

  test('calls whose ids are empty run if allowed, and otherwise each need their own approval', async () => {
    const { gate, turn, statuses } = await gateWithTurn({ default: 'ask', rules: [{ allow: { tool: 'test' } }] });
    const runs: string[] = [];
    const toolOf = (name: string) => ({ inputSchema: schema, execute: async () => runs.push(name) });
    const tools = guardAi(gate, { test: toolOf('test'), fix: toolOf('fix') }, { turn, wait: 0 });
    const go = (messages: any[], ...names: string[]) => {
      const model = scriptedModel(MockLanguageModelV3, ...names.map((name) => [{ id: '', name, args: {} }]));
      return ai.generateText({ model, tools, messages, stopWhen: () => false });
    };
    const prompt = { role: 'user', content: 'Go.' };
    await go([prompt], 'test', 'test');
    const paused = await go([prompt], 'fix');
    await gate.approve((await requests(gate))[0].id, ada);
    const { approvalId } = paused.content.find(({ type }) => type === 'tool-approval-request');
    const answer = { role: 'tool', content: [{ type: 'tool-approval-response', approvalId, approved: true }] };
    const resumed = [prompt, ...(paused.responseMessages ?? paused.response.messages), answer];
    await go(resumed);
    await go(resumed);
    expect(runs).toEqual(['test', 'test', 'fix']);
    expect(await statuses()).toEqual(['succeeded', 'succeeded', 'succeeded', 'pending']);
  });
});

test('in LangChain, calls whose ids are empty each need their own approval', async () => {
  const { gate, turn, statuses } = await gateWithTurn();
  let runs = 0;
  const own = langChainTool(async () => `run ${++runs}`, { name: 'test', description: 'test', schema });
  const model = fakeModel();
  const step = [{ id: '', name: 'test', args: {} }];
  for (const tool_calls of [step, step, []]) model.respond(new AIMessage({ content: '', tool_calls }));
  const onWait = ({ id }) => (runs === 0 ? gate.approve(id, ada) : gate.deny(id, ada));
  await createAgent({ model, tools: guardLangChain(gate, [own], { turn, onWait }) }).invoke({ messages: ['Go.'] });
  expect([runs, await statuses()]).toEqual([1, ['succeeded', 'denied']]);
});

test('an id that a model copies from a settled history is a new call in each step', async () => {
  const { gate, turn } = await gateWithTurn({ default: 'allow' });
  const execute = vi.fn(async () => 'ok');
  const step = [{ id: 'test_0_hp2', name: 'test', args: {} }];
  const tools = guardAi(gate, { test: { inputSchema: schema, execute } }, { turn });
  const model = scriptedModel(MockLanguageModelV3, step, step);
  await ai6.generateText({ model, tools, prompt: 'Go.', stopWhen: () => false });
  expect(execute).toHaveBeenCalledTimes(2);
});
