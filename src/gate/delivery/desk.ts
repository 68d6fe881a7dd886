import type { Actor } from '../../core/actor.js';
import type { Queue } from '../queue.js';
import type { Desk, Reviewer } from './channel.js';

const personOf = ({ name, auth, groups }: Reviewer): Actor => ({ name, kind: 'person', auth, groups });

export function deskOf(queue: Queue): Omit<Desk, 'giveUp'> {
  const get = async (id: string) => (await queue.ask('call', { id })) ?? undefined;
  return {
    get,
    approve: (answer, by) => queue.send('approve', answer, personOf(by)),
    deny: (answer, by) => queue.send('deny', answer, personOf(by)),
    async stop(id, by) {
      const call = await get(id);
      if (call?.session === undefined) return;
      await queue.send('stop', { namespace: call.namespace, session: call.session }, personOf(by));
    },
  };
}
