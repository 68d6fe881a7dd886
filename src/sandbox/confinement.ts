import type { ChildProcess } from 'node:child_process';
import type { Server, Socket } from 'node:net';
import type { Directories } from './directories.js';
import type { TrustedPrograms } from './programs.js';

/** Shows `source` at `path`. */
export interface Substitute {
  path: string;
  source: string;
  writable?: boolean;
}

/** What a command may see and change. Every path is absolute, with its links resolved. The rest is read-only. */
export interface Plan {
  writable: string[];
  /** Exceptions within the writable places. */
  readOnly: string[];
  /** Directories and links in the writable places that cannot be moved or replaced. */
  pinned: string[];
  hidden: string[];
  substitutes: Substitute[];
  /** The user's caches. Each can be read, and what is written to it goes to `source`. */
  caches: Substitute[];
  /** Paths that the command needs, which may lie where the sandbox has a directory of its own, such as `/tmp`. */
  needed: string[];
}

/** A loopback interface that only one command has. */
export interface PrivateNetwork {
  /** Its `/proc/net/`, which lists its sockets. */
  readonly tables: string;
  /** Listens at all of its addresses. */
  listen(port: number): Promise<Server>;
  connect(host: string, port: number): Promise<Socket>;
}

export interface Launch {
  plan: Plan;
  /** A file for `sh`, by its path inside. */
  script: string;
  env: NodeJS.ProcessEnv;
  /** The script's descriptors, from 0. The sandbox's own errors go to the third. */
  stdio: (number | 'ignore' | 'pipe')[];
}

/** The sandbox of one command. */
export interface Sandbox {
  /** Where the command finds its HTTP proxy. */
  readonly proxyPort: number;
  /** Listens there. It rejects if the network could not be set up, so the program must wait for it. */
  readonly proxy: Promise<Server>;
  readonly network?: PrivateNetwork;
  /** Two named pipes for the command's output. Node's own pipes are sockets, which cannot be opened as `/dev/stdout`. */
  readonly pipes: string[];
  spawn(launch: Launch): Promise<ChildProcess>;
  /** Does what is left of a plan once the script is running, and before it starts the program. */
  complete?(plan: Plan): Promise<void>;
  /** The ids, outside, of the command's processes that are still alive. */
  processes(): number[];
  /** Kills every process of the session. */
  killSession(): void;
  /** After the session's last command, this also ends the processes that `processes` missed. */
  close(): Promise<void>;
}

/** One operating system's way to confine a command. */
export interface Confinement {
  /** Whether it can show one file in place of another. Where it cannot, a plan has no substitutes or caches. */
  readonly canMount: boolean;
  /** The path at which a command sees its support directory. */
  supportPath(directories: Directories): string;
  /** `onSpawned` may be told when the rest of the work is up to other processes. */
  open(directories: Directories, programs: TrustedPrograms, onSpawned?: () => void): Promise<Sandbox>;
}

/** The sandbox could not be set up, so the command did not run. */
export class SandboxUnavailable extends Error {
  override readonly name = 'SandboxUnavailable';
}
