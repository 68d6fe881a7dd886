import { spawn } from 'node:child_process';
import { chmodSync, closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ifPresent } from '../../util/system-errors.js';
import { type Confinement, type Launch, type Plan, type Sandbox, SandboxUnavailable } from '../confinement.js';
import { type Directories, outputPipes } from '../directories.js';
import { processesIn } from '../proc.js';
import type { TrustedPrograms } from '../programs.js';
import { entriesOf, statOf } from '../safe-files.js';
import { closingInherited, pipingInput, redirected } from './descriptors.js';
import { pinLink } from './links.js';
import { mountArguments, SUPPORT } from './mounts.js';
import { NetworkNamespace } from './network.js';
import { devicesProtected, enterSession, namespaceOf, type SessionNamespaces } from './session.js';
import { systemCallFilter } from './system-calls.js';
import { findTool, findTools, type Tools } from './tools.js';

async function enter(
  tools: Tools,
  directories: Directories,
  onSpawned?: () => void,
  tries = 2,
): Promise<[SessionNamespaces, NetworkNamespace]> {
  const session = await enterSession(tools, directories.sessionState);
  try {
    const opening = NetworkNamespace.open(tools, session.pid, [tools.mkfifo, ...outputPipes(directories)]);
    onSpawned?.();
    const network = await opening;
    if (namespaceOf(session.pid, 'pid')) return [session, network];
    network.close();
    throw new SandboxUnavailable("The session's namespaces have ended.");
  } catch (error) {
    await session.release();
    // The session's last command may have been leaving just as this one came.
    if (tries > 1) return enter(tools, directories, onSpawned, tries - 1);
    throw error;
  }
}

/**
 * Each command has its own user, mount and network namespaces, inside the session's process namespace. So commands can
 * signal one another, and none can look into another's memory or files.
 */
async function open(directories: Directories, programs: TrustedPrograms, onSpawned?: () => void): Promise<Sandbox> {
  const tools = findTools(programs);
  const [session, network] = await enter(tools, directories, onSpawned);
  const work = join(directories.sessionState, basename(directories.control));
  const [net, pids, sessionMounts] = [
    namespaceOf(network.pid, 'net'),
    namespaceOf(session.pid, 'pid'),
    namespaceOf(session.pid, 'mnt'),
  ];
  const inSession = [`--target=${session.pid}`, '--user', '--pid', '--mount', '--wd', '--preserve-credentials'];

  async function launch({ plan, script, env, stdio }: Launch) {
    await devicesProtected(session);
    const passed: number[] = [];
    const pass = (fd: number) => stdio.length + passed.push(fd) - 1;
    try {
      const filter = join(directories.control, 'filter');
      writeFileSync(filter, systemCallFilter());
      const identity = ['--unshare-user', '--uid', `${process.getuid?.()}`, '--gid', `${process.getgid?.()}`];
      const args = [
        ...[...identity, '--cap-drop', 'ALL', '--unshare-ipc', '--unshare-cgroup-try', '--new-session'],
        ...['--seccomp', `${pass(openSync(filter, 'r'))}`],
        ...mountArguments(plan, { directories, hasOverlays: tools.hasOverlays, work, pass }),
        // Not in the environment of nsenter and bubblewrap, which run unconfined and would obey LD_PRELOAD.
        ...Object.entries(env).flatMap(([name, value = '']) => ['--setenv', name, value]),
      ];
      // From a file, so that `ps` and `pkill -f` inside see nothing of them.
      const file = join(directories.control, 'arguments');
      writeFileSync(file, args.map((arg) => `${arg}\0`).join(''));
      const command = [tools.bwrap, '--args', `${pass(openSync(file, 'r'))}`, '/bin/sh', script];
      const entering = [tools.nsenter, ...inSession, `--net=/proc/${network.pid}/ns/net`, ...command];
      const descriptors = [...stdio, ...passed];
      const redirections = closingInherited(descriptors.length);
      if (stdio[0] === 'pipe') redirections.push(pipingInput(findTool(programs, 'cat', 'coreutils')));
      const [program = '', ...words] = redirected(entering, redirections, tools.bash);
      return spawn(program, words, { cwd: '/', env: {}, detached: true, stdio: descriptors });
    } finally {
      for (const fd of passed) closeSync(fd);
    }
  }

  const isOfCommand = (pid: string) =>
    namespaceOf(pid, 'net') === net && namespaceOf(pid, 'pid') === pids && namespaceOf(pid, 'mnt') !== sessionMounts;
  // The session's own table is far shorter than the machine's, and mostly has only its first process.
  const isIdle = () => ifPresent(() => processesIn(`/proc/${session.pid}/root/proc`))?.length === 1;
  const processes = () => (isIdle() ? [] : processesIn('/proc').filter(isOfCommand).map(Number));

  async function complete({ pinned }: Plan): Promise<void> {
    const links = pinned.filter((path) => statOf(path)?.isSymbolicLink());
    if (links.length === 0) return;
    const [pid] = processes();
    if (pid === undefined) throw new SandboxUnavailable('It was ended while it was being set up.');
    const mount = [tools.nsenter, ...inSession, findTool(programs, 'mount', 'mount')];
    await Promise.all(links.map((link) => pinLink(link, pid, mount)));
  }

  return {
    proxyPort: network.proxyPort,
    proxy: network.proxy,
    network,
    pipes: outputPipes(directories),
    spawn: launch,
    complete,
    processes,
    killSession() {
      if (namespaceOf(session.pid, 'pid') === pids) ifPresent(() => process.kill(session.pid, 'SIGKILL'));
    },
    async close() {
      network.close();
      await session.release();
      // The kernel leaves a directory with no permissions in each overlay's scratch space.
      for (const { name } of entriesOf(work)) ifPresent(() => chmodSync(join(work, name, 'work'), 0o700));
      rmSync(work, { recursive: true, force: true });
    },
  };
}

export const bubblewrap: Confinement = { canMount: true, supportPath: () => SUPPORT, open };
