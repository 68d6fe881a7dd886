import type { Row, RowQuery } from '../core/store.js';

/** Whether a row meets every condition of a query. Order and `limit` are the caller's concern. */
export function matches(row: Omit<Row, 'sealed'>, query: RowQuery): boolean {
  return (
    row.kind === query.kind &&
    (query.id === undefined || row.id === query.id) &&
    (query.idPrefix === undefined || row.id.startsWith(query.idPrefix)) &&
    (query.namespace === undefined || row.namespace === query.namespace) &&
    (query.tenant === undefined || row.tenant === query.tenant) &&
    (query.session === undefined || row.session === query.session) &&
    (query.status === undefined || (row.status !== null && query.status.includes(row.status))) &&
    (query.digest === undefined || row.digest === query.digest) &&
    (query.dueBy === undefined || (row.due !== null && row.due <= query.dueBy)) &&
    (query.dueAfter === undefined || (row.due !== null && row.due > query.dueAfter)) &&
    (query.after === undefined || row.position > query.after) &&
    (query.before === undefined || row.position < query.before)
  );
}
