import { once } from 'node:events';
import { connect, createServer, isIPv4, type Server, type Socket } from 'node:net';
import { hasCode } from '../../util/system-errors.js';
import type { PrivateNetwork } from '../confinement.js';
import type { Address } from './address.js';
import type { Connections } from './connections.js';
import { ListeningPorts } from './listening.js';
import { isOpenedInside, markOpenedInside } from './published.js';

const LOOPBACK = ['127.0.0.1', '::1'];

/** Listens on a port of the machine's loopback. Gives no server if the port is taken. */
async function listenOutside(port: number): Promise<Server[]> {
  const servers: Server[] = [];
  try {
    for (const host of LOOPBACK) {
      const server = createServer({ allowHalfOpen: true });
      await once(server.listen(port, host), 'listening');
      servers.push(server);
    }
  } catch (error) {
    // Whoever has the port at one address must not pass for a command's own server.
    if (hasCode(error, 'EADDRINUSE')) for (const server of servers.splice(0)) server.close();
  }
  return servers;
}

/** Joins a command's loopback to the machine's: its own ports appear outside, and the machine's appear inside, behind the gate. */
export class Ports {
  readonly #network: PrivateNetwork;
  readonly #connections: Connections;
  readonly #workspaceState: string;
  readonly #proxyPort: number;
  readonly #outside: ListeningPorts;
  readonly #inside: ListeningPorts;
  /** For each port, how to stop listening on it. */
  readonly #published = new Map<number, () => void>();
  readonly #mirrored = new Map<number, () => void>();
  readonly #sockets = new Set<Socket>();

  constructor(
    network: PrivateNetwork,
    outside: ListeningPorts,
    connections: Connections,
    workspaceState: string,
    proxyPort: number,
  ) {
    this.#network = network;
    this.#outside = outside;
    this.#connections = connections;
    this.#workspaceState = workspaceState;
    this.#proxyPort = proxyPort;
    this.#inside = new ListeningPorts(network.tables);
  }

  get published(): number[] {
    return [...this.#published.keys()];
  }

  /** Comes before the command starts, so there is nothing to read inside. */
  async open(): Promise<void> {
    await this.#follow(await this.#outside.read(), new Map());
  }

  /** Follows what has been opened and closed on either side. One call at a time. */
  async update(): Promise<void> {
    await this.#follow(...(await Promise.all([this.#outside.read(), this.#inside.read()])));
  }

  /** Connects to the command's own server at an address such as 127.0.0.2, if it has one. Clients send those to the proxy. */
  async connectInside({ host, port }: Address): Promise<Socket | undefined> {
    const isOurs = port === this.#proxyPort || this.#mirrored.has(port);
    if (isOurs || !isIPv4(host) || !host.startsWith('127.')) return undefined;
    const socket = await this.#network.connect(host, port).catch(() => undefined);
    if (socket) this.#track(socket);
    return socket;
  }

  close(): void {
    for (const listeners of [this.#published, this.#mirrored]) stopWhere(listeners, () => true);
    for (const socket of this.#sockets) socket.destroy();
  }

  async #follow(outside: Map<number, string>, inside: Map<number, string>): Promise<void> {
    // Taken first, since the tables still show the listeners that are about to be closed.
    const ours = new Set([this.#proxyPort, ...this.#published.keys(), ...this.#mirrored.keys()]);
    stopWhere(this.#published, (port) => !inside.has(port));
    stopWhere(this.#mirrored, (port) => !outside.has(port));
    const onlyIn = (one: Map<number, string>, other: Map<number, string>) =>
      [...one].filter(([port]) => !other.has(port) && !ours.has(port));
    const [toPublish, toMirror] = [onlyIn(inside, outside), onlyIn(outside, inside)];
    await Promise.all([
      ...toPublish.map(([port, host]) => this.#publish(port, host)),
      ...toMirror.map(([port, host]) => this.#mirror(port, host)),
    ]);
  }

  async #publish(port: number, host: string): Promise<void> {
    if (!(await this.#connections.mayPublish(port))) return;
    const servers = await listenOutside(port);
    if (servers.length === 0) return;
    for (const server of servers)
      server.on('connection', (socket) => this.#join(socket, () => this.#network.connect(host, port)));
    const unmark = markOpenedInside(this.#workspaceState, port);
    this.#published.set(port, () => {
      unmark();
      for (const server of servers) server.close();
    });
  }

  async #mirror(port: number, host: string): Promise<void> {
    const open = async () => {
      if (isOpenedInside(this.#workspaceState, port)) return connect({ host: '127.0.0.1', port, allowHalfOpen: true });
      const { refusal } = await this.#connections.decide({ host: 'localhost', port });
      if (refusal) throw new Error(refusal);
      return connect({ host, port, allowHalfOpen: true });
    };
    // The command may have taken the port since the tables were read.
    const server = await this.#network.listen(port).catch(() => undefined);
    server?.on('connection', (socket) => this.#join(socket, open));
    this.#mirrored.set(port, () => server?.close());
  }

  #track(socket: Socket): void {
    this.#sockets.add(socket.on('error', () => {}).on('close', () => this.#sockets.delete(socket)));
  }

  async #join(near: Socket, open: () => Promise<Socket>): Promise<void> {
    this.#track(near);
    const far = await open().catch(() => undefined);
    if (far) this.#track(far);
    splice(near, far);
  }
}

/** Passes each socket's data to the other, until either closes. */
export function splice(near: Socket, far: Socket | undefined): void {
  if (!far || near.destroyed || far.destroyed) return void [near, far].map((socket) => socket?.destroy());
  for (const [from, to] of [
    [near, far],
    [far, near],
  ] as const) {
    from
      .setNoDelay()
      .on('close', () => to.destroySoon())
      .pipe(to);
  }
}

function stopWhere(listeners: Map<number, () => void>, isOver: (port: number) => boolean): void {
  for (const [port, stop] of listeners) {
    if (!isOver(port)) continue;
    stop();
    listeners.delete(port);
  }
}
