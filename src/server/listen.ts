import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { SECOND } from '../core/duration.js';
import { HoldpointError, messageOf } from '../core/errors.js';

const GRACE = 5 * SECOND;
const IDLE_CHECK_MS = 20;
// Longer than the minute after which load balancers usually drop a quiet connection, so that they do it first.
const KEEP_ALIVE = 65 * SECOND;

export interface Listening {
  url: string;
  /** Takes no more requests, and gives those under way a few seconds to finish. */
  close(): Promise<void>;
}

export async function listen(listener: RequestListener, port: number, host: string): Promise<Listening> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE }, listener);
  await once(server.listen(port, host), 'listening').catch((cause) => {
    const why = cause.code === 'EADDRINUSE' ? 'it is in use. Choose another with --port.' : messageOf(cause);
    throw new HoldpointError('invalid_config', `Cannot listen on ${host}, port ${port}: ${why}`, { cause });
  });
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return {
    url: `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${(server.address() as AddressInfo).port}`,
    async close() {
      const idle = setInterval(() => server.closeIdleConnections(), IDLE_CHECK_MS);
      const force = setTimeout(() => server.closeAllConnections(), GRACE);
      await once(server.close(), 'close');
      clearInterval(idle);
      clearTimeout(force);
    },
  };
}
