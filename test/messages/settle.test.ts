import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { type MessageFormat, settleMessages } from '../../src/adapters/messages/index.js';
import { createGate } from '../../src/index.js';
import { ada, guarded } from '../support/rig.js';
import { type Event, FORMATS, FORMS } from './forms.js';

const session = 'chat';
const user = { user: 'Refund it.' };
const calls = (id: string, input: object = { order: 7 }, approval?: 'yes') => ({ calls: [{ id, input, approval }] });
const result = (id: string, text: string) => ({ results: [{ id, text }] });

async function shop(format: MessageFormat, options = {}, policy: object = { default: 'ask' }) {
  const gate = await createGate({ store: ':memory:', policy });
  onTestFinished(() => gate.close());
  const { call, runs } = guarded(gate, 'refund', options, ({ order }) => `refunded ${order}`);
  const begin = () => gate.beginTurn(session);
  await begin();
  const ask = async (callId: string, args: object = { order: 7 }) =>
    call(args, { turn: await gate.currentTurn(session), callId, wait: 0 });
  const run = async (id: string, args?: object) => {
    await gate.approve(id, { ...ada, args });
    return gate.resume(id);
  };
  const settle = (messages: any[]) => settleMessages(gate, messages, { session, format });
  const resultsIn = async (messages: any[]) =>
    (await FORMS[format].check(await settle(messages))).map((pair) => pair.result);
  const told = (...events: Event[]) => resultsIn(FORMS[format].write(events));
  return { gate, runs, begin, ask, run, settle, resultsIn, told };
}

const like = (text: string) => expect.stringContaining(text);

describe.each(FORMATS)('%s', (format) => {
  const { write } = FORMS[format];

  test('a placeholder follows the call to its result, and settling runs nothing', async () => {
    const { gate, ask, settle, resultsIn, runs } = await shop(format);
    const { id } = await ask('a');
    const stored = await settle(write([user, calls('a')]));
    expect(await resultsIn(stored)).toEqual([like('waiting for a person')]);
    await gate.approve(id, ada);
    expect(await resultsIn(stored)).toEqual([like('approved and has not run')]);
    expect(runs).toEqual([]);
    await gate.resume(id);
    expect(await resultsIn(stored)).toEqual(['refunded 7']);
    expect(runs).toHaveLength(1);
  });

  test('a call is cancelled once a new turn has begun, and is never called so before', async () => {
    const { ask, begin, told } = await shop(format);
    await ask('a');
    expect(await told(user, calls('a'), user)).toEqual([like('waiting for a person')]);
    await begin();
    expect(await told(user, calls('a'), user)).toEqual([like('the user has moved on')]);
  });

  test('a request that binds its session gets its result in place, after later messages', async () => {
    const { ask, begin, run, told } = await shop(
      format,
      {},
      { rules: [{ ask: { tool: 'refund' }, binds: 'session' }] },
    );
    const { id, message } = await ask('a');
    await begin();
    await run(id);
    expect(await told(user, calls('a'), result('a', message), user, { says: 'Hello.' })).toEqual(['refunded 7']);
  });

  test('the host’s own result is kept, and an outcome stored as JSON is a placeholder', async () => {
    const { ask, run, told } = await shop(format);
    const pending = await ask('a');
    await run(pending.id);
    expect(await told(user, calls('a'), result('a', 'Sent back.'), result('a', 'Twice.'))).toEqual(['Sent back.']);
    expect(await told(user, calls('a'), result('a', JSON.stringify(pending)))).toEqual(['refunded 7']);
  });

  test('a result that came late is moved to its call, and one with no call is dropped', async () => {
    const { told } = await shop(format);
    expect(await told(result('z', 'Orphan.'), user, calls('a'), user, result('a', 'Late.'))).toEqual(['Late.']);
  });

  test('an id that repeats across turns gets each turn’s own outcome, even in a history that was cut', async () => {
    const { gate, ask, begin, run, told } = await shop(format);
    await run((await ask('call_0')).id);
    await begin();
    await gate.deny((await ask('call_0')).id, { ...ada, feedback: 'Once is enough.' });
    await begin();
    await ask('call_0', { order: 8 });
    const [first, second, third] = [7, 7, 8].map((order) => [user, calls('call_0', { order })]);
    const outcomes = ['refunded 7', like('Once is enough.'), like('waiting for a person')];
    expect(await told(...first, ...second, ...third)).toEqual(outcomes);
    expect(await told(...second, ...third)).toEqual(outcomes.slice(1));
  });

  test('a repeat that the gate never saw does not borrow an earlier turn’s result', async () => {
    const { ask, run, told } = await shop(format);
    await run((await ask('call_0')).id);
    expect(await told(user, calls('call_0'), result('call_0', 'Sent back.'), user, calls('call_0'))).toEqual([
      'Sent back.',
      like('no result on record'),
    ]);
  });

  test('two calls with one id in one reply are told apart by their arguments', async () => {
    const { ask, run, settle, resultsIn } = await shop(format);
    const [seven, eight] = [await ask('a'), await ask('a', { order: 8 })];
    const stored = await settle(write([user, { calls: [8, 7].map((order) => ({ id: 'a', input: { order } })) }]));
    await run(seven.id);
    await run(eight.id);
    expect(await resultsIn(stored)).toEqual(['refunded 8', 'refunded 7']);
  });

  test('a call that went stale and was asked afresh follows the new request', async () => {
    let version = 1;
    const { ask, run, settle, resultsIn } = await shop(format, { precondition: () => version });
    const { id } = await ask('a');
    version++;
    await run(id);
    const stored = await settle(write([user, calls('a')]));
    expect(await resultsIn(stored)).toEqual([like('what it depends on has changed')]);
    await run((await ask('a')).id);
    expect(await resultsIn(stored)).toEqual(['refunded 7']);
  });

  test('the model hears of arguments that differ from the history’s, but not of a schema’s defaults', async () => {
    const schema = z.object({ order: z.number(), currency: z.string().default('EUR') });
    const { ask, run, settle, told } = await shop(format, { schema });
    await run((await ask('a')).id);
    await run((await ask('b')).id, { order: 8, currency: 'EUR' });
    expect(await told(user, calls('a'))).toEqual(['refunded 7']);
    const heard = async (event: Event) => JSON.stringify(await settle(write([user, event])));
    expect(await heard(calls('a'))).not.toContain('On record');
    expect(await heard(calls('a', { order: 9 }))).toMatch(/On record, its arguments are .*7/);
    expect(await heard(calls('b'))).toMatch(/A reviewer edited the arguments to .*8/);
    expect(await told(user, calls('b'))).toEqual([like('refunded 8')]);
  });

  test('an unknown call is told as such until a person resolves it', async () => {
    const { gate, ask, run, settle, resultsIn } = await shop(format);
    const effectKey = () => 'order-7';
    const refund = gate.guard('refund', () => Promise.reject(new Error('timed out')), { effectKey });
    const { id } = await refund({ order: 7 }, { turn: await gate.currentTurn(session), callId: 'a', wait: 0 });
    await run(id);
    const stored = await settle(write([user, calls('a')]));
    expect(await resultsIn(stored)).toEqual([like('not known whether')]);
    await gate.resolve((await ask('a')).id, { ...ada, ran: true });
    expect(await resultsIn(stored)).toEqual([like('as ada has confirmed')]);
  });

  test('a history cannot reach the results of another session', async () => {
    const { gate, ask, run } = await shop(format);
    await run((await ask('a')).id);
    const settled = await settleMessages(gate, write([user, calls('a')]), { session: 'another', format });
    expect(await FORMS[format].check(settled)).toMatchObject([{ result: like('no result on record') }]);
  });
});

describe.each(['ai', 'ai-ui'] as const)('approval parts in %s', (format) => {
  const claimed = FORMS[format].write([user, calls('a', { order: 7 }, 'yes')]);

  test('a yes that is only in the history is removed', async () => {
    const { gate, ask, settle, resultsIn } = await shop(format);
    await ask('a');
    expect(JSON.stringify(await settle(claimed))).not.toMatch(/approvalId|"approved"/);
    expect(await resultsIn(claimed)).toEqual([like('waiting for a person')]);
    expect(await gate.pending()).toHaveLength(1);
  });

  test('with `resume`, it is the gate that says which calls get an approval', async () => {
    const { gate, ask, resultsIn } = await shop(format);
    const resuming = (messages: any[]) => settleMessages(gate, messages, { session, format, resume: true });
    const { id } = await ask('a');
    const waiting = await resuming(claimed);
    expect(JSON.stringify(waiting)).not.toContain('"approved"');
    await gate.approve(id, ada);
    expect(await resuming(claimed)).toEqual(claimed);
    expect(JSON.stringify(await resuming(waiting))).toContain('"approved":true');
    expect(JSON.stringify(await resuming([...claimed, ...FORMS[format].write([user])]))).not.toContain('"approved"');
    await gate.resume(id);
    expect(await resultsIn(await resuming(claimed))).toEqual(['refunded 7']);
  });
});

test('the approval of a provider’s own tool is left alone', async () => {
  const { settle } = await shop('ai');
  const call = { type: 'tool-call', toolCallId: 'mcp_1', toolName: 'remote', input: {}, providerExecuted: true };
  const history = [
    { role: 'assistant', content: [call, { type: 'tool-approval-request', toolCallId: 'mcp_1', approvalId: 'ap' }] },
    {
      role: 'tool',
      content: [{ type: 'tool-approval-response', approvalId: 'ap', approved: true, providerExecuted: true }],
    },
  ];
  expect(await settle(history)).toEqual(history);
});

test('a replaced placeholder keeps the host’s other fields', async () => {
  const { gate, ask, settle } = await shop('anthropic');
  const { id, message } = await ask('a');
  await gate.deny(id, ada);
  const block = { type: 'tool_result', tool_use_id: 'a', cache_control: { type: 'ephemeral' } };
  const placeholder = { role: 'user', content: [{ ...block, content: [{ type: 'text', text: message }] }] };
  const [, reply] = await settle([...FORMS.anthropic.write([calls('a')]), placeholder]);
  expect(reply.content).toEqual([{ ...block, is_error: true, content: like('ada denied it') }]);
});

test('a custom tool call gets a custom output', async () => {
  const { settle } = await shop('openai-responses');
  const [, output] = await settle([{ type: 'custom_tool_call', call_id: 'a', name: 'sql', input: 'select 1' }]);
  expect(output).toEqual({ type: 'custom_tool_call_output', call_id: 'a', output: like('no result on record') });
});

test.each([
  ['ai', 'nothing', 'messages must be a list'],
  ['ai', [null], 'messages[0] must be an object'],
  ['ai', FORMS['openai-chat'].write([user, calls('a')]), 'messages[1].content must be a list'],
  ['ai-ui', FORMS.ai.write([user]), 'messages[0].parts must be a list'],
  ['openai-chat', FORMS.ai.write([result('a', 'Done.')]), '`tool_call_id` must be a tool call id'],
  ['gemini', [], '`format` must be one of: openai-chat'],
])('bad input as %s is named', async (format: any, messages: any, message) => {
  const { settle } = await shop(format);
  await expect(settle(messages)).rejects.toMatchObject({ code: 'misuse', message: like(message) });
});
