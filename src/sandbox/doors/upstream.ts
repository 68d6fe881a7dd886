/** The user's own proxy, as curl would read it from their variables. */
import { BlockList, isIP } from 'node:net';
import type { Address } from './address.js';

const setting = (name: string) => process.env[name.toLowerCase()] ?? process.env[name];

export const withScheme = (proxy: string): string => (proxy.includes('://') ? proxy : `http://${proxy}`);

function usersProxy(isHttp: boolean): string | undefined {
  const proxy = setting(isHttp ? 'HTTP_PROXY' : 'HTTPS_PROXY') || setting('ALL_PROXY');
  return proxy ? withScheme(proxy) : undefined;
}

export const usesProxy = (): boolean => [true, false].some(usersProxy);

function isInRange(host: string, network: string, bits: number): boolean {
  const family = isIP(host);
  if (!family || family !== isIP(network) || bits > (family === 4 ? 32 : 128)) return false;
  const range = new BlockList();
  const type = family === 4 ? 'ipv4' : 'ipv6';
  range.addSubnet(network, bits, type);
  return range.check(host, type);
}

/** An entry of `NO_PROXY` is `*`, a range of addresses, or a domain with or without a port. */
function isExcepted({ host, port }: Address, entry: string): boolean {
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return isInRange(host, network, Number(bits));
  const domain = `.${entry.replace(/^\*?\./, '')}`;
  return entry === '*' || [`.${host}`, `.${host}:${port}`].some((name) => name.endsWith(domain));
}

export function upstreamFor(address: Address, isHttp: boolean): string | undefined {
  const exceptions = (setting('NO_PROXY') ?? '').toLowerCase().match(/[^\s,]+/g) ?? [];
  const isDirect = address.host === 'localhost' || exceptions.some((entry) => isExcepted(address, entry));
  return isDirect ? undefined : usersProxy(isHttp);
}
