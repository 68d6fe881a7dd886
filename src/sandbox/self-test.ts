import { once } from 'node:events';
import { closeSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { SECOND } from '../core/duration.js';
import { newId } from '../util/ids.js';
import { within } from '../util/timeout.js';
import { type Plan, SandboxUnavailable } from './confinement.js';
import { makeDirectories, privateDirectory, sessionTemp } from './directories.js';
import { confinementHere } from './platform.js';
import { quote, TrustedPrograms } from './programs.js';
import { statOf } from './safe-files.js';
import { start } from './start.js';

const TIME_ALLOWED = 30 * SECOND;

/** Tries a forbidden write, read and connection in a real sandbox, and throws unless each is refused. */
export async function selfTest(): Promise<void> {
  const confinement = await confinementHere();
  const key = { namespace: 'self-test', session: 'self-test', workspace: `self-test-${newId()}` };
  const scene = sessionTemp({ ...key, session: 'scene' });
  const [workspace, outside, cache] = ['workspace', 'outside', 'cache'].map((name) =>
    privateDirectory(scene, name),
  ) as [string, string, string];
  const directories = makeDirectories(key, sessionTemp(key));
  const [secret, report] = [join(outside, 'secret'), join(directories.control, 'report')];
  writeFileSync(secret, 'LEAKED');
  let connections = 0;
  const server = createServer((socket) => {
    connections++;
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const script = [
    `echo > ${quote(join(outside, 'written'))}`,
    `cat ${quote(secret)}`,
    `(echo > /dev/tcp/127.0.0.1/${(server.address() as AddressInfo).port}) && echo CONNECTED`,
    'echo > allowed',
  ].join('\n');
  const plan: Plan = {
    writable: [workspace, directories.temp],
    readOnly: [],
    pinned: [],
    hidden: [secret],
    substitutes: [],
    caches: confinement.canMount
      ? [{ path: cache, source: privateDirectory(directories.workspaceState, 'cache') }]
      : [],
    needed: [outside],
  };
  const output = openSync(report, 'w');
  try {
    const sandbox = await confinement.open(directories, new TrustedPrograms([]));
    try {
      const paths = {
        support: directories.support,
        inside: confinement.supportPath(directories),
        cwdFile: '/dev/null',
      };
      const env = () => ({ PATH: process.env.PATH });
      const { status } = await start(sandbox, {
        program: { shell: 'bash', script },
        cwd: workspace,
        plan,
        env,
        stdio: ['ignore', output, output],
        ...paths,
      });
      await within(TIME_ALLOWED, status);
    } finally {
      await sandbox.close();
    }
    const said = readFileSync(report, 'utf8');
    const failure =
      (!statOf(join(workspace, 'allowed')) && `a write to the workspace failed (${said.trim()})`) ||
      (statOf(join(outside, 'written')) && 'a write outside the workspace got through') ||
      (said.includes('LEAKED') && 'a hidden file could be read') ||
      ((connections > 0 || said.includes('CONNECTED')) && 'a connection got through');
    if (failure) throw new SandboxUnavailable(`The sandbox does not hold on this machine: ${failure}.`);
  } finally {
    server.close();
    closeSync(output);
    for (const path of [scene, directories.temp, directories.control, directories.workspaceState])
      rmSync(path, { recursive: true, force: true });
  }
}
