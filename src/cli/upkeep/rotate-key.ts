import { renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { HoldpointError } from '../../core/errors.js';
import { counted } from '../../display/words.js';
import type { Upkeep } from '../../gate/upkeep/chore.js';
import { reseal, switchKey } from '../../gate/upkeep/rotate.js';
import { createKeyFile, syncDirectory } from '../../store/key-file.js';
import { Keys, MIN_SECRET_LENGTH } from '../../store/keys.js';
import { SqliteStore } from '../../store/sqlite/sqlite.js';
import type { SharedOptions } from '../options.js';
import { print, printJson } from '../output.js';
import { withUpkeep } from './with-upkeep.js';

async function switchToNext(upkeep: Upkeep): Promise<Keys> {
  const { HOLDPOINT_KEY, HOLDPOINT_NEW_KEY } = process.env;
  if ((HOLDPOINT_KEY || HOLDPOINT_NEW_KEY) && (HOLDPOINT_NEW_KEY ?? '').trim().length < MIN_SECRET_LENGTH) {
    const message = `Set HOLDPOINT_NEW_KEY to ${MIN_SECRET_LENGTH} characters or more, such as the output of: openssl rand -hex 32`;
    throw new HoldpointError('misuse', message);
  }
  if (HOLDPOINT_KEY || !(upkeep.store instanceof SqliteStore))
    return switchKey(upkeep, new Keys(HOLDPOINT_NEW_KEY ?? ''));
  // The new key is on disk before the store depends on it, and the old one until the store no longer does.
  const file = `${upkeep.store.path}.key`;
  const keys = await switchKey(upkeep, createKeyFile(`${file}.next`, HOLDPOINT_NEW_KEY || undefined));
  renameSync(`${file}.next`, file);
  syncDirectory(dirname(file));
  return keys;
}

export async function rotateKey(options: SharedOptions): Promise<void> {
  const rotated = await withUpkeep(options, 'Records sealed', async (upkeep) => {
    // A rotation that was interrupted is finished, not begun again.
    const keys = upkeep.keys.keyring.resealing ? upkeep.keys : await switchToNext(upkeep);
    return { key: keys.id, records: await reseal({ ...upkeep, keys }) };
  });
  if (options.json) return printJson(rotated);
  print(`The store's key is now ${rotated.key}, and ${counted(rotated.records, 'record')} are sealed with it.`);
  print('Restart every process that uses the store, and give auditors the new "holdpoint audit key".');
}
