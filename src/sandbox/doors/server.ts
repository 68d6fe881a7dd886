import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import type { RequestContext } from './requests.js';

/** Answers the stand-ins of one command, on a socket in its support directory. Returns how to stop. */
export async function serveStandIns(context: RequestContext): Promise<() => Promise<void>> {
  const open = new Map<Socket, Promise<unknown>>();
  const server = createServer((socket) => {
    socket.on('error', () => {});
    // Most commands ask for nothing.
    const serving = import('./requests.js').then(({ serve }) => serve(context, socket)).catch(() => socket.destroy());
    open.set(
      socket,
      serving.finally(() => open.delete(socket)),
    );
  });
  await once(server.listen(join(context.directories.support, 'door')), 'listening');
  return async () => {
    server.close();
    for (const socket of open.keys()) socket.destroy();
    await Promise.all(open.values());
  };
}
