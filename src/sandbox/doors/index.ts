import type { Socket } from 'node:net';
import type { Server } from 'proxy-chain';
import { messageOf } from '../../core/errors.js';
import { sleep } from '../../util/timeout.js';
import type { Sandbox } from '../confinement.js';
import { Connections } from './connections.js';
import type { DoorContext } from './context.js';
import type { ListeningPorts } from './listening.js';
import { Ports } from './ports.js';
import { serveStandIns } from './server.js';

/** How often both sides' open ports are read. The kernel tells nobody when one opens. */
const PORT_POLL = 100;

export interface Doors {
  /** The command's ports that can be reached from outside. */
  ports(): number[];
  close(): Promise<void>;
  /** Resolves when they are closed and their calls have ended, which takes long if the store is out of reach. */
  settled(): Promise<unknown>;
}

/** Opens the two ways out of a sandbox: connections, and programs that run outside. */
export async function openDoors(context: DoorContext, sandbox: Sandbox, machinePorts: ListeningPorts): Promise<Doors> {
  const { network, proxyPort } = sandbox;
  const closing = new AbortController();
  const { signal } = closing;
  const connections = new Connections(context, signal);
  const ports = network && new Ports(network, machinePorts, connections, context.directories.workspaceState, proxyPort);
  const [listener] = await Promise.all([sandbox.proxy, ports?.open()]);

  // Most commands make no connection, so the proxy is loaded for the first.
  let proxy: Promise<Server> | undefined;
  listener.on('connection', (socket: Socket) => {
    socket.on('error', () => {});
    proxy ??= import('./proxy.js').then(({ createProxy }) => createProxy(connections, ports));
    proxy
      .then(({ server }) => server.emit('connection', socket))
      .catch((error) => {
        context.say(`The proxy could not start: ${messageOf(error)}`);
        socket.destroy();
      });
  });

  let updating = Promise.resolve();
  function updatePorts(): Promise<void> {
    updating = updating
      .then(() => (signal.aborted ? undefined : ports?.update()))
      .catch((error) => context.say(messageOf(error)));
    return updating;
  }
  const stopServing = await serveStandIns({ ...context, updatePorts });
  const following = (async () => {
    while (ports && !signal.aborted) {
      await sleep(PORT_POLL, { signal });
      await updatePorts();
    }
  })();

  let settling: Promise<unknown> = Promise.resolve();
  return {
    settled: () => settling,
    ports: () => ports?.published ?? [],
    async close() {
      closing.abort();
      listener.close();
      await Promise.all([following, updating]);
      ports?.close();
      (await proxy?.catch(() => undefined))?.closeConnections();
      settling = Promise.allSettled([stopServing(), connections.settled()]);
    },
  };
}
