import { namedSecrets } from './named.js';
import { shapedSecrets } from './shapes.js';
import { merged, type Span } from './span.js';

const VARIABLE_USE =
  /(?:\$\{?|\$env:|%|\bprintenv |\b(?:environ|getenv|env|ENV)(?:\.get)?[.[(]\\?["']?)([A-Za-z_]\w*)/g;
const RUNS_TEXT = /\b(?:eval|xargs)\s|\$\{!|\|\s{0,9}(?:sudo )?(?:ba|z|da)?sh\b/;

/** The variables that a text reads, other than to pass them on as secrets. */
function variablesUsed(text: string, slots: Span[]): Set<string> {
  const used = new Set<string>();
  let next = 0;
  for (const { 1: name = '', index } of text.matchAll(VARIABLE_USE)) {
    while ((slots[next]?.end ?? Infinity) <= index) next++;
    // Only a use that is the whole value counts: `TOKEN="$(rm $SECRET)"` does more than pass it on.
    if (slots[next]?.start !== index) used.add(name);
  }
  return used;
}

export interface Scan {
  /** The variables whose values decide what this text does. */
  uses: Set<string>;
  /** Where the secrets are, in order, given the variables that the whole call uses. */
  secrets(used: Set<string>): Span[];
}

export function scan(text: string): Scan {
  const findings = namedSecrets(text);
  const named = findings.flatMap(({ secrets }) => secrets);
  const slots = findings.flatMap(({ slots }) => slots).sort((a, b) => a.start - b.start);
  // A secret copied to a variable that is used is itself used.
  const uses = variablesUsed(text, slots);
  for (const { 1: to = '', 2: from = '' } of [...text.matchAll(/(?<!\w)(\w+)="?\$\{?(\w+)/g)].reverse()) {
    if (uses.has(to)) uses.add(from);
  }
  const runsText = named.length > 0 && RUNS_TEXT.test(text);
  const couldRun = ({ start, end }: Span) => runsText && /\s|^[a-z]+$/.test(text.slice(start, end));
  return {
    uses,
    secrets: (used) =>
      merged([
        ...shapedSecrets(text),
        ...named.filter((secret) => !used.has(secret.variable ?? '') && !couldRun(secret)),
      ]),
  };
}
