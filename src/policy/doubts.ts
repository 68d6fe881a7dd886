// Paths and tool names that may be right, but are more often a slip. Each doubt completes `the path "…"`.
import { existsSync } from 'node:fs';

/** A file can have each of these in its name, so none stops a policy from loading. */
const pathDoubts = (): [RegExp, string][] => [
  [/[a-z][\p{Pd}\u2212](?<!-)\w/u, 'has a typographic dash. If "-" is meant, type that'],
  [/[a-z][\p{sc=Cyrl}\p{sc=Grek}]|[\p{sc=Cyrl}\p{sc=Grek}][a-z]/u, 'mixes Latin letters with their lookalikes'],
  // In a real name, such as a person's or a date, a capital or a digit follows the comma, and the path goes on.
  [
    /^[^{]*\w, (?:[a-z]|[^/.]*$)/,
    'may be a list. If it is, write [first, second], and if not, write the comma as "[,]"',
  ],
  [/^[a-z][a-z_-]*(?: [a-z_-]+)+$/, 'may be a list. If it is, write [first, second], and if not, start it with "./"'],
  [/(?<!\\) (?:[/.]|\*\*|$)|\* \*|(?:^|[*/])\. |\/ |^[-*•]? /, 'has a space that may not be meant'],
  [
    /(?:\w\$|\.\+|[/.]%|[\w*]\.)$|%(?:[2357][\dA-F]|40)|[\w*]\.\/|\.\(\w+\)$|\.\[[a-z]{3,}\]$|\[\*\*\]/,
    'may be in a notation other than a glob',
  ],
];

/** Where file names commonly have a character other than a letter, a digit, a space or one of `_.-`. */
const usualInPaths = () => [
  /^[A-Za-z]:\/|^~(?=\/|$)|(?<=\*)~$|#\*#| \| (?=[\w ]+\.\w+$)/g,
  /\([\p{L}\p{N}._ -]+\)|(?<=[\w/])@(?=\w)|\$(?=[a-z])|(?<=\w)\+\+|(?<=^|\/)\+(?=page|layout|server|error)/gu,
  /(?<=[\p{L}\p{N}])(?:\p{Join_Control}|['’&+\u202f\u3000\u30fb\uff5e\p{Pd}]|, | [&\p{Pd}] )(?=[\p{L}\p{N}])/gu,
  /(?<=\p{L})(?:(?!\p{Variation_Selector})\p{M})+/gu,
];

/** What is left of a glob once its escapes and brackets are taken for letters, and its braces for a row of names. */
const withoutGlobSyntax = (text: string) =>
  text.replace(/\\.|\[[^\]]+\]/g, 'a').replace(/\{([^{}]*)\}/g, (_, choices: string) => choices.replaceAll(',', '_'));

/** No list of slips is complete, so whatever is not known to be usual is worth a word. */
const rare = (found: string | undefined) =>
  found && `matches only a name with "${found}" in it. If that is meant, write "[${found}]" in its place`;

function rareInPath(pattern: string): string | undefined {
  const rest = usualInPaths().reduce((text, usual) => text.replace(usual, 'a'), withoutGlobSyntax(pattern));
  return rare(/[^\p{L}\p{N}_./*? -]/u.exec(rest)?.[0]);
}

/** One policy may serve Linux and macOS machines. */
const USUAL_AT_ROOT =
  /^(?:Applications|Library|System|Users|Volumes|private|boot|etc|home|media|mnt|nix|opt|proc|root|run|snap|srv|sys|tmp|usr|var|s?bin|dev|lib\d*)$/i;

/** In a `.gitignore`, a leading slash stands for the project's top. */
function rootDoubt(path: string): string | undefined {
  const [, top, name] = /^(\/+([\w.-]+))(?:\/|$)/.exec(path) ?? [];
  if (!top || !name || USUAL_AT_ROOT.test(name) || existsSync(top)) return undefined;
  return `starts at the file system's root, which has no "${name}". For the workspace's, write "${path.replace(/^\/+/, './')}"`;
}

export function pathDoubt(pattern: string): string | undefined {
  const doubt = pathDoubts().find(([found]) => found.test(pattern));
  if (doubt) return `may never match: it ${doubt[1]}`;
  if (/\w\/\.\*$/.test(pattern))
    return 'matches only names that begin with a dot. If that is meant, write "[.]*". For all names, write "**"';
  return rareInPath(pattern) ?? rootDoubt(pattern);
}

/** Also for the name of a namespace or an agent, which may have spaces. */
export function nameDoubt(name: string, key: 'tool' | 'namespace' | 'agent'): string | undefined {
  if (/^\/.+\/[a-z]?$/.test(name))
    return 'may never match: it looks like a regular expression. Write a glob, with "*" and "{a,b}"';
  const rest = withoutGlobSyntax(key === 'tool' ? name : name.replace(/^@|(?<=\S)[ @](?=\S)/g, 'a'));
  return rare(/[^\p{L}\p{M}\p{N}_./:*?-]|\p{Variation_Selector}|^[./:\p{M}-]|[./:-]$/u.exec(rest)?.[0]);
}
