import type { Changes, Row } from '../../core/store.js';
import type { Connection } from './connection.js';
import { ENTRY_COLUMNS, ROW_COLUMNS } from './queries.js';

const UPDATE_ROW = `UPDATE records INDEXED BY records_by_id SET status = ?, digest = ?, due = ?, sealed = ?
  WHERE kind = ? AND id = ? AND position = ? AND namespace IS ? AND tenant IS ? AND session IS ?`;
const REPLACE_ROW = `INSERT OR REPLACE INTO records (${ROW_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;
const APPEND_ENTRY = `INSERT INTO ledger (${ENTRY_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)`;

/** Writes changes in the open transaction. */
export function write(connection: Connection, changes: Changes): void {
  for (const row of changes.put ?? []) put(connection, row);
  for (const { kind, id } of changes.remove ?? []) {
    connection.statement('DELETE FROM records WHERE kind = ? AND id = ?').run(kind, id);
  }
  for (const { seq, subject, session, body, mac, payload } of changes.append ?? []) {
    connection.statement(APPEND_ENTRY).run(seq, subject, session, body, mac, payload);
  }
  for (const { seq, payload } of changes.erase ?? []) {
    connection.statement('UPDATE ledger SET payload = ? WHERE seq = ?').run(payload, seq);
  }
  if (changes.dropEntriesThrough !== undefined) {
    connection.statement('DELETE FROM ledger WHERE seq <= ?').run(changes.dropEntriesThrough);
  }
}

function put(connection: Connection, row: Row): void {
  const { kind, id, position, namespace, tenant, session, status, digest, due, sealed } = row;
  // SQLite rewrites each index on a column that is set, changed or not. So first try setting only those that do change.
  const updated = connection
    .statement(UPDATE_ROW)
    .run(status, digest, due, sealed, kind, id, position, namespace, tenant, session);
  if (updated.changes > 0) return;
  connection.statement(REPLACE_ROW).run(kind, id, position, namespace, tenant, session, status, digest, due, sealed);
}
