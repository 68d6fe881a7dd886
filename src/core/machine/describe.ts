// Words about a call are masked before they are stored, so a view, the ledger and a receipt all hold the same ones.

import type { Call, Request } from '../call.js';
import { isJsonObject, type Json, MASK, objectOf } from '../json.js';
import { hiddenIn } from '../masked-values.js';
import { SHORTEST_SECRET } from '../quoted-secrets.js';
import { linkOf, MAX_NOTE_LENGTH, SUMMARY_LIMITS, type Summary, type SummaryReading } from '../summary.js';
import type { Draft } from './draft.js';

/** Where coding agents, and tools that follow them, say what a call is for. */
const EXPLAINING_ARGUMENTS = ['explanation', 'justification', 'description'];

const clipped = (text: string, longest: number) =>
  text.length > longest ? `${text.slice(0, longest - 1).toWellFormed()}…` : text;

/** Masks text that may repeat a secret of the arguments, without the name or flag that gave it away there. */
export function maskerBeside(draft: Draft, args: Json): (text: string, label?: string) => string {
  const shown = draft.mask(args);
  const secrets = [...new Set(shown === args ? [] : hiddenIn(args, shown))]
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  return (text, label = 'text') => {
    const cleaned = secrets.reduce((left, secret) => left.replaceAll(secret, MASK), text);
    const [masked] = Object.values(objectOf(draft.mask({ [label]: cleaned })));
    return shown !== undefined && typeof masked === 'string' ? masked : MASK;
  };
}

/** The agent's words: those that the host passed on, or else an argument that is there only to explain. */
export function explanationOf(
  draft: Draft,
  { args, ignored }: Pick<Call, 'args' | 'ignored'>,
  given: string | undefined,
): string | undefined {
  const inArguments = EXPLAINING_ARGUMENTS.filter((name) => ignored.includes(name)).map((name) => objectOf(args)[name]);
  const text = [given, ...inArguments].find((one): one is string => typeof one === 'string' && one.trim() !== '');
  return text && clipped(maskerBeside(draft, args)(text), MAX_NOTE_LENGTH);
}

/** The policy's title for the tool, with each `{name}` filled in from the masked arguments. */
export function policyTitleOf(draft: Draft, call: Call): Summary | undefined {
  const template = draft.policy().factsOf(call).title;
  if (template === undefined) return undefined;
  const args = draft.mask(call.args);
  const title = template.replace(/\{(?:args\.)?([\w.-]+)\}/g, (_, path: string) => {
    const member = (value: Json | undefined, key: string) =>
      isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
    const value = path.split('.').reduce(member, args);
    // In quotes, so that the agent's text cannot pass for the rest of the title.
    return value === undefined ? '?' : clipped(JSON.stringify(value), SUMMARY_LIMITS.label);
  });
  return { title };
}

export function summaryOf(
  draft: Draft,
  call: Call,
  reading: SummaryReading | undefined,
): Pick<Request, 'summary' | 'summaryProblem'> {
  if (!reading) return { summary: policyTitleOf(draft, call) };
  const mask = maskerBeside(draft, call.args);
  if ('unavailable' in reading) {
    const why = clipped(mask(reading.unavailable), SUMMARY_LIMITS.value);
    return {
      summary: policyTitleOf(draft, call),
      summaryProblem: `The application's summary could not be read: ${why}`,
    };
  }
  const fields = reading.fields?.map(({ label, value, href }) => {
    // An address that holds a secret would be broken by masking, so it is left out.
    const link = href !== undefined && mask(href) === href ? linkOf(href) : undefined;
    return { label: mask(label), value: mask(value, label), ...(link && { href: link }) };
  });
  return { summary: { title: mask(reading.title), ...(fields && { fields }) } };
}
