import { z } from 'zod';
import { currentOutcome } from '../../client/outcome.js';
import { wasDeniedByModel } from '../../core/call.js';
import type { AnswerResult, CommandName, Envelope, Submitted } from '../../core/commands.js';
import { MINUTE } from '../../core/duration.js';
import { noSuchCall } from '../../core/machine/calls.js';
import { asSent } from '../../engine/sent.js';
import { eachCall, eachEntry } from '../../protocol/pages.js';
import type { CallFilter, EventFilter, Queries, QueryName } from '../../protocol/queue.js';
import { Alarm } from '../../util/alarm.js';
import { type Access, COMMANDS } from '../commands.js';
import { duration } from '../fields.js';
import { accepted } from '../problem.js';
import { QUERIES } from '../queries.js';
import { outcome, progress } from '../replies.js';
import { AGENTS } from '../roles.js';
import { type Route, route } from '../route.js';
import { abridgedCall, abridgedEntry, streamedList } from '../streaming.js';

function offered<Name extends string>(table: Record<Name, Access<unknown> | string>): [Name, Access<unknown>][] {
  return Object.entries(table).filter((entry): entry is [Name, Access<unknown>] => typeof entry[1] !== 'string');
}

const commands = offered<CommandName>(COMMANDS).map(([name, { input, ...access }]) =>
  route({
    ...access,
    method: 'POST',
    path: `/v1/commands/${name}`,
    bearerOnly: true,
    repeatable: true,
    body: input,
    async handle({ queue, review, body, actor, commandId }) {
      const envelope = { name, input: body, actor, id: commandId } as Envelope;
      if (access.answers) return accepted((await queue.execute(envelope)) as AnswerResult);
      const { reply, sent } = await queue.commit(envelope, (reply, mask) => ({ reply, sent: asSent(reply, mask) }));
      const submitted = name === 'submit' && (reply as Submitted);
      if (submitted && 'call' in submitted && submitted.created) review(submitted.call);
      return sent;
    },
  }),
);

const questions = offered<QueryName>(QUERIES).map(([name, { input, ...access }]) =>
  route({
    ...access,
    method: 'POST',
    path: `/v1/questions/${name}`,
    bearerOnly: true,
    body: input,
    handle({ queue, body, actor, report }) {
      const filter = body as CallFilter & EventFilter;
      if (name === 'calls')
        return streamedList({ items: eachCall(queue, filter, actor), abridged: abridgedCall }, report);
      if (name === 'entries')
        return streamedList({ items: eachEntry(queue, filter, actor), abridged: abridgedEntry }, report);
      return queue.ask(name, body as Queries[QueryName][0], actor);
    },
  }),
);

const followCall = route({
  method: 'GET',
  path: '/v1/calls/{id}',
  summary: 'One of your own calls and its outcome so far, after waiting while it is pending or running',
  returns: progress.extend({ outcome }),
  roles: AGENTS,
  query: z.strictObject({ wait: duration.pipe(z.number().max(MINUTE, 'must be a minute at most')).default(0) }),
  async handle({ queue, id, query, actor, closing, callers, context }) {
    const giveUpAt = performance.now() + query.wait;
    const gone = AbortSignal.any([closing, context.req.raw.signal]);
    const news = new Alarm();
    gone.addEventListener('abort', news.ring);
    let unwatch: (() => void) | undefined;
    try {
      for (;;) {
        const { call, now } = (await queue.ask('progress', { id }, actor)) ?? noSuchCall(id);
        const { state } = call;
        const patience = gone.aborted ? 0 : giveUpAt - performance.now();
        const waits = state.status === 'running' || (state.status === 'pending' && !wasDeniedByModel(call));
        if (!waits || patience <= 0) {
          return { call, now, outcome: currentOutcome(call, false) };
        }
        // Only once: a new watch on an old call rings at once, and this loop would then never yield.
        unwatch ??= queue.watch(id, call.seq, news.ring);
        await news.sleep(Math.min(patience, state.due - now));
        await callers.of(context);
      }
    } finally {
      unwatch?.();
      gone.removeEventListener('abort', news.ring);
    }
  },
});

/** The queue itself, which the remote gate and agents in other languages use. */
export const queueRoutes: Route[] = [...commands, ...questions, followCall];
