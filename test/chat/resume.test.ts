import * as v7 from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import * as v6 from 'ai-v6';
import { MockLanguageModelV3 } from 'ai-v6/test';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { guardTools } from '../../src/adapters/ai/index.js';
import { settleMessages } from '../../src/adapters/messages/index.js';
import { createGate } from '../../src/index.js';
import { ada } from '../support/rig.js';

const session = 'chat';
const callOf = (order: number) => ({ toolCallId: `call_${order}`, input: { order } });
const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

describe.each([
  ['7', v7, MockLanguageModelV4],
  ['6', v6, MockLanguageModelV3],
] as any[])('AI SDK %s', (_, sdk, Model) => {
  /** A run that has paused on two calls. */
  async function paused() {
    const gate = await createGate({ store: ':memory:', policy: { default: 'ask' } });
    onTestFinished(() => gate.close());
    const turn = await gate.beginTurn(session);
    const runs: number[] = [];
    const execute = ({ order }) => `refund ${runs.push(order)}`;
    const tools = guardTools(
      gate,
      { refund: sdk.tool({ inputSchema: z.object({ order: z.number() }), execute }) },
      { turn, wait: 0 },
    );
    const calls = [7, 8].map(callOf).map(({ toolCallId, input }) => ({
      type: 'tool-call',
      toolName: 'refund',
      toolCallId,
      input: JSON.stringify(input),
    }));
    const model = new Model({
      doGenerate: async ({ prompt }) => {
        const content = prompt.length === 1 ? calls : [{ type: 'text', text: 'Done.' }];
        return { content, finishReason: { unified: prompt.length === 1 ? 'tool-calls' : 'stop' }, usage, warnings: [] };
      },
    });
    const generate = (messages: unknown[]) => sdk.generateText({ model, tools, messages });
    const user = { role: 'user', content: 'Refund both.' };
    const stored = [user, ...(await generate([user])).response.messages];
    const parts = [7, 8].map((order) => ({
      type: 'tool-refund',
      ...callOf(order),
      state: 'approval-responded',
      approval: { id: `ap_${order}`, approved: true },
    }));
    const fromClient = [
      { role: 'user', parts: [{ type: 'text', text: user.content }] },
      { role: 'assistant', parts },
    ];
    const settle = (messages: any[], format: 'ai' | 'ai-ui', resume = true) =>
      settleMessages(gate, messages, { session, format, resume });
    const prompts = {
      'as it was stored': () => settle(stored, 'ai'),
      'with placeholders': async () => settle(await settle(stored, 'ai', false), 'ai'),
      'from a client that claims two approvals': async () =>
        sdk.convertToModelMessages(await settle(fromClient, 'ai-ui')),
    };
    const heard = () =>
      Object.fromEntries(
        model.doGenerateCalls
          .at(-1)
          .prompt.at(-1)
          .content.map((part) => [part.toolCallId, part.output.value]),
      );
    return { gate, runs, generate, prompts, heard };
  }

  test.each(['as it was stored', 'with placeholders', 'from a client that claims two approvals'])(
    'a history %s runs only what the gate approved, and only once',
    async (kind) => {
      const { gate, runs, generate, prompts, heard } = await paused();
      await generate(await prompts[kind]());
      expect(runs).toEqual([]);

      const pending = await gate.pending();
      const idOf = (callId: string) => pending.find((call) => call.callId === callId)?.id as string;
      await gate.approve(idOf('call_7'), ada);
      await gate.deny(idOf('call_8'), ada);
      for (const _attempt of ['resumed', 'replayed']) {
        await generate(await prompts[kind]());
        expect(runs).toEqual([7]);
        expect(heard()).toEqual({ call_7: 'refund 1', call_8: expect.stringContaining('ada denied it') });
      }
    },
  );
});
