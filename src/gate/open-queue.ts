import type { PolicyDocument } from '../policy/document.js';
import { serverUrlIn } from '../store/location.js';
import type { GateOptions } from './gate-types.js';
import type { Queue } from './queue.js';

export type QueueOptions = Pick<GateOptions, 'store' | 'token'>;

/** Only a queue that starts calls needs a policy. An absent `source` is the user's default one. */
export interface Judging {
  source: string | PolicyDocument | undefined;
}

/** A server judges by its own policy, so reaching one loads neither a policy nor a database. */
export async function openQueue({ store, token }: QueueOptions, judging?: Judging): Promise<Queue> {
  const url = serverUrlIn(store);
  if (url !== undefined) return (await import('./remote/remote-queue.js')).RemoteQueue.open(url, token);
  return (await import('./local/open.js')).openLocalQueue(store, judging);
}
