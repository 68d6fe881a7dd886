export interface SshAddress {
  /** What `ssh` is given: the host, with its user if it has one. */
  destination: string;
  host: string;
  port?: string;
  path: string;
}

const SCHEME = /^(?:ssh|git\+ssh|ssh\+git):\/\//;
/** `NAME::address` is for a remote helper, and a `/` before the first `:` makes a local path. */
const SHORT = /^(?![\w.+-]+::)[^:/]+:/;
const PORT = /^([^:]*):(\d*)$/;

const decoded = (text: string) =>
  text.replace(/(%(?!00)[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());

/**
 * Reads a remote of the form `ssh://user@host:port/path` or `user@host:path` as git does, so `[one]two:path` is at `one`.
 * It does not check that the parts are safe to use.
 */
export function sshAddressOf(url: string): SshAddress | undefined {
  const isLong = url.includes('://');
  if (!(isLong ? SCHEME : SHORT).test(url)) return undefined;
  const text = isLong ? decoded(url.replace(SCHEME, '')) : url;
  // git looks for `@[` first, even in the path.
  const open = text.indexOf('@[') + 1;
  const afterBrackets = text[open] === '[' ? text.indexOf(']', open) + 1 : 0;
  const end = text.indexOf(isLong ? '/' : ':', afterBrackets);
  if (end <= 0) return undefined;
  const outer = PORT.exec(text.slice(afterBrackets, end));
  const name = afterBrackets
    ? text.slice(0, open) + text.slice(open + 1, afterBrackets - 1)
    : (outer?.[1] ?? text.slice(0, end));
  const [, destination = name, port = outer?.[2]] = (outer?.[2] ? null : PORT.exec(name)) ?? [];
  const host = destination.slice(destination.lastIndexOf('@') + 1);
  const path = text.slice(isLong ? end : end + 1).replace(/^.~/s, '~');
  return { destination, host, port: port || undefined, path };
}
