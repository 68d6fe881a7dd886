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

export * as ai from 'holdpoint/ai';
export * as chat from 'holdpoint/chat';
export * as claudeAgent from 'holdpoint/claude-agent';
export * as discord from 'holdpoint/discord';
export * as mastra from 'holdpoint/mastra';
export * as messages from 'holdpoint/messages';
export * as ntfy from 'holdpoint/ntfy';
export * as opencode from 'holdpoint/opencode';
export * as slack from 'holdpoint/slack';
export * as telegram from 'holdpoint/telegram';
export { createServer, createTestGate, HoldpointError };
