import { type Duration, SECOND, toMilliseconds } from '../core/duration.js';
import { HoldpointError } from '../core/errors.js';
import { resolvePath } from '../util/runtime.js';
import type { GateSettings } from './active-calls.js';
import { requireName } from './checks.js';
import { untraced } from './observe/trace.js';

const DEFAULT_LEASE = 30 * SECOND;

interface SettingsOptions {
  store?: unknown;
  namespace?: string;
  workspace?: string;
  lease?: Duration;
}

export function settingsOf({
  store,
  namespace = 'default',
  workspace = '.',
  lease = DEFAULT_LEASE,
}: SettingsOptions): GateSettings {
  const leaseMs = toMilliseconds(lease, '`lease`');
  if (leaseMs === 0) throw new HoldpointError('misuse', '`lease` must be longer than 0.');
  if (namespace === '*') throw new HoldpointError('misuse', 'A namespace cannot be "*", which stands for all of them.');
  return {
    namespace: requireName(namespace, '`namespace`'),
    workspace: resolvePath(requireName(workspace, '`workspace`')),
    store: typeof store === 'string' ? store : undefined,
    leaseMs,
    trace: untraced,
  };
}
