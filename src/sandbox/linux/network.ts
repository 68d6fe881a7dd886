import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import type { Server, Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../core/errors.js';
import type { PrivateNetwork } from '../confinement.js';
import { installDirectory } from '../installation.js';
import { commandLine } from '../programs.js';
import type { RelayAction, RelayReply } from './relay.js';
import { explain, type Tools } from './tools.js';

type Settle = (error: string | undefined, handle: unknown) => void;

/** A network namespace with only a loopback interface, reached through a relay process that lives in it. */
export class NetworkNamespace implements PrivateNetwork {
  readonly pid: number;
  readonly tables: string;
  /** Any port is free in a new namespace. One from the kernel's own range is the least likely to be wanted. */
  readonly proxyPort = randomInt(32_768, 61_000);
  /** Listens on its loopback, for the command's proxy, once the relay has started. */
  readonly proxy: Promise<Server>;
  readonly #relay: ChildProcess;
  readonly #waiting = new Map<number, Settle>();
  #requests = 0;

  /**
   * Resolves as soon as the namespace exists, so that a sandbox can be set up in it while the relay starts.
   * `alongside` is a command that will have ended by then. A shell starts it for a fraction of what that costs Node.
   */
  static async open(tools: Tools, sessionPid: number, alongside: string[]): Promise<NetworkNamespace> {
    const enter = [`--target=${sessionPid}`, '--user', '--preserve-credentials'];
    const unshare = ['--unshare-net', '--cap-add', 'CAP_NET_BIND_SERVICE', '--dev-bind', '/', '/', '--info-fd', '4'];
    const program = [process.execPath, join(installDirectory(), 'sandbox-relay.cjs')];
    const script = `${commandLine(alongside)} 2>&- & exec ${commandLine([tools.nsenter, ...enter, tools.bwrap, ...unshare, ...program])}`;
    const relay = spawn(tools.bash, ['--norc', '-c', script], {
      cwd: '/',
      env: {},
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc', 'pipe'],
    });
    const errors = text(relay.stderr as Readable).catch(() => '');
    const info = await text(relay.stdio[4] as Readable);
    if (!info) throw explain(await errors);
    return new NetworkNamespace(relay, JSON.parse(info)['child-pid'], errors);
  }

  constructor(relay: ChildProcess, pid: number, errors: Promise<string>) {
    this.pid = pid;
    this.tables = `/proc/${pid}/net/`;
    this.#relay = relay;
    relay.on('message', ({ id, error }: RelayReply, handle) => this.#waiting.get(id)?.(error, handle));
    relay.on('disconnect', () => {
      for (const settle of this.#waiting.values()) settle('The sandbox has closed.', undefined);
    });
    this.proxy = this.listen(this.proxyPort).catch(async (error) => {
      this.close();
      throw explain((await errors) || messageOf(error));
    });
    this.proxy.catch(() => {});
  }

  async listen(port: number): Promise<Server> {
    return Object.assign(await this.#request<Server>({ action: 'listen', port }), { allowHalfOpen: true });
  }

  async connect(host: string, port: number): Promise<Socket> {
    return Object.assign(await this.#request<Socket>({ action: 'connect', host, port }), { allowHalfOpen: true });
  }

  close(): void {
    this.proxy.then((server) => server.close()).catch(() => {});
    if (this.#relay.connected) this.#relay.disconnect();
  }

  #request<Handle>(request: RelayAction): Promise<Handle> {
    const id = this.#requests++;
    return new Promise<Handle>((resolve, reject) => {
      this.#waiting.set(id, (error, handle) => (handle ? resolve(handle as Handle) : reject(new Error(error))));
      this.#relay.send({ id, ...request }, (error) => error && reject(error));
    }).finally(() => this.#waiting.delete(id));
  }
}
