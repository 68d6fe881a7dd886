import { commandBefore, isOperandAfter } from '../command.js';
import { canHideInText, readsAsOperand } from '../meaning.js';
import { GAP, spaced } from '../patterns.js';
import { type Findings, matchAt, matchesOf, noFindings } from '../span.js';
import { ValueReader } from '../value.js';

const STORES_SECRETS = spaced(
  '(?:secrets? (?:set|create)|kv (?:put|patch)|vault write(?= (?:secret|kv)/))(?=\\s)',
  'g',
);
const NAME = /["']?\w[\w.-]{0,100}=/y;
const CLOSING_QUOTE = /\\{0,3}["']/y;
const SUBSTITUTION = /\$\([^()"'\n]*\)/y;
/** What follows these describes the secret, and is none. */
const LABELS = /^(?:-l|--(?:label|tag|annotation)s?)$/;
/** A switch or a count, which a reviewer needs to see. */
const PLAIN = /^(?:\d{1,5}|on|off|yes|no|prod(?:uction)?|staging|dev(?:elopment)?)$/;

/** The words from an offset to the end of their command, each without its `NAME=` if it has one. */
function* wordsFrom(text: string, offset: number, values: ValueReader) {
  let at = offset;
  for (let gap = matchAt(GAP, text, at); gap; gap = matchAt(GAP, text, at)) {
    at += gap.length;
    const name = matchAt(NAME, text, at);
    // In `"NAME=two words"` the value ends with the quote that began before the name.
    const { start, end, quoted } = values.read(/^["']/.test(name) ? at : at + name.length, true);
    yield { start: Math.max(start, at + name.length), end, isNamed: name !== '' };
    at = end + matchAt(quoted ? CLOSING_QUOTE : SUBSTITUTION, text, end).length;
  }
}

/** The value of each `NAME=value` in a command that stores secrets, as in `fly secrets set -a web A=x B=y`. */
export function storedSecrets(text: string): Findings {
  const found = noFindings();
  const values = new ValueReader(text);
  let doneUntil = 0;
  for (const { 0: lead, index } of matchesOf(STORES_SECRETS, text)) {
    if (index < doneUntil || isOperandAfter(commandBefore(text, index))) continue;
    for (const { start, end, isNamed } of wordsFrom(text, index + lead.length, values)) {
      const value = text.slice(start, end);
      doneUntil = end;
      if (LABELS.test(value)) break;
      if (!isNamed) continue;
      found.slots.push(start);
      if (!PLAIN.test(value) && !readsAsOperand(value) && canHideInText(value, 'certain'))
        found.secrets.push({ start, end });
    }
  }
  return found;
}
