/**
 * The ports to which Holdpoint itself connects for a command. One that took such a port while it was free would be sent
 * tokens and passwords, and as the store or a channel would answer its own requests.
 */
import { lookup } from 'node:dns/promises';
import { savedSecrets } from '../../channels/config/saved-secrets.js';
import { channelsText, channelVariables } from '../../config/channels-file.js';
import { SERVER_PORT } from '../../util/loopback.js';
import { readText, realPath } from '../safe-files.js';
import { addressOf } from './address.js';
import { withScheme } from './upstream.js';

/** Other workspaces and reviewers may use a server that this command's gate does not. */
const USUAL_SERVER = `http://localhost:${SERVER_PORT}`;

const USUAL_PORTS: Record<string, number> = { http: 80, https: 443, postgres: 5432, postgresql: 5432 };
const SOCKS_PORT = 1080;

interface Named {
  /** The gate's, if it was named. */
  store?: string;
  /** The addresses of the remotes that the user set. */
  remotes?: string[];
  /** Those that git's settings name. */
  proxies?: string[];
}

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

/** All that a variable may stand for. */
function valuesOf(name: string): (string | undefined)[] {
  const named = process.env[`${name}_FILE`];
  const file = named && realPath(named);
  return [process.env[name], file && readText(file), savedSecrets()[name]];
}

/** Every variable counts, since programs differ in which they prefer. curl takes SOCKS's port for any proxy that has none. */
function proxyAddresses(named: string[]): string[] {
  const ofVariables = Object.entries(process.env).flatMap(([name, value = '']) =>
    /^(https?|all)_proxy$/i.test(name) ? value : [],
  );
  return [...named, ...ofVariables]
    .filter(Boolean)
    .flatMap((proxy) => [withScheme(proxy), proxy.replace(/^(\w+:\/\/)?/, 'socks://')]);
}

/** What a port of the machine's loopback is kept for, if anything. */
export async function reservedFor(
  port: number,
  { store, remotes = [], proxies = [] }: Named,
): Promise<string | undefined> {
  const uses = {
    "Holdpoint's store": [store, ...valuesOf('HOLDPOINT_STORE'), USUAL_SERVER],
    'a channel': [...(channelsText().match(/https?:\/\/[^\s"',}]+/gi) ?? []), ...channelVariables().flatMap(valuesOf)],
    "the user's proxy": proxyAddresses(proxies),
    // ssh knows a host by its key.
    'a git remote': remotes.filter((url) => /^https?:/i.test(url)),
  };
  for (const [use, addresses] of Object.entries(uses)) {
    const urls = addresses.flatMap((address = '') => (URL.canParse(address) ? new URL(address) : []));
    for (const url of urls) if (portOf(url) === port && (await leadsToLoopback(url))) return use;
  }
  return undefined;
}
