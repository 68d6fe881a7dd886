import type { Actor } from '../../core/actor.js';
import type { AnswerResult, Approve } from '../../core/commands.js';
import type { CallView } from '../../display/view-types.js';

/** The person behind an answer, and how the channel knows who they are. */
export type Reviewer = Pick<Actor, 'name' | 'auth' | 'groups'>;

/** Names a request and the version of it that the person was shown. */
export interface Shown {
  id: string;
  digest: string;
}

/** All that a channel may do. Whether the person is entitled is decided behind it. */
export interface Desk {
  get(id: string): Promise<CallView | undefined>;
  approve(answer: Shown & Omit<Approve, keyof Shown>, by: Reviewer): Promise<AnswerResult>;
  deny(answer: Shown & { feedback?: string }, by: Reviewer): Promise<AnswerResult>;
  /** Stops the session that the request belongs to. */
  stop(id: string, by: Reviewer): Promise<void>;
  /** Says that a request which was posted can no longer be answered here. It is never taken for a no. */
  giveUp(id: string, cause: 'undeliverable' | 'interrupted', detail: string): Promise<void>;
}

/** A place where a person sees a request and answers it. */
export interface Channel {
  readonly name: string;
  /** Called once, before anything is posted. Answers go to the desk, whenever they come. */
  open?(desk: Desk): void | Promise<void>;
  /** Puts a request where a person will see it, and does not wait for the answer. Rejects if it cannot. */
  post(request: CallView): void | Promise<void>;
  /** A posted request has changed or ended. Unless it is still pending, the means to answer it must go. */
  update?(request: CallView): void | Promise<void>;
  close?(): void | Promise<void>;
}
