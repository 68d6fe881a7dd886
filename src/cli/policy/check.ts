import { durationInWords } from '../../core/duration.js';
import { HoldpointError } from '../../core/errors.js';
import type { ProposedCall, Terms, Verdict } from '../../core/verdict.js';
import { Masker, maskText } from '../../display/mask.js';
import { replaceSpans } from '../../display/secrets/span.js';
import { visible, visibleJson } from '../../display/visible.js';
import { counted } from '../../display/words.js';
import { needsInWords } from '../../policy/terms.js';
import { EXIT, look, print, printError } from '../output.js';
import { type CallLine, callLines } from './call-lines.js';
import { callInBrief, commandOf, decisionLabel, oneLine } from './describe.js';
import { loadSubject, type PolicyOptions, proposedCallOf } from './subject.js';

/** Each part with its own text. Secrets are found in the whole command, because a part alone may not show them. */
function partsOf({ args }: ProposedCall, { shell, parts = [] }: Verdict) {
  const command = commandOf(args, shell) ?? '';
  const secrets = new Masker(args).secretsIn(command);
  return parts.map(({ start, end, decision, reason }) => {
    const within = secrets
      .filter((span) => span.end > start && span.start < end)
      .map((span) => ({ ...span, start: Math.max(span.start - start, 0), end: span.end - start }));
    return { text: replaceSpans(command.slice(start, end), within), verdict: decision, reason: maskText(reason) };
  });
}

function termsInWords(terms: Terms): string {
  const { approvers, quorum, needs, excludeOwner, scopes, expires, escalation } = terms;
  const who = approvers || needs ? needsInWords(terms) : counted(quorum, 'approval');
  const later = escalation && `after ${durationInWords(escalation.after)} also ${escalation.approvers.join(', ')}`;
  const clauses = [`needs ${who}`, excludeOwner && 'not the owner', later, `within ${durationInWords(expires)}`];
  return `${clauses.filter(Boolean).join(', ')}; scopes: ${scopes.join(', ')}`;
}

function explain(attempt: ProposedCall, verdict: Verdict): void {
  const { decision, rule, terms, similar, limits, whenMarked, observed } = verdict;
  const note = (text: string) => print(`       ${look().paint('quiet', visible(maskText(text)))}`);
  print(`${decisionLabel(decision)}  ${visible(callInBrief(attempt, verdict.shell))}`);
  const parts = partsOf(attempt, verdict);
  if (parts.length < 2 || !parts.some(({ reason }) => verdict.reason.endsWith(reason))) note(verdict.reason);
  else if (decision === 'ask' && verdict.consequence) note(verdict.consequence);
  for (const part of parts.length > 1 ? parts : []) {
    print(`       ${decisionLabel(part.verdict)}  ${visible(oneLine(part.text))}`);
    note(`       ${part.reason}`);
  }
  if (rule) note(`rule: ${rule}`);
  if (decision === 'ask') note(termsInWords(terms));
  if (decision === 'ask' && similar) note(`similar: ${similar.map(({ label }) => label).join(' and ')}`);
  for (const { amount, max, per } of limits) note(`spends ${amount} of ${max} in ${durationInWords(per)}`);
  if (decision === 'allow' && whenMarked) note('asks once the session has seen untrusted content');
  if (observed) note('observe mode: this verdict is not enforced');
}

/** Judges calls without running or recording them. */
export async function check(command: string | undefined, options: PolicyOptions): Promise<void> {
  if (command === undefined && process.stdin.isTTY) {
    throw new HoldpointError('misuse', `Give a shell command in quotes, or pipe in { "tool", "args" } lines.`);
  }
  const { policy, packs } = await loadSubject(options);
  const sandboxed = options.sandboxed && policy.sandbox.enabled;
  if (options.sandboxed && !sandboxed) {
    printError('This policy leaves the sandbox off, so nothing is confined. To turn it on, extend coding-sandboxed.');
  }
  const lines: AsyncIterable<CallLine> | CallLine[] =
    command === undefined ? callLines(process.stdin) : [{ number: 1, call: { tool: 'shell', args: { command } } }];

  for await (const line of lines) {
    if ('problem' in line) {
      const reason = `line ${line.number}: ${line.problem}`;
      printError(reason);
      // A program pairs answers with lines by their order, so a bad line has one too.
      if (options.json) print(visibleJson({ verdict: 'deny', reason, invalid: true }));
      process.exitCode = EXIT.failed;
      continue;
    }
    const attempt = proposedCallOf(line.call, { ...options, sandboxed }, packs);
    const verdict = policy.judge(attempt);
    if (!options.json) {
      explain(attempt, verdict);
      continue;
    }
    const { decision, reason, rule, effects, risk, observed } = verdict;
    const sandbox = (sandboxed && verdict.shell !== undefined && decision !== 'deny') || undefined;
    const parts = verdict.parts && partsOf(attempt, verdict);
    print(visibleJson({ verdict: decision, reason: maskText(reason), rule, effects, risk, observed, sandbox, parts }));
  }
}
