/**
 * git renames and removes a section of its settings line by line, without its parser, as in `git branch -m`. What that
 * takes for a section, such as the end of `[branch "x] [core] fsmonitor = … #"]`, is one afterwards.
 */

/** A NUL cuts a line short, a continued line begins with `[`, or something follows a section's first `]`. */
const MISREAD = /\0|\n\s*\[|^\s*\[[^\]]*\]\s*\S/;
/** Before the fix for CVE-2023-29007, git takes the rest of a longer line for the next. */
const LONGEST_LINE = 1023;

const isMisread = (line: string) => MISREAD.test(line) || Buffer.from(line).includes('[', LONGEST_LINE);

/** Each with those that continue it. */
const linesOf = (text: string) => text.split(/(?<!\\\r?)\n/);

/** Whether a file of settings has gained a line that could hide a section. */
export function gainsHiddenSection(before: string, after: string): boolean {
  const known = new Set(linesOf(before));
  return linesOf(after).some((line) => !known.has(line) && isMisread(line));
}

/** Whether a setting could hide one as git writes it, which is never longer than JSON. */
export const hidesSection = (key: string, values: string[]): boolean =>
  isMisread(`[${JSON.stringify(key)}]`) || values.some((value) => isMisread(`\t${key} = ${JSON.stringify(value)}`));
