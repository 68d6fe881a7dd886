import { readdirSync, readFileSync } from 'node:fs';
import { ifPresent } from '../../util/system-errors.js';
import { quote } from '../programs.js';

const O_CLOEXEC = 0o2000000;

function isPassedOn(fd: number): boolean {
  const flags = ifPresent(() => readFileSync(`/proc/self/fdinfo/${fd}`, 'utf8'))?.match(/^flags:\s*(\d+)/m)?.[1];
  return flags !== undefined && (Number.parseInt(flags, 8) & O_CLOEXEC) === 0;
}

/**
 * Closes all but the first `count` descriptors. Those that an editor or a shell left open in this process lead past
 * every mount, and Node has no way to close them in a child.
 */
export function closingInherited(count: number): string[] {
  const open = readdirSync('/proc/self/fd').map(Number);
  return open.filter((fd) => fd >= count && isPassedOn(fd)).map((fd) => `${fd}<&-`);
}

/** Puts a real pipe in place of Node's, which is a socket and so cannot be opened as `/dev/stdin`. */
export const pipingInput = (cat: string): string => `< <(exec ${quote(cat)} 2>&- 3>&- 4>&-)`;

/** A command line that runs `argv` after these redirections. */
export function redirected(argv: string[], redirections: string[], bash: string): string[] {
  if (redirections.length === 0) return argv;
  return [bash, '--norc', '-c', `exec ${redirections.join(' ')} && exec "$@"`, 'holdpoint', ...argv];
}
