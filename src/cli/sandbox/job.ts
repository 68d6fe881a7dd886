/** What the command line hands to a supervisor. */
export type Job = RunJob | ConfineJob;

/** `holdpoint run`. */
export interface RunJob {
  kind: 'run';
  argv: string[];
  store?: string;
  policy?: string;
  namespace?: string;
  session?: string;
  wait?: number;
}

/** A command that a hook has allowed. */
export interface ConfineJob {
  kind: 'confine';
  ticket: string;
  command: string;
}

export type ToSupervisor = { job: Job } | { signal: NodeJS.Signals };
export type FromSupervisor = { status: number };

/** Where the supervisor has the caller's streams. They are not its own, so that it can let go of them and live on. */
export const CALLER = { stdin: 4, stdout: 5, stderr: 6 };

/**
 * The supervisor is given this descriptor only to close it. Linux then has its table at full size from the start: to
 * grow that in a process with threads takes over 10 ms.
 */
export const SPARE_DESCRIPTOR = 128;
