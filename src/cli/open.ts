import { localReviewer } from '../channels/terminal/reviewer.js';
import type { Actor } from '../core/actor.js';
import { HoldpointError } from '../core/errors.js';
import type { ReadingQueue } from '../engine/reading-queue.js';
import type { Queue } from '../protocol/queue.js';
import { serverUrlIn } from '../store/location.js';
import type { SharedOptions } from './options.js';
import { printError } from './output.js';

/** Runs `work` on the queue and closes it. No policy is loaded, so a broken one cannot keep a reviewer out. */
export async function withQueue<Result>(
  { store, as }: SharedOptions,
  work: (queue: Queue) => Promise<Result>,
): Promise<Result> {
  if (as !== undefined && serverUrlIn(store)) printError('--as is ignored: on a server, the token says who answers.');
  const { openQueue } = await import('../gate/open-queue.js');
  const queue = await openQueue({ store });
  try {
    return await work(queue);
  } finally {
    await queue.close();
  }
}

/** As `withQueue`, for work that only reads. The store may then be on a read-only mount. */
export function withQueueToRead<Result>(
  options: SharedOptions,
  work: (queue: Queue) => Promise<Result>,
): Promise<Result> {
  return serverUrlIn(options.store) ? withQueue(options, work) : withStoreToRead(options.store, work);
}

/** The same, for work that needs the store itself and not a server. */
export async function withStoreToRead<Result>(
  store: string | undefined,
  work: (queue: ReadingQueue) => Promise<Result>,
  { mustExist = false } = {},
): Promise<Result> {
  const queue = await (await import('../engine/reading-queue.js')).ReadingQueue.open(store, mustExist);
  return work(queue).finally(() => queue.close());
}

export function actorOf(options: SharedOptions): Actor {
  return { ...localReviewer(options.as), kind: 'person' };
}

/** The one id that begins with what was typed. */
export async function fullId(queue: Queue, kind: 'call' | 'grant', typed: string, { namespace }: SharedOptions) {
  const prefix = typed.trim().toLowerCase();
  if (prefix === '') throw new HoldpointError('misuse', `The ${kind}'s id cannot be empty.`);
  const [id, ...others] = await queue.ask('idsStartingWith', { kind, prefix, namespace: namespace ?? '*' });
  if (id === undefined) {
    const place = namespace === undefined ? '' : ` in the namespace "${namespace}"`;
    throw new HoldpointError('not_found', `No ${kind} was found${place} whose id begins with "${prefix}".`);
  }
  if (others.length === 0) return id;
  throw new HoldpointError(
    'ambiguous_id',
    `"${prefix}" is ambiguous: it begins ${[id, ...others].join(', ')}. Type more of the id.`,
  );
}
