import { expect, onTestFinished, test } from 'vitest';
import { guarded } from '../../test/support/rig.js';
import { createTestGate } from './index.js';

async function open(options) {
  const made = await createTestGate(options);
  onTestFinished(() => made.gate.close());
  return { ...made, ...guarded(made.gate) };
}

test('the script approves, edits and denies', async () => {
  const answers = ['approve', { approve: { args: { n: 10 } } }, { deny: { feedback: 'No.' } }, 'deny'];
  const { call, runs, asked } = await open({ reviewer: ({ args }) => answers[args.n] });
  const outcomes = await Promise.all(answers.map((_, n) => call({ n })));
  expect(outcomes.map(({ status }) => status)).toEqual(['succeeded', 'succeeded', 'denied', 'denied']);
  expect([runs, outcomes[2].feedback, asked.length]).toEqual([[{ n: 0 }, { n: 10 }], 'No.', 4]);
});

test('flush waits for the reviewer of a suspended call', async () => {
  const reviewer = () => new Promise((resolve) => setTimeout(resolve, 20, 'approve'));
  const { gate, call, runs } = await open({ reviewer });
  await call({}, { wait: 0 });
  await gate.flush();
  await gate.resumeApproved();
  expect(runs).toHaveLength(1);
});

test('moving the clock expires a waiting call', async () => {
  const { gate, call, runs, clock, asked } = await open({ now: 0 });
  const outcome = call({});
  await expect.poll(() => asked).toHaveLength(1);
  await clock.advance('59m');
  expect(await gate.pending()).toHaveLength(1);
  await clock.advance('1m');
  expect([(await outcome).status, clock.now(), runs]).toEqual(['expired', 3_600_000, []]);
});

test.each([
  [() => Promise.reject(new Error('oops')), 'oops'],
  [() => ({ approve: { by: 'eve' } }), 'not_authorized'],
])('a script that fails ends the call with its reason', async (reviewer, reason) => {
  const { call } = await open({ policy: { approvers: ['ada'] }, reviewer });
  expect(await call({})).toMatchObject({ status: 'cancelled', message: expect.stringContaining(reason) });
});

test.each(['yes', null, { approve: false }])(
  'a reviewer that returns %j approves nothing, and is told why',
  async (reply) => {
    const { gate } = await createTestGate({ reviewer: () => reply as never });
    const runs: unknown[] = [];
    const outcome = await gate.guard('refund', (args) => runs.push(args))({});
    await gate.close();
    expect([outcome.message, runs]).toEqual([expect.stringContaining('must return'), []]);
  },
);
