import { hash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { StoredOAuthClientInformation, StoredOAuthTokens } from '@modelcontextprotocol/client';
import { stateDirectory } from '../../config/directories.js';
import { withLock } from '../../sandbox/lock.js';
import { makeDirectory } from '../../store/directory.js';

export interface SavedLogin {
  client: StoredOAuthClientInformation;
  tokens: StoredOAuthTokens;
  /** What was asked for, which a request for more must include. */
  scope?: string;
}

/** In the state directory, which the built-in rule keeps agents out of. A token is only ever sent to the URL that it is for. */
const fileOf = (server: URL) => join(stateDirectory(), 'mcp-logins', `${hash('sha256', server.href)}.json`);

/** A file that is missing or damaged is no login, and the next one replaces it. */
export function readLogin(server: URL): SavedLogin | undefined {
  try {
    const login: SavedLogin = JSON.parse(readFileSync(fileOf(server), 'utf8'));
    return typeof login.tokens.access_token === 'string' ? login : undefined;
  } catch {
    return undefined;
  }
}

export function saveLogin(server: URL, login: SavedLogin): void {
  const file = fileOf(server);
  const draft = `${file}.${process.pid}`;
  makeDirectory(dirname(file), 0o700);
  writeFileSync(draft, JSON.stringify(login), { mode: 0o600, flush: true });
  renameSync(draft, file);
}

/** Gateways share a saved login, and a refresh token may work only once, so they refresh it one at a time. */
export function withLoginLock<T>(server: URL, work: () => Promise<T>): Promise<T> {
  return withLock(`${fileOf(server)}.lock`, work);
}

/** Whether there was one. */
export function forgetLogin(server: URL): boolean {
  const existed = existsSync(fileOf(server));
  rmSync(fileOf(server), { force: true });
  return existed;
}
