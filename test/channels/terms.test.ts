import { join } from 'node:path';
import { expect, test } from 'vitest';
import { postgresStore, postgresUrl } from '../support/postgres.js';
import { scratch } from '../support/scratch.js';
import { served } from '../support/server.js';
import { shop } from '../support/shop.js';
import { NTFY, ntfyRig } from './ntfy-rig.js';
import { slackRig, telegramRig, webhookRig } from './rigs.js';

const asking = (terms: object) => ({ rules: [{ ask: { tool: 'refund' }, approvers: ['ada', 'bob'], ...terms }] });

/** A request that is out in a chat. `shown` gives its message once that is up to date. */
async function posted(terms: object, { owner = undefined as string | undefined, routing = {} } = {}) {
  const rig = await slackRig(true);
  const scene = await shop({ policy: asking(terms), channels: [rig.channel(routing)] });
  const { id } = await scene.refund({ amount: 90 }, { turn: await scene.gate.beginTurn('s', { owner }), wait: 0 });
  const shown = () => scene.gate.flush().then(() => rig.messages()[0]);
  return { ...scene, rig, id, shown, message: await shown() };
}

test('a quorum takes two people, and each is told where it stands', async () => {
  const { gate, rig, id, shown, message, payments } = await posted({ quorum: 2 });
  expect(await rig.tap(message, 'approve')).toBe('Your approval is counted. It takes 2 in all.');
  expect(await rig.tap(message, 'approve')).toMatch(/refused/);
  expect(await gate.resume(id, { wait: 0 })).toMatchObject({ status: 'pending' });
  expect((await shown()).text).toContain('1 of 2 · ada');
  expect(await rig.tapAs(message, 'bob')).toBe('Approved, once.');
  await gate.resume(id);
  expect([payments, (await shown()).buttons]).toEqual([[{ amount: 90 }], []]);
});

test('a message that is changed only after the tool has run says who approved, and not what the tool did', async () => {
  const rig = await slackRig(true);
  const first = await shop({ channels: [rig.channel({})] });
  const { gate } = await shop({ store: first.store });
  const { id } = await gate.guard('send', () => Promise.reject(new Error('private')))({}, { wait: 0 });
  await first.gate.flush();
  await first.gate.close();
  await gate.approve(id, { by: 'ada' });
  expect(await gate.resume(id)).toMatchObject({ status: 'failed' });
  await (await shop({ store: first.store, channels: [rig.channel({})] })).gate.flush();
  expect(rig.messages()).toMatchObject([{ buttons: [], text: expect.stringMatching(/status +approved by ada\n/) }]);
  expect(rig.received.join()).not.toContain('private');
});

test('after an edit elsewhere the old buttons answer nothing, and the message shows the new call', async () => {
  const { gate, rig, id, shown, message, payments } = await posted({ quorum: 2 });
  await gate.approve(id, { by: 'bob', args: { amount: 9000 } });
  expect(await rig.tap(message, 'approve')).toMatch(/no longer the one that you saw/);
  expect(await gate.resume(id, { wait: 0 })).toMatchObject({ status: 'pending' });
  const edited = await shown();
  expect(edited.text).toMatch(/before a reviewer edited it.*amount: 90\n.*amount: 9000/s);
  await rig.tap(edited, 'approve');
  await gate.resume(id);
  expect(payments).toEqual([{ amount: 9000 }]);
});

test('an excluded owner cannot approve, is not reminded, and can still deny', async () => {
  const { rig, id, message, status } = await posted(
    { exclude_owner: true },
    { owner: 'ada', routing: { remind: '1s' } },
  );
  expect(await rig.tap(message, 'approve')).toMatch(/refused/);
  await expect.poll(() => rig.posts[1]?.text).toMatch(/still waiting\. <@102>$/);
  await rig.tap(message, 'deny');
  expect(await status(id)).toBe('denied');
});

test('when a request expires its buttons go unprompted, and a late tap is refused before any note is asked for', async () => {
  const { gate, rig, id, message, payments } = await posted({ expires: '1s' });
  await expect.poll(rig.messages).toMatchObject([{ buttons: [], text: expect.stringContaining('expired') }]);
  for (const button of ['approve', 'explain']) expect(await rig.tap(message, button)).toMatch(/it has expired/);
  await gate.resume(id);
  expect(payments).toEqual([]);
});

test("a tenant's channels get that tenant's requests and events, and no other's", async () => {
  const [chat, hook] = [await slackRig(true), await webhookRig()];
  const only = { tenant: 'acme' };
  const { gate, refund } = await shop({ channels: [chat.channel({ only }), hook.channel({ only, events: ['*'] })] });
  for (const tenant of ['globex', undefined, 'acme']) {
    const { id } = await refund(
      { of: tenant ?? 'nobody' },
      { turn: await gate.beginTurn(`${tenant}`, { tenant }), wait: 0 },
    );
    await gate.flush();
    await gate.deny(id, { by: 'ada' });
  }
  await gate.flush();
  expect(chat.messages()).toMatchObject([{ text: expect.stringContaining('acme'), buttons: [] }]);
  expect(hook.events.map(({ type }) => type)).toEqual(['turn.begun', 'call.pending', 'call.denied']);
  expect([...chat.received, ...hook.received].join()).not.toMatch(/globex|nobody/);
});

test.for(['SQLite', ...(postgresUrl ? ['Postgres'] : [])])(
  'two servers on %s post each request and event once, and the one that is left takes the taps',
  async (database) => {
    const [chat, hook] = [await telegramRig(), await webhookRig()];
    const store = database === 'Postgres' ? postgresStore() : join(scratch(), 'store.db');
    const { gate, hold, payments } = await shop({ store });
    const serve = () => served({ store, channels: [chat.channel({}), hook.channel({ events: ['call.pending'] })] });
    const first = await serve();
    await expect.poll(() => chat.received.join()).toContain('allowed_updates');
    await serve();
    const ids = await Promise.all([1, 2, 3, 4, 5].map((order) => hold({ order })));
    await expect.poll(() => Math.min(chat.messages().length, hook.events.length)).toBeGreaterThanOrEqual(5);
    await first.server.close();
    const message = chat.messages().find(({ text }) => text.includes('order: 3'));
    expect(await chat.tap(message, 'approve')).toBe('Approved, once.');
    await gate.resume(ids[2]);
    expect([payments, chat.messages().length, hook.events.length]).toEqual([[{ order: 3 }], 5, 5]);
  },
);

test.skipIf(!NTFY)(
  'ntfy offers no Approve to an excluded owner, and its buttons lead to the inbox by default',
  async () => {
    const rig = await ntfyRig();
    const channels = [rig.channel({ answerUrl: undefined })];
    const { gate, refund } = await shop({ policy: asking({ exclude_owner: true }), channels });
    await refund({ amount: 90 }, { turn: await gate.beginTurn('s', { owner: 'ada' }), wait: 0 });
    await gate.flush();
    const [{ buttons, actions }] = await rig.messages();
    expect([buttons, actions[0].url]).toEqual([['deny'], 'https://inbox.example/v1/channels/ntfy']);
  },
);
