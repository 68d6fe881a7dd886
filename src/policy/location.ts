import { lstatSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** The hook's compiled code, in the config directory. It is protected by name, so that a server knows it on any machine. */
export const HOOK_CACHE = 'compiled-holdpoint-hook';

export function configDirectory(): string {
  const base = process.env.XDG_CONFIG_HOME;
  // A relative one would lead into the working directory, which must never choose the policy.
  return join(base && isAbsolute(base) ? base : join(homedir(), '.config'), 'holdpoint');
}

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
