import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { scratch } from '../../test/support/scratch.js';
import { entry, row } from './contract-samples.js';
import { defaultLocation } from './location.js';
import { openStore } from './open.js';

const SECRET = 's'.repeat(32);

afterEach(() => vi.unstubAllEnvs());

async function open(location, options?) {
  const opened = await openStore(location, options);
  onTestFinished(() => opened.store.close());
  return opened;
}

/** A closed store that has been used. */
async function existing() {
  const path = join(scratch(), 'store.db');
  const { store, keys } = await openStore(path);
  await store.transact(async () => ({ put: [row('a')], append: [entry(1)] }));
  await store.close();
  return { path, keys, keyFile: `${path}.key` };
}

function sql(path: string, statements: string) {
  new Database(path).exec(statements).close();
}

function failure(code: string, text: string) {
  return { name: 'HoldpointError', code, message: expect.stringContaining(text) };
}

describe('the location', () => {
  test('is HOLDPOINT_STORE, else under XDG_STATE_HOME if that is absolute, else under the home', () => {
    vi.stubEnv('HOME', '/home/ada');
    vi.stubEnv('HOLDPOINT_STORE', '');
    vi.stubEnv('XDG_STATE_HOME', 'relative');
    expect(defaultLocation()).toBe('/home/ada/.local/state/holdpoint/holdpoint.db');
    vi.stubEnv('XDG_STATE_HOME', '/state');
    expect(defaultLocation()).toBe('/state/holdpoint/holdpoint.db');
    vi.stubEnv('HOLDPOINT_STORE', 'named.db');
    expect(defaultLocation()).toBe('named.db');
  });

  test('is made private to its owner, and every file in it is listed for the policy', async () => {
    const home = scratch();
    vi.stubEnv('HOME', home);
    vi.stubEnv('HOLDPOINT_STORE', '~/state/store.db');
    const { store, files } = await open(undefined);
    await store.transact(async () => ({ append: [entry(1)] }));
    const directory = join(home, 'state');
    expect(files.toSorted()).toEqual(readdirSync(directory).map((name) => join(directory, name)));
    expect(statSync(directory).mode & 0o777).toBe(0o700);
    for (const file of files) expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test('may be a link, which shares the key of the file it names', async () => {
    const { path, keys } = await existing();
    const link = join(scratch(), 'link.db');
    symlinkSync(path, link);
    const opened = await open(link);
    expect(opened.keys.id).toBe(keys.id);
    expect(opened.files).toEqual(expect.arrayContaining([path, link]));
  });

  test.each([
    ['', 'is empty'],
    ['mysql://ada:hunter2@localhost/db', 'A mysql:// URL is not'],
    [{}, 'a path, a URL or a store object'],
  ])('cannot be %j', async (location, text) => {
    await expect(openStore(location as any)).rejects.toMatchObject(failure('invalid_config', text));
  });
});

describe('the key', () => {
  test.each([
    ['no newline', (key) => key],
    ['CRLF', (key) => `${key}\r\n`],
    ['a byte order mark', (key) => `\ufeff${key}\n`],
    ['blank lines and spaces', (key) => `\n ${key} \n\n`],
  ])('is the same when saved with %s, in the file or in HOLDPOINT_KEY', async (_name, save) => {
    const { path, keys, keyFile } = await existing();
    const saved = save(readFileSync(keyFile, 'utf8').trim());
    writeFileSync(keyFile, saved);
    expect((await open(path)).keys.id).toBe(keys.id);
    rmSync(keyFile);
    vi.stubEnv('HOLDPOINT_KEY', saved);
    expect((await open(path)).keys.id).toBe(keys.id);
    expect(existsSync(keyFile)).toBe(false);
  });

  test('is never made again for a store that lost it', async () => {
    const { path, keyFile } = await existing();
    rmSync(keyFile);
    await expect(openStore(path)).rejects.toMatchObject(failure('missing_key', keyFile));
    expect(existsSync(keyFile)).toBe(false);
  });

  test.each([SECRET, 'short', ''])('is wrong when the file holds %j', async (text) => {
    const { path, keyFile } = await existing();
    writeFileSync(keyFile, text);
    await expect(openStore(path)).rejects.toMatchObject(failure('wrong_key', keyFile));
    expect(readFileSync(keyFile, 'utf8')).toBe(text);
  });

  test('in HOLDPOINT_KEY is never passed over for the file', async () => {
    const { path } = await existing();
    vi.stubEnv('HOLDPOINT_KEY', SECRET);
    await expect(openStore(path)).rejects.toMatchObject(failure('wrong_key', 'HOLDPOINT_KEY is not the key'));
  });

  test('that is too short is refused before anything is made', async () => {
    const directory = scratch();
    vi.stubEnv('HOLDPOINT_KEY', 'short');
    await expect(openStore(join(directory, 'store.db'))).rejects.toMatchObject(failure('invalid_config', '32'));
    expect(readdirSync(directory)).toEqual([]);
  });

  test('left by a start that was cut short is kept', async () => {
    const path = join(scratch(), 'store.db');
    writeFileSync(`${path}.key`, SECRET);
    await open(path);
    expect(readFileSync(`${path}.key`, 'utf8')).toBe(SECRET);
  });

  test('of a store in memory is random, unless HOLDPOINT_KEY is set', async () => {
    const id = async () => (await open(':memory:')).keys.id;
    expect(await id()).not.toBe(await id());
    vi.stubEnv('HOLDPOINT_KEY', SECRET);
    expect(await id()).toBe(await id());
  });

  test('of a store object comes from HOLDPOINT_KEY, and is checked', async () => {
    const { path, keys, keyFile } = await existing();
    const { store } = await open(path);
    await expect(openStore(store)).rejects.toMatchObject(failure('missing_key', 'HOLDPOINT_KEY'));
    vi.stubEnv('HOLDPOINT_KEY', SECRET);
    await expect(openStore(store)).rejects.toMatchObject({ code: 'wrong_key' });
    vi.stubEnv('HOLDPOINT_KEY', readFileSync(keyFile, 'utf8'));
    expect((await openStore(store)).keys.id).toBe(keys.id);
  });

  test.each(["DELETE FROM records WHERE kind = 'keyring'", 'UPDATE records SET sealed = substr(sealed, 1, 40)'])(
    'cannot adopt a store after %s',
    async (damage) => {
      const { path } = await existing();
      sql(path, damage);
      await expect(openStore(path)).rejects.toMatchObject(failure('store_corrupt', 'keyring'));
    },
  );
});

describe('a bad store is named and left as it was', () => {
  const replaceWithForeign = (path: string, statements: string) => {
    rmSync(path);
    sql(path, statements);
  };

  test.each([
    ['a text file', 'store_corrupt', (path) => writeFileSync(path, 'notes\n'.repeat(99))],
    ['a file cut short', 'store_corrupt', (path) => truncateSync(path, 5000)],
    ['overwritten pages', 'store_corrupt', (path) => writeFileSync(path, readFileSync(path).fill(0xab, 4096))],
    ['a lost table', 'store_corrupt', (path) => sql(path, 'DROP TABLE records')],
    ['a newer version', 'store_too_new', (path) => sql(path, 'PRAGMA user_version = 99')],
    ["another program's tables", 'invalid_config', (path) => replaceWithForeign(path, 'CREATE TABLE notes (a)')],
    ["another program's id", 'invalid_config', (path) => replaceWithForeign(path, 'PRAGMA application_id = 7')],
  ])('%s', async (_name, code, damage) => {
    const { path } = await existing();
    damage(path);
    const snapshot = () => [readFileSync(path, 'hex'), readdirSync(dirname(path))];
    const before = snapshot();
    await expect(openStore(path)).rejects.toMatchObject(failure(code, path));
    expect(snapshot()).toEqual(before);
  });

  test('a directory, or a path through a file', async () => {
    const { path } = await existing();
    await expect(openStore(dirname(path))).rejects.toMatchObject(failure('invalid_config', 'is a directory'));
    await expect(openStore(join(path, 'x.db'))).rejects.toMatchObject(failure('store_unreachable', path));
  });
});

test('opening a store that is up to date writes nothing', async () => {
  const { path } = await existing();
  const before = readFileSync(path, 'hex');
  const { store } = await open(path);
  expect(statSync(`${path}-wal`).size).toBe(0);
  await store.close();
  expect(readFileSync(path, 'hex')).toBe(before);
});
