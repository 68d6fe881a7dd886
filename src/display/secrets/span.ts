import { MASK } from '../../core/json.js';

/** A stretch of text, in UTF-16 offsets. */
export interface Span {
  start: number;
  end: number;
}

/** A value that is taken for a secret because of what stands before it. */
export interface NamedSecret extends Span {
  /** The variable that it is assigned to, if it is. */
  variable?: string;
  /** It is given straight to a program that takes a secret there, so no other command gets it. */
  isOwnArgument?: boolean;
}

/** The secrets found, and every place where one could stand: a variable used there is used as a secret. */
export interface Findings {
  secrets: NamedSecret[];
  slots: number[];
}

export const noFindings = (): Findings => ({ secrets: [], slots: [] });

/** The match of a sticky pattern at an offset. */
export function execAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** What a sticky pattern matches at an offset, or `''`. */
export const matchAt = (pattern: RegExp, text: string, offset: number) => execAt(pattern, text, offset)?.[0] ?? '';

/** `matchAll` copies its pattern, which costs more than searching a short text that has no match. */
export function matchesOf(pattern: RegExp, text: string): Iterable<RegExpExecArray> {
  return text.search(pattern) < 0 ? [] : text.matchAll(pattern);
}

/** What each match holds after its first group. */
export function* afterLead(pattern: RegExp, text: string): Iterable<Span> {
  for (const { 0: whole, 1: lead = '', index } of matchesOf(pattern, text)) {
    yield { start: index + lead.length, end: index + whole.length };
  }
}

/** The same stretches in order, with those that touch made one. */
export function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else result.push({ start, end });
  }
  return result;
}

export function replaceSpans(text: string, spans: readonly Span[]): string {
  if (spans.length === 0) return text;
  const kept = spans.map(({ start }, index) => text.slice(spans[index - 1]?.end ?? 0, start));
  return [...kept, text.slice(spans.at(-1)?.end ?? 0)].join(MASK);
}
