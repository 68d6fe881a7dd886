import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { messageOf } from '../../core/errors.js';
import { ifPresent } from '../../util/system-errors.js';
import { type Confinement, type Launch, type Sandbox, SandboxUnavailable } from '../confinement.js';
import { type Directories, outputPipes } from '../directories.js';
import { commandLine } from '../programs.js';

/** The library keeps one configuration for a process, so commands take turns to have theirs made into a profile. */
let lastUse: Promise<unknown> = Promise.resolve();

async function wrap({ plan, script }: Launch, { support, temp }: Directories, proxyPort: number): Promise<string> {
  const { SandboxManager } = await import('@anthropic-ai/sandbox-runtime').catch((error) => {
    throw new SandboxUnavailable(`${messageOf(error)}. Install Holdpoint again, with its optional dependencies.`);
  });
  await SandboxManager.initialize({
    filesystem: {
      allowWrite: plan.writable,
      denyWrite: plan.readOnly,
      denyRead: plan.hidden,
      allowRead: [support, temp],
    },
    network: {
      allowedDomains: [],
      deniedDomains: [],
      httpProxyPort: proxyPort,
      allowUnixSockets: [join(support, 'door'), temp],
      // Seatbelt cannot tell a command's own ports from the machine's, so it may use neither but through the proxy.
      allowLocalBinding: false,
    },
    allowPty: true,
  });
  try {
    return await SandboxManager.wrapWithSandbox(commandLine(['exec', '/bin/sh', script]), '/bin/sh');
  } finally {
    await SandboxManager.reset();
  }
}

/** Seatbelt has no namespaces, so a command's processes are known by their process group. */
function groupOf({ pid }: ChildProcess): number[] {
  const rows = execFileSync('/bin/ps', ['-A', '-o', 'pid=,pgid='], { encoding: 'utf8' }).matchAll(/(\d+) +(\d+)/g);
  return [...rows].filter(([, , group]) => Number(group) === pid).map(([, member]) => Number(member));
}

async function open(directories: Directories): Promise<Sandbox> {
  const pipes = outputPipes(directories);
  execFileSync('/usr/bin/mkfifo', pipes, { cwd: '/', env: {} });
  const proxy = createServer({ allowHalfOpen: true }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  const proxyPort = (proxy.address() as AddressInfo).port;
  let child: ChildProcess | undefined;
  const processes = () => (child ? groupOf(child) : []);
  return {
    proxyPort,
    proxy: Promise.resolve(proxy),
    pipes,
    async spawn(launch) {
      const wrapping = lastUse.then(() => wrap(launch, directories, proxyPort));
      lastUse = wrapping.catch(() => {});
      const { env, stdio } = launch;
      child = spawn('/bin/sh', ['-c', await wrapping], { cwd: '/', env, stdio, detached: true });
      return child;
    },
    processes,
    killSession() {
      for (const pid of processes()) ifPresent(() => process.kill(pid, 'SIGKILL'));
    },
    async close() {
      proxy.close();
    },
  };
}

export const seatbelt: Confinement = { canMount: false, supportPath: ({ support }) => support, open };
