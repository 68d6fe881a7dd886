import { HoldpointError } from '../core/errors.js';
import { KINDS } from '../core/records.js';
import type { Changes, Store } from '../core/store.js';
import { KEYRING } from './keyring.js';
import { entryPages, rowPages } from './pages.js';

export interface Copied {
  records: number;
  entries: number;
}

/** Copies a store, byte for byte, into an empty one. Nothing can write to the source meanwhile. */
export async function copyStore(source: Store, target: Store, onProgress?: (count: number) => void): Promise<Copied> {
  const copied = { records: 0, entries: 0 };
  const write = async (changes: Changes) => {
    await target.transact(async () => changes);
    copied.records += changes.put?.length ?? 0;
    copied.entries += changes.append?.length ?? 0;
    onProgress?.((changes.put ?? changes.append ?? []).length);
  };

  await source.transact(async (frozen) => {
    const [unspent] = await frozen.rows({
      kind: 'call',
      status: ['approved', 'running'],
      dueAfter: frozen.now,
      limit: 1,
    });
    if (unspent) {
      throw new HoldpointError(
        'store_locked',
        `Call ${unspent.id} is ${unspent.status}, and with two stores it could run twice. Let it end, or stop its session, and copy again.`,
      );
    }
    await target.transact(async ({ head }) => {
      if (head)
        throw new HoldpointError('invalid_config', 'The target store is not empty. Name a new database or schema.');
      return { remove: [KEYRING] };
    });
    for await (const append of entryPages(frozen)) await write({ append });
    // The keyring goes last, because a store that has entries and no keyring cannot be opened.
    for (const kind of [...KINDS, KEYRING.kind]) for await (const put of rowPages(frozen, kind)) await write({ put });
    return {};
  });
  return copied;
}
