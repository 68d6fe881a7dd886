import { expect, test } from 'vitest';
import { shop } from '../support/shop.js';

const broken = (name: string) => ({ name, post: () => Promise.reject(new Error('no route')) });

function recording() {
  const channel: any = { name: 'recording', seen: [], open: (desk) => Object.assign(channel, { desk }) };
  channel.post = channel.update = (view) => void channel.seen.push(view);
  return channel;
}

test('a request is undeliverable when every channel has failed', async () => {
  const unopenable = { ...recording(), open: () => Promise.reject(new Error('bad token')) };
  const { gate, refund, payments } = await shop({ channels: [broken('chat'), unopenable] });
  const outcome = await refund({ order: 1 });
  expect(outcome).toMatchObject({ status: 'cancelled', cause: 'undeliverable' });
  expect((await gate.get(outcome.id))?.detail?.split('; ').sort()).toEqual(['chat: no route', 'recording: bad token']);
  expect(payments).toEqual([]);
});

test('with the inbox to fall back on, it waits', async () => {
  const { gate, hold, status } = await shop({ channels: [broken('chat')], fallback: 'inbox' });
  const id = await hold({ order: 1 });
  await gate.flush();
  expect(await status(id)).toBe('pending');
});

test('a channel that fails or hangs delays no other, which gets a masked view and hears of the end', async () => {
  const channel = recording();
  const hanging = { name: 'hanging', post: () => new Promise(() => {}) };
  const { refund, payments } = await shop({ channels: [hanging, broken('chat'), channel] });
  const outcome = refund({ token: 'planted' }, { context: 'planted' });
  await expect.poll(() => channel.seen).toHaveLength(1);
  const [{ id, digest }] = channel.seen;
  const by = { name: 'ada', auth: 'test' };
  expect(await channel.desk.approve({ id, digest: 'other' }, by)).toEqual({
    accepted: false,
    reason: 'digest_mismatch',
  });
  await channel.desk.approve({ id, digest }, by);
  await outcome;
  expect(payments).toEqual([{ token: 'planted' }]);
  await expect.poll(() => channel.seen.at(-1).answeredBy).toBe('ada');
  expect(JSON.stringify(channel.seen)).not.toContain('planted');
});

test('flush returns once a request has been posted, once', async () => {
  const channel = recording();
  const { gate, hold } = await shop({ channels: [channel] });
  const id = await hold({ order: 1 });
  await gate.flush();
  expect(channel.seen).toMatchObject([{ id }]);
});

test("a gate whose channel fails leaves other gates' requests alone", async () => {
  const other = await shop();
  const { gate, hold, status } = await shop({ store: other.store, channels: [broken('terminal')] });
  const theirs = (await other.refund({ order: 1 }, { wait: 0 })).id;
  const own = await hold({ order: 2 });
  await gate.flush();
  expect([await status(theirs), await status(own)]).toEqual(['pending', 'cancelled']);
});

test('a request made before the gate opened is posted when it is resumed', async () => {
  const earlier = await shop();
  const { id } = await earlier.refund({ order: 1 }, { wait: 0 });
  const channel = recording();
  const { gate } = await shop({ store: earlier.store, channels: [channel] });
  const outcome = gate.resume(id);
  await expect.poll(() => channel.seen).toMatchObject([{ id }]);
  await gate.deny(id, { by: 'ada' });
  expect(await outcome).toMatchObject({ status: 'denied' });
});
