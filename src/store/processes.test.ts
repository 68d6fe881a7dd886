import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../test/support/scratch.js';
import { openStore } from './open.js';
import { verifyLedger } from './verify.js';

// The package does not export its store, so the processes get a bundle of their own.
const source = (name: string) => fileURLToPath(new URL(name, import.meta.url));
let bundle: string;

beforeAll(async () => {
  const { output } = await build({
    input: 'entry',
    platform: 'node',
    external: ['better-sqlite3', 'pg'],
    write: false,
    output: { codeSplitting: false },
    plugins: [
      {
        name: 'entry',
        resolveId: (id) => (id === 'entry' ? id : undefined),
        load: (id) =>
          id === 'entry'
            ? `import { openStore } from ${JSON.stringify(source('open.ts'))};
               import { chain } from ${JSON.stringify(source('ledger.ts'))};
               globalThis.holdpoint = { openStore, chain };`
            : undefined,
      },
    ],
  });
  bundle = output[0].code;
});

/** Runs `script` in a new process, with `open()`, `append(opened, size)` and `told()`, which waits for `go()`. */
function start(path: string, script: string, limits = '') {
  const program = `${bundle}
    { const open = () => holdpoint.openStore(${JSON.stringify(path)}, { lockTimeoutMs: 60_000 });
      const told = () => new Promise((resolve) => process.stdin.resume().on('end', resolve));
      const append = ({ store, keys }, size = 1) => store.transact(async ({ head, now }) => {
        const event = { seq: (head?.seq ?? 0) + 1, at: now, type: 'turn.begun', data: { text: 'x'.repeat(size) } };
        return { append: holdpoint.chain(keys, head, [event]) };
      });
      ${script} }`;
  const node = [process.execPath, '--input-type=module', '-e', program];
  const child = spawn('sh', ['-c', `${limits} exec "$@"`, 'sh', ...node], { stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    child,
    exited: once(child, 'exit'),
    line: async () => (await lines.next()).value,
    go: () => child.stdin.end(),
  };
}

const newPath = () => join(scratch(), 'store.db');

async function open(path: string, options?) {
  const opened = await openStore(path, options);
  onTestFinished(() => opened.store.close());
  return opened;
}

test('eight processes that make one store at once agree on its key and write one chain', async () => {
  const path = newPath();
  const script = `console.log('ready'); await told();
    const opened = await open();
    for (let i = 0; i < 10; i++) await append(opened);
    await opened.store.close();
    console.log(opened.keys.id);`;
  const processes = Array.from({ length: 8 }, () => start(path, script));
  await Promise.all(processes.map(({ line }) => line()));
  for (const { go } of processes) go();
  const ids = await Promise.all(processes.map(({ line }) => line()));
  const { store, keys } = await open(path);
  expect(ids).toEqual(Array(8).fill(keys.id));
  expect(await verifyLedger(store, keys)).toMatchObject({ entries: 80, problems: [] });
  expect(readdirSync(dirname(path)).filter((name) => name.includes('key'))).toEqual(['store.db.key']);
});

test("another process's lock stops no reader and no timer, fails writers by name, and dies with it", async () => {
  const path = newPath();
  const holder = start(path, `await (await open()).store.transact(() => { console.log('held'); return told(); });`);
  await holder.line();
  const hasty = await open(path, { lockTimeoutMs: 100 });
  const patient = await open(path, { lockTimeoutMs: 60_000 });
  const waiting = patient.store.transact(async () => ({}));
  expect(await hasty.store.lastSeq()).toBe(0);
  await expect(hasty.store.transact(async () => ({}))).rejects.toMatchObject({
    code: 'store_locked',
    message: expect.stringContaining(path),
  });
  holder.child.kill('SIGKILL');
  await expect(waiting).resolves.toBeUndefined();
});

test('a process killed while writing loses no commit that it was told of', async () => {
  const path = newPath();
  const writer = start(path, 'const opened = await open(); for (;;) { await append(opened, 9999); console.log(1); }');
  for (let acknowledged = 0; acknowledged < 20; acknowledged++) await writer.line();
  writer.child.kill('SIGKILL');
  await writer.exited;
  const { store, keys } = await open(path);
  const { entries, problems } = await verifyLedger(store, keys);
  expect(entries).toBeGreaterThanOrEqual(20);
  expect(problems).toEqual([]);
});

test('a commit that does not fit fails by name and leaves nothing, and the next that fits is taken', async () => {
  const path = newPath();
  const script = `const opened = await open();
    await append(opened);
    await append(opened, 4_000_000).catch(({ code, message }) => console.log(code, message));
    await append(opened);`;
  const writer = start(path, script, 'ulimit -f 1024;');
  expect(await writer.line()).toContain(`store_full The store ${path}`);
  expect(await writer.exited).toEqual([0, null]);
  const { store, keys } = await open(path);
  expect(await verifyLedger(store, keys)).toMatchObject({ entries: 2, problems: [] });
});

test('a store that had no room to be made can be made later', async () => {
  const path = newPath();
  const writer = start(path, 'await open().catch(({ code }) => console.log(code));', 'ulimit -f 8;');
  expect(await writer.line()).toBe('store_full');
  expect(await (await open(path)).store.lastSeq()).toBe(0);
});

/** Root may write anything, so a process run by root gives that up, once it has loaded SQLite. */
const AS_ORDINARY_USER = `await holdpoint.openStore(':memory:');
  if (process.getuid() === 0) process.setuid(65534);`;

test('a read-only store can be read, and refuses a write by name', async () => {
  const path = newPath();
  chmodSync(dirname(path), 0o777);
  const script = `${AS_ORDINARY_USER}
    const first = await open();
    await append(first);
    await first.store.close();
    process.getBuiltinModule('fs').chmodSync(first.files[0], 0o400);
    const opened = await open();
    await append(opened).catch(({ code, message }) => console.log(code, message));
    console.log(await opened.store.lastSeq());`;
  const { line } = start(path, script);
  expect(await line()).toContain(`store_read_only The store ${path}`);
  expect(await line()).toBe('1');
});

test('a store cannot be made in a read-only directory', async () => {
  const path = newPath();
  chmodSync(dirname(path), 0o555);
  const { line } = start(path, `${AS_ORDINARY_USER} await open().catch(({ code }) => console.log(code));`);
  expect(await line()).toBe('store_read_only');
});

test('an append wakes a listener in another process, which listening does not keep alive', async () => {
  const path = newPath();
  const script = `const { store } = await open();
    store.onAppend(async () => console.log(await store.lastSeq()));
    console.log('listening'); await told();`;
  const listener = start(path, script);
  await listener.line();
  start(path, 'await append(await open());');
  expect(await listener.line()).toBe('1');
  listener.go();
  expect(await listener.exited).toEqual([0, null]);
});
