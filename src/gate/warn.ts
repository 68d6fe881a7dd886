import { messageOf } from '../core/errors.js';
import { visible } from '../display/visible.js';
import { masked } from './masked.js';

/** Reports a failure of the host's own function that changes nothing for a call. Its message may hold a secret. */
export function warn(what: string, thrown: unknown): void {
  process.emitWarning(visible(`${what}: ${masked(messageOf(thrown)) ?? ''}`), 'HoldpointWarning');
}
