import { openPolicy } from '../../policy/open.js';
import { openStore } from '../../store/open.js';
import type { Judging, QueueOptions } from '../open-queue.js';
import { LocalQueue } from './local-queue.js';

export async function openLocalQueue(location: QueueOptions['store'], judging?: Judging): Promise<LocalQueue> {
  const opened = await openStore(location);
  try {
    return new LocalQueue(opened, judging && (await openPolicy(judging.source, { protect: opened.files })));
  } catch (error) {
    await opened.store.close();
    throw error;
  }
}
