import { MINUTE } from '../core/duration.js';
import { objectOf } from '../core/json.js';
import { CLAUDE_FORMAT, note, permission, readClaudeEvent } from './claude-format.js';
import { claudeSandbox } from './claude-sandbox.js';
import type { Host } from './host.js';
import { namesIn, reachOf } from './tools/globs.js';
import { INTERNAL, leavesSandboxBy, type ToolMapping, toolMap } from './tools/mapping.js';

const SUB_AGENT_ID = /^a[0-9a-f]{16}$/;
const FILE = { file_path: 'path' };

// A policy asks about any command that comes with a `shell` or an `environment`, and still denies what it recognises.
const unsandboxed = leavesSandboxBy('dangerouslyDisableSandbox');
const BASH: ToolMapping = { as: 'shell', derive: unsandboxed };

const tools = toolMap(
  {
    Bash: BASH,
    Monitor: { ...BASH, niche: true },
    PowerShell: { as: 'shell', niche: true, derive: (args) => ({ shell: 'powershell', ...unsandboxed(args) }) },
    Read: { as: 'read', rename: FILE },
    Glob: { as: 'search', derive: reachOf('pattern'), recursive: false },
    Grep: { as: 'search', derive: namesIn('glob') },
    Write: { as: 'write', rename: FILE },
    Edit: { as: 'edit', rename: FILE },
    MultiEdit: { as: 'edit', rename: FILE },
    NotebookEdit: { as: 'edit', niche: true, rename: { notebook_path: 'path' } },
    WebFetch: { as: 'web_fetch' },
    WebSearch: { as: 'web_search' },
  },
  `Agent Task TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell
   AskUserQuestion EnterPlanMode ExitPlanMode Skill ToolSearch StructuredOutput ListMcpResourcesTool CronList
   CronDelete ScheduleWakeup ListAgents ReportFindings ReadNotifications DeferredToolPlaceholder`,
);

export const claudeCode: Host = {
  title: 'Claude Code',
  defaultWait: 9 * MINUTE,
  events: {
    before: ['PreToolUse', 'PreSkillShellCommand'],
    after: ['PostToolUse', 'PostToolUseFailure'],
    prompt: 'UserPromptSubmit',
    stop: ['Stop', 'SessionEnd'],
  },
  hookFormat: { ...CLAUDE_FORMAT, failClosed: { onFailure: 'block' }, grouped: true },
  files: {
    userHooks: '~/.claude/settings.json',
    // The command holds this machine's paths, so it goes in the file that is not shared.
    projectHooks: ['.claude/settings.local.json', '.claude/settings.json'],
    settings: ['.claude/settings.json', '.claude/settings.local.json'],
    autoloaded: ['.claude', '.mcp.json', '.claude.json'],
    credentials: [
      ...['~/.claude.json', '~/.claude/.credentials.json', '~/.claude/sessions', '~/.claude/ide'],
      // Its copies of those, of the files that it edits, and of the user's shell.
      ...['~/.claude.json.*', '~/.claude/backups', '~/.claude/file-history'],
      ...['~/.claude/shell-snapshots', '~/.claude/session-env'],
    ],
    notes: [
      '~/.claude/plans',
      '~/.claude/todos',
      '~/.claude/projects/*/memory',
      '~/.claude/agent-memory',
      '.claude/plans',
    ],
    mcp: ['~/.claude.json', '.mcp.json'],
    markers: ['~/.claude.json', '.mcp.json'],
    overrides: [
      { variable: 'CLAUDE_CONFIG_DIR', from: '~/.claude' },
      { variable: 'CLAUDE_CONFIG_DIR', from: '~/.claude.json', to: '.claude.json' },
    ],
  },
  noticeField: 'systemMessage',
  shellTool: 'Bash',
  keepsDirectory: true,
  sandbox: ({ tool_input: input }, workspace, read) => claudeSandbox(claudeCode, objectOf(input), workspace, read),
  tools(tool, input) {
    // Such a monitor opens a socket, and such a sub-agent works where no hook sees it.
    if ((tool === 'Monitor' && input.ws) || (tool === 'Agent' && input.isolation === 'remote')) return undefined;
    // A message to anything but its own sub-agent may leave the session.
    if (tool === 'SendMessage' && SUB_AGENT_ID.test(String(input.to))) return INTERNAL;
    return tools(tool, input);
  },
  read(payload) {
    const event = readClaudeEvent(payload, process.env.CLAUDE_PROJECT_DIR || undefined);
    if (event.kind === 'after' && event.tool === 'Bash' && objectOf(payload.tool_response).interrupted === true)
      return { ...event, error: 'The command was interrupted.' };
    const prompts = payload.permission_mode !== 'bypassPermissions' && payload.permission_mode !== 'dontAsk';
    const canAsk = prompts && payload.hook_event_name === 'PreToolUse';
    return event.kind === 'before' ? { ...event, canAsk } : event;
  },
  write(reply, payload) {
    switch (reply.kind) {
      case 'allow':
      case 'ask':
      case 'deny':
        return permission(reply.kind, { permissionDecisionReason: reply.reason }, payload);
      case 'edit': {
        const { reason, input } = reply;
        const told = reason !== undefined && { permissionDecisionReason: reason, additionalContext: reason };
        return permission('allow', { updatedInput: input, ...told }, payload);
      }
      case 'note':
        return note(reply.text, payload);
      case 'block':
        return { decision: 'block', reason: reply.reason };
      default:
        return undefined;
    }
  },
};
