import { closeSync, createReadStream, fstatSync, readFileSync, write, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { type Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { isatty } from 'node:tty';
import { visible } from '../../display/visible.js';
import { isNullDevice } from '../../sandbox/file-identity.js';
import type { Sink } from '../../sandbox/output.js';
import { CALLER } from './job.js';

const RETRY_MS = 5;

/** Leaves the descriptor's mode alone, since the caller shares it, and waits if that mode is non-blocking. */
function writerOf(fd: number): Writable {
  function writeAll(chunk: Buffer, done: (error?: Error | null) => void): void {
    write(fd, chunk, (error, written) => {
      if (error?.code === 'EAGAIN') setTimeout(writeAll, RETRY_MS, chunk, done);
      else if (error || written === chunk.length) done(error);
      else writeAll(chunk.subarray(written), done);
    });
  }
  return new Writable({ write: (chunk, _, done) => writeAll(chunk, done) }).on('error', () => {});
}

/** The kernel's table gives each Unix socket's type, state and inode. */
const isConnectedStream = (inode: number) =>
  process.platform === 'linux' &&
  new RegExp(`^(\\S+ ){4}000[15] 03 +${inode}\\b`, 'm').test(readFileSync('/proc/net/unix', 'latin1'));

/**
 * Only a terminal or a connected Unix stream is passed on as it is. A command could open a file, a device or a pipe again
 * for writing, and so add to the script of the shell that started it. It could connect any other socket anew, outside.
 */
function inputFrom(fd: number): number | 'ignore' | Readable {
  const stats = fstatSync(fd);
  if (isatty(fd) || (stats.isSocket() && isConnectedStream(stats.ino))) return fd;
  if (isNullDevice(stats)) return 'ignore';
  // A blocking read could not be ended with the command. Nothing is read unless that starts.
  const lazy = { fd, writable: false, pauseOnCreate: true };
  if (!stats.isFIFO() && !stats.isSocket()) return createReadStream('', { fd, autoClose: false });
  try {
    return new Socket(lazy);
  } catch (error) {
    // The supervisor has no other way to say anything yet.
    writeSync(CALLER.stderr, 'holdpoint: Standard input is a socket that cannot be passed in. Use a pipe or a file.\n');
    throw error;
  }
}

/** The caller's standard streams, as a command gets them. */
export class CallerStreams {
  readonly stdin: number | 'ignore' | Readable;
  readonly stdout: Sink;
  readonly stderr: Sink;
  readonly #writers: [Writable, Writable];

  constructor() {
    const [out, errors] = [CALLER.stdout, CALLER.stderr].map((fd) => fstatSync(fd));
    const isShared = out?.dev === errors?.dev && out?.ino === errors?.ino;
    const stdout = writerOf(CALLER.stdout);
    const stderr = isShared ? stdout : writerOf(CALLER.stderr);
    this.#writers = [stdout, stderr];
    this.stdin = inputFrom(CALLER.stdin);
    this.stdout = isatty(CALLER.stdout) ? CALLER.stdout : stdout;
    this.stderr = isatty(CALLER.stderr) ? CALLER.stderr : stderr;
  }

  say(message: string): void {
    const [, stderr] = this.#writers;
    if (stderr.writable) stderr.write(`holdpoint: ${visible(message)}\n`);
  }

  async flush(): Promise<void> {
    await Promise.all(
      this.#writers.map((writer) => writer.writable && new Promise((resolve) => writer.write('', resolve))),
    );
  }

  /** Lets go of pipes, whose readers wait for every writer. */
  async release(): Promise<void> {
    await Promise.all([...new Set(this.#writers)].map((writer) => finished(writer.end()).catch(() => {})));
    if (typeof this.stdin === 'number') closeSync(CALLER.stdin);
    for (const fd of [CALLER.stdout, CALLER.stderr]) if (!isatty(fd)) closeSync(fd);
  }
}
