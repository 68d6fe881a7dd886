import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { configDirectory } from '../config/directories.js';

/** The hook's compiled code, in the config directory. It is protected by name, so that a server knows it on any machine. */
export const HOOK_CACHE = 'compiled-holdpoint-hook';

/** Where the user's own policy belongs, whether or not it exists. */
export function userPolicyFile(): string {
  return join(configDirectory(), 'policy.yaml');
}

/** The file or pack that applies when none is named. */
export function defaultPolicy(): string {
  if (process.env.HOLDPOINT_POLICY) return process.env.HOLDPOINT_POLICY;
  const file = userPolicyFile();
  try {
    return lstatSync(file, { throwIfNoEntry: false }) ? file : 'read-only';
  } catch {
    // It may be there and out of reach. Loading it says why.
    return file;
  }
}
