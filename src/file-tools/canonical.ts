import type { JsonObject } from '../core/json.js';
import type { ToolFacts } from '../core/verdict.js';
import { textsIn } from '../hosts/payload.js';
import type { CanonicalName } from '../hosts/tools/mapping.js';
import type { FileChange } from './fresh-file.js';

export interface CanonicalTool {
  facts: ToolFacts;
  /** The argument without which the call cannot be judged. */
  needs?: string;
  /** The files that it changes. An approval holds only while they stay as they were. */
  changes?: (args: JsonObject) => FileChange[];
}

/** Hosts also try looser matches. Guessing at those could show a change other than the one that is made. */
function replaced(before: string, { old_string: old, new_string: next, replace_all: all }: JsonObject) {
  if (typeof old !== 'string' || typeof next !== 'string') return undefined;
  if (old === '') return before === '' ? next : undefined;
  const asInFile = (text: string) => (before.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text);
  const pieces = before.split(asInFile(old));
  return pieces.length === 2 || (all === true && pieces.length > 2) ? pieces.join(asInFile(next)) : undefined;
}

function changing(after: (before: string, args: JsonObject) => string | undefined): CanonicalTool['changes'] {
  return (args) => textsIn(args.path).map((path) => ({ path, after: (before) => after(before, args) }));
}

const WEB: ToolFacts = { effects: ['read', 'network'], output: 'untrusted' };

/** The tools that every host's own are mapped to, so that one policy and one grant serve them all. */
export const CANONICAL: Record<CanonicalName, CanonicalTool> = {
  shell: { needs: 'command', facts: { shell: 'command', ignore: ['description', 'timeout'] } },
  read: { needs: 'path', facts: { effects: ['read'], paths: ['path', 'seeks'] } },
  search: { facts: { effects: ['read'], paths: ['path', 'reaches', 'seeks'], recursive: true } },
  write: {
    needs: 'path',
    facts: { effects: ['write'], paths: ['path'] },
    changes: changing((_, { content }) => (typeof content === 'string' ? content : undefined)),
  },
  edit: { needs: 'path', facts: { effects: ['write'], paths: ['path'] }, changes: changing(replaced) },
  delete: { needs: 'path', facts: { effects: ['delete'], paths: ['path'] }, changes: changing(() => '') },
  patch: {
    needs: 'patch',
    facts: { effects: ['write', 'delete'], access: { paths: 'write', deletes: 'delete' } },
    changes: ({ paths, deletes }) => textsIn(paths, deletes).map((path) => ({ path })),
  },
  web_fetch: { needs: 'url', facts: WEB },
  web_search: { facts: WEB },
};
