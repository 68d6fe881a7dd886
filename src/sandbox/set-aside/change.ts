import type { FileState } from '../safe-files.js';
import type { Reason } from './scan/findings.js';

/** A new version of a watched file. */
export interface Change {
  path: string;
  reason: Reason;
  before: FileState | undefined;
  after: FileState;
}

/** Whether a change, made after that time, was no command's work. */
export type Spares = (change: Change, since: number) => Promise<boolean>;
