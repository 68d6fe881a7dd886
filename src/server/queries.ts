import { z } from 'zod';
import { STATUSES } from '../core/call.js';
import { ROLES } from '../core/token.js';
import { MAX_PAGE } from '../protocol/pages.js';
import type { Queries, QueryName } from '../protocol/queue.js';
import type { Access } from './commands.js';
import { duration, id, name, seq, timeZone } from './fields.js';
import { callView, grantView, ledgerEvent, listOf, progress, stuckSession, turnInfo } from './replies.js';
import { AGENTS, READERS } from './roles.js';

const status = z.enum(STATUSES);
const limit = z.int().min(0).max(MAX_PAGE).default(MAX_PAGE);
const newestFirst = z.boolean().optional();

const callFilter = z.strictObject({
  namespace: name.optional(),
  tenant: name.optional(),
  session: name.optional(),
  turn: id.optional(),
  callId: name.optional(),
  status: z.union([status, z.array(status).max(100)]).optional(),
  after: id.optional(),
  limit,
  newestFirst,
});

const entryFilter = z.strictObject({
  after: seq.optional(),
  before: seq.optional(),
  subject: id.optional(),
  session: name.optional(),
  newestFirst,
  limit,
});

const paging = { cursor: seq.optional().describe('The `next` of the page before.') };
const pageOf = (item: z.ZodType) => listOf(item).extend({ next: z.int().optional() });

/** Every question. Each is answered from only what the caller's token is bound to. */
export const QUERIES: { [Name in QueryName]: Access<Queries[Name][0]> | 'never over HTTP' } = {
  calls: {
    summary: 'List calls, masked',
    returns: z.array(callView),
    roles: ROLES,
    input: callFilter,
  },
  callPage: {
    summary: 'A page of calls, masked, and bounded in bytes',
    returns: pageOf(callView),
    roles: ROLES,
    input: callFilter.extend(paging),
  },
  call: { summary: 'One call, masked', returns: callView.nullable(), roles: ROLES, input: z.strictObject({ id }) },
  progress: {
    summary: 'One of your own calls, unmasked',
    returns: progress.nullable(),
    roles: AGENTS,
    input: z.strictObject({ id }),
  },
  idsStartingWith: {
    summary: 'The first few ids that begin so',
    roles: ROLES,
    input: z.strictObject({ kind: z.enum(['call', 'grant']), prefix: id, namespace: name.optional() }),
  },
  grants: {
    summary: 'List the grants in force',
    returns: z.array(grantView),
    roles: ROLES,
    input: z.strictObject({ namespace: name.optional() }),
  },
  toolChanges: {
    summary: 'List the changes to tools that nobody has accepted',
    roles: ROLES,
    input: z.strictObject({ namespace: name.optional() }),
  },
  turn: { summary: 'One of your turns', returns: turnInfo.nullable(), roles: AGENTS, input: z.strictObject({ id }) },
  currentTurn: {
    summary: 'The live turn of one of your sessions',
    returns: turnInfo.nullable(),
    roles: AGENTS,
    input: z.strictObject({ namespace: name, session: name }),
  },
  humanWait: {
    summary: 'How long one of your turns has waited for people',
    roles: AGENTS,
    input: z.strictObject({ turn: id }),
  },
  ready: {
    summary: 'The ids by which to take your sessions that are ready',
    returns: z.array(z.string()),
    roles: AGENTS,
    input: z.strictObject({ namespace: name }),
  },
  stuck: {
    summary: 'List the sessions whose handlers kept failing',
    returns: z.array(stuckSession),
    roles: ROLES,
    input: z.strictObject({ namespace: name.optional() }),
  },
  entries: {
    summary: 'A page of the ledger',
    returns: z.array(ledgerEvent),
    roles: ROLES,
    input: entryFilter,
  },
  entryPage: {
    summary: 'A page of the ledger, bounded in bytes',
    returns: pageOf(ledgerEvent),
    roles: ROLES,
    input: entryFilter.extend(paging),
  },
  stats: {
    summary: 'Figures on calls, asks and answers',
    roles: READERS,
    input: z.strictObject({ period: duration, namespace: name.optional(), timeZone: timeZone.optional() }),
  },
  sandbox: {
    summary: "The policy's settings for the sandbox, and whether it turns that on",
    roles: AGENTS,
    input: z.strictObject({}).transform(() => null),
  },
  head: {
    summary: "The number of the ledger's last entry",
    roles: ROLES,
    input: z.strictObject({}).transform(() => null),
  },
};
