import { describe, expect, test, vi } from 'vitest';
import { createGate, type PolicyDocument } from '../../src/index.js';
import { sqlite } from '../support/backends.js';
import { ada, deferred, guarded, ledger, requests, rig } from '../support/rig.js';
import { served } from '../support/server.js';

const asking = (terms = {}): PolicyDocument => ({ rules: [{ ask: { tool: 'refund' }, ...terms }] });
const TRUSTING = asking({ model: 'allow' });

async function reviewed(reply, policy = TRUSTING, { timeout = undefined, ...options } = {}) {
  const review = vi.fn(typeof reply === 'function' ? reply : () => reply);
  return { review, ...(await rig(sqlite, policy, { modelReviewer: { name: 'judge', review, timeout }, ...options })) };
}

/** A model that answers when the test says so. */
function slowModel() {
  const [asked, reply] = [deferred<any>(), deferred<string>()];
  const review = (request, { signal }) => {
    asked.resolve({ id: request.id, signal });
    return reply.promise;
  };
  return { review, asked: asked.promise, say: reply.resolve };
}

describe("a model's yes", () => {
  test('runs the call once where a rule says so, prompts nobody, and is never shown as a person', async () => {
    const post = vi.fn();
    const { gate, turn, refund, runs, review } = await reviewed('allow', TRUSTING, { channels: [{ name: 'c', post }] });
    const { id, status } = await refund({ order: 7 }, { turn, wait: 0 });
    await gate.flush();
    expect([status, runs.length, await gate.grants(), post.mock.calls]).toEqual(['succeeded', 1, [], []]);
    expect(await gate.get(id)).toMatchObject({
      answeredBy: 'model:judge',
      approvals: [{ by: 'model:judge', scope: 'once' }],
      advice: { by: 'judge', decision: 'allow' },
    });
    expect((await ledger(gate, ({ type }) => type === 'call.running')).slice(-3)).toMatchObject([
      { type: 'answer.advised', actor: 'model:judge', actorKind: 'model' },
      { type: 'call.approved', actor: 'model:judge', actorKind: 'model' },
      { data: { basis: 'model' } },
    ]);
    await refund({ order: 7 }, { turn });
    expect(review).toHaveBeenCalledTimes(2);
  });

  test.each([
    ['no rule says so', asking()],
    ['one of two rules does not say so', { rules: [...TRUSTING.rules, { ask: { effect: 'spend' } }] }],
    ['a quorum is needed', { rules: [...TRUSTING.rules, { ask: { effect: 'spend' }, model: 'allow', quorum: 2 }] }],
    ['a rule fails', { rules: [...TRUSTING.rules, { deny: { tool: 'refund', when: 'args.absent > 1' } }] }],
  ])('is only advice where %s', async (_, policy) => {
    const { gate, ask, runs } = await reviewed('allow', policy);
    expect(await gate.get(await ask())).toMatchObject({ advice: { decision: 'allow' }, approvals: [] });
    expect(runs).toEqual([]);
  });

  test('is only advice past a limit', async () => {
    const rules = [
      { allow: { command: 'ls' }, limit: { count: 1, per: '1d' } },
      { ask: { command: 'whoami' }, model: 'allow' },
    ];
    const { gate, turn } = await reviewed('allow', { rules });
    const { call } = guarded(gate, 'shell', { shell: 'command', effects: undefined });
    const status = async (command: string) => (await call({ command }, { turn, wait: 0 })).status;
    expect([await status('whoami'), await status('ls')]).toEqual(['succeeded', 'succeeded']);
    expect(await status('ls && whoami')).toBe('pending');
  });

  test('is only advice in a session that is marked, even while the model thinks', async () => {
    const model = slowModel();
    const { gate, turn, ask, runs } = await reviewed(model.review);
    const first = ask();
    await model.asked;
    await turn.markUntrusted('an email');
    model.say('allow');
    for (const id of [await first, await ask({ order: 8 })]) expect((await gate.get(id))?.approvals).toEqual([]);
    expect(runs).toEqual([]);
  });

  test.each([
    ['the session is marked', ({ turn }) => turn.markUntrusted('an email')],
    ['the rule stops saying so', ({ setPolicy }) => setPolicy(asking())],
  ])('no longer counts at the claim if %s', async (_, change) => {
    const setting = await reviewed('allow');
    const { gate, ask } = setting;
    let reads = 0;
    // The second reading is the last thing before the claim.
    const precondition = async () => {
      if (++reads === 2) await change(setting);
      return 'same';
    };
    const { call, runs } = guarded(gate, 'refund', { precondition });
    const id = await ask({ order: 7 }, {}, call);
    expect([reads, runs, (await gate.get(id))?.approvals]).toEqual([2, [], []]);
    await gate.approve(id, ada);
    expect((await gate.resume(id)).status).toBe('succeeded');
  });

  test("does not outweigh a person's no to the same call under another id", async () => {
    const model = slowModel();
    const { gate, ask, runs, review } = await reviewed(model.review);
    review.mockReturnValueOnce('ask');
    const first = await ask({ order: 7 }, { callId: 'c1' });
    const second = ask({ order: 7 }, { callId: 'c2' });
    await model.asked;
    await gate.deny(first, ada);
    model.say('allow');
    await second;
    expect(runs).toEqual([]);
  });
});

describe("a model's no", () => {
  const NO = { decision: 'deny', reason: 'The order was never paid.' };

  test('counts when its reason is null, as a structured output gives it', async () => {
    const { turn, refund } = await reviewed({ decision: 'deny', reason: null }, asking());
    expect(await refund({ order: 7 }, { turn, wait: 0 })).toMatchObject({ status: 'blocked', cause: 'model' });
  });

  test('blocks the call without a wait, and a retry gets no second opinion', async () => {
    const { gate, turn, refund, runs, review } = await reviewed(NO, asking());
    const outcome = await refund({ order: 7 }, { turn, callId: 'c1' });
    expect(outcome).toMatchObject({ status: 'blocked', cause: 'model', message: expect.stringContaining(NO.reason) });
    expect(await refund({ order: 7 }, { turn, callId: 'c2' })).toEqual({ ...outcome, callId: 'c2' });
    expect(await gate.resume(outcome.id)).toEqual(outcome);
    expect(await gate.pending()).toMatchObject([{ advice: NO, choices: [{ scope: 'once' }] }]);
    expect([runs.length, review.mock.calls.length]).toEqual([0, 1]);
  });

  test.each([
    ['resume', ({ gate }, id) => gate.resume(id)],
    ['retry', ({ refund }, _, turn) => refund({ order: 7 }, { turn, callId: 'c2' })],
  ])('can be overridden by the owner, for one %s', async (_, again) => {
    const setting = await reviewed(NO);
    const { gate, refund, runs } = setting;
    const turn = await gate.beginTurn('owned', { owner: 'ada' });
    const { id } = await refund({ order: 7 }, { turn, callId: 'c1' });
    expect(await gate.approve(id, { by: 'grace' })).toMatchObject({ reason: 'not_authorized' });
    expect(await gate.approve(id, { ...ada, scope: 'session' })).toMatchObject({ reason: 'not_offered' });
    expect(await gate.approve(id, ada)).toEqual({ accepted: true });
    expect(await again(setting, id, turn)).toMatchObject({ id, status: 'succeeded', replayed: false });
    expect(await refund({ order: 7 }, { turn, callId: 'c3' })).toMatchObject({ status: 'blocked', cause: 'model' });
    expect(runs).toHaveLength(1);
  });

  test('is not overridden by a grant that was made on another request', async () => {
    const { gate, turn, refund, ask } = await reviewed(({ args }) => (args.order === 7 ? 'deny' : 'ask'));
    const { id } = await refund({ order: 7 }, { turn });
    await gate.approve(await ask({ order: 8 }), { ...ada, scope: 'session', covers: 'tool' });
    expect(await gate.resume(id)).toMatchObject({ cause: 'model' });
  });
});

test.each([
  ['throws', () => Promise.reject(new Error('503')), 'it failed'],
  ['hangs', () => new Promise(() => {}), 'it took more than 200 milliseconds'],
  ...[undefined, true, 'Allow.', ['allow'], { decision: 'allow', reason: 7 }].map((reply) => [
    `says ${JSON.stringify(reply)}`,
    () => reply,
    'its reply could not be read',
  ]),
])('a model that %s leaves the request to a person', async (_, review, why) => {
  const { gate, ask, runs } = await reviewed(review, TRUSTING, { timeout: '200ms' });
  const id = await ask();
  expect([(await gate.get(id))?.advice, runs]).toEqual([
    { by: 'judge', decision: 'ask', reason: `It gave no advice: ${why}.` },
    [],
  ]);
  await gate.approve(id, ada);
  expect((await gate.resume(id)).status).toBe('succeeded');
});

test.each([
  ['denied', (gate, id) => gate.deny(id, ada), 'allow'],
  ['succeeded', (gate, id) => gate.approve(id, ada), 'deny'],
  ['cancelled', (gate) => gate.stop('chat'), 'allow'],
])('a person who comes first wins, and the model is called off: %s', async (status, answer, late) => {
  const model = slowModel();
  const { gate, turn, refund, runs } = await reviewed(model.review, TRUSTING, { timeout: '1h' });
  const outcome = refund({ order: 7 }, { turn });
  const { id, signal } = await model.asked;
  await answer(gate, id);
  expect([(await outcome).status, signal.aborted]).toEqual([status, true]);
  model.say(late);
  expect(await gate.get(id)).not.toHaveProperty('advice');
  expect(runs).toHaveLength(status === 'succeeded' ? 1 : 0);
});

test('closing the gate does not wait for the model', async () => {
  const model = slowModel();
  const { gate, turn, refund } = await reviewed(model.review, TRUSTING, { timeout: '1h' });
  const outcome = refund({ order: 7 }, { turn });
  await model.asked;
  await gate.close();
  expect((await outcome).status).toBe('pending');
});

test('the model sees the masked view of requests only, and cannot change what runs', async () => {
  const policy = { default: 'allow', rules: [...TRUSTING.rules, { deny: { tool: 'drop' } }] };
  const seen: string[] = [];
  const meddler = (request) => {
    seen.push(JSON.stringify(request));
    request.args.order = 8;
    return 'allow';
  };
  const { gate, turn, refund, runs } = await reviewed(meddler, policy);
  await refund({ order: 7, password: 'planted-1' }, { turn, context: 'planted-2' });
  await guarded(gate, 'drop').call({}, { turn });
  await guarded(gate, 'other').call({}, { turn });
  expect(seen).toEqual([expect.stringContaining('[masked]')]);
  expect(seen[0]).not.toContain('planted');
  expect(runs).toEqual([{ order: 7, password: 'planted-1' }]);
});

describe('behind a server', () => {
  test("the server's reviewer allows and turns down, and a reviewer's token overrides", async () => {
    const review = ({ args }) => (args.order === 7 ? 'allow' : 'deny');
    const { gate, token, api } = await served({ policy: TRUSTING, modelReviewer: { name: 'judge', review } });
    const agentToken = await token('agent');
    const agent = await gate(agentToken);
    const { call, runs } = guarded(agent);
    expect((await call({ order: 7 })).status).toBe('succeeded');
    const { id, ...outcome } = await call({ order: 8 });
    expect(outcome).toMatchObject({ status: 'blocked', cause: 'model' });
    expect((await api(`GET /v1/calls/${id}?wait=1m`, agentToken)).body.outcome.cause).toBe('model');
    await (await gate(await token('reviewer'))).approve(id, ada);
    await agent.resume(id);
    expect(runs).toEqual([{ order: 7 }, { order: 8 }]);
  });

  test('no token can advise', async () => {
    const { gate, token, api, url } = await served({ policy: TRUSTING });
    const agent = await gate(await token('agent'));
    const { id } = await guarded(agent).call({ order: 7 }, { wait: 0 });
    for (const role of ['agent', 'reviewer', 'admin'] as const) {
      const bearer = await token(role, { name: `another ${role}` });
      expect((await api('POST /v1/commands/advise', bearer, { id, decision: 'allow' })).status).toBe(404);
    }
    expect((await requests(agent))[0]).not.toHaveProperty('advice');
    const modelReviewer = { name: 'judge', review: () => 'allow' };
    await expect(createGate({ store: url, modelReviewer })).rejects.toThrow('`createServer`');
  });
});
