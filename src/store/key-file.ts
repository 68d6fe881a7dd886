import { randomBytes } from 'node:crypto';
import { closeSync, fsyncSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { HoldpointError, messageOf } from '../core/errors.js';
import { Keys, MIN_SECRET_LENGTH } from './keys.js';
import { storeFailure } from './sqlite/failure.js';

export function randomSecret(): string {
  return randomBytes(32).toString('hex');
}

/** The keys in a key file, or `undefined` if there is no such file. */
export function readKeyFile(path: string): Keys | undefined {
  let secret: string;
  try {
    secret = readFileSync(path, 'utf8').trim();
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new HoldpointError(
      'missing_key',
      `The key file ${path} cannot be read (${messageOf(cause)}). Make it readable by this user, or set HOLDPOINT_KEY.`,
      { cause },
    );
  }
  if (secret.length >= MIN_SECRET_LENGTH) return new Keys(secret);
  throw new HoldpointError(
    'wrong_key',
    `The key file ${path} holds fewer than ${MIN_SECRET_LENGTH} characters. Restore it from a backup, or set HOLDPOINT_KEY.`,
  );
}

/** Makes a key file that is whole and on disk before anything is sealed with it. The caller holds the store's lock. */
export function createKeyFile(path: string, secret = randomSecret()): Keys {
  const draft = `${path}.new`;
  try {
    rmSync(draft, { force: true });
    writeFileSync(draft, `${secret}\n`, { flag: 'wx', mode: 0o600, flush: true });
    renameSync(draft, path);
    syncDirectory(dirname(path));
  } catch (error) {
    throw storeFailure(path, error);
  }
  return new Keys(secret);
}

export function syncDirectory(path: string): void {
  // Windows cannot flush a directory.
  if (process.platform === 'win32') return;
  const directory = openSync(path, 'r');
  try {
    fsyncSync(directory);
  } finally {
    closeSync(directory);
  }
}
