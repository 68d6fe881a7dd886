import { MINUTE } from '../../core/duration.js';
import type { JsonObject } from '../../core/json.js';
import type { HookEvent, Host } from '../host.js';
import { object, optionalText, text, unknownEvent } from '../payload.js';
import { namesIn, reachOf } from '../tools/globs.js';
import { leavesSandboxBy, type Spelling, spellings } from '../tools/spelling.js';

const FILE = { file_path: 'path' };

// A policy asks about any command that comes with a `shell` or an `environment`, and still denies what it recognises.
const unsandboxed = leavesSandboxBy('dangerouslyDisableSandbox');
const BASH: Spelling = { as: 'shell', derive: unsandboxed };

const tools = spellings(
  {
    Bash: BASH,
    Monitor: BASH,
    PowerShell: { as: 'shell', derive: (args) => ({ shell: 'powershell', ...unsandboxed(args) }) },
    Read: { as: 'read', rename: FILE },
    Glob: { as: 'search', derive: reachOf('pattern'), recursive: false },
    Grep: { as: 'search', derive: namesIn('glob') },
    Write: { as: 'write', rename: FILE },
    Edit: { as: 'edit', rename: FILE },
    MultiEdit: { as: 'edit', rename: FILE },
    NotebookEdit: { as: 'edit', rename: { notebook_path: 'path' } },
    WebFetch: { as: 'web_fetch' },
    WebSearch: { as: 'web_search' },
  },
  `Agent Task TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell
   AskUserQuestion EnterPlanMode ExitPlanMode Skill ToolSearch StructuredOutput ListMcpResourcesTool CronList`,
);

const UNUSED =
  /^(SessionStart|Setup|SubagentStart|SubagentStop|PermissionRequest|PermissionDenied|Notification|(Pre|Post)Compact)$/;

/** Reads the events that Claude Code sends, and that Codex sends in the same shape. */
export function readClaudeEvent(payload: JsonObject, workspace?: string): HookEvent {
  const name = text(payload, 'hook_event_name');
  if (UNUSED.test(name)) return { kind: 'other' };
  const place = { session: text(payload, 'session_id'), cwd: optionalText(payload, 'cwd'), workspace };
  const subAgent = optionalText(payload, 'agent_id');
  const use = () => ({
    ...place,
    tool: text(payload, 'tool_name'),
    input: object(payload.tool_input, '"tool_input"'),
    callId: optionalText(payload, 'tool_use_id'),
    agent: subAgent && (optionalText(payload, 'agent_type') ?? subAgent),
  });
  switch (name) {
    case 'PreToolUse':
      return { kind: 'before', ...use() };
    case 'PostToolUse':
      return { kind: 'after', ...use() };
    case 'PostToolUseFailure':
      return { kind: 'after', ...use(), error: optionalText(payload, 'error') ?? 'The tool failed.' };
    case 'UserPromptSubmit': {
      const fromPerson = !subAgent && ['user', 'sdk'].includes(optionalText(payload, 'source') ?? 'user');
      return fromPerson ? { kind: 'prompt', ...place } : { kind: 'other' };
    }
    case 'Stop':
    case 'SessionEnd':
      return subAgent ? { kind: 'other' } : { kind: 'stop', ...place };
    default:
      return unknownEvent(name, 'PreToolUse');
  }
}

export function permission(permissionDecision: string, more: JsonObject): JsonObject {
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision, ...more } };
}

export const claudeCode: Host = {
  title: 'Claude Code',
  defaultWait: 9 * MINUTE,
  tools(tool, input) {
    // Such a monitor opens a socket, and such a sub-agent works where no hook sees it.
    if ((tool === 'Monitor' && input.ws) || (tool === 'Agent' && input.isolation === 'remote')) return undefined;
    return tools(tool, input);
  },
  read(payload) {
    const event = readClaudeEvent(payload, process.env.CLAUDE_PROJECT_DIR || undefined);
    const canAsk = payload.permission_mode !== 'bypassPermissions' && payload.permission_mode !== 'dontAsk';
    return event.kind === 'before' ? { ...event, canAsk } : event;
  },
  write(reply) {
    switch (reply.kind) {
      case 'allow':
      case 'ask':
      case 'deny':
        return permission(reply.kind, { permissionDecisionReason: reply.reason });
      case 'edit': {
        const { reason, input } = reply;
        return permission('allow', {
          permissionDecisionReason: reason,
          updatedInput: input,
          additionalContext: reason,
        });
      }
      case 'block':
        return { decision: 'block', reason: reply.reason };
      default:
        return undefined;
    }
  },
};
