import { type Instant, toMilliseconds } from '../../core/duration.js';
import { HoldpointError } from '../../core/errors.js';
import type { CallView } from '../../display/view-types.js';
import { listOf } from '../../policy/document.js';
import { nameTest } from '../../policy/glob.js';
import { DEFAULT_TIMEOUT } from './attempt.js';
import type { Routing } from './channel.js';

const FIELDS = ['rule', 'risk', 'namespace', 'tenant'] as const;

type Facts = Partial<Pick<CallView, (typeof FIELDS)[number]>>;

/** Tests a name against patterns. Where none are given, anything passes. */
export function anyOf(patterns: string | readonly string[] | undefined): (name: string | undefined) => boolean {
  const tests = patterns === undefined ? undefined : [patterns].flat().map(nameTest);
  return (name) => !tests || (name !== undefined && tests.some((test) => test(name)));
}

/** A channel's routing, checked and ready to apply. */
export class Route {
  readonly timeout: number;
  readonly remind: number;
  /** Whether it tells requests apart by what only their record says. */
  readonly needsRequest: boolean;
  readonly #after: number;
  readonly #audience: readonly string[] | undefined;
  readonly #tests: ((facts: Facts) => boolean)[];

  constructor({ only = {}, for: audience, after = 0, remind = Infinity, timeout = DEFAULT_TIMEOUT }: Routing = {}) {
    this.timeout = toMilliseconds(timeout, '`timeout`');
    this.remind = toMilliseconds(remind, '`remind`');
    if (!this.timeout || !this.remind) throw new HoldpointError('misuse', '`timeout` and `remind` cannot be 0.');
    const unknown = Object.keys(only).find((key) => !FIELDS.some((field) => field === key));
    if (unknown) throw new HoldpointError('misuse', `\`only\` takes ${FIELDS.join(', ')}, and not "${unknown}".`);
    this.needsRequest = only.rule !== undefined || only.risk !== undefined;
    this.#after = toMilliseconds(after, '`after`');
    this.#audience = audience === undefined ? undefined : listOf(audience);
    this.#tests = FIELDS.map((field) => {
      const test = anyOf(only[field]);
      return (facts) => test(facts[field]);
    });
  }

  matches(facts: Facts): boolean {
    return this.#tests.every((test) => test(facts));
  }

  /** When the request is to be posted here, if ever. */
  startOf(request: CallView): Instant | undefined {
    if (!this.matches(request)) return undefined;
    const { approvers, escalation, askedAt = request.createdAt, expiresAt = Infinity } = request;
    const concerns = (names?: string[]) => !names || (this.#audience?.some((name) => names.includes(name)) ?? true);
    const entitledAt = concerns(approvers)
      ? 0
      : escalation && concerns(escalation.approvers)
        ? escalation.at
        : Infinity;
    const start = Math.max(askedAt + this.#after, entitledAt);
    return start < expiresAt ? start : undefined;
  }
}
