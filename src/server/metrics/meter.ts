import { BLOCK_CAUSES, CANCEL_CAUSES } from '../../core/call.js';
import { REFUSALS } from '../../core/commands.js';
import { SECOND } from '../../core/duration.js';
import type { LedgerEvent } from '../../core/event.js';
import { DECISIONS } from '../../core/verdict.js';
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

  add({ type, actorKind, data }: LedgerEvent): void {
    const { calls, requests, answers, waits, outcomes, refusals, advice } = this.#metrics;
    if (!data) return;
    if (type === 'answer.refused') refusals.add({ reason: data.reason });
    if (type === 'answer.advised') advice.add({ decision: data.decision });
    if (!type.startsWith('call.')) return;

    const status = type.slice('call.'.length);
    if (data.verdict !== undefined) calls.add({ verdict: data.verdict });
    if (status === 'pending') requests.add();
    outcomes.add({ status, cause: data.resolved ? 'resolved' : data.cause });
    if (typeof data.waitedMs !== 'number') return;

    const answered = status === 'approved' || status === 'denied';
    const by = data.grants ? 'grant' : actorKind;
    answers.add(answered ? { answer: status, by } : { answer: 'none' });
    if (answered && by === 'person') waits.add(data.waitedMs / SECOND);
  }

  text(): string {
    return Object.values(this.#metrics)
      .map((metric) => metric.text())
      .join('');
  }
}
