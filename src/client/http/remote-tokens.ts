import type { TokenDesk, TokenView } from '../../core/token.js';
import { Connection } from './connection.js';
import { nodeTransport } from './node-transport.js';

/** A server's tokens, for an admin. */
export async function remoteTokenDesk(url: string, token: string | undefined): Promise<TokenDesk> {
  const connection = await Connection.to(url, token, nodeTransport);
  return {
    // A repeat would make a second token, and leave the first with nobody.
    create: (body) => connection.send('v1/tokens', { body, once: true }),
    list: async () => (await connection.send<{ items: TokenView[] }>('v1/tokens')).items,
    revoke: (id) => connection.send(`v1/tokens/${encodeURIComponent(id)}/revoke`, { body: {} }),
  };
}

/** The name by which a server knows this token's holder. */
export async function holderOf(url: string, token: string | undefined): Promise<string> {
  const connection = await Connection.to(url, token, nodeTransport);
  return (await connection.send<{ name: string }>('v1/me').finally(() => connection.close())).name;
}
