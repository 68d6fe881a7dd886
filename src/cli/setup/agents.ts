import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { configDirectory, directoryIn } from '../../config/directories.js';
import { MINUTE, SECOND } from '../../core/duration.js';
import type { HostName } from '../../hooks/hosts/index.js';
import { type HookFormat, hookFile } from './hook-file.js';
import { pluginFile } from './plugin-file.js';
import type { HookOptions, Target } from './target.js';

export interface Agent {
  name: HostName;
  /** Where its hooks go, for every project and for this one. */
  userFile: string;
  projectFile: string;
  /** Where else this project may have them. */
  otherFiles?: string[];
  /** What shows that it is used, beside the directories of those files. */
  signs?: string[];
  /** Where it lists MCP servers. */
  mcpFiles: string[];
  /** The one of those that is the user's own, if the hook is sure to see the calls of its servers. */
  userMcpFile?: string;
  /** Absent for opencode, which takes a plugin. */
  format?: HookFormat;
  /** What the user must still do. */
  nextStep?: string;
  /** What its hooks cannot see or enforce. */
  gaps?: string;
}

const COMMAND = { type: 'command' };
const CLAUDE_LIKE = {
  before: 'PreToolUse',
  prompt: 'UserPromptSubmit',
  matcher: '*',
  unit: SECOND,
  defaultTimeout: 10 * MINUTE,
  fields: COMMAND,
};

export function agents(): Agent[] {
  const home = (path: string) => join(homedir(), path);
  const codex = directoryIn('CODEX_HOME', '.codex');
  const opencode = join(dirname(configDirectory()), 'opencode');
  const opencodeSettings = ['opencode.json', 'opencode.jsonc'];
  return [
    {
      name: 'claude-code',
      userFile: join(directoryIn('CLAUDE_CONFIG_DIR', '.claude'), 'settings.json'),
      // The command holds this machine's paths, so it goes in the file that is not shared.
      projectFile: resolve('.claude/settings.local.json'),
      otherFiles: [resolve('.claude/settings.json')],
      signs: [home('.claude.json'), resolve('.mcp.json')],
      mcpFiles: [home('.claude.json'), resolve('.mcp.json')],
      userMcpFile: process.env.CLAUDE_CONFIG_DIR ? undefined : home('.claude.json'),
      format: {
        ...CLAUDE_LIKE,
        after: ['PostToolUse', 'PostToolUseFailure'],
        stop: ['Stop', 'SessionEnd'],
        failClosed: { onFailure: 'block' },
      },
    },
    {
      name: 'codex',
      userFile: join(codex, 'hooks.json'),
      projectFile: resolve('.codex/hooks.json'),
      mcpFiles: [],
      format: { ...CLAUDE_LIKE, after: ['PostToolUse'], stop: ['Stop'] },
      nextStep: 'Codex skips new or changed hooks until you trust them: open /hooks in Codex.',
      gaps: 'its hosted web search, and what is typed into a command that is already running',
    },
    {
      name: 'gemini',
      userFile: home('.gemini/settings.json'),
      projectFile: resolve('.gemini/settings.json'),
      mcpFiles: [home('.gemini/settings.json'), resolve('.gemini/settings.json')],
      userMcpFile: home('.gemini/settings.json'),
      format: {
        before: 'BeforeTool',
        after: ['AfterTool'],
        prompt: 'BeforeAgent',
        stop: ['AfterAgent', 'SessionEnd'],
        matcher: '.*',
        unit: 1,
        defaultTimeout: MINUTE,
        fields: { ...COMMAND, name: 'holdpoint' },
      },
    },
    {
      name: 'cursor',
      userFile: home('.cursor/hooks.json'),
      projectFile: resolve('.cursor/hooks.json'),
      mcpFiles: [home('.cursor/mcp.json'), resolve('.cursor/mcp.json')],
      userMcpFile: home('.cursor/mcp.json'),
      format: {
        before: 'preToolUse',
        after: ['postToolUse', 'postToolUseFailure'],
        prompt: 'beforeSubmitPrompt',
        stop: ['stop'],
        unit: SECOND,
        defaultTimeout: MINUTE,
        failClosed: { failClosed: true },
        required: { version: 1 },
      },
      gaps: 'its web tools, which are not known to reach hooks',
    },
    {
      name: 'opencode',
      userFile: join(opencode, 'plugins/holdpoint.js'),
      projectFile: resolve('.opencode/plugins/holdpoint.js'),
      signs: [opencode, resolve('.opencode'), ...opencodeSettings.map((name) => resolve(name))],
      mcpFiles: opencodeSettings.flatMap((name) => [join(opencode, name), resolve(name)]),
      gaps: 'anything in opencode 2, which does not load this plugin',
    },
  ];
}

export function filesOf({ userFile, projectFile, otherFiles = [] }: Agent): string[] {
  return [...new Set([userFile, projectFile, ...otherFiles])];
}

export function isUsed(agent: Agent): boolean {
  return [...filesOf(agent).map(dirname), ...(agent.signs ?? [])].some(existsSync);
}

export function targetOf({ name, format }: Agent, file: string, options: HookOptions): Target {
  return format ? hookFile(file, name, format, options) : pluginFile(file, options);
}
