import { HoldpointError } from '../../core/errors.js';
import type { LedgerEvent } from '../../core/event.js';
import type { Json } from '../../core/json.js';
import type { Store } from '../../core/store.js';
import type { Keys } from '../keys.js';
import { hashOf, readEntry } from '../ledger.js';
import { entryPages } from '../pages.js';
import { type Signed, signed } from './signed.js';

const ANSWERS: Partial<Record<LedgerEvent['type'], string>> = {
  'answer.counted': 'approve',
  'answer.edited': 'edit',
  'answer.refused': 'refused',
  'call.approved': 'approve',
  'call.denied': 'deny',
};

function answerIn({ type, at, actor, actorKind, auth, data = {} }: LedgerEvent) {
  const answer = data.resolved ? 'resolve' : ANSWERS[type];
  // A no that is only being repeated was given on another call.
  if (!answer || data.repeats) return [];
  const { digest, scope, covers, grants, feedback, editedArgs } = data;
  const reason = type === 'answer.refused' ? data.reason : undefined;
  return { answer, by: actor, kind: actorKind, auth, at, digest, scope, covers, grants, feedback, editedArgs, reason };
}

/** What was asked, who answered and what ran, from one call's entries, signed. Arguments are masked. */
export async function makeCallReceipt(store: Store, keys: Keys, id: string): Promise<Signed<{ type: 'receipt' }>> {
  const events: LedgerEvent[] = [];
  const entries: { seq: number; hash: string }[] = [];
  for await (const page of entryPages(store, { subject: id })) {
    for (const stored of page) {
      const event = readEntry(keys, stored);
      if (!event?.data) {
        throw new HoldpointError(
          'tampered',
          `Entry ${stored.seq} was altered or erased, so call ${id} has no receipt.`,
        );
      }
      events.push(event);
      entries.push({ seq: stored.seq, hash: hashOf(stored.body) });
    }
  }
  const [first] = events;
  if (first?.data?.args === undefined) {
    throw new HoldpointError('not_found', `The ledger no longer has the first entry of call ${id}.`);
  }
  const { tool, args, digest, cwd, session, owner, agent, verdict, rule, reason } = first.data;
  const started = events.find(({ type }) => type === 'call.running' || type === 'call.handed_off');
  const finalArgs: Json = events.findLast(({ type }) => type === 'answer.edited')?.data?.editedArgs ?? args;
  const { basis, grants, digest: finalDigest = digest } = started?.data ?? {};
  const last = events.findLast(
    ({ type }) => type.startsWith('call.') && !['call.stale', 'call.aborting'].includes(type),
  );
  return signed(keys, {
    type: 'receipt',
    at: await store.now(),
    call: id,
    namespace: first.namespace,
    tenant: first.tenant,
    asked: {
      at: first.at,
      tool,
      args,
      digest,
      cwd,
      session,
      owner,
      agent,
      verdict,
      rule,
      reason,
      policy: first.policy,
    },
    answers: events.flatMap(answerIn),
    ran: started
      ? { at: started.at, args: finalArgs, digest: finalDigest, basis, grants, policy: started.policy }
      : null,
    status: last?.type.slice('call.'.length),
    entries,
  });
}
