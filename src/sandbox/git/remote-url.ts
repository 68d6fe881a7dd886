import { sshAddressOf } from '../../util/ssh-address.js';

/** The service and URL of the transfer that git starts with these arguments to `ssh`. Other options are dropped. */
export function transferOverSsh(argv: readonly string[]): { service: string; url: string } | undefined {
  const [, service, path] = /^(git-(?:upload|receive)-pack) '([^']+)'$/.exec(argv.at(-1) ?? '') ?? [];
  const host = argv.at(-2);
  if (argv[0] !== 'ssh' || argv.length < 3 || !service || !path || !host) return undefined;
  const port = argv.includes('-p') ? argv[argv.indexOf('-p') + 1] : undefined;
  return { service, url: port ? `ssh://${host}:${port}${path.startsWith('/') ? '' : '/'}${path}` : `${host}:${path}` };
}

/** Whether it is an ssh or HTTP address that no program could take for an option, or for another host's. */
export function isTransferUrl(url: string): boolean {
  if (/[\s'\p{Cc}]/u.test(url)) return false;
  const ssh = sshAddressOf(url);
  // git takes `@[host]` for the host even in the path, and curl ends a host at `#` or `?`, before any `@`.
  return ssh
    ? /^(\w[\w.+-]*@)?\w[\w.:-]*$/.test(ssh.destination) && !/^([-:]|$)|\[|%5b/i.test(ssh.path)
    : /^https?:\/\/[^/#?\\]+(\/|$)/.test(url) && URL.canParse(url);
}

export const withoutCredentials = (url: string): string => url.replace(/^(https?:\/\/)[^/]*@/, '$1');

/** A text without the users and passwords of the HTTP, FTP and SOCKS addresses in it. ssh needs its user, which is no secret. */
export const withoutLogins = (text: string): string =>
  text.replace(/(\b(?:https?|ftps?|socks\w{0,2}):\/\/)[^\s/]+@/gi, '$1');

/** The same for each spelling of an address. */
export const remoteKey = (url: string): string =>
  JSON.stringify(sshAddressOf(url) ?? withoutCredentials(url).replace(/\/+$/, ''));

export const isSameRemote = (one: string, other: string): boolean => remoteKey(one) === remoteKey(other);
