import { Recent } from '../core/recent.js';
import type { Kind, Records, RowIndex } from '../core/records.js';
import type { Row } from '../core/store.js';
import type { Keys } from './keys.js';

const LARGEST_REMEMBERED = 8192;

/** Records are never changed in place, so bytes that this process has seen need not be opened again. */
const recent = new WeakMap<Keys, Recent<{ sealed: Uint8Array; record: unknown }>>();

function recentOf(keys: Keys) {
  const records = recent.get(keys) ?? new Recent(256);
  recent.set(keys, records);
  return records;
}

/** A seal is bound to its row's name, so that one record's bytes cannot pass for another's. */
export function nameOf({ kind, id }: Pick<Row, 'kind' | 'id'>): string {
  return `${kind}/${id}`;
}

export function sealRecord(keys: Keys, index: RowIndex, record: Records[Kind]): Row {
  const row = { ...index, sealed: keys.seal(JSON.stringify(record), nameOf(index)) };
  if (row.sealed.length <= LARGEST_REMEMBERED) recentOf(keys).set(nameOf(row), { sealed: row.sealed, record });
  return row;
}

/** The record in a row, unless its seal does not hold. */
export function unsealRecord<K extends Kind>(keys: Keys, row: Row): Records[K] | undefined {
  const known = recentOf(keys).get(nameOf(row));
  if (known && Buffer.compare(known.sealed, row.sealed) === 0) return known.record as Records[K];
  const text = keys.unseal(row.sealed, nameOf(row));
  if (text === undefined) return undefined;
  const record = JSON.parse(text);
  if (text.length <= LARGEST_REMEMBERED) recentOf(keys).set(nameOf(row), { sealed: row.sealed, record });
  return record;
}
