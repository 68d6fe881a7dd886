import { MINUTE } from '../../core/duration.js';
import type { Host } from '../host.js';
import { object, optionalText, text, unknownEvent } from '../payload.js';
import { namesIn, reachOf } from '../tools/globs.js';
import { filesOfPatch } from '../tools/patch.js';
import { type Spelling, spellings } from '../tools/spelling.js';

const FILE = { filePath: 'path' };
const EDIT = { ...FILE, oldString: 'old_string', newString: 'new_string', replaceAll: 'replace_all' };
const PATCH: Spelling = { as: 'patch', rename: { patchText: 'patch' }, derive: filesOfPatch };

/** The far end of Holdpoint's own plugin, which sends events and takes replies as they are. */
export const opencode: Host = {
  title: 'opencode',
  defaultWait: 9 * MINUTE,
  tools: spellings(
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
      input: object(payload.input, "The tool's input"),
      callId: optionalText(payload, 'callId'),
      agent: optionalText(payload, 'agent'),
    };
  },
  write: (reply) => reply,
};
