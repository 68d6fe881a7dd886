import { isOverdue } from '../call.js';
import { isActive } from '../coverage.js';
import type { Kind, Records } from '../records.js';
import type { RowQuery } from '../store.js';
import { tokenStatus } from '../token.js';
import { current } from './calls.js';
import type { Draft } from './draft.js';
import { find, type Step } from './lookup.js';

const PAGE = 100;

function* all<K extends Extract<Kind, 'call' | 'grant' | 'token'>>(query: RowQuery & { kind: K }): Step<Records[K][]> {
  const found: Records[K][] = [];
  for (;;) {
    const after = found.at(-1)?.position ?? 0;
    const page = (yield* find({ ...query, after, limit: PAGE })).filter(({ position }) => position > after);
    if (page.length === 0) return found;
    found.push(...page);
  }
}

/** Records the end of each approval, grant and token that lies ahead. It would be good again when its time came. */
export function* endWhatLiesAhead(draft: Draft): Step<void> {
  const { now } = draft;
  for (const call of yield* all({ kind: 'call', status: ['approved'], dueAfter: now })) {
    if (isOverdue(call, now)) yield* current(draft, call);
  }
  for (const grant of yield* all({ kind: 'grant', status: ['active'] })) {
    if (!grant.ended && !isActive(grant, now)) draft.put('grant', { ...grant, ended: 'lapsed' });
  }
  for (const token of yield* all({ kind: 'token', dueAfter: now })) {
    if (tokenStatus(token, now) === 'expired') draft.put('token', { ...token, expiresAt: now });
  }
}
