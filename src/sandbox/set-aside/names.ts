import { hostPaths } from '../../hosts/paths.js';

/** Directories in which everything counts. */
const DIRECTORIES = [
  ...['.husky', '.githooks', '.lefthook', '.devcontainer', '.idea/runConfigurations', 'mise/conf.d', '.mise/conf.d'],
  // Several agents load these, so they are no one host's.
  '.agents/skills',
];

const FILES = [
  ...[
    '.envrc',
    '.pre-commit-config.yaml',
    '.devcontainer.json',
    '.nvim.lua',
    '.nvimrc',
    '.exrc',
    '.dir-locals.el',
    '.dir-locals-2.el',
  ],
  ...['mise', '.mise', 'mise/config', '.mise/config'].flatMap((name) => [`${name}.toml`, `${name}.*.toml`]),
  ...['lefthook', '.lefthook', 'lefthook-local', '.lefthook-local'].flatMap((name) =>
    ['yml', 'yaml', 'toml', 'json', 'jsonc'].map((type) => `${name}.${type}`),
  ),
  ...['tasks', 'settings', 'mcp', 'launch'].map((name) => `.vscode/${name}.json`),
  ...['.zed/tasks.json', '.zed/settings.json', '.idea/startup.xml', '.idea/watcherTasks.xml'],
];

const ofAgents = [...hostPaths('autoloaded'), ...hostPaths('settings')].filter((path) => !path.startsWith('~'));
const NAMES = [...new Set([...DIRECTORIES, ...FILES, ...ofAgents])];

const anyOf = (names: string[]) => names.map((name) => name.replaceAll('.', '\\.').replaceAll('*', '[^/]+')).join('|');

const SELF_RUNNING = new RegExp(`/(${anyOf(NAMES)})(/|$)|\\.code-workspace$`, 'i');
const PARENT = new RegExp(
  `/(${anyOf(NAMES.filter((name) => name.includes('/')).map((name) => name.split('/')[0] as string))})$`,
  'i',
);

/** An agent's worktree is a project of its own, though it lies in the agent's directory. */
const WORKTREES = /\/\.(claude|codex|gemini|cursor|opencode)\/worktrees(?=\/)/g;

/** Husky writes these at each install. They count only where `core.hooksPath` names them. */
const GENERATED = /\/\.husky\/_(?=\/)/g;

/** Whether a shell, git, an editor or an agent runs or obeys this file unasked. The path starts at the workspace, with a `/`. */
export function runsByItself(path: string, isLink: boolean): boolean {
  if (!SELF_RUNNING.test(path) && !(isLink && PARENT.test(path))) return false;
  // Only those names are passed over. What stands before or after them still counts.
  const rest = path.replace(WORKTREES, '').replace(GENERATED, '');
  return SELF_RUNNING.test(rest) || (isLink && PARENT.test(rest));
}

/** Whether it is one of those that are obeyed at the workspace's top, or a link in place of their directory. */
export const runsAtTop = (path: string): boolean =>
  [SELF_RUNNING, PARENT].some((names) => path.replace(WORKTREES, '/worktrees').search(names) === 0);

/** Whether an agent reads a file of this name to its model, with no call that a hook would see. */
export const isInstructions = (name: string): boolean =>
  /^(agents|claude|gemini|context|skill)(\.\w+)?\.md$/i.test(name);
