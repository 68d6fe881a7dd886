import { isAbsolute, join } from 'node:path';
import { homeDirectory } from '../util/home.js';

/** The directory that an environment variable names, or else the usual one under the home. */
export function directoryIn(variable: string, usual: string, env = process.env): string {
  const named = env[variable];
  // A relative one would lead into the working directory, which must never choose the policy or the store.
  return named && isAbsolute(named) ? named : join(homeDirectory(), usual);
}

export function configDirectory(): string {
  return join(directoryIn('XDG_CONFIG_HOME', '.config'), 'holdpoint');
}

export function stateDirectory(): string {
  return join(directoryIn('XDG_STATE_HOME', '.local/state'), 'holdpoint');
}
