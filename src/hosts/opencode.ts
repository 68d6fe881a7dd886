import { MINUTE } from '../core/duration.js';
import type { Json } from '../core/json.js';
import type { Host } from './host.js';
import { exitError, object, optionalText, text, unknownEvent } from './payload.js';
import { namesIn, reachOf } from './tools/globs.js';
import { type ToolMapping, toolMap } from './tools/mapping.js';
import { filesOfPatch } from './tools/patch.js';

const FILE = { filePath: 'path' };
const EDIT = { ...FILE, oldString: 'old_string', newString: 'new_string', replaceAll: 'replace_all' };
const PATCH: ToolMapping = { as: 'patch', rename: { patchText: 'patch' }, derive: filesOfPatch };

const SETTINGS = ['opencode.json', 'opencode.jsonc'];

const commandError = (exit: Json | undefined) =>
  exit === null ? 'The command timed out, or was aborted.' : exitError(exit);

/** Its events come from Holdpoint's own plugin, already in Holdpoint's format. */
export const opencode: Host = {
  title: 'opencode',
  defaultWait: 9 * MINUTE,
  events: { before: ['before'], after: ['after'], prompt: 'prompt', stop: ['stop'] },
  offVariables: { all: 'OPENCODE_PURE', project: 'OPENCODE_DISABLE_PROJECT_CONFIG' },
  files: {
    userHooks: '~/.config/opencode/plugins/holdpoint.js',
    projectHooks: ['.opencode/plugins/holdpoint.js'],
    settings: [
      '.opencode/plugin',
      '.opencode/plugins',
      '~/.config/opencode/plugin',
      '~/.config/opencode/plugins',
      ...SETTINGS,
    ],
    // Its terminal interface loads plugins of its own.
    autoloaded: ['.opencode', 'tui.json', 'tui.jsonc'],
    // Its snapshots have a copy of each file that git does not ignore.
    credentials: ['auth.json', 'mcp-auth.json', 'snapshot'].map((name) => `~/.local/share/opencode/${name}`),
    notes: ['~/.local/share/opencode/plans', '.opencode/plans'],
    mcp: SETTINGS.flatMap((name) => [`~/.config/opencode/${name}`, name]),
    markers: ['~/.config/opencode', '.opencode', ...SETTINGS],
    overrides: [
      { variable: 'XDG_CONFIG_HOME', from: '~/.config' },
      { variable: 'XDG_DATA_HOME', from: '~/.local/share' },
    ],
  },
  gaps: ['anything under `opencode --pure` or in opencode 2, which do not load this plugin'],
  shellTool: 'bash',
  tools: toolMap(
    {
      bash: { as: 'shell', directory: 'workdir' },
      read: { as: 'read', rename: FILE },
      list: { as: 'search', recursive: false },
      glob: { as: 'search', derive: reachOf('pattern'), recursive: false },
      grep: { as: 'search', derive: namesIn('include') },
      write: { as: 'write', rename: FILE },
      edit: { as: 'edit', rename: EDIT },
      apply_patch: PATCH,
      patch: PATCH,
      webfetch: { as: 'web_fetch' },
      websearch: { as: 'web_search' },
    },
    'task todowrite todoread question skill plan_enter plan_exit invalid',
  ),
  read(payload) {
    const kind = text(payload, 'kind');
    const place = {
      session: text(payload, 'session'),
      workspace: optionalText(payload, 'workspace'),
      cwd: optionalText(payload, 'cwd'),
    };
    if (kind === 'prompt' || kind === 'stop') return { kind, ...place };
    if (kind !== 'before' && kind !== 'after') return unknownEvent(kind, 'before');
    return {
      kind,
      ...place,
      tool: text(payload, 'tool'),
      otherNames: Array.isArray(payload.otherNames) ? payload.otherNames.map(String) : undefined,
      input: object(payload.input, "The tool's input"),
      callId: optionalText(payload, 'callId'),
      agent: optionalText(payload, 'agent'),
      error: optionalText(payload, 'error') ?? commandError(payload.exit),
    };
  },
  write: (reply) => reply,
};
