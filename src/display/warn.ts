import { messageOf } from '../core/errors.js';
import { MASK } from '../core/json.js';
import { emitProcessWarning } from '../util/runtime.js';
import { afterNames } from './secrets/after-name.js';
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

/** The rest of a line after a flag, as in `Command failed: mysql -pWORD`. */
const AFTER_FLAG = /(\s(?:--[\w-]+[ =]|-[a-z] ?|\/[a-z]{1,2}[: ]))((?:\\\n|.)+)/gi;

/** By names and shapes, and whatever follows a flag. To know each program's flags would add much to `holdpoint/client`. */
function maskedMessage(thrown: unknown): string {
  try {
    const text = messageOf(thrown);
    const spans = merged([...shapedSecrets(text), ...afterNames(text).secrets]);
    return replaceSpans(text, spans).replace(AFTER_FLAG, `$1${MASK}`);
  } catch {
    return '';
  }
}

/** Reports a failure of the host's own function that changes nothing for a call. Its message may hold a secret. */
export function warn(what: string, thrown: unknown): void {
  emitWarning(`${what}: ${maskedMessage(thrown)}`);
}
