import type { Readable } from 'node:stream';

const NEWLINE = 10;
const EDGE_BYTES = 256;

export interface LineReader {
  maxBytes: number;
  line(text: string): void;
  /** A line has passed the limit. It is not kept, and may never end. */
  overflow(): void;
  /** Such a line has ended. */
  skipped?(edges: { head: string; tail: string }): void;
}

/** Splits a stream into its lines that are not blank, in bounded memory. */
export function readLines(stream: Readable, reader: LineReader): void {
  let parts: Buffer[] = [];
  let size = 0;
  let head: string | undefined;

  function add(part: Buffer): void {
    parts.push(part);
    size += part.length;
    if (size <= reader.maxBytes) return;
    if (head === undefined) {
      head = Buffer.concat(parts, EDGE_BYTES).toString();
      reader.overflow();
    }
    parts = [Buffer.concat(parts.slice(-2)).subarray(-EDGE_BYTES)];
  }

  function finish(): void {
    // Trimming also drops a carriage return and a byte order mark.
    const text = (parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts)).toString().trim();
    const edges = head === undefined ? undefined : { head, tail: text };
    parts = [];
    size = 0;
    head = undefined;
    if (edges) reader.skipped?.(edges);
    else if (text !== '') reader.line(text);
  }

  stream.on('data', (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      finish();
      start = end + 1;
    }
    if (start < chunk.length) add(chunk.subarray(start));
  });
  stream.on('end', finish);
}
