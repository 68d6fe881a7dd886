import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createGate } from 'holdpoint';

/** Each is loaded only when it is used, because a process that is about to be killed needs just one. */
export const FRAMEWORKS = {
  'AI SDK': async () => (await import('./ai.mjs')).aiDriver,
  'OpenAI Agents': async () => (await import('./openai-agents.mjs')).openAiDriver,
  LangGraph: async () => (await import('./langgraph.mjs')).langGraphDriver,
};

/** A framework, with or without a gate, whose one tool writes a line for each real execution. */
export async function openStage(cast) {
  const { framework, guarded, directory, calls = 1, afterEffect } = cast;
  const effects = join(directory, 'effects.log');
  appendFileSync(effects, '');
  const store = join(directory, 'holdpoint.db');
  const gate = guarded ? await createGate({ store, policy: { default: 'ask' } }) : undefined;

  async function pay({ to }) {
    appendFileSync(effects, `${to}\n`);
    if (afterEffect === 'die') process.kill(process.pid, 'SIGKILL');
    if (afterEffect === 'throw') throw new Error('The connection was lost.');
    return 'paid';
  }
  const holdpoint = gate && { gate, options: { wait: 0, turn: () => gate.currentTurn('chat') } };
  const driver = (await FRAMEWORKS[framework]())({ directory, calls, pay, holdpoint });

  return {
    ...driver,
    async ask(signal) {
      await gate?.beginTurn('chat');
      return driver.ask(signal);
    },
    async moveOn(state) {
      await gate?.beginTurn('chat');
      return driver.moveOn(state);
    },
    /** The person's one yes, to the first request. */
    async approve() {
      if (gate) await gate.approve((await gate.calls())[0].id, { by: 'ada' });
    },
    resumeAndDie(state) {
      const script = fileURLToPath(new URL('die.mjs', import.meta.url));
      const input = JSON.stringify({ cast, state });
      const { signal, stderr } = spawnSync(process.execPath, [script], { input });
      if (signal !== 'SIGKILL') throw new Error(`The process was not killed. ${stderr}`);
    },
    async close() {
      const statuses = (await gate?.calls())?.map(({ status }) => status);
      await gate?.close();
      return { paid: readFileSync(effects, 'utf8').split('\n').filter(Boolean), statuses };
    },
  };
}
