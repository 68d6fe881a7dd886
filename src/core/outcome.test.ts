import { expect, test } from 'vitest';
import { freedOutcome, outcomeOf, staleOutcome } from './outcome.js';

const call = { id: 'id', callId: 'c1' };
const error = { name: 'Error', message: 'Declined.' };
const told = (state, more = {}, show: any = JSON.stringify): any =>
  outcomeOf({ ...call, ...more }, state, { replayed: true, show });

test.each([
  [{ status: 'pending' }, {}, "The call has not run: it is waiting for a person's approval. Do not work around it."],
  [{ status: 'approved' }, { status: 'pending' }, 'The call is approved and has not run yet.'],
  [{ status: 'running' }, {}, 'The call is running elsewhere. Do not start it again.'],
  [
    { status: 'handed_off' },
    { status: 'unknown' },
    'The call was handed to its host to run, and the host has not reported. Do not repeat it.',
  ],
  [
    { status: 'unknown', detail: 'Lost.' },
    {},
    'It is not known whether the call took effect. Lost. Do not retry it: a person must check.',
  ],
  [
    { status: 'unknown', detail: 'Lost.', error },
    {},
    'It is not known whether the call took effect. Lost. The error was: Declined.\n Do not retry it: a person must check.',
  ],
  [
    { status: 'cancelled', cause: 'stopped', detail: 'It may have run.', mayHaveRun: true },
    { cause: 'stopped' },
    'The call was cancelled. It may have run. Do not retry it: a person must check.',
  ],
  [{ status: 'succeeded', value: null }, { value: null }, 'The call ran.'],
  [{ status: 'succeeded', unstored: 'too large' }, {}, 'The call ran. Its result is not available: too large.'],
  [{ status: 'failed', error }, { error }, 'The call failed: Declined.'],
  [{ status: 'failed', error, noEffect: true }, { error }, 'The call failed and nothing took effect: Declined.'],
  [
    { status: 'denied', by: 'ada' },
    { by: 'ada', feedback: undefined },
    'The call did not run: ada denied it. Do not retry it or work around it.',
  ],
  [
    { status: 'denied', by: 'ada', feedback: 'Less.', repeats: 'earlier' },
    { by: 'ada', feedback: 'Less.' },
    'The call did not run: ada has already denied it. Do not retry it or work around it. Their feedback: Less.',
  ],
  [
    { status: 'expired', unused: true },
    {},
    'The call did not run: its approval was not used in time. Call again to ask afresh.',
  ],
  [
    { status: 'expired', unused: false },
    {},
    'The call did not run: nobody answered in time. That is not a denial. Tell the user that it still needs approval.',
  ],
])('the outcome of %j', (state, fields, message) => {
  expect(told(state)).toStrictEqual({ ...call, status: state.status, replayed: true, message, ...fields });
});

test.each([
  ['stopped', 'the turn was stopped. Do not retry it.'],
  ['superseded', 'the user has moved on to a newer message. Do not retry it unless they ask.'],
  ['aborted', 'its caller gave up on it. Nobody denied it.'],
  ['interrupted', 'the approval prompt was interrupted. Nobody denied it. Ask the user how to go on.'],
  ['undeliverable', 'the request could not be shown to anybody. Nobody denied it. Tell the user.'],
  ['replaced', 'a later request or answer took its place.'],
])('a call cancelled as %s says so', (cause, why) => {
  const message = `The call did not run: ${why} Detail.`;
  expect(told({ status: 'cancelled', cause, detail: 'Detail.' })).toMatchObject({
    status: 'cancelled',
    cause,
    message,
  });
});

test.each([
  ['rule', 'the policy forbids it. Detail. Do not retry it or try to get round the rule.'],
  ['invalid_call', 'it is malformed. Detail. Correct it and call again.'],
  [
    'unattended',
    'it needs approval and nobody is there to give it. Detail. Go on without it, and report what is left undone.',
  ],
  ['duplicate', 'it would repeat an effect. Detail. Do not retry it.'],
  ['too_many_denials', 'nobody will be asked for now. Detail. Stop, and ask the user what they want.'],
  ['too_many_pending', 'too many calls are waiting. Detail. Wait for answers to the earlier ones.'],
  ['tampered', 'a record that it depends on was altered. Detail. Do not retry it. Tell the user.'],
])('a call blocked as %s says why, and what to do next', (cause, why) => {
  const message = `The call did not run: ${why}`;
  expect(told({ status: 'blocked', cause, detail: 'Detail.' })).toMatchObject({ status: 'blocked', cause, message });
});

test.each([
  [
    'precondition_changed',
    'what it depends on has changed since approval was asked for. Look again before you repeat it.',
  ],
  ['precondition_missing', 'only one of the request and this tool has a precondition, so they cannot be compared.'],
  ['precondition_unavailable', 'the state that it depends on could not be read. Try again later.'],
] as const)('a call that is stale as %s says so', (cause, why) => {
  const message = `The call did not run: ${why} Detail.`;
  expect(staleOutcome(call, cause, 'Detail.')).toStrictEqual({
    ...call,
    status: 'stale',
    cause,
    replayed: false,
    message,
  });
});

test("a person's finding is told, and so is a report that disagrees with it", () => {
  const message = (resolution) => told({ status: 'succeeded' }, { resolution: { by: 'ada', ...resolution } }).message;
  expect(message({ ran: true })).toBe('The call ran, as ada has confirmed. Its result is not known.');
  expect(message({ ran: false, conflict: true })).toBe(
    "The call ran. The tool's own report and ada's finding disagree: tell the user.",
  );
});

test('an edit is told, with the arguments only if they can be masked', () => {
  const edited = { args: { order: 8 }, original: { args: { order: 7 } } };
  expect(told({ status: 'succeeded' }, edited)).toMatchObject({
    editedArgs: { order: 8 },
    message: 'The call ran. A reviewer edited the arguments to {"order":8}.',
  });
  expect(told({ status: 'succeeded' }, edited, () => {}).message).toBe(
    'The call ran. A reviewer edited the arguments.',
  );
});

test('the context comes back as a copy', () => {
  const context = { thread: 1 };
  for (const outcome of [
    told({ status: 'running' }, { context }),
    staleOutcome({ ...call, context }, 'precondition_changed'),
  ]) {
    expect(outcome.context).toEqual(context);
    expect(outcome.context).not.toBe(context);
  }
});

test("a model reviewer's no is told as a block while the request waits, and never as a denial", () => {
  const advised = (reason?) => ({ request: { advice: { decision: 'deny', reason } } });
  const message =
    'The call did not run: a model reviewer turned it down. No person has denied it. Do not work around it. ' +
    'Tell the user, and make the same call again only once a person has approved it.';
  expect(told({ status: 'pending' }, advised())).toMatchObject({ status: 'blocked', cause: 'model', message });
  expect(told({ status: 'pending' }, advised('Why.')).message).toBe(`${message} The reviewer's reason: Why.`);
  expect(told({ status: 'running' }, advised()).status).toBe('running');
});

test('a duplicate of a call that is found not to have run may be made again', () => {
  expect(freedOutcome(told({ status: 'blocked', cause: 'duplicate' }), 'first')).toMatchObject({
    cause: 'duplicate',
    message:
      'The call did not run: call first held its effect. That call has now been found to have taken no effect, so you may call again.',
  });
});
