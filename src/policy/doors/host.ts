import type { Likeness } from '../../core/verdict.js';
import { sshAddressOf } from '../../util/ssh-address.js';

/** Where a connection goes. The host is in its one canonical spelling. */
export interface Endpoint {
  host: string;
  port: number;
}

const THIS_MACHINE = /^(127\.0\.0\.1|0\.0\.0\.0|\[::1?\]|\[::ffff:7f00:1\])$/;
const MAPPED_IPV4 = /^\[::ffff:(\w+):(\w+)\]$/;

/** In lower case and punycode, with numbers spelt one way. `undefined` if it is no host's name. */
export function canonicalHost(text: string): string | undefined {
  const bracketed = text.includes(':') && !text.startsWith('[') ? `[${text}]` : text;
  if (/[\s/\\@?#%*]|\]./.test(bracketed) || !URL.canParse(`http://${bracketed}`)) return undefined;
  const host = new URL(`http://${bracketed}`).hostname.replace(/\.$/, '');
  if (THIS_MACHINE.test(host)) return 'localhost';
  const [, high, low] = MAPPED_IPV4.exec(host) ?? [];
  return high && low ? canonicalHost(`0x${high}${low.padStart(4, '0')}`) : host || undefined;
}

export function endpointOf(host: unknown, port: unknown): Endpoint | undefined {
  const name = typeof host === 'string' ? canonicalHost(host) : undefined;
  const isPort = typeof port === 'number' && Number.isInteger(port) && port > 0 && port < 65_536;
  return name !== undefined && isPort ? { host: name, port } : undefined;
}

/** Programs disagree about where an address leads if it has a backslash or white space before its path. */
export function endpointOfUrl(text: unknown): Endpoint | undefined {
  if (typeof text !== 'string' || !/^https?:\/\/[^\s\\/?#]+([/?#]|$)/i.test(text) || !URL.canParse(text))
    return undefined;
  const { hostname, port, protocol } = new URL(text);
  return endpointOf(hostname, Number(port || (protocol === 'https:' ? 443 : 80)));
}

const STARTS_WITH_HOST = /^(?:\/\/)?((?:[\p{L}\d][\p{L}\d._-]{0,253}|\[[\w:.]+\])(?::\d+)?)(?=[/?#]|$)/u;

/** Where `example.com/a` leads if a tool supplies the scheme. A lone word may as well be a directory. */
export function endpointWithoutScheme(text: unknown): Endpoint | undefined {
  const authority = typeof text === 'string' ? STARTS_WITH_HOST.exec(text)?.[1] : undefined;
  return authority && /[.:]|^localhost$/.test(authority) ? endpointOfUrl(`https://${authority}`) : undefined;
}

const isWeb = ({ host, port }: Endpoint) => (port === 443 || port === 80) && host !== 'localhost';

export const endpointInWords = (endpoint: Endpoint): string =>
  isWeb(endpoint) ? endpoint.host : `${endpoint.host}:${endpoint.port}`;

/** A grant covers a host's two web ports together, and any other port alone. */
export function hostLikeness(doing: string, endpoint: Endpoint): Likeness {
  const label = `${doing} ${endpointInWords(endpoint)}`;
  return { key: label, label };
}

/** Reads the text of a `host:` matcher. Throws an error that says what is wrong with it. */
export function hostTest(pattern: string): (endpoint: Endpoint) => boolean {
  const [, wildcard, name = '', port] = /^(\*\.|\*(?=:|$))?(\[.*\]|[^:]*)(?::(\d+|\*))?$/s.exec(pattern.trim()) ?? [];
  const host = wildcard === '*' ? '' : canonicalHost(name);
  const number = port === undefined || port === '*' ? undefined : Number(port);
  if (
    host === undefined ||
    /[,“”‘’"']/.test(name) ||
    host.startsWith('.') ||
    (number !== undefined && !endpointOf('a', number))
  ) {
    const help = pattern.includes('/') ? 'Leave out the scheme and the path, as in' : 'Write one such as';
    throw new Error(`"${pattern}" is not a host. ${help} docs.rs, "*.example.com", localhost:5432 or "[::1]:80"`);
  }
  const isNamed = (other: string) => wildcard === '*' || (wildcard ? other.endsWith(`.${host}`) : other === host);
  return (endpoint) => isNamed(endpoint.host) && (number === undefined || endpoint.port === number);
}

/** Where a fetch from that address, or a push to it, goes. */
export function endpointOfTransfer(url: string): Endpoint | undefined {
  const ssh = sshAddressOf(url);
  return ssh ? endpointOf(ssh.host, Number(ssh.port ?? 22)) : endpointOfUrl(url);
}

/** Where a word of a git command leads, if it is surely an address. `a:b` and `HEAD@{1}:b` could be pairs of refs. */
export const endpointOfRemote = (word = ''): Endpoint | undefined =>
  /^[\w.+-]+(:\/\/|@[\w.-]+:)/.test(word) ? endpointOfTransfer(word) : undefined;
