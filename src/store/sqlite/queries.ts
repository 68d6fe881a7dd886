import type { EntryQuery, RowQuery } from '../../core/store.js';

/** SQL whose text depends only on a query's shape, and the values to bind. */
export interface Sql {
  text: string;
  values: unknown[];
}

type Conditions<Query> = [field: keyof Query, condition: string][];

export const ROW_COLUMNS = 'kind, id, position, namespace, tenant, session, status, digest, due, sealed';
export const ENTRY_COLUMNS = 'seq, subject, session, body, mac, payload';
/** Given a bare `?` here, SQLite compiles the statement again for every value. */
const LIMIT = 'LIMIT CAST(? AS INTEGER)';

/** By far the commonest query. */
const ONE_ROW = `SELECT ${ROW_COLUMNS} FROM records INDEXED BY records_by_id WHERE kind = ? AND id = ?`;

const ROW_CONDITIONS: Conditions<RowQuery> = [
  ['kind', 'kind = ?'],
  ['id', 'id = ?'],
  ['idPrefix', 'id >= ?'],
  // No UTF-8 text holds this byte, so it sorts after whatever follows the prefix.
  ['idPrefix', "id < ? || x'ff'"],
  ['namespace', 'namespace = ?'],
  ['tenant', 'tenant = ?'],
  ['session', 'session = ?'],
  ['digest', 'digest = ?'],
  ['dueBy', 'due <= ?'],
  ['dueAfter', 'due > ?'],
  ['after', 'position > ?'],
  ['before', 'position < ?'],
];

const ENTRY_CONDITIONS: Conditions<EntryQuery> = [
  ['after', 'seq > ?'],
  ['before', 'seq < ?'],
  ['subject', 'subject = ?'],
  ['session', 'session = ?'],
];

export function selectRows(query: RowQuery): Sql {
  if (query.id !== undefined && Object.keys(query).length === 2)
    return { text: ONE_ROW, values: [query.kind, query.id] };
  const { text, values } = fromRecords('rowid AS found, position AS first, id AS second', query);
  const direction = query.newestFirst ? 'DESC' : 'ASC';
  const chosen = `${text} ORDER BY first ${direction}, second ${direction} ${LIMIT}`;
  // Rows are chosen without their seals, so a large one costs only the query that returns it. CROSS JOIN keeps the order.
  return {
    text: `SELECT ${ROW_COLUMNS} FROM (${chosen}) CROSS JOIN records AS whole ON whole.rowid = found`,
    values: [...values, query.limit ?? -1],
  };
}

export function countRows(query: RowQuery): Sql {
  const { text, values } = fromRecords('1', query);
  return { text: `SELECT count(*) AS value FROM (${text} ${LIMIT})`, values: [...values, query.limit ?? -1] };
}

export function selectEntries(query: EntryQuery): Sql {
  const { text, values } = where(ENTRY_CONDITIONS, query);
  // A subject has few entries, where a session may have most of them.
  const index = query.subject === undefined ? '' : 'INDEXED BY ledger_by_subject';
  const direction = query.newestFirst ? 'DESC' : 'ASC';
  return {
    text: `SELECT ${ENTRY_COLUMNS} FROM ledger ${index} WHERE ${text} ORDER BY seq ${direction} ${LIMIT}`,
    values: [...values, query.limit],
  };
}

export function selectLastSeq(subject: string | undefined): Sql {
  const { text, values } = where<EntryQuery>(ENTRY_CONDITIONS, { subject, limit: 1 });
  return { text: `SELECT coalesce(max(seq), 0) AS value FROM ledger WHERE ${text}`, values };
}

/** One SELECT for each status: each is in order in the index, so SQLite merges them and stops at the limit. */
function fromRecords(columns: string, query: RowQuery): Sql {
  const { text, values } = where(ROW_CONDITIONS, query);
  const select = `SELECT ${columns} FROM records INDEXED BY ${indexFor(query)} WHERE ${text}`;
  if (query.status === undefined) return { text: select, values };
  const statuses = query.status.length === 0 ? [null] : [...new Set(query.status)];
  return {
    text: statuses.map(() => `${select} AND status = ?`).join(' UNION ALL '),
    values: statuses.flatMap((status) => [...values, status]),
  };
}

/** The narrowest index. It is named, so that a plan never depends on the planner's guess at the data. */
function indexFor(query: RowQuery): string {
  if (query.id !== undefined || query.idPrefix) return 'records_by_id';
  if (query.digest !== undefined) return 'records_by_digest';
  if (query.session !== undefined) return query.status ? 'records_by_session_status' : 'records_by_session';
  if (query.dueBy !== undefined) return 'records_by_due';
  if (query.status) return 'records_by_status';
  return query.dueAfter === undefined ? 'records_by_position' : 'records_by_due';
}

function where<Query>(conditions: Conditions<Query>, query: Query): Sql {
  const given = conditions.filter(([field]) => query[field] !== undefined);
  return {
    text: given.map(([, condition]) => condition).join(' AND ') || 'TRUE',
    values: given.map(([field]) => query[field]),
  };
}
