/**
 * The ports at which Holdpoint itself reaches its store and the user's proxy. A command that took one while it was free
 * would be sent their tokens and passwords, and as the store would give the verdicts and the sandbox's settings.
 */
import { lookup } from 'node:dns/promises';
import { secretFromEnvironment } from '../../config/secrets.js';
import { addressOf } from './address.js';
import { usersProxies } from './upstream.js';

/** Other workspaces and reviewers may use a server that this command's gate does not. */
const USUAL_SERVER = 'http://localhost:7420';

const USUAL_PORTS: Record<string, number> = { http: 80, https: 443, postgres: 5432, postgresql: 5432 };
const SOCKS_PORT = 1080;

function portOf({ port, protocol, searchParams }: URL): number | undefined {
  const usual = protocol.startsWith('socks') ? SOCKS_PORT : USUAL_PORTS[protocol.slice(0, -1)];
  return Number(searchParams.get('port') || port) || usual;
}

async function leadsToLoopback({ hostname }: URL): Promise<boolean> {
  const isLoopback = (host: string) => addressOf(host, 0).host === 'localhost';
  // Postgres takes no host for this machine, and a path for a Unix socket.
  if (/^%2f/i.test(hostname)) return false;
  if (!hostname || isLoopback(hostname)) return true;
  return (await lookup(hostname, { all: true }).catch(() => [])).some(({ address }) => isLoopback(address));
}

/** What a port of the machine's loopback is kept for, if anything. `store` is the gate's, if it was named. */
export async function reservedFor(port: number, store: string | undefined): Promise<string | undefined> {
  const uses = {
    "Holdpoint's store": [store, secretFromEnvironment('HOLDPOINT_STORE'), USUAL_SERVER],
    "the user's proxy": usersProxies(),
  };
  for (const [use, addresses] of Object.entries(uses)) {
    const urls = addresses.flatMap((address = '') => (URL.canParse(address) ? new URL(address) : []));
    for (const url of urls) if (portOf(url) === port && (await leadsToLoopback(url))) return use;
  }
  return undefined;
}
