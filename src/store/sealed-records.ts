import type { Kind, Records, RowIndex } from '../core/records.js';
import type { Row } from '../core/store.js';
import type { Keys } from './keys.js';

/** A seal is bound to its row's name, so that one record's bytes cannot pass for another's. */
export function nameOf({ kind, id }: Pick<Row, 'kind' | 'id'>): string {
  return `${kind}/${id}`;
}

export function sealRecord(keys: Keys, index: RowIndex, record: Records[Kind]): Row {
  return { ...index, sealed: keys.seal(JSON.stringify(record), nameOf(index)) };
}

/** The record in a row, unless its seal does not hold. */
export function unsealRecord<K extends Kind>(keys: Keys, row: Row): Records[K] | undefined {
  const text = keys.unseal(row.sealed, nameOf(row));
  return text === undefined ? undefined : JSON.parse(text);
}
