/**
 * git lists no symbolic ref whose target is missing, so those of a reftable are found by reading it. A forged table can
 * lead git to records by its index or its restart points, so those are followed too.
 */
import { closeSync, readSync } from 'node:fs';
import { openExactly } from '../../files/no-links.js';

interface Layout {
  header: number;
  footer: number;
  idLength: number;
}

/** `value` is an index's position of a block, or a symbolic ref's target. Texts are Latin-1. */
interface TableRecord {
  at: number;
  key: string;
  value: number | string | undefined;
}

const [BLOCK_HEADER, RESTART, RESTART_COUNT] = [4, 3, 2];
const SYMBOLIC = 3;

function layoutOf(table: Buffer): Layout {
  if (table[4] === 1) return { header: 24, footer: 68, idLength: 20 };
  return { header: 28, footer: 72, idLength: table.toString('latin1', 24, 28) === 's256' ? 32 : 20 };
}

/** Goes by the table's header, since the settings may lie elsewhere. git reads no tables of mixed kinds. */
export function isSha256Table(file: string): boolean {
  const header = Buffer.alloc(28);
  const fd = openExactly(file);
  try {
    readSync(fd, header);
  } finally {
    closeSync(fd);
  }
  return layoutOf(header).idLength === 32;
}

function* recordsFrom(records: Buffer, start: number, isIndex: boolean, idLength: number): Generator<TableRecord> {
  let next = start;
  function number(): number {
    let value = -1;
    for (let byte = 0x80; byte & 0x80; ) {
      byte = records[next++] ?? 0;
      value = (value + 1) * 0x80 + (byte & 0x7f);
    }
    return value;
  }
  function text(length: number): string {
    next += length;
    return records.toString('latin1', next - length, next);
  }
  for (let key = ''; next < records.length; ) {
    const [at, shared, lengthAndType] = [next, number(), number()];
    key = key.slice(0, shared) + text(Math.floor(lengthAndType / 8));
    // A ref has its update's number here.
    const position = number();
    const type = lengthAndType % 8;
    if (!isIndex && type !== SYMBOLIC) next += type * idLength;
    yield { at, key, value: isIndex ? position : type === SYMBOLIC ? text(number()) : undefined };
  }
}

function* recordsIn(block: Buffer, first: number, isIndex: boolean, idLength: number): Generator<TableRecord> {
  const restarts = block.length - RESTART_COUNT;
  const end = restarts - RESTART * block.readUInt16BE(restarts);
  if (end < 0) return;
  const starts = new Set([first]);
  for (let at = end; at < restarts; at += RESTART) starts.add(block.readUIntBE(at, RESTART));
  for (const start of starts)
    for (const record of recordsFrom(block.subarray(0, end), start, isIndex, idLength)) {
      if (start === first) starts.delete(record.at);
      yield record;
    }
}

/** Each name and target. It may give more than git would find, as when a later table has replaced a ref. */
export function* symbolicRefsIn(table: Buffer): Generator<[name: string, target: string]> {
  const { header, footer, idLength } = layoutOf(table);
  if (table.length < header + footer) return;
  const paddedLength = table.readUIntBE(5, 3);
  const blocks = new Set([0, Number(table.readBigUInt64BE(table.length - footer + header))]);
  for (const start of blocks) {
    const skipped = start === 0 ? header : 0;
    const first = skipped + BLOCK_HEADER;
    const type = start + first <= table.length && table.toString('latin1', start + skipped, start + skipped + 1);
    if (type !== 'r' && type !== 'i') continue;
    const block = table.subarray(start, start + table.readUIntBE(start + skipped + 1, 3));
    blocks.add(start + block.length).add(start + paddedLength);
    if (block.length < first) continue;
    for (const { key, value } of recordsIn(block, first, type === 'i', idLength))
      if (typeof value === 'number') blocks.add(value);
      else if (value !== undefined) yield [key, value];
  }
}
