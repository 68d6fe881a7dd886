// Reads Linux's tables of processes and sockets.
import { readdirSync } from 'node:fs';

export const processesIn = (proc: string): string[] => readdirSync(proc).filter((name) => /^\d+$/.test(name));

/** The listening sockets in the text of `net/tcp` or `net/tcp6`. An address stays as the kernel writes it. */
export function listenersIn(table: string): { address: string; port: number; inode: string }[] {
  return [...table.matchAll(/: (\w+):(\w{4}) \w+:0000 0A (?:\S+ +){5}(\d+)/g)].map(
    ([, address = '', port = '', inode = '']) => ({ address, port: Number.parseInt(port, 16), inode }),
  );
}
