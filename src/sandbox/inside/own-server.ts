import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { ifPresent } from '../../util/system-errors.js';
import { listenersIn, processesIn } from '../proc.js';

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])$/;

/** Whether a process of this command serves an address. The ports that lead outside are held by none that it can see. */
export function isOwnServer(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { hostname, port } = new URL(url);
  if (!LOOPBACK.test(hostname)) return false;
  // Other commands' processes cannot be looked into, and there may be no `/proc`.
  const sockets = ['tcp', 'tcp6']
    .flatMap((table) => listenersIn(ifPresent(() => readFileSync(`/proc/net/${table}`, 'latin1')) ?? ''))
    .flatMap((each) => (each.port === Number(port) ? `socket:[${each.inode}]` : []));
  return (ifPresent(() => processesIn('/proc')) ?? [])
    .flatMap((pid) => ifPresent(() => readdirSync(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`)) ?? [])
    .some((path) => sockets.includes(ifPresent(() => readlinkSync(path)) ?? ''));
}
