import { z } from 'zod';
import type { SandboxFacts } from '../core/sandbox.js';

const MOST = 10_000;
const text = z.string().max(4096);
const flag = z.boolean().optional();
const count = z.int().min(0);

const transfer = z.strictObject({
  url: text,
  known: z.boolean(),
  updates: z
    .array(
      z.strictObject({
        ref: text,
        from: text.optional(),
        to: text.optional(),
        commits: count,
        dropped: count.optional(),
      }),
    )
    .max(MOST)
    .optional(),
  workflows: z.array(text).max(MOST).optional(),
});

export const sandboxFacts: z.ZodType<SandboxFacts> = z
  .discriminatedUnion('kind', [
    z.strictObject({ kind: z.literal('confined'), by: z.enum(['holdpoint', 'host']) }),
    z.strictObject({ kind: z.literal('connect'), registry: flag }),
    z.strictObject({
      kind: z.literal('outside'),
      explicit: flag,
      files: z
        .array(z.strictObject({ path: text, hash: text }))
        .max(MOST)
        .optional(),
      inert: flag,
      input: flag,
      transfer: transfer.optional(),
    }),
    z.strictObject({ kind: z.literal('restore') }),
  ])
  .describe("What the sandbox on the agent's machine knows of the call. It is trusted as `declared` is.");
