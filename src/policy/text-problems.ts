// Text that would load and never match, so that a deny would fail silently. Each problem completes `the path "…"`.

const CURLY = /^[“”‘’]|[“”]$/;
const STRAIGHTEN = 'has curly quotes. Use straight ones';

/** What comes along when text is copied from a page. Joiners are left alone, since some scripts and emoji need them. */
export function invisibleProblem(text: string): string | undefined {
  if (/[\ufb00-\ufb06]/.test(text)) return 'has two letters joined into one, as a PDF gives them. Type it again';
  const found = /(?![ \u200c\u200d])[\p{Cf}\p{Cc}\p{Z}]/u.exec(text)?.[0];
  const code = found?.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
  return code && `has the invisible character U+${code}. Type it again`;
}

/** Hosts match their hooks' tools with these. `files.*` is left alone, since it is also a glob for `files.read`. */
const REGULAR_EXPRESSION = /^\^|(?:^|_)\.[*+]|\\[.w]|(?:^|_)\([\w-]+\|/;

const SPACE_IN_BRACES = /\{[^}]*, [^}]*\}/;
const CLOSE_UP = 'has a space after a comma in braces. Leave it out';

export function nameProblem(name: string): string | undefined {
  if (CURLY.test(name)) return STRAIGHTEN;
  if (REGULAR_EXPRESSION.test(name)) return 'looks like a regular expression. Write a glob, with "*" and "{a,b}"';
  if (SPACE_IN_BRACES.test(name)) return CLOSE_UP;
  if (/^`.*`$/.test(name)) return 'has backticks. Leave them out';
  if (/\w[\p{Pd}\u2212](?<!-)\w/u.test(name)) return 'has a typographic dash. Type "-" instead';
  if (/^\w+\(.*\)$/.test(name)) return 'has brackets. Put a command under "command", and a file under "path"';
  if (/^[\w*-]+(?:[|,][\w*-]+)+$/.test(name)) return `looks like a list. Write [${name.replace(/[|,]/g, ', ')}]`;
  return /^[^{]*, /.test(name) ? `looks like a list. Write [${name}]` : invisibleProblem(name);
}

/** A backslash that escapes nothing, or that stands where a directory's wildcard would. */
const WINDOWS_SEPARATOR = /\\(?:[^*?[\]{}\\ ()#!&'+$]|$|\*\*|\\\*|[*?][^/]*$|\{[^\\]*\}|\[[^\\]*\][^/]*\*)/;

/** A script's name may hold a `$`, as the route `users.$id.tsx` does. */
const UNEXPANDED = /^~[^/]|\$(?![a-z][^/]*\.[jt]sx?$)\{?[A-Za-z]|^%\w+%|^\$\(|^file:\/\//;

/** Real names have these: macOS puts the first in a screenshot's time, and the second parts Japanese words. */
const SPACE_IN_NAME = /(?<=\d)\u202f(?=[AP]M)|(?<=[\p{L}\d])\u3000(?=[\p{L}\d])/gu;

/** Several patterns in one text. YAML also joins the lines of a list that has no dashes with spaces. */
const RUN_TOGETHER = /(?:\/\*\*|\*\.\w+)[ ;]+\S*\*|\/(?:\*\*)? \S|^\.[\w.*]+[ ;]\.\w/;

/** `(a|b)`, `@(a)`, `[ab,cd]` and a brace that is not closed. A page's title has spaces around its `|`. */
const OTHER_ALTERNATIVES = /[^\s\\[]\|\S|(?:^|[/.])[@!+]\(|\.\[\w{2,},[\w, ]+\]|(?<!\\)\{[^}]*,[^}]*$/;

/** A notation that other globs have, and these do not. */
export function unsupportedPath(pattern: string): string | undefined {
  if (pattern.startsWith('!')) return 'starts with "!". Use "except" instead';
  if (/\{[^}]*\//.test(pattern)) return 'has a "/" inside braces. Write a list of paths instead';
  if (/[*?].*\/\.\.(\/|$)/.test(pattern)) return 'has ".." after a wildcard';
  return undefined;
}

export function pathProblem(pattern: string): string | undefined {
  if (CURLY.test(pattern)) return STRAIGHTEN;
  if (/^(["'`]).*\1$/.test(pattern)) return 'has quotes as part of it. Leave them out';
  if (/\/(?:…|\.\.\.)$/.test(pattern)) return 'ends in "...". Write "**" for all that is under it';
  if (/^(?:Read|Edit|Write|Glob|Grep)\(.*\)$/.test(pattern)) return "has a tool's name around it. Write only the path";
  if (SPACE_IN_BRACES.test(pattern)) return CLOSE_UP;
  if (UNEXPANDED.test(pattern)) return 'is not expanded. Start it with "~/", "/", "**/" or "./"';
  if (WINDOWS_SEPARATOR.test(pattern)) return 'has a backslash. Separate directories with "/"';
  // A Japanese or Korean keyboard has these in place of the backslash.
  if (/[\w*][¥₩][a-z*.]/i.test(pattern)) return 'has a currency sign for a backslash. Separate directories with "/"';
  if (/(?:^|\/)(?:<[\w -]+>|\{\{[\w. ]+\}\})(?:\/|$)/.test(pattern)) return 'has a placeholder. Write the name, or "*"';
  if (/^(?:glob|path|file|re|regexp?):/.test(pattern)) return 'has a prefix. Write only the glob';
  if (/\*#\s*\w/.test(pattern)) return 'runs into a comment. Put a space before the "#"';
  if (/^-[.*\w].*\/\*|^-[.~*]/.test(pattern))
    return 'starts with a dash. In a list, put a space after it. For a name, write "./-"';
  if (/[\uff3c\u2044\u2215\uff0f\uff0a\u2217]|^[\uff5e\u02dc]/.test(pattern))
    return 'has a lookalike of "/", "*" or "~". Type it again';
  if (/^[^{]*(?:[*/], ?|\.\w+, |, (?=[.*~/]))/.test(pattern)) return `looks like a list. Write [${pattern}]`;
  if (/^\^|\.\*\$$/.test(pattern)) return 'looks like a regular expression. Write a glob, such as "secrets/**"';
  if (RUN_TOGETHER.test(pattern)) return 'looks like a list. Write [first, second]';
  if (OTHER_ALTERNATIVES.test(pattern)) return 'has alternatives that a glob cannot read. Write them as "{a,b}"';
  return unsupportedPath(pattern) ?? invisibleProblem(pattern.replace(SPACE_IN_NAME, ' '));
}
