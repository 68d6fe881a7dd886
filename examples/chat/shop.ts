// Ordinary AI SDK tools, which know nothing of Holdpoint.
import { appendFile } from 'node:fs/promises';
import { tool } from 'ai';
import { z } from 'zod';
import { dataFile } from './data.js';

export const tools = {
  refund: tool({
    description: 'Pays a customer back for an order.',
    inputSchema: z.object({ order: z.number().int(), amount: z.number().positive().describe('In dollars') }),
    async execute({ order, amount }) {
      await appendFile(dataFile('refunds.log'), `order ${order}: $${amount}\n`);
      return { receipt: `R-${crypto.randomUUID().slice(0, 6).toUpperCase()}` };
    },
  }),
};
