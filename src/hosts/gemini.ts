import { MINUTE, SECOND } from '../core/duration.js';
import { isJsonObject, type JsonObject, objectOf } from '../core/json.js';
import { baseOf } from '../files/glob/search.js';
import type { Host } from './host.js';
import { exitError, object, optionalText, text, textsIn, unknownEvent } from './payload.js';
import { namesIn, reachOf, seeksOf } from './tools/globs.js';
import { leavesSandboxBy, type ToolMapping, toolMap } from './tools/mapping.js';

const FILE = { file_path: 'path' };
const DIRECTORY = { dir_path: 'path' };
const GREP: ToolMapping = { as: 'search', rename: DIRECTORY, derive: namesIn('include_pattern', 'include') };

/** Gemini fetches every address in the prompt. Several stay a list, so that a rule about one cannot pass the rest. */
function urlsInPrompt({ prompt, url }: JsonObject): JsonObject {
  const urls = textsIn(prompt).flatMap((words) => words.split(/\s+/).filter((word) => word.includes('://')));
  if (url !== undefined && urls.every((one) => one === url)) return {};
  return { url: urls.length === 1 ? (urls[0] as string) : urls };
}

function basesOfIncluded({ include, paths }: JsonObject): JsonObject {
  const patterns = textsIn(include, paths);
  const bases = patterns.map(baseOf);
  const wild = patterns.filter((pattern) => baseOf(pattern) !== pattern);
  return { path: bases.length > 0 ? [...new Set(bases)] : '.', ...seeksOf(wild, ['.']) };
}

function toolOf(payload: JsonObject): string {
  if (!payload.mcp_context) return text(payload, 'tool_name');
  const context = object(payload.mcp_context, '"mcp_context"');
  return `mcp__${text(context, 'server_name')}__${text(context, 'tool_name')}`;
}

/** Only these lines follow the exit code or signal, so a line of the command's own output is seldom taken for it. */
const ENDING =
  /^(Exit Code|Signal): (-?\d+|SIG\w+)(\n(Signal|Background PIDs|Process Group PGID): .*|\n<\/untrusted_context>)*$(?!\n)/m;

const CANCELLED = /^(<untrusted_context>\n)?Command was (automatically )?cancelled /;

function commandError(report: string): string | undefined {
  if (CANCELLED.test(report)) return 'The command timed out, or was cancelled.';
  const [, line, value = '0'] = ENDING.exec(report.split('\n').slice(-6).join('\n')) ?? [];
  return line === 'Signal' && value !== '0' ? `The command was ended by signal ${value}.` : exitError(Number(value));
}

function errorOf({ tool_name: tool, tool_response: response }: JsonObject): string | undefined {
  const { error, llmContent } = objectOf(response);
  if (!error) return tool === 'run_shell_command' ? commandError(String(llmContent)) : undefined;
  return textsIn(isJsonObject(error) ? error.message : error)[0] ?? 'The tool failed.';
}

const UNUSED = /^(SessionStart|Notification|PreCompress|BeforeModel|AfterModel|BeforeToolSelection)$/;

export const gemini: Host = {
  title: 'Gemini CLI',
  defaultWait: 45 * SECOND,
  events: { before: ['BeforeTool'], after: ['AfterTool'], prompt: 'BeforeAgent', stop: ['AfterAgent', 'SessionEnd'] },
  hookFormat: { matcher: '.*', unit: 1, defaultTimeout: MINUTE, fields: { type: 'command', name: 'holdpoint' } },
  files: {
    userHooks: '~/.gemini/settings.json',
    projectHooks: ['.gemini/settings.json'],
    settings: ['.gemini/settings.json'],
    autoloaded: ['.gemini'],
    credentials: ['~/.gemini/oauth_creds.json', '~/.gemini/mcp-oauth-tokens.json', '~/.gemini/.env'],
    notes: ['~/.gemini/tmp/*/plans', '~/.gemini/tmp/*/*/plans', '.gemini/plans'],
    mcp: ['~/.gemini/settings.json', '.gemini/settings.json'],
    overrides: [{ variable: 'GEMINI_CLI_HOME', from: '~' }],
  },
  nextStep: 'Gemini CLI runs no hooks in a folder that you have not trusted: use /permissions in it.',
  noticeField: 'systemMessage',
  shellTool: 'run_shell_command',
  // Its sandbox holds the whole agent, with its credentials, and leaves the network open by default.
  sandbox: () => (process.env.SANDBOX ? 'partial' : 'off'),
  tools: toolMap(
    {
      run_shell_command: {
        as: 'shell',
        directory: 'dir_path',
        rename: { is_background: 'run_in_background' },
        derive: leavesSandboxBy('additional_permissions'),
      },
      read_file: { as: 'read', rename: FILE },
      read_many_files: { as: 'read', derive: basesOfIncluded, recursive: true },
      list_directory: { as: 'search', rename: DIRECTORY, recursive: false },
      glob: { as: 'search', rename: DIRECTORY, derive: reachOf('pattern'), recursive: false },
      grep_search: GREP,
      search_file_content: GREP,
      write_file: { as: 'write', rename: FILE },
      replace: { as: 'edit', rename: { ...FILE, allow_multiple: 'replace_all' } },
      web_fetch: { as: 'web_fetch', derive: urlsInPrompt },
      google_web_search: { as: 'web_search' },
    },
    `write_todos ask_user update_topic activate_skill get_internal_docs enter_plan_mode exit_plan_mode complete_task
     codebase_investigator cli_help tracker_create_task tracker_update_task tracker_get_task tracker_list_tasks
     tracker_add_dependency tracker_visualize invoke_agent list_background_processes read_background_output
     list_mcp_resources`,
  ),
  read(payload) {
    const name = text(payload, 'hook_event_name');
    if (UNUSED.test(name)) return { kind: 'other' };
    const workspace = process.env.GEMINI_PROJECT_DIR || undefined;
    const place = { session: text(payload, 'session_id'), cwd: optionalText(payload, 'cwd'), workspace };
    const use = () => ({ ...place, tool: toolOf(payload), input: object(payload.tool_input, '"tool_input"') });
    switch (name) {
      case 'BeforeTool':
        return { kind: 'before', ...use(), canAsk: true };
      case 'AfterTool':
        return { kind: 'after', ...use(), error: errorOf(payload) };
      case 'BeforeAgent':
        return { kind: 'prompt', ...place };
      case 'AfterAgent':
        return { kind: 'stop', ...place, mayRetry: true };
      case 'SessionEnd':
        return { kind: 'stop', ...place };
      default:
        return unknownEvent(name, 'BeforeTool');
    }
  },
  write(reply): JsonObject {
    switch (reply.kind) {
      case 'allow':
        return { decision: 'allow' };
      case 'ask':
      case 'deny':
        return { decision: reply.kind, reason: reply.reason };
      case 'edit':
        return { decision: 'allow', hookSpecificOutput: { hookEventName: 'BeforeTool', tool_input: reply.input } };
      case 'block':
        return { decision: 'deny', reason: reply.reason };
      case 'note':
        return { hookSpecificOutput: { hookEventName: 'AfterTool', additionalContext: reply.text } };
      case 'done':
        return reply.halts ? { continue: false, stopReason: 'The session was stopped in Holdpoint.' } : {};
      default:
        // With nothing on standard output, Gemini would read standard error as the answer.
        return {};
    }
  },
};
