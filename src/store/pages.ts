import { setImmediate as nextTurn } from 'node:timers/promises';
import type { EntryQuery, Reader, Row, StoredEntry } from '../core/store.js';

/** Small, because one payload or seal can hold megabytes. */
const PAGE = 64;

/** The ledger in order, in flat memory. */
export async function* entryPages(
  reader: Pick<Reader, 'entries'>,
  query: Pick<EntryQuery, 'after' | 'before' | 'subject' | 'session'> = {},
): AsyncGenerator<StoredEntry[]> {
  for (let { after } = query; ; await nextTurn()) {
    const page = await reader.entries({ ...query, after, limit: PAGE });
    const last = page.at(-1)?.seq;
    if (last === undefined) return;
    yield page;
    // Past 2^53 a number is rounded, and paging from it could go round for ever.
    if (page.length < PAGE || last > Number.MAX_SAFE_INTEGER || last === after) return;
    after = last;
  }
}

/** Prefixes that between them cover every id of a kind, each with about a page of rows at most. */
export async function* idPrefixes(reader: Reader, kind: string, prefix = ''): AsyncGenerator<string | undefined> {
  const count = await reader.count({ kind, idPrefix: prefix || undefined, limit: PAGE + 1 });
  if (count > PAGE) for (const digit of '0123456789abcdef') yield* idPrefixes(reader, kind, prefix + digit);
  else if (count > 0) yield prefix || undefined;
}

/** Every row of a kind, in flat memory and no particular order. */
export async function* rowPages(reader: Reader, kind: string): AsyncGenerator<Row[]> {
  for await (const idPrefix of idPrefixes(reader, kind)) yield await reader.rows({ kind, idPrefix });
}
