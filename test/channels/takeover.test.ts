import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { serveProcess } from '../support/server.js';
import { shop } from '../support/shop.js';
import { telegramRig } from './rigs.js';

test('when a server is killed while posting, another posts and takes the answer', async () => {
  const rig = await telegramRig();
  const { directory, store, gate, hold, payments } = await shop();
  const file = join(directory, 'channels.yaml');
  const phone = { telegram: { token: '$BOT', chat: 5, api_url: rig.url }, timeout: '2s' };
  writeFileSync(file, JSON.stringify({ people: { ada: { telegram: 101 } }, channels: { phone } }));
  vi.stubEnv('HOLDPOINT_CHANNELS', file).stubEnv('BOT', '42:test');
  onTestFinished(() => void vi.unstubAllEnvs());
  const serve = () => serveProcess(['--store', store, '--port', '0']);

  const first = await serve();
  rig.fail('hang');
  const id = await hold({ order: 1 });
  await expect.poll(rig.attempts).not.toEqual([]);
  await first.stop('SIGKILL');
  expect(rig.messages()).toEqual([]);
  await serve();
  await expect.poll(rig.messages).toHaveLength(1);
  expect(await rig.tap(rig.messages()[0], 'approve')).toBe('Approved, once.');
  await gate.resume(id);
  expect(payments).toEqual([{ order: 1 }]);
  await expect.poll(rig.messages).toMatchObject([{ buttons: [] }]);
});
