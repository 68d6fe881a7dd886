import { sshAddressOf } from '../../util/ssh-address.js';

/** The service and URL of the transfer that git starts with these arguments to `ssh`. Other options are dropped. */
export function transferOverSsh(
  argv: readonly string[],
  serviceOf: (program: string, url: string) => string | undefined,
): { service: string; url: string } | undefined {
  const [, program, path] = /^(.+) '([^']+)'$/.exec(argv.at(-1) ?? '') ?? [];
  const host = argv.at(-2);
  if (argv[0] !== 'ssh' || argv.length < 3 || !program || !path || !host) return undefined;
  const port = argv.includes('-p') ? argv[argv.indexOf('-p') + 1] : undefined;
  const url = sshUrl(host, port, path);
  const service = serviceOf(program, url);
  return service ? { service, url } : undefined;
}

/** An address in which git finds those parts again. */
function sshUrl(destination: string, port: string | undefined, path: string): string {
  const at = destination.lastIndexOf('@') + 1;
  const place = destination.includes(':', at) ? `${destination.slice(0, at)}[${destination.slice(at)}]` : destination;
  if (!port && !path.startsWith('//')) return `${place}:${path}`;
  if (!/^[/~]/.test(path)) return `[${destination}:${port}]:${path}`;
  return `ssh://${place}${port ? `:${port}` : ''}${path.replace(/^~/, '/~').replaceAll('%', '%25')}`;
}

const USER = /(\w[\w.+@-]*@)?/.source;
const NAME = /\w[\w.-]*/.source;
const PLACE = String.raw`${USER}(${NAME}|\[([\da-fA-F]*:){2}[\da-fA-F:.]*\])`;
/** All that may come before the path. With other brackets or an escape, git finds another host than a reader does. */
const LONG_START = new RegExp(String.raw`^[a-z+]+://${PLACE}(:\d+)?(?=/)`);
const SHORT_START = new RegExp(String.raw`^(${PLACE}|\[${USER}${NAME}:\d+\]):`);

/** Whether it is an ssh or HTTP address that no program could take for an option, or for another host's. */
export function isTransferUrl(url: string): boolean {
  const ssh = sshAddressOf(url);
  // curl ends a host at `#` or `?`, before any `@`.
  if (!ssh) return /^https?:\/\/[^/#?\\]+(\/|$)/.test(url) && !/[\s'\p{Cc}]/u.test(url) && URL.canParse(url);
  // git takes a larger number for a part of the host's name.
  if (Number(ssh.port) > 65_535) return false;
  const start = url.includes('://') ? LONG_START : SHORT_START;
  // git takes `@[host]` for the host even in the path.
  const isOdd = (path: string) => /^([-:]|$)|[^\S ]|['[\p{Cc}\uFFFD]|%5b/iu.test(path);
  return start.test(url) && !isOdd(url.replace(start, '')) && !isOdd(ssh.path);
}

export const withoutCredentials = (url: string): string => url.replace(/^(https?:\/\/)[^/]*@/, '$1');

/** A text without the users and passwords of the HTTP, FTP and SOCKS addresses in it. ssh needs its user, which is no secret. */
export const withoutLogins = (text: string): string =>
  text.replace(/(\b(?:https?|ftps?|socks\w{0,2}):\/\/)[^\s/]+@/gi, '$1');

/** The same for each spelling of an address. */
export const remoteKey = (url: string): string =>
  JSON.stringify(sshAddressOf(url) ?? withoutCredentials(url).replace(/\/+$/, ''));

export const isSameRemote = (one: string, other: string): boolean => remoteKey(one) === remoteKey(other);
