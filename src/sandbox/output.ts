import { closeSync, constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { sleep } from '../util/timeout.js';

const TAIL_BYTES = 16_384;
const QUIET_MS = 25;
const LONGEST_DRAIN_MS = 1000;

/** The end of a stream, once it has gained a chunk. */
export const newTail = (tail: Buffer, chunk: Buffer): Buffer => Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);

/** Where a command's output goes: to a terminal's descriptor, or through Holdpoint to a stream. */
export type Sink = number | Writable;

/** Carries a command's output, and keeps its end, from which a failure can be explained. */
export class Output {
  /** For the command. */
  readonly descriptors: [stdout: number, stderr: number];
  /** Resolves when no process can write any more. */
  readonly closed: Promise<unknown>;
  readonly #pipes = new Map<Writable, { reader: Socket; writer: number; tail: Buffer }>();
  #reads = 0;

  /** The same sink twice gets one pipe, so that the two streams keep their order. */
  constructor(sinks: [Sink, Sink], paths: string[]) {
    const streams = [...new Set(sinks)].filter((sink) => typeof sink !== 'number');
    streams.forEach((stream, index) => {
      const path = paths[index] as string;
      const reader = new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
      const pipe = { reader, writer: openSync(path, constants.O_WRONLY), tail: Buffer.alloc(0) as Buffer };
      reader.on('data', (chunk) => {
        this.#reads++;
        pipe.tail = newTail(pipe.tail, chunk);
      });
      // The command then gets SIGPIPE, as it would have.
      stream.on('error', () => reader.destroy());
      reader.on('error', () => {}).pipe(stream, { end: false });
      this.#pipes.set(stream, pipe);
    });
    this.descriptors = sinks.map((sink) => (typeof sink === 'number' ? sink : this.#pipes.get(sink)?.writer)) as [
      number,
      number,
    ];
    this.closed = Promise.all(
      [...this.#pipes.values()].map(({ reader }) => new Promise((resolve) => reader.on('close', resolve))),
    );
  }

  get tail(): string {
    return [...this.#pipes.values()].map(({ tail }) => tail.toString()).join('\n');
  }

  /** Call once the command has its own copies of the descriptors. */
  handedOver(): void {
    for (const { writer } of this.#pipes.values()) closeSync(writer);
  }

  /** Resolves when what has been written is passed on, although a background process may write more. */
  async drain(): Promise<void> {
    const isClosed = this.closed.then(() => true);
    const isBlocked = () => [...this.#pipes.keys()].some((stream) => stream.writableNeedDrain && !stream.destroyed);
    for (
      let waited = 0, reads = -1;
      (reads !== this.#reads && waited < LONGEST_DRAIN_MS) || isBlocked();
      waited += QUIET_MS
    ) {
      reads = this.#reads;
      // Timers run before reads, so a busy process needs one more turn of the loop to have read anything.
      if (await Promise.race([isClosed, sleep(QUIET_MS).then(() => new Promise(setImmediate))])) return;
    }
  }

  close(): void {
    for (const { reader } of this.#pipes.values()) reader.destroy();
  }
}
