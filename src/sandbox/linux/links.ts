import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { O_PATH } from '../../files/no-links.js';
import { SandboxUnavailable } from '../confinement.js';
import { mountsOf } from './mount-table.js';

/** Each version of mount then takes a descriptor's path for the link itself. */
const ENV = { LIBMOUNT_FORCE_MOUNT2: 'always' };
const BIND = ['--no-mtab', '--internal-only', '--no-canonicalize', '--bind', '/proc/self/fd/3', '/proc/self/fd/3'];

/**
 * Mounts a link on itself in the namespace of process `pid`, where it can then be followed but not replaced. bubblewrap
 * cannot, since it follows links. `mount` is the command line that starts that program with the rights to do so.
 */
export async function pinLink(link: string, pid: number, [program = '', ...mount]: string[]): Promise<void> {
  const opened: number[] = [];
  try {
    opened.push(openSync(`/proc/${pid}/root${link}`, O_PATH | constants.O_NOFOLLOW));
    opened.push(openSync(`/proc/${pid}/ns/mnt`, 'r'));
    const args = [...mount, '--namespace', '/proc/self/fd/4', ...BIND];
    const child = spawn(program, args, { cwd: '/', env: ENV, stdio: ['ignore', 'ignore', 'pipe', ...opened] });
    const [errors] = await Promise.all([text(child.stderr as Readable), once(child, 'close')]);
    if (mountsOf(pid).has(link)) return;
    throw new SandboxUnavailable(
      `${link} is a link that could not be held in place, so a command could change the rules that it runs under. The user must put a real file or directory there. ${errors}`.trim(),
    );
  } finally {
    for (const fd of opened) closeSync(fd);
  }
}
