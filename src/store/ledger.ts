import { hash } from 'node:crypto';
import type { LedgerEvent } from '../core/event.js';
import type { StoredEntry } from '../core/store.js';
import { pooledRandom } from '../util/random.js';
import type { Keys } from './keys.js';

const SALT_BYTES = 16;
const TOMBSTONE = 'erased:';

/** What the chain holds of an event. */
export interface Body extends Omit<LedgerEvent, 'data'> {
  v: 1;
  /** The hash of the previous entry's body. */
  prev: string | null;
  /** On `store.pruned`: the last entry dropped. It is here because a payload can be erased. */
  prunedThrough?: number;
  /** The hash of the payload. */
  payload: string;
}

/** An event to append. Its details may be JSON text already. */
export type NewEvent = Omit<LedgerEvent, 'data'> & { data?: LedgerEvent['data'] | string };

export function hashOf(text: string): string {
  return hash('sha256', text);
}

/** Links events on to the ledger's head. A `store.pruned` event names the last entry dropped in `data.through`. */
export function chain(keys: Keys, head: Pick<StoredEntry, 'body'> | undefined, events: NewEvent[]): StoredEntry[] {
  let previous = head?.body;
  return events.map((event) => {
    const data = typeof event.data === 'object' ? JSON.stringify(event.data) : (event.data ?? '');
    const payload = `${pooledRandom(SALT_BYTES).toString('hex')}:${data}`;
    const through = event.type === 'store.pruned' && data ? JSON.parse(data).through : undefined;
    const body = JSON.stringify({
      v: 1,
      seq: event.seq,
      prev: previous === undefined ? null : hashOf(previous),
      at: event.at,
      type: event.type,
      actor: event.actor,
      actorKind: event.actorKind,
      auth: event.auth,
      policy: event.policy,
      namespace: event.namespace,
      tenant: event.tenant,
      principal: event.principal,
      subject: event.subject,
      sessionTag: event.sessionTag,
      prunedThrough: typeof through === 'number' ? through : undefined,
      payload: hashOf(payload),
    } satisfies Record<keyof Body, unknown>);
    previous = body;
    const mac = keys.mac('entry', body);
    return { seq: event.seq, subject: event.subject ?? null, session: event.sessionTag ?? null, body, mac, payload };
  });
}

/** The event, unless the entry was altered or moved. It has no `data` if its payload was erased or altered. */
export function readEntry(keys: Keys, stored: StoredEntry): LedgerEvent | undefined {
  const body = authenticBody(keys, stored);
  if (body?.seq !== stored.seq || !columnsMatch(body, stored)) return undefined;
  const { v, prev, prunedThrough, payload, ...event } = body;
  const json = payloadMatches(body, stored) && stored.payload.slice(SALT_BYTES * 2 + 1);
  return json ? Object.assign(event, { data: JSON.parse(json) }) : event;
}

/** What replaces an entry's payload to erase it. It takes the key to make, and fits no other entry. */
export function tombstone(keys: Keys, stored: Pick<StoredEntry, 'body'>): string {
  return TOMBSTONE + keys.mac('erased', stored.body);
}

// A damaged row may hold anything, whatever its type says, so the checks below assume nothing.

/** When an entry says that it was written, or 0. It is not authenticated, so it is only a hint. */
export function timeOf(entry: Pick<StoredEntry, 'body'> | undefined): number {
  return Number(/"at":(\d+)/.exec(String(entry?.body))?.[1] ?? 0);
}

export function authenticBody(keys: Keys, { seq, body, mac }: StoredEntry): Body | undefined {
  if (typeof body !== 'string' || typeof mac !== 'string') return undefined;
  return keys.vouchesFor(seq, 'entry', body, mac) ? JSON.parse(body) : undefined;
}

export function columnsMatch(body: Body, stored: StoredEntry): boolean {
  return (body.subject ?? null) === stored.subject && (body.sessionTag ?? null) === stored.session;
}

export function payloadMatches(body: Body, { payload }: StoredEntry): boolean {
  return typeof payload === 'string' && hashOf(payload) === body.payload;
}

export function isErased(keys: Keys, { seq, body, payload }: StoredEntry): boolean {
  if (typeof payload !== 'string' || !payload.startsWith(TOMBSTONE)) return false;
  return keys.vouchesFor(seq, 'erased', body, payload.slice(TOMBSTONE.length));
}
