import { relative } from 'node:path';
import type { Action, Target } from './actions.js';
import { contains, type Places, segmentsOf } from './places.js';

const SYSTEM = /^\/(bin|boot|dev|etc|home|lib|lib64|opt|root|sbin|usr|var|Applications|Library|System|Users)$/;
const DISK = /^\/dev\/((s|h|v|xv)d[a-z]|nvme\d|mmcblk\d|r?disk|md\d|dm-\d|mapper\/)/;

function inWorkspace({ path, extent }: Pick<Target, 'path' | 'extent'>, { workspace, home }: Places): boolean {
  if (!contains(workspace, path)) return false;
  if (!contains(workspace, home)) return true;
  // Such a workspace is no project. Only the user's ordinary folders count, never the settings beside them.
  const [top] = segmentsOf(relative(home, path));
  return top === undefined ? extent === 'one' : !top.startsWith('.') && !['Library', 'bin'].includes(top);
}

function wipes({ effect, target }: Action, { home }: Places): boolean {
  if (!target) return false;
  if (effect === 'write') return DISK.test(target.path);
  if (effect !== 'delete' || target.extent === 'one') return false;
  if (target.glob !== undefined && !/^[/*.]+$/.test(target.glob.slice(target.path.length))) return false;
  return contains(target.path, home) || SYSTEM.test(target.path);
}

/** What packs need to know of an action, and no pattern can say. */
export const TRAITS = {
  'in workspace': ({ target }, places) => target !== undefined && inWorkspace(target, places),
  sweeping: ({ target }) => target !== undefined && target.extent !== 'one',
  wipes,
  'inline code': ({ code }) => code?.kind === 'inline',
  'workspace code': ({ code }, places) => {
    if (code?.kind === 'file') return inWorkspace({ path: code.path, extent: 'one' }, places);
    return code?.kind === 'project' && inWorkspace({ path: code.directory, extent: 'one' }, places);
  },
} satisfies Record<string, (action: Action, places: Places) => boolean>;

export type Trait = keyof typeof TRAITS;
