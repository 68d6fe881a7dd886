import { execFileSync, spawn } from 'node:child_process';
import { closeSync, constants, openSync, readFileSync, readlinkSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { SECOND } from '../../core/duration.js';
import { hasCode, ifPresent } from '../../util/system-errors.js';
import { sleep } from '../../util/timeout.js';
import { withLock } from '../lock.js';
import { quote } from '../programs.js';
import { statOf } from '../safe-files.js';
import { mountsOf } from './mount-table.js';
import { explain, type Tools } from './tools.js';

const { O_RDONLY, O_WRONLY, O_NONBLOCK } = constants;

const TIME_TO_END = 5 * SECOND;

/** The user and process namespaces that a session's commands share, so that `ps` and `kill` reach earlier ones. */
export interface SessionNamespaces {
  /** Their first process. When it ends, the kernel kills all the others. */
  pid: number;
  /** If no other command holds them, it resolves once all their processes have gone. */
  release(): Promise<void>;
}

export const namespaceOf = (pid: number | string, kind: 'pid' | 'net' | 'mnt') =>
  ifPresent(() => readlinkSync(`/proc/${pid}/ns/${kind}`));

/**
 * root owns the device files that a command shares with the machine, and could change their modes. bubblewrap makes a
 * mount read-only only by turning its devices off, but keeps one that is so already.
 */
function protectingDevices({ mount }: Tools): string {
  if (!mount) return '';
  const points = [...mountsOf('self').keys()].filter((path) => /^\/dev(\/(null|zero|full|u?random|tty))?$/.test(path));
  return points.map((path) => `${quote(mount)} --no-mtab -o remount,bind,ro ${path};`).join(' ');
}

/** The first process does that while the rest is set up, and then closes its output. */
export async function devicesProtected({ pid }: SessionNamespaces): Promise<void> {
  while (statOf(`/proc/${pid}/fd/1`)) await sleep(1);
}

/**
 * The first process only reads a named pipe, which each command's supervisor keeps open. So it ends with the last of
 * them, even if they are killed, and no sandboxed process outlives its supervision.
 */
async function start(tools: Tools, pipe: string): Promise<{ pid: number; held: number }> {
  // The last one will do, unless the supervisors of a session that was killed still hold it.
  if (!statOf(pipe) || isHeld(pipe)) {
    rmSync(pipe, { force: true });
    execFileSync(tools.mkfifo, ['-m', '600', pipe], { cwd: '/', env: {} });
  }
  const opener = openSync(pipe, O_RDONLY | O_NONBLOCK);
  const held = openSync(pipe, O_WRONLY);
  const input = openSync(pipe, O_RDONLY);
  const namespaces = ['--unshare-user', '--uid', '0', '--gid', '0', '--cap-add', 'ALL', '--unshare-pid', '--as-pid-1'];
  // Ignoring SIGCHLD has the kernel reap the processes that it inherits.
  const script = `trap '' CHLD; echo ready; ${protectingDevices(tools)} exec >&- 2>&-; while read -r; do :; done`;
  const init = [tools.bash, '-c', script, 'holdpoint'];
  // A command can crash the unconfined processes that it sees. In this directory, which they all take, no core file can be made.
  const view = ['--dev-bind', '/', '/', '--proc', '/proc', '--chdir', '/proc'];
  const args = [...namespaces, ...view, '--info-fd', '3', ...init];
  const child = spawn(tools.bwrap, args, { cwd: '/', env: {}, detached: true, stdio: [input, 'pipe', 'pipe', 'pipe'] });
  for (const fd of [opener, input]) closeSync(fd);
  const [stdout, stderr, info] = child.stdio.slice(1) as [Readable, Readable, Readable];
  const [errors, report] = [text(stderr).catch(() => ''), text(info).catch(() => '')];
  const isReady = await new Promise((resolve) => stdout.once('data', resolve).once('end', () => resolve(false)));
  if (!isReady) {
    closeSync(held);
    throw explain(await errors);
  }
  const pid = JSON.parse(await report)['child-pid'];
  for (const stream of [stdout, stderr]) stream.destroy();
  child.unref();
  return { pid, held };
}

function rejoin(pipe: string, record: string): { pid: number; held: number } | undefined {
  try {
    const [pid, namespace] = JSON.parse(readFileSync(record, 'utf8'));
    const held = openSync(pipe, O_WRONLY | O_NONBLOCK);
    if (namespaceOf(pid, 'pid') === namespace) return { pid, held };
    closeSync(held);
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ENXIO')) throw error;
  }
  return undefined;
}

function isHeld(pipe: string): boolean {
  const fd = openSync(pipe, O_RDONLY | O_NONBLOCK);
  try {
    return readSync(fd, Buffer.alloc(1)) > 0;
  } catch (error) {
    if (hasCode(error, 'EAGAIN')) return true;
    throw error;
  } finally {
    closeSync(fd);
  }
}

export function enterSession(tools: Tools, directory: string): Promise<SessionNamespaces> {
  const [pipe, record, lock] = [join(directory, 'alive'), join(directory, 'init.json'), join(directory, 'lock')];
  return withLock(lock, async () => {
    const { pid, held } = rejoin(pipe, record) ?? (await start(tools, pipe));
    const namespace = namespaceOf(pid, 'pid');
    writeFileSync(record, JSON.stringify([pid, namespace]));
    const isThere = () => namespace !== undefined && namespaceOf(pid, 'pid') === namespace;
    async function release(): Promise<void> {
      closeSync(held);
      const deadline = performance.now() + TIME_TO_END;
      while (isThere() && !ifPresent(() => isHeld(pipe)) && performance.now() < deadline) await sleep(1);
    }
    // Under the lock, so that no command joins a session whose first process is about to end.
    return { pid, release: () => withLock(lock, release) };
  });
}
