// Text with one plain meaning is given that meaning too in a deny, an ask or an exception to an allow. No allow is widened.
import { listOf, type OneOrMore } from '../config/one-or-more.js';
import { DECISIONS } from '../core/verdict.js';
import { nameTest } from '../files/glob/match.js';
import { renamingOf } from '../hosts/index.js';
import { HOOKS_NAMESPACE } from '../hosts/tools/mapping.js';
import { withoutColonStar } from '../shell/pattern-text.js';
import type { Matcher, PolicyDocument } from './document.js';

/** `{a, b}` is `{a,b}`, and `{a}` is a list of one. */
const closedUp = (text: string) =>
  text
    .replace(/\{[^}]*,[^}]*\}/g, (braces) => braces.replace(/ *([{,}]) */g, '$1'))
    .replace(/(?<![{$\\])\{([\w.*-]+)\}/g, '$1');

/** `*.{pem}`, `*.{pem key}` and `*.{.pem,.key}` each list extensions. */
const asExtensions = (text: string) =>
  text.replace(/(?<=\*\.)\{[\w.,; ]+\}/g, (braces) => {
    const extensions = braces.match(/\w[\w.]*/g) ?? [];
    return extensions.length > 1 ? `{${extensions.join(',')}}` : (extensions[0] ?? braces);
  });

/** In GitHub's filters and in rsync, a `**` that is joined to a name crosses directories too. Braces cannot hold a `/`. */
const acrossDirectories = (text: string) =>
  text
    .replace(/\/\*{3,}$/, '/**')
    .replace(/(?<=\w)\*\*$/, '*/')
    .replace(/(?<=\w)\*\*(?=[\w./])(?![^{]*\})/g, '*/**')
    .replace(/\*\*(?=[\w.])(?![^{]*\})/g, '**/*');

export const PLAIN_READING = {
  namespace: closedUp,
  tool: closedUp,
  agent: closedUp,
  path: (text: string) => acrossDirectories(asExtensions(closedUp(text))),
  command: (text: string) => withoutColonStar(text).replace(/\$\{HOME\}(?!\w)/g, '$HOME'),
};

/** The tool of hooks that a host's name stands for. A name such as `write_file` may as well mean an MCP server's tool. */
export function hookToolMeant(name: string, { namespace }: Matcher): string | undefined {
  const mapping = renamingOf(name);
  const reachesHooks = listOf(namespace ?? '*').some((pattern) => nameTest(pattern)(HOOKS_NAMESPACE));
  const isMeant = /^[A-Z]|^bash$/.test(name) ? reachesHooks : listOf(namespace).includes(HOOKS_NAMESPACE);
  return mapping && !mapping.niche && isMeant ? mapping.as : undefined;
}

function readingsOf(written: Matcher, restrictive: boolean): Matcher[] {
  const matcher = { ...written };
  if (written.except) matcher.except = matchersAsMeant(written.except, !restrictive);
  if (!restrictive) return [matcher];
  for (const key of Object.keys(PLAIN_READING) as (keyof typeof PLAIN_READING)[]) {
    const texts = listOf(written[key]);
    const more = texts.map(PLAIN_READING[key]).filter((text) => !texts.includes(text));
    if (more.length > 0) matcher[key] = [...texts, ...more];
  }
  // Only among hooks, since an application may have one tool called `Bash` and another called `shell`.
  const tool = listOf(matcher.tool).flatMap((name) => hookToolMeant(name, matcher) ?? []);
  return tool.length > 0 ? [matcher, { ...matcher, namespace: HOOKS_NAMESPACE, tool }] : [matcher];
}

/** It keeps the shape of what needs no other reading, since a policy is known by its hash. */
function matchersAsMeant(matchers: OneOrMore<Matcher>, restrictive: boolean): OneOrMore<Matcher> {
  const all = listOf(matchers).flatMap((matcher) => readingsOf(matcher, restrictive));
  return Array.isArray(matchers) || all.length > 1 ? all : (all[0] as Matcher);
}

/** Changes a valid document in place. */
export function addPlainReadings({ rules = [] }: PolicyDocument): void {
  for (const rule of rules) {
    for (const key of DECISIONS) if (rule[key]) rule[key] = matchersAsMeant(rule[key], key !== 'allow');
  }
}
