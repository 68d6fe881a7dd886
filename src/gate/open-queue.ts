import type { Store } from '../core/store.js';
import type { PolicyDocument } from '../policy/document.js';
import { openPolicy } from '../policy/open.js';
import { openStore } from '../store/open.js';
import { LocalQueue } from './local/local-queue.js';
import type { Queue } from './queue.js';

export interface QueueOptions {
  /** A SQLite path, `':memory:'` or a store object. Default: `HOLDPOINT_STORE`, else the user's state directory. */
  store?: string | Store;
  token?: string;
}

/** Only a queue that starts calls needs a policy. An absent `source` is the user's default one. */
export interface Judging {
  source: string | PolicyDocument | undefined;
}

export async function openLocalQueue(location: QueueOptions['store'], judging?: Judging): Promise<LocalQueue> {
  const opened = await openStore(location);
  try {
    return new LocalQueue(opened, judging && (await openPolicy(judging.source, { protect: opened.files })));
  } catch (error) {
    await opened.store.close();
    throw error;
  }
}

export function openQueue({ store }: QueueOptions, judging?: Judging): Promise<Queue> {
  return openLocalQueue(store, judging);
}
