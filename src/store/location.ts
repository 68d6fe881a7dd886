import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** The store to use when none is named: `HOLDPOINT_STORE`, else one file in the user's state directory. */
export function defaultLocation(): string {
  return process.env.HOLDPOINT_STORE || join(stateDirectory(), 'holdpoint.db');
}

export function stateDirectory(): string {
  const { XDG_STATE_HOME } = process.env;
  // A relative value is invalid by the XDG specification, and would give each working directory its own queue.
  const base = XDG_STATE_HOME && isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), '.local', 'state');
  return join(base, 'holdpoint');
}
