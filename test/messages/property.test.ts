import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { settleMessages } from '../../src/adapters/messages/index.js';
import { createGate, type Gate } from '../../src/index.js';
import { ada, guarded } from '../support/rig.js';
import { type Event, FORMATS, FORMS } from './forms.js';

const session = 'chat';
let gate: Gate;
let runs: unknown[];
let waiting: string;

/** What the model must be told of the call with this id and `{ order: 1 }`, when the history does not say. */
const TOLD = {
  ran: /^refunded 1$/,
  denied: /ada denied it/,
  ignored: /the user has moved on/,
  open: /waiting for a person/,
  unseen: /no result on record/,
};

beforeAll(async () => {
  gate = await createGate({ store: ':memory:', policy: { default: 'ask' } });
  const tool = guarded(gate, 'refund', {}, ({ order }) => `refunded ${order}`);
  runs = tool.runs;
  let turn = await gate.beginTurn(session);
  const ask = (callId: string, order = 1) => tool.call({ order }, { turn, callId, wait: 0 });
  const { id } = await ask('ran');
  await gate.approve(id, ada);
  await gate.resume(id);
  await ask('ignored');
  await ask('call_0');
  await ask('call_0', 2);
  await gate.deny((await ask('denied')).id, ada);
  turn = await gate.beginTurn(session);
  await ask('call_0');
  waiting = (await ask('open')).message;
});
afterAll(() => gate.close());

const id = fc.constantFrom(...Object.keys(TOLD), 'call_0', 'call_0');
const use = fc.record({
  id,
  input: fc.record({ order: fc.constantFrom(1, 1, 2, 3) }, { noNullPrototype: true }),
  approval: fc.constantFrom(undefined, 'asked' as const, 'yes' as const, 'no' as const),
});
const result = fc.record({ id, text: fc.boolean().map((own) => (own ? 'the host’s own' : waiting)) });
const histories = fc.array<Event>(
  fc.oneof(
    fc.record({ user: fc.constantFrom('Refund it.', 'Never mind.') }),
    fc.record({ says: fc.constantFrom('Done.', '') }),
    fc.record({ calls: fc.array(use, { maxLength: 3 }), reasons: fc.boolean(), searches: fc.boolean() }),
    fc.record({ results: fc.array(result, { minLength: 1, maxLength: 3 }), text: fc.constantFrom(undefined, 'Also…') }),
  ),
  { maxLength: 12, size: 'max' },
);

const count = (messages: unknown, pattern: RegExp) => JSON.stringify(messages).match(pattern)?.length ?? 0;

describe.each(FORMATS)('%s', (format) => {
  const { write, check } = FORMS[format];

  test('any history settles to a valid one, loses nothing that was said, and then stays as it is', async () => {
    const records = await gate.calls();
    const property = fc.asyncProperty(histories, async (events) => {
      const history = write(events);
      const before = structuredClone(history);
      const settled = await settleMessages(gate, history, { session, format });
      const pairs = await check(settled);

      expect(history).toEqual(before);
      expect(await settleMessages(gate, settled, { session, format })).toEqual(settled);
      const calls = events.flatMap((event) => ('calls' in event ? event.calls : []));
      expect(pairs.map(({ input }) => input)).toEqual(calls.map(({ input }) => input));
      for (const said of [/Refund it|Never mind|Also…|Done\./g, /reasoning|thinking/g, /ws_\d|srvtoolu_\d/g]) {
        expect(count(settled, said)).toBe(count(history, said));
      }
      for (const [at, call] of calls.entries()) {
        const isOnlyOne = calls.filter((other) => other.id === call.id).length === 1;
        if (isOnlyOne && call.id in TOLD && pairs[at].input.order === 1 && pairs[at].result !== 'the host’s own') {
          expect(pairs[at].result).toMatch(TOLD[call.id]);
        }
      }
    });
    await fc.assert(property, { seed: 10, numRuns: 150 });
    expect(runs).toHaveLength(1);
    expect(await gate.calls()).toEqual(records);
  });

  test('the check refuses a call that has no result', async () => {
    await expect(check(write([{ calls: [{ id: 'open', input: {} }] }]))).rejects.toThrow();
  });
});
