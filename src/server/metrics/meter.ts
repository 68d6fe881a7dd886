import { BLOCK_CAUSES, CANCEL_CAUSES } from '../../core/call.js';
import { REFUSALS } from '../../core/commands.js';
import { SECOND } from '../../core/duration.js';
import type { LedgerEvent } from '../../core/event.js';
import { DECISIONS } from '../../core/verdict.js';
import { callEntryOf } from '../../display/call-entry.js';
import { counter, histogram } from './exposition.js';

const each = (label: string, values: readonly string[], fixed = {}) =>
  values.map((value) => ({ ...fixed, [label]: value }));

const OUTCOMES = [
  ...each('status', ['succeeded', 'failed', 'unknown', 'denied', 'expired']),
  ...['succeeded', 'failed'].flatMap((status) => each('cause', ['resolved', 'reconciled'], { status })),
  ...each('cause', CANCEL_CAUSES, { status: 'cancelled' }),
  ...each('cause', BLOCK_CAUSES, { status: 'blocked' }),
];

const ANSWERS = [
  ...each('by', ['person', 'model', 'grant'], { answer: 'approved' }),
  { answer: 'denied', by: 'person' },
  { answer: 'none' },
];

const WAIT_SECONDS = [1, 5, 15, 30, 60, 300, 900, 3600, 14_400, 86_400];

/** Folds ledger entries into counters. */
export class Meter {
  readonly #metrics = {
    calls: counter('calls_total', "Calls made, by the policy's verdict.", each('verdict', DECISIONS)),
    requests: counter('requests_total', 'Times that a call began to wait for an answer.'),
    answers: counter('answers_total', 'How those waits ended.', ANSWERS),
    waits: histogram('answer_seconds', 'How long people took to say yes or no.', WAIT_SECONDS),
    outcomes: counter('outcomes_total', 'How calls ended.', OUTCOMES),
    refusals: counter('refused_answers_total', 'Answers that were not taken.', each('reason', REFUSALS)),
    advice: counter('model_advice_total', "The model reviewer's advice.", each('decision', DECISIONS)),
  };

  add(event: LedgerEvent): void {
    const { calls, requests, answers, waits, outcomes, refusals, advice } = this.#metrics;
    const { type, data } = event;
    if (data && type === 'answer.refused') refusals.add({ reason: data.reason });
    if (data && type === 'answer.advised') advice.add({ decision: data.decision });
    const entry = callEntryOf(event);
    if (!entry) return;

    const { status, cause, verdict, wait } = entry;
    if (verdict !== undefined) calls.add({ verdict });
    if (status === 'pending') requests.add();
    outcomes.add({ status, cause });
    if (wait) answers.add(wait.by ? { answer: wait.answer, by: wait.by } : { answer: 'none' });
    if (wait?.by === 'person') waits.add(wait.milliseconds / SECOND);
  }

  text(): string {
    return Object.values(this.#metrics)
      .map((metric) => metric.text())
      .join('');
  }
}
