import { join } from 'node:path';
import { AIMessage } from '@langchain/core/messages';
import { fakeModel } from '@langchain/core/testing';
import { Command } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { guardTools } from 'holdpoint/langchain';
import { createAgent, humanInTheLoopMiddleware, tool } from 'langchain';
import { altered, NEVER_MIND, nextCall, parameters } from './driver.mjs';

export function langGraphDriver({ directory, calls, pay, holdpoint }) {
  const own = [tool(pay, { name: 'pay', description: 'Pays.', schema: parameters })];
  const model = fakeModel();
  for (let step = 0; step < 10; step++) {
    model.respond((messages) => {
      const call = nextCall(messages, calls);
      return new AIMessage({ content: 'done', tool_calls: call ? [{ ...call, name: 'pay' }] : [] });
    });
  }
  const checkpointer = SqliteSaver.fromConnString(join(directory, 'checkpoints.db'));
  const approval = holdpoint
    ? { tools: guardTools(holdpoint.gate, own, holdpoint.options) }
    : { tools: own, middleware: [humanInTheLoopMiddleware({ interruptOn: { pay: true } })] };
  const agent = createAgent({ model, checkpointer, ...approval });
  const thread = { thread_id: 'chat' };

  /** The state that a host holds is only the id of a checkpoint. */
  async function invoke(input, signal, checkpoint_id) {
    await agent.invoke(input, { configurable: { ...thread, checkpoint_id }, signal });
    return (await checkpointer.getTuple({ configurable: thread }))?.checkpoint.id;
  }

  return {
    ask: (signal) => invoke({ messages: ['Pay.'] }, signal),
    resume: (state, { signal, rewind } = {}) =>
      invoke(new Command({ resume: { decisions: [{ type: 'approve' }] } }), signal, rewind ? state : undefined),
    moveOn: () => invoke({ messages: [NEVER_MIND] }),
    alter(state) {
      checkpointer.db.function('altered', (stored) => Buffer.from(altered(String(stored))));
      checkpointer.db.exec(
        'UPDATE checkpoints SET checkpoint = altered(checkpoint); UPDATE writes SET value = altered(value)',
      );
      return state;
    },
  };
}
