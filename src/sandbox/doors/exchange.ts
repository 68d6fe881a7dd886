import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { SECOND } from '../../core/duration.js';
import { visible } from '../../display/visible.js';
import { ifPresent } from '../../util/system-errors.js';
import { exitStatusOf } from '../exit-status.js';
import { FRAME, type FrameKind, frame, frameWriter } from './frames.js';

const TIME_TO_END = 5 * SECOND;

interface StartOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdin?: number | 'ignore';
  /** Takes the secrets out of a line of its errors. */
  cleanError?: (line: string) => string;
}

/** The supervisor's side of one stand-in's connection: its streams, and whether it is still there. */
export class Exchange {
  readonly stdout: Writable;
  readonly stderr: Writable;
  readonly #socket: Socket;
  readonly #gone = new AbortController();
  readonly #stdin = new PassThrough();
  #wantsStdin = false;

  constructor(socket: Socket, incoming: AsyncIterable<[FrameKind, Buffer]>, onErrorOutput: (chunk: Buffer) => void) {
    this.#socket = socket;
    this.stdout = frameWriter(socket, FRAME.stdout);
    this.stderr = frameWriter(socket, FRAME.stderr, onErrorOutput);
    socket.once('close', () => this.#gone.abort());
    this.#receive(incoming).catch(() => socket.destroy());
  }

  /** Aborts when the stand-in has gone. */
  get signal(): AbortSignal {
    return this.#gone.signal;
  }

  /** The stand-in reads its input only once this is used, so a refused call consumes none. */
  get stdin(): Readable {
    if (!this.#wantsStdin) this.#socket.write(frame(FRAME.wantStdin));
    this.#wantsStdin = true;
    return this.#stdin;
  }

  say(message: string): void {
    this.stderr.write(`holdpoint: ${visible(message)}\n`);
  }

  /** Starts a program outside. Its errors go to the stand-in, and it ends when the stand-in does. */
  start(program: string, args: string[], options: StartOptions) {
    const { cwd, env, stdin = 'pipe', cleanError } = options;
    const child = spawn(program, args, {
      cwd,
      env,
      detached: true,
      stdio: [stdin, 'pipe', 'pipe'],
    }) as ChildProcessWithoutNullStreams;
    child.stdin?.on('error', () => {});
    if (cleanError) passCleaned(child.stderr, this.stderr, cleanError);
    else child.stderr.pipe(this.stderr, { end: false });
    const stop = () => endGroup(child);
    if (this.signal.aborted) stop();
    else this.signal.addEventListener('abort', stop);
    const status = exitStatusOf(child, 'close').finally(() => this.signal.removeEventListener('abort', stop));
    status.catch(() => {});
    return { child, status };
  }

  async end(status: number): Promise<void> {
    await Promise.all([this.stdout, this.stderr].map((stream) => finished(stream.end())));
    this.#socket.end(frame(FRAME.status, String(status)));
  }

  async #receive(incoming: AsyncIterable<[FrameKind, Buffer]>): Promise<void> {
    try {
      for await (const [, data] of incoming) {
        if (data.length === 0) this.#stdin.end();
        else if (this.#stdin.writable && !this.#stdin.write(data))
          await once(this.#stdin, 'drain', { signal: this.signal });
      }
    } finally {
      this.#stdin.end();
    }
  }
}

function passCleaned(errors: Readable, to: Writable, clean: (line: string) => string): void {
  createInterface({ input: errors, crlfDelay: Number.POSITIVE_INFINITY }).on('line', (line) => {
    if (to.writable) to.write(`${clean(line)}\n`);
  });
}

function endGroup({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  ifPresent(() => process.kill(-pid, 'SIGTERM'));
  setTimeout(() => ifPresent(() => process.kill(-pid, 'SIGKILL')), TIME_TO_END).unref();
}
