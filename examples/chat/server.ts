import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { serve } from '@hono/node-server';
import { passAnswer } from 'holdpoint/chat';
import { Hono } from 'hono';
import { csrf } from 'hono/csrf';
import { build } from 'rolldown';
import { z } from 'zod';
import { gate, history, reply, resume, session } from './agent.js';

// Your app takes the user from its sign-in, and checks that the session is theirs.
const user = 'ada';

const Message = z.object({ text: z.string().min(1).max(10_000), language: z.string().max(35) });

const page = readFileSync(join(import.meta.dirname, 'index.html'), 'utf8');
const { output } = await build({
  input: join(import.meta.dirname, 'page.tsx'),
  platform: 'browser',
  write: false,
  logLevel: 'silent',
});

const app = new Hono()
  .use(csrf())
  .get('/', (c) => c.html(page))
  .get('/page.js', (c) => c.body(output[0].code, 200, { 'content-type': 'text/javascript; charset=utf-8' }))

  .get('/messages', async (c) => c.json(await history()))
  .post('/messages', async (c) => {
    const { data } = Message.safeParse(await c.req.json().catch(() => undefined));
    if (!data) return c.text('A message needs a language, and 1 to 10,000 characters of text.', 400);
    await reply(user, data.text, { language: data.language });
    return c.body(null, 204);
  })

  .get('/approvals', async (c) => c.json(await gate.calls({ session })))
  .post('/approvals', async (c) => {
    const answered = await passAnswer(gate, await c.req.json().catch(() => undefined), { by: user, session });
    resume().catch(console.error);
    return c.json(answered);
  });

serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(process.env.PORT ?? 3000) }, ({ port }) => {
  console.log(`Open http://127.0.0.1:${port}`);
});

// An approval may have been given just before the last process ended, or while none was running.
resume().catch(console.error);
