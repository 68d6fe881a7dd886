import { HoldpointError } from '../core/errors.js';
import { UNINDEXED } from '../core/records.js';
import type { Reader, Row, Store } from '../core/store.js';
import { type Keys, sealedWith } from './keys.js';

export const KEYRING = { kind: 'keyring', id: 'keyring' };
const BOUND = 'keyring';

export interface KeySource {
  /** Where the key comes from, for messages. */
  name: string;
  /** Throws `missing_key` if there is none. Only for a new store may it make one. */
  keys(storeIsNew: boolean): Keys;
}

/** The store's keys, checked against its keyring. A new store is bound to the key that first opens it. */
export async function unlock(store: Store, storeName: string, source: KeySource): Promise<Keys> {
  const { sealed } = (await keyringRow(store)) ?? (await createKeyring(store, storeName, source));
  const keys = source.keys(false);
  const plain = keys.unseal(sealed, BOUND);
  if (plain === undefined) {
    const expected = sealedWith(sealed);
    if (expected === undefined || expected === keys.id) throw damaged(storeName);
    throw new HoldpointError(
      'wrong_key',
      `${source.name} is not the key of ${storeName}: its id is ${keys.id}, and the store's is ${expected}. Use that key. If "rotate-key" was interrupted, it is the new one: run that again.`,
    );
  }
  return keys.withKeyring(JSON.parse(plain));
}

/** Throws if the store has moved on to another key since it was opened with these. */
export async function assertKeyIsCurrent(reader: Reader, keys: Keys): Promise<void> {
  const row = await keyringRow(reader);
  const current = row && sealedWith(row.sealed);
  if (current === undefined || current === keys.id) return;
  throw new HoldpointError(
    'wrong_key',
    `The store's key has been rotated. Restart with the key whose id is ${current}.`,
  );
}

export function sealKeyring(keys: Keys, keyring = keys.keyring): Row {
  return { ...KEYRING, ...UNINDEXED, sealed: keys.seal(JSON.stringify(keyring), BOUND) };
}

async function keyringRow(reader: Reader): Promise<Row | undefined> {
  return (await reader.rows(KEYRING))[0];
}

async function createKeyring(store: Store, storeName: string, source: KeySource): Promise<Row> {
  let row!: Row;
  await store.transact(async (transaction) => {
    const madeMeanwhile = await keyringRow(transaction);
    if (madeMeanwhile) {
      row = madeMeanwhile;
      return {};
    }
    // Or deleting one row would let any key adopt the store.
    if (transaction.head) throw damaged(storeName);
    row = sealKeyring(source.keys(true));
    return { put: [row] };
  });
  return row;
}

function damaged(storeName: string): HoldpointError {
  return new HoldpointError(
    'store_corrupt',
    `The keyring in ${storeName} is missing or damaged, so the key cannot be checked. Restore the store from a backup.`,
  );
}
