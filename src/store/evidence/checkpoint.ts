import { HoldpointError } from '../../core/errors.js';
import type { Store } from '../../core/store.js';
import type { Keys } from '../keys.js';
import { authenticBody, hashOf } from '../ledger.js';
import type { LedgerProblem } from '../verify.js';
import { isSigned, publicKeyOf, type Signed, signatureHolds, signed } from './signed.js';

export interface Checkpoint {
  type: 'checkpoint';
  at: number;
  /** The ledger's last entry, and the hash of its body. */
  seq: number;
  hash: string;
}

/** Signs the ledger's head. Kept elsewhere, it shows a later cut or rollback. */
export async function makeCheckpoint(store: Store, keys: Keys): Promise<Signed<Checkpoint>> {
  const [head] = await store.entries({ newestFirst: true, limit: 1 });
  if (!head) throw new HoldpointError('not_found', 'The ledger is empty, so there is nothing to sign.');
  if (authenticBody(keys, head)?.seq !== head.seq) {
    throw new HoldpointError(
      'tampered',
      `Entry ${head.seq} was altered, so it was not signed. Run: holdpoint audit verify`,
    );
  }
  return signed(keys, { type: 'checkpoint', at: await store.now(), seq: head.seq, hash: hashOf(head.body) });
}

/** The checkpoint in a document, if this store's key or an earlier one signed it. */
export function readCheckpoint(document: unknown, keys: Keys): Checkpoint | undefined {
  if (!isSigned(document) || document.statement.type !== 'checkpoint') return undefined;
  const signer = keys.named(document.statement.key);
  return signer && signatureHolds(document, publicKeyOf(signer)) ? (document.statement as never) : undefined;
}

/** How the ledger differs from what it was at a checkpoint, if it does. */
export async function problemSince(
  store: Store,
  keys: Keys,
  { seq, hash }: Checkpoint,
): Promise<LedgerProblem | undefined> {
  const [entry] = await store.entries({ after: seq - 1, limit: 1 });
  if (!entry) {
    const last = await store.lastSeq();
    const problem = `is missing, as is all up to the checkpoint's ${seq}: the tail was cut, or the store was rolled back`;
    return { seq: last + 1, problem };
  }
  if (entry.seq > seq + 1)
    return { seq, problem: 'is gone, so the checkpoint cannot be compared. After pruning, use a newer one' };
  const found = entry.seq === seq ? hashOf(String(entry.body)) : authenticBody(keys, entry)?.prev;
  if (found === hash) return undefined;
  return { seq, problem: 'is not the entry that the checkpoint signed: the store was rolled back or replaced' };
}
