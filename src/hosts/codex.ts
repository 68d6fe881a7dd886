import { MINUTE } from '../core/duration.js';
import { objectOf } from '../core/json.js';
import { CLAUDE_FORMAT, note, permission, readClaudeEvent } from './claude-format.js';
import { codexSandbox } from './codex-sandbox.js';
import type { Host } from './host.js';
import { INTERNAL, leavesSandboxBy, toolMap } from './tools/mapping.js';
import { filesOfPatch } from './tools/patch.js';

const tools = toolMap(
  {
    Bash: {
      as: 'shell',
      directory: 'workdir',
      derive: leavesSandboxBy('sandbox_permissions', 'with_escalated_permissions'),
    },
    apply_patch: { as: 'patch', directory: 'workdir', rename: { command: 'patch' }, derive: filesOfPatch },
    view_image: { as: 'read', niche: true },
    webrun: { as: 'web_search' },
  },
  `update_plan request_user_input tool_search list_agent_models list_mcp_resources list_mcp_resource_templates
   spawn_agent wait_agent resume_agent close_agent interrupt_agent list_agents send_input send_message followup_task
   get_goal create_goal update_goal`,
);

/** Codex puts the name of a tool's group before the tool's own, with nothing between them. */
const GROUP = /^(multi_agent_v\d|collaboration|goals|message_user)[._]*/;

export const codex: Host = {
  title: 'Codex',
  defaultWait: 9 * MINUTE,
  events: { before: ['PreToolUse'], after: ['PostToolUse'], prompt: 'UserPromptSubmit', stop: ['Stop'] },
  hookFormat: CLAUDE_FORMAT,
  hookSwitch: {
    files: ['~/.codex/config.toml', '.codex/config.toml'],
    placeOff({ features, hooks: listed }, ours) {
      const { hooks, codex_hooks: formerName } = objectOf(features);
      if ((hooks ?? formerName) === false) return '[features]';
      // Its /hooks screen switches off one hook at a time.
      const states = objectOf(objectOf(listed).state);
      const keys = ours.map(({ file, group, index }) => `${file}:pre_tool_use:${group}:${index}`);
      return keys.some((key) => objectOf(states[key]).enabled === false) ? '[hooks.state]' : undefined;
    },
  },
  files: {
    userHooks: '~/.codex/hooks.json',
    projectHooks: ['.codex/hooks.json'],
    settings: ['.codex/hooks.json', '.codex/config.toml'],
    autoloaded: ['.codex'],
    // A snapshot of the shell has every variable.
    credentials: ['~/.codex/auth.json', '~/.codex/.credentials.json', '~/.codex/.env', '~/.codex/shell_snapshots'],
    notes: ['~/.codex/plans', '~/.codex/memories'],
    mcp: [],
    overrides: [{ variable: 'CODEX_HOME', from: '~/.codex' }],
  },
  nextStep: 'Codex skips new or changed hooks until you trust them: open /hooks in Codex.',
  gaps: [
    'its hosted web search, and what is typed into a command that is already running',
    "a command's own directory, in a version that does not tell hooks its `workdir` (0.177.3 does)",
    'a request to leave its sandbox, which 0.177.3 does not show hooks and asks about itself',
  ],
  noticeField: 'systemMessage',
  shellTool: 'Bash',
  sandbox: (payload, _, read) => codexSandbox(payload, read),
  tools: (tool, input) => (tools(tool.replace(GROUP, ''), input) === INTERNAL ? INTERNAL : tools(tool, input)),
  read(payload) {
    const event = readClaudeEvent(payload);
    const takesOnlyCommand = event.kind === 'before' && (event.tool === 'Bash' || event.tool === 'apply_patch');
    return takesOnlyCommand ? { ...event, edits: ['command', 'workdir'] } : event;
  },
  // Codex runs the tool if it gets a field that it does not know, an `ask`, or an `allow` with no new input.
  write(reply, payload) {
    switch (reply.kind) {
      case 'ask':
      case 'deny':
        return permission('deny', { permissionDecisionReason: reply.reason }, payload);
      case 'edit':
        return permission('allow', { updatedInput: reply.input }, payload);
      case 'block':
        return { decision: 'block', reason: reply.reason };
      case 'note':
        return note(reply.text, payload);
      default:
        return undefined;
    }
  },
};
