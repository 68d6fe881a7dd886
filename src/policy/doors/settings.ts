import { dirname, resolve } from 'node:path';
import { channelFiles } from '../../config/channels-file.js';
import { listOf } from '../../config/one-or-more.js';
import type { SandboxSettings } from '../../core/sandbox.js';
import { nameTest } from '../../files/glob/match.js';
import type { Protected } from '../built-in.js';
import type { SandboxDocument } from '../document.js';
import type { PackMatcher, Rule, RuleSet } from '../rules.js';

/** What a base policy and one that extends it both say. A list is never replaced, so nothing hidden comes back. */
export function mergeSandbox(base?: SandboxDocument, over?: SandboxDocument): SandboxDocument | undefined {
  if (!base || !over) return base ?? over;
  const both = (key: keyof SandboxDocument) => [...listOf(base[key]), ...listOf(over[key])];
  return { write: both('write'), hide: both('hide'), env: both('env') };
}

/** Whether it is about reading its paths in any way at all. A mount cannot depend on a command or a condition. */
function coversReading({ path, effect = 'read', tool = '*', command, host, when, except }: PackMatcher): boolean {
  if (!path || command || host || when || except) return false;
  const readers = (pattern: string) => ['read', 'shell'].some(nameTest(pattern));
  return listOf(effect).includes('read') && listOf(tool).some(readers);
}

/** To a rule, one name alone stands for that name at any depth. `hide` has to be told so. */
function withDepth(pattern: string): string {
  const name = /^(?!(?:~|\.\.?|\*\*)\/*$)([^/]+)\/*$/.exec(pattern)?.[1];
  if (name === undefined) return pattern;
  return name.startsWith('**') ? `**/${name}` : `./**/${name}`;
}

/** The paths that the sandbox hides because this rule denies reading them. */
export function hiddenBy({ deny }: Rule): string[] {
  return listOf(deny).flatMap((matcher) => (coversReading(matcher) ? listOf(matcher.path).map(withDepth) : []));
}

export function sandboxSettings({ sandbox, rules }: RuleSet, { secrets, policies }: Protected): SandboxSettings {
  const own = [...secrets, ...channelFiles()].map((file) => resolve(file));
  const distinct = (texts: readonly string[]) => [...new Set(texts)];
  return {
    enabled: sandbox !== undefined,
    store: secrets[0],
    write: distinct(listOf(sandbox?.write)),
    hide: distinct([...listOf(sandbox?.hide), ...rules.flatMap(hiddenBy)]),
    secrets: distinct(own),
    // SQLite and the policy's cache obey files beside the store that need not exist yet.
    readOnly: distinct([...policies, ...secrets.slice(0, 1).map(dirname), ...own].map((file) => resolve(file))),
    env: distinct(listOf(sandbox?.env)),
  };
}
