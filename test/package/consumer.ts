// Compiled inside the installed project: strictly, with the package's own declarations checked, and with no optional peer.
import { createGate, HoldpointError, type Outcome } from 'holdpoint';
import { loadChannels, terminal } from 'holdpoint/channels';
import { createServer } from 'holdpoint/server';
import { createTestGate } from 'holdpoint/testing';

const gate = await createGate({ channels: [terminal(), ...(await loadChannels())] });
const refund = gate.guard('refund', async (args: { order: number }) => `refunded ${args.order}`, {
  effects: ['spend'],
  effectKey: (args) => `refund:${args.order}`,
});
const outcome: Outcome<string> = await refund({ order: 7 }, { turn: await gate.beginTurn('chat') });
if (outcome.status === 'succeeded') outcome.value.toUpperCase();

// @ts-expect-error The arguments keep their type.
await refund({ order: '7' });

export { createServer, createTestGate, HoldpointError };
