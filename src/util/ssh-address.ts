export interface SshAddress {
  /** What `ssh` is given: the host, with its user if it has one. */
  destination: string;
  host: string;
  port?: string;
  path: string;
}

const LONG = /^(?:git\+)?ssh:\/\/((?:[^/]*@)?(?:\[[^\]]+\]|[^:/]+))(?::(\d+))?(\/.*)$/s;
/** `NAME::address` is for a remote helper. */
const SHORT = /^(?![\w.+-]+::)([^:/]+)():(.*)$/s;

/** Reads a git remote of the form `ssh://user@host:port/path` or `user@host:path`. It does not check that the parts are safe to use. */
export function sshAddressOf(url: string): SshAddress | undefined {
  const [, bracketed, port, path = ''] = (url.includes('://') ? LONG : SHORT).exec(url) ?? [];
  if (!bracketed) return undefined;
  const destination = bracketed.replace(/[[\]]/g, '');
  const host = destination.slice(destination.lastIndexOf('@') + 1);
  return { destination, host, port: port || undefined, path: path.replace(/^\/~/, '~') };
}
