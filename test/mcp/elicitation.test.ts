import { userInfo } from 'node:os';
import { describe, expect, test } from 'vitest';
import { holdpoint } from '../support/cli.js';
import { connect, setUp, textOf } from './support.js';

const YES = { action: 'accept', content: { approve: true } };

describe.each(['v1', 'v2 negotiating'])('asking in the %s client', (kind) => {
  test('a yes runs the call, a no denies it, and a dismissal is neither', async () => {
    const { gate, gateway, shop, events, store } = await setUp();
    const answers = {
      1: YES,
      2: { action: 'decline' },
      3: { action: 'accept', content: { approve: false, feedback: 'Too late.' } },
      4: { action: 'cancel' },
    };
    const asked: string[] = [];
    const elicit = ({ message }) => {
      const order = /order: (\d)/.exec(message)[1];
      asked.push(order);
      return answers[order];
    };
    const { call } = await connect(kind, gateway(shop, '--elicit'), { elicit });

    expect(textOf(await call('refund', { order: 1 }))).toBe('refunded 1');
    expect(textOf(await call('refund', { order: 2 }))).toContain('denied');
    expect(textOf(await call('refund', { order: 3 }))).toContain('Too late.');
    const dismissed = call('refund', { order: 4 });
    await expect.poll(() => asked).toEqual(['1', '2', '3', '4']);
    await call('stock');
    const [{ id }] = await gate.pending();
    await gate.approve(id, { by: 'ada' });
    expect(textOf(await dismissed)).toBe('refunded 4');

    expect(events()).toEqual([{ refund: { order: 1 } }, { refund: { order: 4 } }]);
    const ledger = (await holdpoint(['audit', 'list', '--json', '--store', store])).json();
    expect(ledger.find(({ type }) => type === 'call.approved')).toMatchObject({
      actor: userInfo().username,
      auth: 'mcp-elicitation',
    });
  });

  test('the first answer wins, and a yes covers only what was shown', async () => {
    const rules = [{ ask: { tool: 'refund', when: 'args.order > 1' }, quorum: 2 }];
    const { gate, gateway, shop, events, held, store } = await setUp({ rules });
    const answerWith: ((answer: object) => void)[] = [];
    const elicit = () => new Promise((resolve) => answerWith.push(resolve));
    const { call } = await connect(kind, gateway(shop, '--elicit'), { elicit });

    const denied = call('refund', { order: 1 });
    await expect.poll(() => answerWith).toHaveLength(1);
    await gate.deny((await held())[0].id, { by: 'ada' });
    answerWith[0](YES);
    expect(textOf(await denied)).toMatch(/ada .*denied/);

    call('refund', { order: 2 });
    await expect.poll(() => answerWith).toHaveLength(2);
    await gate.approve((await held())[0].id, { by: 'ada', args: { order: 3 } });
    answerWith[1](YES);
    const ledger = async () => (await holdpoint(['audit', 'list', '--json', '--store', store])).stdout;
    await expect.poll(ledger).toContain('digest_mismatch');
    expect(events()).toEqual([]);
  });
});

test('a question is withdrawn when the queue answers first', async () => {
  const { gate, gateway, shop, held } = await setUp();
  const signals: AbortSignal[] = [];
  const elicit = (_, signal) => new Promise(() => signals.push(signal));
  const { call } = await connect('v2', gateway(shop, '--elicit'), { elicit });
  const refunding = call('refund', { order: 1 });
  await expect.poll(() => signals).toHaveLength(1);
  await gate.approve((await held())[0].id, { by: 'ada' });
  expect(textOf(await refunding)).toBe('refunded 1');
  await expect.poll(() => signals[0].aborted).toBe(true);
});

test('nobody is asked in the client without the option, outside the approvers, or about a call too long to show', async () => {
  const { gateway, shop, held } = await setUp({ rules: [{ ask: { tool: 'refund' }, approvers: ['grace'] }] });
  let asked = 0;
  const elicit = () => {
    asked++;
    return YES;
  };
  const plain = await connect('v1', gateway(shop, '--wait', '100ms'), { elicit });
  await plain.call('unannotated');
  const { call } = await connect('v1', gateway(shop, '--wait', '100ms', '--elicit'), { elicit });
  await call('refund', { order: 1 });
  await call('unannotated', { text: 'long '.repeat(1000) });
  await held(3);
  expect(asked).toBe(0);
});
