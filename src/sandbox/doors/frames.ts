import { type Readable, Writable } from 'node:stream';

/** What a stand-in and the supervisor send each other over one socket. */
export const FRAME = { request: 0, stdin: 1, stdout: 2, stderr: 3, status: 4, wantStdin: 5 } as const;
export type FrameKind = (typeof FRAME)[keyof typeof FRAME];

const HEADER_BYTES = 5;
const LARGEST_FRAME = 4 << 20;

/** What a stand-in asks for. Any process inside can send one, so none of it is trusted. */
export type DoorRequest =
  | {
      kind: 'program';
      argv: string[];
      cwd: string;
      explicit: boolean;
      /** The `fileId` of standard input. Without this the program gets none, whatever is sent. */
      input?: string;
      /** Standard input's inode, if it is a pipe. */
      pipe?: number;
      objects?: string;
    }
  | { kind: 'transfer'; service: string; url: string; objects?: string }
  | { kind: 'ps' }
  | { kind: 'kill'; id?: string };

/** So many bytes, or `undefined` if the stream ends first. The rest stays in the stream. */
export async function readExactly(stream: Readable, length: number): Promise<Buffer | undefined> {
  const parts: Buffer[] = [];
  for (let wanted = length; wanted > 0; ) {
    // Whatever has come is taken, since a stream that still holds something is readable again at once.
    const part: Buffer | null = stream.read(Math.min(wanted, stream.readableLength || wanted));
    if (part) parts.push(part);
    else if (stream.readableEnded || stream.destroyed) return undefined;
    else await nextEvent(stream);
    wanted -= part?.length ?? 0;
  }
  return Buffer.concat(parts);
}

function nextEvent(stream: Readable): Promise<void> {
  const events = ['readable', 'end', 'close'];
  return new Promise((resolve) => {
    const wake = () => {
      for (const event of events) stream.off(event, wake);
      resolve();
    };
    for (const event of events) stream.on(event, wake);
  });
}

export async function* frames(socket: Readable): AsyncGenerator<[FrameKind, Buffer]> {
  let buffered: Buffer = Buffer.alloc(0);
  for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
    buffered = Buffer.concat([buffered, chunk]);
    while (buffered.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + buffered.readUInt32BE(1);
      if (end > LARGEST_FRAME) throw new Error('The request is too large.');
      if (buffered.length < end) break;
      yield [buffered.readUInt8(0) as FrameKind, buffered.subarray(HEADER_BYTES, end)];
      buffered = buffered.subarray(end);
    }
  }
}

export function frame(kind: FrameKind, data: Buffer | string = ''): Buffer {
  const header = Buffer.alloc(HEADER_BYTES, kind);
  header.writeUInt32BE(Buffer.byteLength(data), 1);
  return Buffer.concat([header, Buffer.from(data)]);
}

/** A stream whose chunks go to the socket as frames. An empty frame marks its end. */
export function frameWriter(socket: Writable, kind: FrameKind, onChunk?: (chunk: Buffer) => void): Writable {
  return new Writable({
    write(chunk: Buffer, _, done) {
      if (chunk.length === 0) return done();
      onChunk?.(chunk);
      socket.write(frame(kind, chunk), () => done());
    },
    final: (done) => void socket.write(frame(kind), () => done()),
  });
}
