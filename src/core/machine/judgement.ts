import type { Call, Requirements, Ruling } from '../call.js';
import { durationInWords } from '../duration.js';
import { quotedSecretMasker } from '../quoted-secrets.js';
import type { Session } from '../session.js';
import { termsFor } from '../terms.js';
import type { Likeness, Limit, Verdict } from '../verdict.js';
import { exceededLimit } from './budgets.js';
import type { Draft } from './draft.js';
import type { Step } from './lookup.js';
import { isOpenToAnyone, verdictOn } from './verdicts.js';

/** The policy's verdict, adjusted for untrusted content and budgets. */
export interface Judgement {
  ruling: Ruling;
  /** What it takes to run the call, if the ruling is to ask. */
  need: Requirements;
  /** The budgets that running it would spend. */
  limits: Limit[];
  /** Whether the rules let any one person answer. */
  anyoneMayAnswer: boolean;
}

function rulingOf(verdict: Verdict, change: Partial<Ruling> = {}): Ruling {
  const { decision, rule, rules, reason, effects, risk, untrustedOutput, shell, parts, observed } = verdict;
  // Whatever else makes a person be asked, they are told what the call would do.
  if (change.reason && verdict.consequence) change = { ...change, reason: `${verdict.consequence} ${change.reason}` };
  return { decision, rule, rules, reason, effects, risk, untrustedOutput, shell, parts, observed, ...change };
}

/** Whether it is a denial that is enforced. */
export const isForbidden = ({ decision, observed }: Ruling) => decision === 'deny' && !observed;

/** Its words are masked before they are stored, since a grant's label and the ledger show them apart from the call. */
export function withSecretsMasked(draft: Draft, { args, workspace, cwd = '' }: Call, judgement: Judgement): Judgement {
  const { ruling, need } = judgement;
  const shown = draft.mask(args);
  if (shown === undefined) return judgement;
  const mask = quotedSecretMasker(args, shown, `${workspace} ${cwd}`);
  const labelled = (all?: Likeness[]) => all?.map((one) => ({ ...one, label: mask(one.label) }));
  const parts = ruling.parts?.map((part) => ({ ...part, reason: mask(part.reason) }));
  return {
    ...judgement,
    ruling: { ...ruling, reason: mask(ruling.reason), parts },
    need: { ...need, similar: labelled(need.similar), places: labelled(need.places) },
  };
}

export function* judge(draft: Draft, call: Call, session: Session | undefined): Step<Judgement> {
  const judgement = yield* judgeUnmasked(draft, call, session);
  return judgement.ruling.decision === 'allow' ? judgement : withSecretsMasked(draft, call, judgement);
}

/** For a command that seldom stores the judgement's words, since to mask a large call is costly. */
export function* judgeUnmasked(draft: Draft, call: Call, session: Session | undefined): Step<Judgement> {
  const verdict = verdictOn(draft, call);
  const untrusted = session?.mark?.source;
  const marked = untrusted === undefined ? undefined : verdict.whenMarked;
  const terms = termsFor(verdict.terms, call.owner);
  const need: Requirements = {
    terms,
    similar: (marked ?? verdict).similar,
    places: verdict.places,
    untrusted,
    onlyUntrusted: false,
  };
  const anyoneMayAnswer = isOpenToAnyone(verdict);
  const judgement = { ruling: rulingOf(verdict), need, limits: verdict.limits, anyoneMayAnswer };
  if (verdict.decision === 'deny') return judgement;

  const limit = yield* exceededLimit(draft, call, verdict.limits);
  if (limit) {
    const reason = `It would go past the limit of "${limit.rule}": ${limit.max} in ${durationInWords(limit.per)}.`;
    return {
      ruling: rulingOf(verdict, { decision: 'ask', rule: limit.rule, reason }),
      // A grant or a model's approval here would switch the limit off.
      need: { ...need, terms: { ...terms, scopes: ['once'], modelMayAllow: false } },
      limits: [],
      anyoneMayAnswer,
    };
  }
  if (verdict.decision === 'ask' || !marked) return judgement;
  const reason = `This session has seen untrusted content from ${untrusted}, and the call does more than read.`;
  const ruling = rulingOf(verdict, { decision: 'ask', rule: 'untrusted content', reason });
  return { ...judgement, ruling, need: { ...need, onlyUntrusted: true } };
}
