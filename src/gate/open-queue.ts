import type { TransportFor } from '../client/http/connection.js';
import { secretFromEnvironment } from '../config/secrets.js';
import type { PolicySource } from '../engine/open.js';
import type { Queue } from '../protocol/queue.js';
import { serverUrlIn } from '../store/location.js';
import { emitProcessWarning } from '../util/runtime.js';
import type { GateOptions } from './options.js';

export type QueueOptions = Pick<GateOptions, 'store' | 'token' | 'fetch'>;

async function transportWith(fetch: QueueOptions['fetch']): Promise<TransportFor> {
  if (typeof fetch === 'function') {
    const { fetchTransport } = await import('../client/http/fetch-transport.js');
    return () => fetchTransport(fetch);
  }
  // Not an error, since a released program may have anything under this name.
  if (fetch) emitProcessWarning('`fetch` is not a function, so it is not used.', 'HoldpointWarning');
  return (await import('../client/http/node-transport.js')).nodeTransport;
}

/** A server judges by its own policy, so reaching one loads neither a policy nor a database. */
export async function openQueue({ store, token, fetch }: QueueOptions, judging?: PolicySource): Promise<Queue> {
  const url = serverUrlIn(store);
  if (url === undefined) return (await import('../engine/open.js')).openLocalQueue(store, judging);
  const { RemoteQueue } = await import('../client/http/remote-queue.js');
  return RemoteQueue.open(url, token ?? secretFromEnvironment('HOLDPOINT_TOKEN'), await transportWith(fetch));
}
