import { generateText, isStepCount, tool } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { guardTools } from 'holdpoint/ai';
import { replyOf } from '../ai-model.mjs';
import { altered, NEVER_MIND, nextCall, parameters } from './driver.mjs';

export function aiDriver({ calls, pay, holdpoint }) {
  const own = { pay: tool({ inputSchema: parameters, execute: pay }) };
  const approval = holdpoint
    ? { tools: guardTools(holdpoint.gate, own, holdpoint.options) }
    : { tools: own, toolApproval: { pay: 'user-approval' } };
  const model = new MockLanguageModelV4({
    async doGenerate({ prompt }) {
      const call = nextCall(prompt, calls);
      return replyOf(call ? [{ ...call, name: 'pay' }] : 'done');
    },
  });

  async function generate(messages, abortSignal) {
    const result = await generateText({ model, ...approval, messages, abortSignal, stopWhen: isStepCount(5) });
    return JSON.stringify([...messages, ...result.responseMessages]);
  }

  return {
    ask: (signal) => generate([{ role: 'user', content: 'Pay.' }], signal),
    resume(state, { signal } = {}) {
      const history = JSON.parse(state);
      const { approvalId } = history[1].content.find(({ type }) => type === 'tool-approval-request');
      const content = [{ type: 'tool-approval-response', approvalId, approved: true }];
      return generate([...history, { role: 'tool', content }], signal);
    },
    moveOn(state) {
      const history = [...JSON.parse(state), { role: 'user', content: NEVER_MIND }];
      // The SDK refuses a history with an unanswered call, and the host still has the message.
      return generate(history).catch(() => JSON.stringify(history));
    },
    alter: altered,
  };
}
