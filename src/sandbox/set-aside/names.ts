import { SELF_RUNNING } from '../../files/self-running.js';
import { hostPaths } from '../../hosts/paths.js';

const ofAgents = [...hostPaths('autoloaded'), ...hostPaths('settings')].filter((path) => !path.startsWith('~'));
const NAMES = [...new Set([...SELF_RUNNING, ...ofAgents])];

const anyOf = (names: string[]) => names.map((name) => name.replaceAll('.', '\\.').replaceAll('*', '[^/]*')).join('|');

const COUNTS = new RegExp(`/(${anyOf(NAMES)})(/|$)`, 'i');
const PARENT = new RegExp(
  `/(${anyOf(NAMES.filter((name) => name.includes('/')).map((name) => name.split('/')[0] as string))})$`,
  'i',
);

/** An agent's worktree is a project of its own, though it lies in the agent's directory. */
const WORKTREES = /\/\.(claude|codex|gemini|cursor|opencode)\/worktrees(?=\/)/g;

/** Husky writes these at each install. They count only where `core.hooksPath` names them. */
const GENERATED = /\/\.husky\/_(?=\/)/g;

/** A branch or tag can be named for a file, as `update/mise.toml` is. No part of its name begins with a dot. */
const REF_NAME = /(?<=\/\.git\/(logs\/)?refs)(\/[^./][^/]*)+$/;

/** Whether a shell, git, an editor or an agent runs or obeys this file unasked. The path starts at the workspace, with a `/`. */
export function runsByItself(path: string, isLink: boolean): boolean {
  if (!COUNTS.test(path) && !(isLink && PARENT.test(path))) return false;
  // Only those names are passed over. What stands before or after them still counts.
  const rest = path.replace(REF_NAME, '').replace(WORKTREES, '').replace(GENERATED, '');
  return COUNTS.test(rest) || (isLink && PARENT.test(rest));
}

/** Whether it is one of those that are obeyed at the workspace's top, or a link in place of their directory. */
export const runsAtTop = (path: string): boolean =>
  [COUNTS, PARENT].some((names) => path.replace(WORKTREES, '/worktrees').search(names) === 0);

/** Whether an agent reads a file of this name to its model, with no call that a hook would see. */
export const isInstructions = (name: string): boolean =>
  /^(agents|claude|gemini|context|skill)(\.\w+)?\.md$/i.test(name);
