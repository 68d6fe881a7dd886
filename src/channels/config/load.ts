import { existsSync } from 'node:fs';
import { usualChannelsFile } from '../../config/channels-file.js';
import type { DurableChannel } from '../../delivery/channel.js';

/** The channels in a file. Default: `HOLDPOINT_CHANNELS`, else the user's own `channels.yaml`, else none. */
export async function loadChannels(file = process.env.HOLDPOINT_CHANNELS || undefined): Promise<DurableChannel[]> {
  if (file === undefined && !existsSync(usualChannelsFile())) return [];
  return (await import('./read.js')).readChannels(file ?? usualChannelsFile());
}
