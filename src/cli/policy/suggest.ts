import { stringify } from 'yaml';
import type { Policy, ProposedCall } from '../../core/verdict.js';
import { visible } from '../../display/visible.js';
import { counted } from '../../display/words.js';
import type { RuleDocument } from '../../policy/document.js';
import { mistakesIn } from '../../policy/mistakes.js';
import type { SharedOptions } from '../options.js';
import { print, printJson } from '../output.js';
import { type Evidence, evidenceOf, matcherFor } from './candidates.js';
import { pastCalls } from './history.js';
import { loadSubject } from './subject.js';

/** How many of a call's parts would be asked about. */
function asksIn(attempt: ProposedCall, policy: Policy): number {
  const verdict = policy.judge(attempt);
  return (verdict.parts?.length ? verdict.parts : [verdict]).filter(({ decision }) => decision === 'ask').length;
}

/** Proposes allow rules. Each is tried first: it must spare enough approved calls, and help no denied one. */
export async function suggest(options: SharedOptions & { min: number }): Promise<void> {
  const { policy, withRule } = await loadSubject(options);
  const calls = await pastCalls(options);
  const answered = (answer: string) => calls.filter((call) => call.answer === answer).map(({ attempt }) => attempt);
  const denied = answered('denied');

  const kinds = new Map<string, [Evidence, ...Evidence[]]>();
  for (const evidence of answered('approved').flatMap((attempt) => evidenceOf(attempt, policy))) {
    const known = kinds.get(evidence.kind);
    if (known) known.push(evidence);
    else kinds.set(evidence.kind, [evidence]);
  }

  const proposals: { rule: RuleDocument; approvals: number }[] = [];
  for (const all of kinds.values()) {
    const allow = all.length >= options.min ? matcherFor(all) : undefined;
    // As a deny, since text that matches nothing would only be warned of in an allow.
    if (!allow || (await mistakesIn({ rules: [{ deny: allow }] })).length > 0) continue;
    const widened = await withRule({ name: 'proposal', allow });
    const spares = (attempt: ProposedCall) => asksIn(attempt, widened) < asksIn(attempt, policy);
    const approvals = [...new Set(all.map(({ attempt }) => attempt))].filter(spares).length;
    if (approvals >= Math.max(options.min, 1) && !denied.some(spares)) proposals.push({ rule: { allow }, approvals });
  }
  proposals.sort((a, b) => b.approvals - a.approvals);

  if (options.json) return printJson(proposals);
  if (proposals.length === 0) {
    return print(`Nothing to suggest: no narrow kind of call has ${counted(options.min, 'approval')} and no denial.`);
  }
  print('# Nothing was changed. Copy the rules that you agree with into your policy.');
  print('rules:');
  for (const { rule, approvals } of proposals) {
    print(`  # ${counted(approvals, 'approval')}, no denials`);
    for (const line of stringify([rule], { lineWidth: 0 }).trimEnd().split('\n')) print(`  ${visible(line)}`);
  }
}
