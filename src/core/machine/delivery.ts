// What delivery keeps in the store. None of it is a ledger entry, and none of it authorises a call.
import { type Cursor, type Posting, retryAt, type Sent, type Setback, troubleAfter } from '../delivery.js';
import type { Instant } from '../duration.js';
import type { Json } from '../json.js';
import { derivedId, type Hash, type Kind, type Records } from '../records.js';
import type { Draft } from './draft.js';
import { find, type Step } from './lookup.js';

/** One destination's share of the ledger. */
export interface Beat {
  cursor: string;
  destination: string;
  /** Absent for all of them. */
  namespace?: string;
}

/** An entry about a request. */
export interface News {
  seq: number;
  call: string;
  namespace: string;
  asked: boolean;
}

/** What became of a posting that was taken. With neither `due` nor `setback`, nothing more is to be done for it. */
export type Handled = { sent?: Sent; due?: Instant } | { setback: Setback };

const CANDIDATES = 20;

/** One that was altered counts as lost, so that it is replaced and delivery goes on. */
function* kept<K extends Kind>(kind: K, id: string): Step<Records[K] | undefined> {
  return (yield* find({ kind, id }))[0];
}

export function postingId(hash: Hash, destination: string, call: string): string {
  return derivedId(hash, 'posting', destination, call);
}

/** A new destination begins at the ledger's head. */
export function* cursorOf(draft: Draft, { cursor: id }: Beat): Step<Cursor> {
  return (yield* kept('cursor', id)) ?? draft.put('cursor', { id, seq: draft.nextSeq() - 1 });
}

function* stir(draft: Draft, { destination }: Beat, { seq, call, namespace, asked }: News): Step<void> {
  const id = postingId(draft.hash, destination, call);
  const posting = yield* kept('posting', id);
  if (posting?.holder) draft.put('posting', { ...posting, stirred: true });
  else if (posting) draft.put('posting', { ...posting, owed: true, due: draft.now });
  else if (asked) draft.put('posting', { id, destination, call, namespace, position: seq, owed: true, due: draft.now });
}

/** Takes on the requests that were already waiting, if the destination is new. */
export function* beginPostings(draft: Draft, beat: Beat): Step<void> {
  if (yield* kept('cursor', beat.cursor)) return;
  yield* cursorOf(draft, beat);
  const waiting = yield* find({ kind: 'call', namespace: beat.namespace, status: ['pending'] });
  for (const { id, position, namespace } of waiting) {
    yield* stir(draft, beat, { seq: position, call: id, namespace, asked: true });
  }
}

/** Turns entries into work and moves the cursor past them, together. */
export function* noteNews(draft: Draft, beat: Beat, news: News[], through: number): Step<void> {
  const cursor = yield* cursorOf(draft, beat);
  for (const item of news) if (item.seq > cursor.seq) yield* stir(draft, beat, item);
  draft.put('cursor', { ...cursor, seq: Math.max(cursor.seq, through) });
}

/** Leases the oldest posting that is due. If its holder dies it falls due again. */
export function* takePosting(draft: Draft, beat: Beat, holder: string, lease: number): Step<Posting | undefined> {
  const { destination: digest, namespace } = beat;
  if (draft.now < ((yield* cursorOf(draft, beat)).pausedUntil ?? 0)) return undefined;
  const found = yield* find({ kind: 'posting', digest, namespace, dueBy: draft.now, limit: CANDIDATES });
  const posting = found.find(({ destination, due }) => destination === digest && due <= draft.now);
  return posting && draft.put('posting', { ...posting, holder, stirred: false, due: draft.now + lease });
}

export function* settlePosting(draft: Draft, beat: Beat, taken: Posting, handled: Handled): Step<Posting | undefined> {
  const held = yield* kept('posting', taken.id);
  if (!held || held.holder !== taken.holder) return undefined;
  const posting = { ...held, holder: undefined };
  if ('setback' in handled) {
    const { retryAfter } = handled.setback;
    const trouble = troubleAfter(posting.trouble, handled.setback, draft.now);
    const due = trouble && retryAfter === undefined ? retryAt(trouble) : draft.now + (retryAfter ?? 0);
    if (retryAfter) draft.put('cursor', { ...(yield* cursorOf(draft, beat)), pausedUntil: due });
    return draft.put('posting', { ...posting, trouble, due, owed: !trouble?.failed });
  }
  const due = posting.stirred ? draft.now : handled.due;
  if (due === undefined) return void draft.remove('posting', posting.id);
  return draft.put('posting', { ...posting, sent: handled.sent, trouble: undefined, due, owed: due <= draft.now });
}

/** Takes or renews a lease, and says whether the holder has it. */
export function* takeLease(draft: Draft, id: string, holder: string, duration: number): Step<boolean> {
  const lease = yield* kept('lease', id);
  if (lease && lease.holder !== holder && draft.now < lease.until) return false;
  draft.put('lease', { id, holder, until: draft.now + duration });
  return true;
}

export function* releaseLease(draft: Draft, id: string, holder: string): Step<void> {
  if ((yield* kept('lease', id))?.holder === holder) draft.remove('lease', id);
}

/** Moves the cursor past the events that were sent, and notes what stopped the next. */
export function* noteSent(draft: Draft, beat: Beat, through: number, setback?: Setback): Step<Cursor> {
  const cursor = yield* cursorOf(draft, beat);
  if (through < cursor.seq) return cursor;
  const trouble = setback && troubleAfter(through > cursor.seq ? undefined : cursor.trouble, setback, draft.now);
  const pausedUntil = setback?.retryAfter ? draft.now + setback.retryAfter : undefined;
  return draft.put('cursor', { id: cursor.id, seq: through, trouble, pausedUntil });
}

/** Gives what a voucher stands for, once. It is kept as a receipt, which the sweep removes when it is out of date. */
export function* redeemVoucher(draft: Draft, id: string): Step<Json | undefined> {
  const voucher = yield* kept('receipt', id);
  if (voucher) draft.remove('receipt', id);
  return voucher && draft.now < voucher.until ? voucher.reply : undefined;
}
