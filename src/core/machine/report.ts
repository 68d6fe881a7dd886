import { sees } from '../actor.js';
import type { Call, CallState } from '../call.js';
import type { Reply, Report } from '../commands.js';
import type { Json } from '../json.js';
import { sessionTag } from '../records.js';
import { enter, findCalls } from './calls.js';
import type { Draft } from './draft.js';
import { find, type Step } from './lookup.js';
import { markAfter } from './sessions.js';

// A host reports soon or never, so only the latest calls are searched.
const RECENT_HAND_OFFS = 64;

/** The sender's latest hand-offs in a session. Those of others' sessions of the same name do not crowd them out. */
function* recentHandOffs(draft: Draft, { namespace, session }: Report): Step<Call[]> {
  const query = { namespace, session: sessionTag(draft.hash, session), status: ['handed_off'], newestFirst: true };
  const own: Call[] = [];
  let page: Call[] = [];
  do {
    page = yield* find({ ...query, kind: 'call', before: page.at(-1)?.position, limit: RECENT_HAND_OFFS });
    own.push(...page.filter((call) => sees(draft.actor, call)));
  } while (page.length === RECENT_HAND_OFFS && own.length < RECENT_HAND_OFFS);
  return own;
}

const OTHER_ARGUMENTS = 'The host reports that it ran this call with other arguments than those that were approved.';

/** Settles a call that was handed off. Providers reuse call ids, and some hosts give none, so arguments count too. */
export function* report(draft: Draft, input: Report): Step<Reply<'report'>> {
  const { namespace, session, hostCallId, error } = input;
  const isCandidate = (call: Call) =>
    call.state.status === 'handed_off' &&
    call.namespace === namespace &&
    call.session === session &&
    call.tool === input.tool &&
    (hostCallId === undefined || call.lease?.hostCallId === hostCallId);
  const ran = (call: Call, args: Json) =>
    draft.digest({ ...call, args }) === draft.digest({ ...call, args: input.args });
  const isElsewhere = (call: Call) => input.cwd !== undefined && input.cwd !== call.cwd;
  const candidates = (yield* recentHandOffs(draft, input)).filter(isCandidate);
  const found =
    candidates.find((call) => ran(call, call.args) && !isElsewhere(call)) ??
    candidates.find((call) => ran(call, call.args)) ??
    candidates.find((call) => hostCallId !== undefined || (call.original && ran(call, call.original.args))) ??
    // With no id, a report that fits no call is taken for the newest, so that a changed approval does not pass unnoticed.
    (candidates[0]?.request ? candidates[0] : undefined);
  const [call] = found ? yield* findCalls(draft, { id: found.id }, isCandidate) : [];
  if (!call) return { settled: null };

  const differs = !ran(call, call.args) || isElsewhere(call);
  let state: CallState = error
    ? { status: 'failed', error }
    : { status: 'succeeded', unstored: 'the host ran the tool itself' };
  // Other hooks may rewrite every command, so a change to a call that nobody was asked about is only recorded.
  if (differs && call.request) state = { status: 'unknown', detail: OTHER_ARGUMENTS };
  const reported = { reportedArgs: input.args, ...(isElsewhere(call) && { reportedCwd: input.cwd }) };
  enter(draft, call, state, differs ? reported : {});
  yield* markAfter(draft, call);
  return { settled: call.id };
}
