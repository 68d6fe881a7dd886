import { SECOND } from '../core/duration.js';
import { Recent } from '../core/recent.js';
import { Problem } from './problem.js';

const MAX_KEYS = 10_000;

/** A token bucket for each key, in this process. */
export class RateLimit {
  readonly #perSecond: number;
  readonly #burst: number;
  readonly #buckets = new Recent<{ left: number; at: number }>(MAX_KEYS);

  constructor({ perSecond, burst }: { perSecond: number; burst: number }) {
    this.#perSecond = perSecond;
    this.#burst = burst;
  }

  spend(key: string, what: string): void {
    const now = performance.now();
    const bucket = this.#buckets.get(key) ?? { left: this.#burst, at: now };
    const left = Math.min(this.#burst, bucket.left + ((now - bucket.at) / SECOND) * this.#perSecond);
    if (left < 1) {
      const seconds = String(Math.ceil((1 - left) / this.#perSecond));
      throw new Problem('rate_limited', `Too many ${what}. Try again in ${seconds} s.`, {
        headers: { 'retry-after': seconds },
      });
    }
    this.#buckets.set(key, { left: left - 1, at: now });
  }
}
