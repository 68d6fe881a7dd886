import { messageOf } from '../../../core/errors.js';
import type { Decision } from '../../../core/verdict.js';
import type { Matcher } from '../../../policy/document.js';
import { loadPolicy } from '../../../policy/load.js';
import { Needless, type Origin, type Source, type SourceRule } from './source.js';

/** What became of one rule or directory: it has a matcher, or a reason why it was left out. */
export interface Converted extends Origin {
  text: string;
  decision: Decision;
  matcher?: Matcher;
  reason?: string;
  /** For an extra directory, its absolute path. */
  directory?: string;
}

interface Attempt extends Converted, Pick<SourceRule, 'kind'> {
  /** It was left out, and may have been holding an allow in check. */
  lost?: boolean;
}

const STRICTNESS = { allow: 0, ask: 1, deny: 2 };

const overlap = (a: Attempt, b: Attempt) =>
  a.kind === 'any' || b.kind === 'any' || (a.kind === b.kind && a.kind !== 'other');
const programOf = ({ command }: Matcher) => command && /^[^\s*]+(?= |$)/.exec(String(command))?.[0];
const isBlanket = ({ tool, ...rest }: Matcher) => Array.isArray(tool) && Object.keys(rest).length === 0;

async function attempt({ matcher: convert, ...rule }: SourceRule, origin: Origin): Promise<Attempt[]> {
  try {
    const matchers = [convert()].flat();
    // As a deny, since text that matches nothing would only be warned of in an allow.
    await loadPolicy({ rules: [{ deny: matchers }] });
    return matchers.map((matcher) => ({ ...rule, ...origin, matcher }));
  } catch (error) {
    const lost = rule.decision !== 'allow' && !(error instanceof Needless);
    return [{ ...rule, ...origin, reason: messageOf(error).replace(/^\S*rules\S*: |\.$/g, ''), lost }];
  }
}

/** Holdpoint's rules have no order, so a later and laxer rule becomes an exception to the earlier one. */
function inOrder(rule: Attempt, at: number, rules: Attempt[]): Attempt {
  const { matcher, decision } = rule;
  if (!matcher) return rule;
  const later = rules.slice(at + 1).filter((other) => overlap(rule, other));
  const isDefault = (each: Attempt) => each.decision === 'ask' && each.matcher && isBlanket(each.matcher);
  const without = (reason: string) => ({ ...rule, matcher: undefined, reason });
  if (isDefault(rule)) return without('it is a default, and your policy has its own');
  if (decision === 'allow') return later.some(isDefault) ? without('a later rule overrules it') : rule;
  const except = later
    .flatMap((other) =>
      other.matcher && STRICTNESS[other.decision] < STRICTNESS[decision] && !isDefault(other) ? other.matcher : [],
    )
    .filter((other) => !programOf(matcher) || !programOf(other) || programOf(matcher) === programOf(other));
  // A deny of everything would also hold for the other agents, and a later `allow` of a whole tool is not carried over.
  if (
    isBlanket(matcher) &&
    (rule.kind === 'any' || later.some((other) => other.reason && other.decision === 'allow'))
  ) {
    return {
      ...without('it is a default with exceptions that cannot be carried over'),
      lost: rules.slice(0, at).some((other) => overlap(rule, other)),
    };
  }
  return except.length > 0 ? { ...rule, matcher: { ...matcher, except } } : rule;
}

/** Converts all of one agent's rules. No allow is kept beside an ask or a deny that was lost and might have limited it. */
export async function convert(sources: (Source & Origin)[]): Promise<Converted[]> {
  const all: Attempt[] = [];
  for (const { rules, ordered, file, project } of sources) {
    const attempts = (await Promise.all(rules.map((rule) => attempt(rule, { file, project })))).flat();
    all.push(...(ordered ? attempts.map(inOrder) : attempts));
  }
  const lost = all.filter((rule) => rule.lost);
  return all.map((rule) => {
    const limit = rule.decision === 'allow' && rule.matcher && lost.find((other) => overlap(rule, other));
    return limit ? { ...rule, matcher: undefined, reason: `"${limit.text}" may limit it, and was left out` } : rule;
  });
}
