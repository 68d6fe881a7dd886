import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])$/;

/** Other commands' processes cannot be looked into, and there may be no `/proc`. */
function orNone(look: () => string[]): string[] {
  try {
    return look();
  } catch {
    return [];
  }
}

/** Whether a process of this command serves an address. The ports that lead outside are held by none that it can see. */
export function isOwnServer(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { hostname, port } = new URL(url);
  if (!LOOPBACK.test(hostname)) return false;
  const sockets = ['tcp', 'tcp6']
    .flatMap((table) => orNone(() => readFileSync(`/proc/net/${table}`, 'latin1').split('\n')))
    .map((line) => line.trim().split(/\s+/))
    .filter(([, local = '', , state]) => state === '0A' && Number.parseInt(local.slice(-4), 16) === Number(port))
    .map((fields) => `socket:[${fields[9]}]`);
  return orNone(() => readdirSync('/proc'))
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => orNone(() => readdirSync(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`)))
    .flatMap((path) => orNone(() => [readlinkSync(path)]))
    .some((open) => sockets.includes(open));
}
