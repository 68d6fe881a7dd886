import { messageOf } from '../core/errors.js';
import { emitProcessWarning } from '../util/runtime.js';
import { afterProgramFlags } from './secrets/flags.js';
import { afterNames } from './secrets/named.js';
import { shapedSecrets } from './secrets/shapes.js';
import { merged, replaceSpans } from './secrets/span.js';
import { visible } from './visible.js';

/** For the gateway and the server, whose standard output carries a protocol or belongs to a host. */
export function log(text: string): void {
  process.stderr.write(`holdpoint: ${visible(text)}\n`);
}

export function emitWarning(problem: string): void {
  emitProcessWarning(visible(problem), 'HoldpointWarning');
}

/** By names, flags and shapes. What else is known of shell commands would add a fifth to the size of `holdpoint/client`. */
function maskedMessage(thrown: unknown): string {
  try {
    const text = messageOf(thrown);
    const named = [afterNames, afterProgramFlags].flatMap((find) => find(text)?.secrets ?? []);
    return replaceSpans(text, merged([...shapedSecrets(text), ...named]));
  } catch {
    return '';
  }
}

/** Reports a failure of the host's own function that changes nothing for a call. Its message may hold a secret. */
export function warn(what: string, thrown: unknown): void {
  emitWarning(`${what}: ${maskedMessage(thrown)}`);
}
