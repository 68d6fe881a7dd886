/**
 * A project's files and directories that a shell, git, an editor or an agent runs or obeys without being asked. The packs
 * ask before one is written, and the sandbox sets it aside. A `*` stands for a part of one name.
 */
export const SELF_RUNNING = [
  ...['.envrc', '.husky', '.githooks', '.devcontainer', '.devcontainer.json'],
  ...['.pre-commit-config.yaml', '.pre-commit-config.yml', 'prek.toml', 'hk.pkl', 'hk.local.pkl'],
  ...['.overcommit.yml', '.hg/hgrc', '.sl/config', '.jj/repo/config.toml', '.autoenv.zsh'],
  ...['.lefthook', 'mise/conf.d', '.mise/conf.d', '.miserc.toml'],
  ...['lefthook', '.lefthook', 'lefthook-local', '.lefthook-local'].flatMap((name) =>
    ['yml', 'yaml', 'toml', 'json', 'jsonc'].map((type) => `${name}.${type}`),
  ),
  ...['mise', '.mise', 'mise/config', '.mise/config', '.rtx'].flatMap((name) => [`${name}.toml`, `${name}.*.toml`]),
  ...['.nvim.lua', '.nvimrc', '.exrc', '.dir-locals.el', '.dir-locals-2.el', '*.code-workspace'],
  ...[
    '.lazy.lua',
    '.lvimrc',
    '.vim/coc-settings.json',
    '.neoconf.json',
    '*.sublime-project',
    '.helix/config.toml',
    '.helix/languages.toml',
  ],
  ...['tasks', 'settings', 'mcp', 'launch'].map((name) => `.vscode/${name}.json`),
  ...[
    '.zed/tasks.json',
    '.zed/debug.json',
    '.zed/settings.json',
    '.idea/startup.xml',
    '.idea/watcherTasks.xml',
    '.idea/runConfigurations',
  ],
  // Several agents load these, so they are no one host's.
  '.agents/skills',
  '.github/hooks',
];
