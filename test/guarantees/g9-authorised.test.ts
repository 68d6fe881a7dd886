import { describe, expect, test } from 'vitest';
import { backends } from '../support/backends.js';
import { ada, rig } from '../support/rig.js';

const refused = { accepted: false, reason: 'not_authorized' };
const asking = (terms) => ({ approvers: ['edsger'], rules: [{ ask: { tool: 'refund' }, ...terms }] });

describe.each(backends)('G9 authorised, on $name', (backend) => {
  test.each([
    ["the rule's approvers", asking({ approvers: ['grace'] }), 'grace', ['ada', 'edsger']],
    ["else the policy's", asking({}), 'edsger', ['ada', 'grace']],
    ["else the session's owner", {}, 'ada', ['grace']],
  ])('%s answer', async (_, policy, entitled, strangers) => {
    const { gate, runs, ask } = await rig(backend, policy);
    const id = await ask({}, { turn: await gate.beginTurn('owned', { owner: 'ada' }) });
    for (const by of strangers) {
      expect([await gate.approve(id, { by }), await gate.deny(id, { by })]).toEqual([refused, refused]);
    }
    expect([(await gate.resume(id, { wait: 0 })).status, runs]).toEqual(['pending', []]);
    expect(await gate.approve(id, { by: entitled })).toEqual({ accepted: true });
    await gate.resume(id);
    expect(runs).toHaveLength(1);
  });

  test('the terms are those of when it was asked', async () => {
    const { gate, ask, setPolicy } = await rig(backend, { approvers: ['grace'] });
    const id = await ask();
    setPolicy({ approvers: ['ada'] });
    expect(await gate.approve(id, ada)).toEqual(refused);
  });

  test("exclude_owner forbids approving one's own call, but not withdrawing it", async () => {
    const { gate, ask } = await rig(backend, { rules: [{ ask: { tool: 'refund' }, exclude_owner: true }] });
    const turn = await gate.beginTurn('owned', { owner: 'ada' });
    const [first, second] = [await ask({ n: 1 }, { turn }), await ask({ n: 2 }, { turn })];
    expect(await gate.approve(first, ada)).toEqual(refused);
    expect(await gate.approve(first, { by: 'grace' })).toEqual({ accepted: true });
    expect(await gate.deny(second, ada)).toEqual({ accepted: true });
  });

  test('a quorum takes different people, and one no denies', async () => {
    const { gate, runs, ask } = await rig(backend, asking({ approvers: ['ada', 'grace', 'edsger'], quorum: 2 }));
    const [first, second] = [await ask({ n: 1 }), await ask({ n: 2 })];
    for (const id of [first, second]) await gate.approve(id, ada);
    expect(await gate.approve(first, ada)).toEqual({ accepted: false, reason: 'already_decided' });
    expect(await gate.get(first)).toMatchObject({
      status: 'pending',
      approvals: [{ by: 'ada' }],
      choices: [{ scope: 'once' }],
    });
    await gate.approve(first, { by: 'grace' });
    await gate.deny(second, { by: 'edsger' });
    expect([(await gate.resume(first)).status, (await gate.resume(second)).status]).toEqual(['succeeded', 'denied']);
    expect(runs).toEqual([{ n: 1 }]);
  });

  test('those who are escalated to may answer only after the wait, and only once', async () => {
    const { gate, ask } = await rig(backend, asking({ escalate: { after: '2s', to: ['grace'] } }));
    const id = await ask();
    expect(await gate.approve(id, { by: 'grace' })).toEqual(refused);
    await expect
      .poll(async () => (await gate.approve(id, { by: 'grace', scope: 'session' })).reason, { interval: 250 })
      .toBe('not_offered');
    expect(await gate.approve(id, { by: 'grace' })).toEqual({ accepted: true });
  });

  test('a yes that is written in the arguments or the context is none', async () => {
    const { runs, ask } = await rig(backend);
    const claim = { approved: true, status: 'approved', by: 'ada' };
    await ask(claim, { context: claim, ...claim, hostAsks: true });
    expect(runs).toEqual([]);
  });

  test("a session's owner and tenant never change", async () => {
    const { gate } = await rig(backend);
    const turn = await gate.beginTurn('owned', { owner: 'ada', tenant: 'acme' });
    for (const others of [{ owner: 'grace' }, { tenant: 'initech' }]) {
      await expect(gate.beginTurn('owned', others)).rejects.toMatchObject({ code: 'session_conflict' });
    }
    expect(await turn.isLive()).toBe(true);
  });

  test('an answer to nothing is not found', async () => {
    const { gate } = await rig(backend);
    for (const id of ['0'.repeat(24), 'nonsense\0', '']) {
      expect(await gate.approve(id, ada)).toEqual({ accepted: false, reason: 'not_found' });
      expect(await gate.get(id)).toBeUndefined();
    }
  });
});
