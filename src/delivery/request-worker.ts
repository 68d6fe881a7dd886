import type { Posting, Sent } from '../core/delivery.js';
import { DAY, type Instant } from '../core/duration.js';
import { type PostingResult, settlePosting } from '../core/machine/postings.js';
import type { CallView } from '../protocol/views.js';
import { failureOf } from './attempt.js';
import type { RequestChannel } from './channel.js';
import { PostingWorker } from './posting-worker.js';

/** `abandoned`: why the last edit of a message was given up. */
type Handled = PostingResult & { abandoned?: string };

/** Keeps one message in step with each request. It sends serially, to stay within chat services' rate limits. */
export class RequestWorker extends PostingWorker<RequestChannel> {
  protected readonly batchSize = 1;

  protected isRouted(request: CallView): boolean {
    return this.route.startOf(request) !== undefined;
  }

  protected async process(postings: Posting[]): Promise<void> {
    for (const posting of postings) {
      const result = await this.#handle(posting);
      const settled = await this.change((draft) => settlePosting(draft, this.subscription, posting, result));
      if (result.abandoned) this.warn(result.abandoned);
      else this.reportStreak(settled?.trouble);
    }
  }

  async #handle({ call, sent, trouble }: Posting): Promise<Handled> {
    const now = await this.queue.now();
    let isPending = false;
    try {
      const request = await this.queue.ask('call', { id: call });
      isPending = request?.status === 'pending';
      if (request && isPending) return await (sent ? this.#refresh(request, sent, now) : this.#post(request, now));
      if (request && sent) await this.attempt((options) => this.channel.update(request, sent.message, options));
      return {};
    } catch (error) {
      if (this.deps.closing.aborted) return { sent, due: now };
      const failure = failureOf(error);
      // The request has ended, so the buttons that its message keeps answer nothing.
      const isAbandoned = !isPending && (failure.permanent || now - (trouble?.since ?? now) > DAY);
      return isAbandoned ? { abandoned: failure.detail } : { failure };
    }
  }

  async #post(request: CallView, now: Instant): Promise<PostingResult> {
    const start = this.route.startOf(request);
    if (start === undefined || now < start) return { due: start };
    const shows = this.#hashOf(request);
    const message = (await this.attempt((options) => this.channel.post(structuredClone(request), options))) ?? null;
    return this.#reschedule(request, {
      message,
      shows,
      at: now,
      escalated: start >= (request.escalation?.at ?? Infinity),
    });
  }

  async #refresh(request: CallView, sent: Sent, now: Instant): Promise<PostingResult> {
    const { channel } = this;
    const shows = this.#hashOf(request);
    if (shows !== sent.shows) {
      await this.attempt((options) => channel.update(structuredClone(request), sent.message, options));
      return this.#reschedule(request, { ...sent, shows });
    }
    if (now < this.#nextAlert(request, sent)) return this.#reschedule(request, sent);
    const escalated = !sent.escalated && now >= (request.escalation?.at ?? Infinity);
    await this.attempt((options) =>
      channel.remind?.(structuredClone(request), sent.message, { ...options, escalated }),
    );
    return this.#reschedule(request, { ...sent, at: now, escalated: sent.escalated || escalated });
  }

  #nextAlert({ escalation }: CallView, { at, escalated }: Sent): Instant {
    return Math.min(at + this.route.remind, escalation && !escalated ? escalation.at : Infinity);
  }

  /** Expiry may write no ledger entry, so the posting also falls due then. */
  #reschedule(request: CallView, sent: Sent): PostingResult {
    return { sent, due: Math.min(this.#nextAlert(request, sent), request.expiresAt ?? Infinity) };
  }

  #hashOf({ updatedAt: _, ...shown }: CallView): string {
    return this.hash('shown', JSON.stringify(shown));
  }
}
