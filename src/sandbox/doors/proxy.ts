import type { LookupAddress, LookupOptions, lookup as lookupType } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { readFileSync } from 'node:fs';
import { Agent, Server as HttpServer } from 'node:http';
import { BlockList, isIP, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { RequestError, Server } from 'proxy-chain';
import { ifPresent } from '../../util/system-errors.js';
import { type Address, addressOf, nameOf } from './address.js';
import type { Connections } from './connections.js';
import { type Ports, splice } from './ports.js';
import { upstreamFor } from './upstream.js';

const BAD_REQUEST = 400;
const FORBIDDEN = 403;
const METHOD_NOT_ALLOWED = 405;
const LENGTH_REQUIRED = 411;
const BAD_GATEWAY = 502;

/** Node marks the end of their bodies. It would send another method's bare, and the next server read it as a request. */
const SENT_IN_CHUNKS = /^(POST|PUT|PATCH)$/;

function isOnThisMachine({ address, family }: LookupAddress): boolean {
  const local = new BlockList();
  for (const [network, bits] of [
    ['127.0.0.0', 8],
    ['0.0.0.0', 8],
    ['169.254.0.0', 16],
  ] as const)
    local.addSubnet(network, bits);
  local.addSubnet('::', 127, 'ipv6');
  local.addSubnet('fe80::', 10, 'ipv6');
  for (const own of Object.values(networkInterfaces()).flat())
    if (own) local.addAddress(own.address, own.family === 'IPv6' ? 'ipv6' : 'ipv4');
  return local.check(address, family === 6 ? 'ipv6' : 'ipv4');
}

const addressesOf = (host: string) => lookup(host, { all: true, verbatim: false });

const isLocalProxy = async (url: string) =>
  (await addressesOf(addressOf(new URL(url).hostname, 0).host).catch(() => [])).some(isOnThisMachine);

const isInHostsFile = (host: string) =>
  ifPresent(() => readFileSync('/etc/hosts', 'utf8'))
    ?.replace(/#.*/g, '')
    .toLowerCase()
    .split(/\s+/)
    .includes(host);

/** A lookup that gives the addresses that were checked, so that a second answer from DNS changes nothing. */
function fixedLookup(found: LookupAddress[]): typeof lookupType {
  const answer = (_: string, options: LookupOptions, done: (...reply: unknown[]) => void) =>
    options.all ? done(null, found) : done(null, found[0]?.address, found[0]?.family);
  return answer as unknown as typeof lookupType;
}

/** Has a plain request or a tunnel use a socket that is already connected. */
function routeTo(socket: Socket, isHttp: boolean) {
  if (isHttp) return { httpAgent: Object.assign(new Agent(), { createConnection: () => socket }) };
  const tunnel = new HttpServer().removeAllListeners('connection');
  return { customConnectServer: tunnel.on('connection', (client) => splice(client, socket)) };
}

/** An HTTP proxy that makes only the connections that the gate allows. It is handed its sockets. */
export function createProxy(connections: Connections, ports: Ports | undefined): Server {
  async function allow(address: Address) {
    const decision = await connections.decide(address);
    if (decision.refusal) throw new RequestError(`Holdpoint: ${decision.refusal}\n`, FORBIDDEN);
    return decision;
  }

  /** Whoever owns a name can point it at this machine, whose ports need a yes of their own. */
  async function allowLocal({ host, port }: Address, found: LookupAddress[]) {
    if (isIP(host) || host === 'localhost' || isInHostsFile(host)) return;
    for (const each of found.filter(isOnThisMachine)) await allow(addressOf(each.address, port));
  }

  const proxy = new Server({
    async prepareRequestFunction({ request, hostname, port, isHttp }) {
      if (isHttp && 'transfer-encoding' in request.headers && !SENT_IN_CHUNKS.test(request.method ?? ''))
        throw new RequestError(`Holdpoint: The body of a ${request.method} needs a Content-Length.\n`, LENGTH_REQUIRED);
      // Node would take that for the scheme's usual port, which is not the one that a person was shown.
      if (!Number(port)) throw new RequestError('Holdpoint: There is no port 0.\n', BAD_REQUEST);
      const address = addressOf(hostname, Number(port));
      const inside = await ports?.connectInside(address);
      if (inside) return routeTo(inside, isHttp);
      const { registry } = await allow(address);
      const upstreamProxyUrl = upstreamFor(address, isHttp);
      if (upstreamProxyUrl) {
        // Its reply is the request as it arrived, with the password of the user's proxy.
        if (request.method === 'TRACE')
          throw new RequestError('Holdpoint: TRACE is not passed on.\n', METHOD_NOT_ALLOWED);
        // A proxy on this machine reaches its ports. Only the proxy may be able to resolve the name.
        if (!registry && (await isLocalProxy(upstreamProxyUrl)))
          await allowLocal(address, await addressesOf(address.host).catch(() => []));
        // The target is passed on as text, in which another parser could find another host.
        const url = isHttp ? new URL(request.url as string) : undefined;
        request.url = url ? url.origin + url.pathname + url.search : nameOf(address);
        return { upstreamProxyUrl };
      }
      const found = await addressesOf(address.host).catch((error) => {
        throw new RequestError(`Holdpoint: ${error.message}\n`, BAD_GATEWAY);
      });
      if (!registry) await allowLocal(address, found);
      return { dnsLookup: fixedLookup(found) };
    },
  });
  // A person may take longer than a request is usually given.
  proxy.server.requestTimeout = 0;
  return proxy;
}
