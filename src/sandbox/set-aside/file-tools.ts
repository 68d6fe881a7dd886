import { resolve } from 'node:path';
import { isJsonObject } from '../../core/json.js';
import { CANONICAL } from '../../file-tools/canonical.js';
import type { Queue } from '../../protocol/queue.js';
import { textState } from '../safe-files.js';
import type { Change } from './change.js';
import { isSameState } from './states.js';

/** Whether the new version is exactly what the gate has let file tools make of the old one, since that time. */
export async function isFileToolsWork(
  queue: Queue,
  { namespace, workspace }: { namespace: string; workspace: string },
  { path, before, after }: Change,
  since: number,
): Promise<boolean> {
  if (before && 'link' in before) return false;
  const filter = { namespace, status: ['handed_off', 'succeeded'] as const, newestFirst: true, limit: 200 };
  let text = before?.bytes.toString() ?? '';
  for (const { id, tool, args, cwd, updatedAt } of (await queue.ask('calls', filter)).toReversed()) {
    const named = isJsonObject(args) && typeof args.path === 'string' && resolve(cwd ?? workspace, args.path);
    if ((tool !== 'write' && tool !== 'edit') || named !== path || updatedAt < since) continue;
    // A view's arguments are masked.
    const call = (await queue.ask('progress', { id }))?.call;
    const mayBeRefused = call?.lease?.basis === 'host' && call.state.status === 'handed_off';
    if (!call || !isJsonObject(call.args) || mayBeRefused) continue;
    const changed = CANONICAL[tool].changes?.(call.args)[0]?.after?.(text);
    if (changed !== undefined && isSameState(after, textState(changed, before?.mode))) return true;
    text = changed ?? text;
  }
  return false;
}
