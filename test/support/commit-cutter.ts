import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';

export type Cut = 'before' | 'after';

/**
 * A loopback proxy for Postgres. At each commit, `decide` may cut the connection:
 * before Postgres hears of the commit, or after it has and before its reply comes back.
 */
export async function commitCutter(url: string, decide: () => Cut | undefined) {
  const proxy = createServer((client) => {
    const server = connect(Number(new URL(url).port), '127.0.0.1');
    const cut = () => {
      client.destroy();
      server.destroy();
    };
    let doom: Cut | undefined;
    client.on('data', (bytes) => {
      if (bytes.length < 20 && bytes.includes('COMMIT\0')) doom = decide();
      if (doom === 'before') cut();
      else server.write(bytes);
    });
    server.on('data', (bytes) => (doom ? cut() : client.write(bytes)));
    for (const socket of [client, server]) socket.on('error', cut).on('close', cut).setNoDelay();
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  const proxied = Object.assign(new URL(url), { port: (proxy.address() as AddressInfo).port });
  return { url: proxied.href, close: () => void proxy.close() };
}
