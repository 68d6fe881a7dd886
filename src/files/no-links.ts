import { chmodSync, closeSync, constants, fstatSync, lchmodSync, lstatSync, openSync, readlinkSync } from 'node:fs';

const IS_LINUX = process.platform === 'linux';
/** macOS's O_NOFOLLOW_ANY. Linux is asked afterwards where the descriptor leads. */
const NO_LINKS = process.platform === 'darwin' ? 0x2000_0000 : constants.O_NOFOLLOW;
/** Linux's flag for a descriptor that only names a file, and needs no permission on it. */
export const O_PATH = 0o10000000;
const OWNER = 0o700;

/** On Linux this names the open file itself, whatever becomes of its path. */
export const pathOfOpen = (fd: number, path: string): string => (IS_LINUX ? `/proc/self/fd/${fd}` : path);

/** Opens for reading, through no link: a process in the sandbox can swap a directory for one at any moment. */
export function openExactly(path: string | Buffer, flags = 0): number {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | NO_LINKS | flags);
  if (!IS_LINUX || readlinkSync(`/proc/self/fd/${fd}`, 'buffer').equals(Buffer.from(path))) return fd;
  closeSync(fd);
  throw Object.assign(new Error(`${path} leads through a link.`), { code: 'ELOOP' });
}

/** Lets its owner list, enter and change a directory. A plain `chmod` would follow a link that was swapped in. */
export function unlockDirectory(path: string | Buffer): void {
  if (!IS_LINUX) {
    lchmodSync(path, lstatSync(path).mode | OWNER);
    return;
  }
  const fd = openExactly(path, O_PATH | constants.O_DIRECTORY);
  try {
    chmodSync(`/proc/self/fd/${fd}`, fstatSync(fd).mode | OWNER);
  } finally {
    closeSync(fd);
  }
}
