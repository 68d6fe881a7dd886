import { Agent, RunState, run, setTracingDisabled, tool } from '@openai/agents';
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from '@openai/agents/testing';
import { guardTools } from 'holdpoint/openai-agents';
import { altered, CALLS, NEVER_MIND, nextCall, parameters } from './driver.mjs';

setTracingDisabled(true);

export function openAiDriver({ calls, pay, holdpoint }) {
  const own = [tool({ name: 'pay', description: 'Pays.', parameters, execute: pay, needsApproval: !holdpoint })];
  const step = modelResponder(({ request }) => {
    const call = nextCall(request.input, calls);
    return [call ? functionCall('pay', call.args, { callId: call.id }) : assistantMessage('done')];
  });
  const agent = new Agent({
    name: 'clerk',
    model: new ScriptedModel(Array(10).fill(step)),
    tools: holdpoint ? guardTools(holdpoint.gate, own, holdpoint.options) : own,
  });
  const go = async (input, signal) => (await run(agent, input, { signal })).state.toString();

  return {
    ask: (signal) => go('Pay.', signal),
    async resume(saved, { signal } = {}) {
      const state = await RunState.fromString(agent, saved);
      for (const item of state.getInterruptions()) if (item.rawItem.callId === CALLS[0].id) state.approve(item);
      return go(state, signal);
    },
    async moveOn(saved) {
      const { history } = await RunState.fromString(agent, saved);
      return go([...history, { role: 'user', content: NEVER_MIND }]);
    },
    alter: altered,
  };
}
