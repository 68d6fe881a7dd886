/** Reading many records or entries, in flat memory. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Actor, sees } from '../core/actor.js';
import type { LedgerEvent } from '../core/event.js';
import { isId, type Records, sessionTag } from '../core/records.js';
import type { RowQuery } from '../core/store.js';
import { PAGE_LENGTH } from '../protocol/pages.js';
import type { EventFilter, Page } from '../protocol/queue.js';
import { assertKeyIsCurrent } from '../store/keyring.js';
import { readEntry } from '../store/ledger.js';
import { entryPage, rowPage } from '../store/pages.js';
import { unsealRecord } from '../store/sealed-records.js';
import type { QueryContext } from './queries.js';

const PAGE = 500;

/** The readable records that a query selects and the actor may know of. Its `limit` only sizes the first read. */
export async function* each<K extends 'call' | 'grant' | 'pin'>(
  { store, keys, actor }: QueryContext,
  query: RowQuery & { kind: K },
): AsyncGenerator<Records[K]> {
  const limit = Math.min(query.limit ?? PAGE, PAGE);
  const namespace = query.namespace ?? actor.bound?.namespace;
  // SQLite reads block, and a server has others to answer.
  for (let page = { ...query, namespace, tenant: query.tenant ?? actor.bound?.tenant, limit }; ; await nextTurn()) {
    const { items: rows, more } = await rowPage(store, page);
    for (const row of rows) {
      const record = unsealRecord<K>(keys, row);
      if (!record) await assertKeyIsCurrent(store, keys);
      else if (sees(actor, record)) yield record;
    }
    if (!more) return;
    page = { ...page, [query.newestFirst ? 'before' : 'after']: rows.at(-1)?.position, limit: PAGE };
  }
}

/** An erased entry names no owner. It still names an agent's credential, whose waiting callers only that entry wakes. */
export function seesEntry(actor: Actor, event: LedgerEvent): boolean {
  const { owner, principal } = actor.bound ?? {};
  const isKnownByCredential = event.data === undefined && principal !== undefined;
  return sees(actor, { ...event, owner: isKnownByCredential ? owner : (event.data?.owner as string | undefined) });
}

/** One read of the ledger: the entries in it that verify and that the actor may see, and where it ended. */
export async function readEntries(
  { store, keys, hash, actor }: QueryContext,
  { session, ...query }: EventFilter,
): Promise<{ events: LedgerEvent[]; last: number | undefined; more: boolean }> {
  const { items, more } = await entryPage(store, { ...query, session: session && sessionTag(hash, session) });
  const events = items.flatMap((entry) => readEntry(keys, entry) ?? []).filter((event) => seesEntry(actor, event));
  return { events, last: items.at(-1)?.seq, more };
}

/** The entries that a filter selects. Its `limit` only sizes the first read. */
export async function* matchingEntries(context: QueryContext, filter: EventFilter): AsyncGenerator<LedgerEvent> {
  if (filter.subject !== undefined && !isId(filter.subject)) return;
  for (let page = { ...filter, limit: Math.min(filter.limit, PAGE) }; ; await nextTurn()) {
    const { events, last, more } = await readEntries(context, page);
    yield* events;
    if (!more) return;
    page = { ...page, [filter.newestFirst ? 'before' : 'after']: last, limit: PAGE };
  }
}

/** The first of these that fit a page, with the cursor of the last if any come after it. */
export async function pageOf<Source, Item>(
  sources: AsyncIterable<Source>,
  limit: number,
  { itemOf, cursorOf }: { itemOf(source: Source): Item | Promise<Item>; cursorOf(source: Source): number },
): Promise<Page<Item>> {
  const items: Item[] = [];
  let [length, next] = [0, undefined as number | undefined];
  for await (const source of sources) {
    if (items.length >= limit || length >= PAGE_LENGTH) return { items, next };
    items.push(await itemOf(source));
    length += JSON.stringify(items.at(-1)).length;
    next = cursorOf(source);
  }
  return { items };
}
