import { isUnlikeCommand } from '../meaning.js';
import { type Findings, noFindings } from '../span.js';

/** A wait for a password prompt, and the line that is sent next. */
const ANSWER =
  /((?:assword|assphrase)[^\n;]{0,60}?[\s;{]{1,40}(?:exp_)?send (?:-- )?\\?["{]?)([^\s"\\{};]{1,200})\\{1,2}[rn]/g;

/** What an `expect` script types at a prompt. If no prompt comes it is typed all the same, perhaps into a shell. */
export function sentByExpect(text: string): Findings {
  if (!text.includes('send ') || !text.includes('expect')) return noFindings();
  const secrets = [...text.matchAll(ANSWER)]
    .filter(({ 2: word = '' }) => isUnlikeCommand(word))
    .map(({ 1: lead = '', 2: word = '', index }) => ({
      start: index + lead.length,
      end: index + lead.length + word.length,
    }));
  return { secrets, slots: [] };
}
