import type { BlockCause, CancelCause, StaleCause, ToolError } from './call.js';
import type { Json } from './json.js';

interface Common {
  id: string;
  callId: string | undefined;
  /** Whether the call had already ended, or was run by another caller. */
  replayed: boolean;
  /** A sentence for the model: what happened, and what to do next. */
  message: string;
  context?: Json;
  /** The arguments that a reviewer put in place of the agent's. */
  editedArgs?: Json;
}

/** How a call ended, or where it stood when the caller stopped waiting. */
export type Outcome<Value = unknown> = Common &
  (
    | { status: 'succeeded'; value: Value }
    | { status: 'failed'; error: ToolError & { cause?: unknown } }
    | { status: 'unknown' | 'running' | 'pending' | 'expired' }
    | { status: 'denied'; by: string; feedback: string | undefined }
    | { status: 'cancelled'; cause: CancelCause }
    | { status: 'blocked'; cause: BlockCause }
    | { status: 'stale'; cause: StaleCause }
  );
