import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { createGate } from './measure.js';

/** A gate and its cycle: ask, approve, run a tool that does nothing, record. Closing checks that each cycle ran it once. */
export async function cycler(store: string) {
  const gate = await createGate({ store, policy: { default: 'ask' } });
  const session = randomUUID();
  const turn = await gate.beginTurn(session);
  let cycles = 0;
  let runs = 0;
  const refund = gate.guard('refund', () => void runs++, { effects: ['spend'] });
  return {
    gate,
    refund,
    async cycle() {
      const order = cycles++;
      const { id } = await refund({ order, amount: 19.5 }, { turn, callId: `call_${order}`, wait: 0 });
      await gate.approve(id, { by: 'ada' });
      await gate.resume(id);
    },
    async close() {
      await gate.close();
      assert.equal(runs, cycles);
    },
  };
}
