import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createGate } from '../../src/index.js';
import { holdpoint } from './cli.js';
import { scratch } from './scratch.js';

/** A gate on a fresh store, with one tool whose effects are counted. */
export async function shop(options: object = {}) {
  const directory = scratch();
  const store = join(directory, 'store.db');
  const gate = await createGate({ store, policy: { default: 'ask' }, namespace: 'shop', ...options });
  onTestFinished(() => gate.close());
  const payments: unknown[] = [];
  const refund = gate.guard('refund', async (args: object) => void payments.push(args), { effects: ['spend'] });
  const turn = await gate.beginTurn('chat-42');
  return {
    directory,
    store,
    gate,
    turn,
    payments,
    refund,
    hold: async (args: object) => (await refund(args, { turn, wait: 0 })).id,
    status: async (id: string) => (await gate.get(id))?.status,
    cli: (...args: string[]) => holdpoint(args, { env: { HOLDPOINT_STORE: store } }),
  };
}
