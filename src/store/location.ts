import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** The store to use when none is named: `HOLDPOINT_STORE`, else one file in the user's state directory. */
export function defaultLocation(): string {
  return process.env.HOLDPOINT_STORE || join(stateDirectory(), 'holdpoint.db');
}

/** The URL of the server that a location names, if it names one. */
export function serverUrlIn(location: unknown): string | undefined {
  const place = location ?? process.env.HOLDPOINT_STORE;
  return typeof place === 'string' && /^\s*https?:\/\//i.test(place) ? place.trim() : undefined;
}

function stateDirectory(): string {
  const { XDG_STATE_HOME } = process.env;
  // A relative value is invalid by the XDG specification, and would give each working directory its own queue.
  const base = XDG_STATE_HOME && isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), '.local', 'state');
  return join(base, 'holdpoint');
}
