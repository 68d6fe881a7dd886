import { describe, expect, test } from 'vitest';
import { backends } from '../support/backends.js';
import { ada, guarded, ledger, rig } from '../support/rig.js';

describe.each(backends)('G11 recorded, on $name', (backend) => {
  test('the ledger tells who asked, who answered, both versions of an edit, and what ran', async () => {
    const { gate, ask } = await rig(backend);
    const id = await ask({ amount: 90 });
    await gate.approve(id, { ...ada, args: { amount: 9 } });
    await gate.resume(id);
    const events = (await ledger(gate, ({ type }) => type === 'call.succeeded')).filter(
      ({ subject }) => subject === id,
    );
    expect(events).toMatchObject([
      {
        type: 'call.pending',
        actorKind: 'agent',
        policy: expect.any(String),
        data: { tool: 'refund', args: { amount: 90 } },
      },
      { type: 'answer.edited', actor: 'ada', actorKind: 'person', data: { editedArgs: { amount: 9 } } },
      { type: 'call.approved', actor: 'ada', auth: expect.any(String) },
      { type: 'call.running', data: { basis: 'approval', digest: (await gate.get(id)).digest } },
      { type: 'call.succeeded' },
    ]);
  });

  test('events go on from a cursor as another gate writes, until the signal aborts', async () => {
    const { gate, open, ask } = await rig(backend);
    const id = await ask();
    const after = (await ledger(gate, ({ type }) => type === 'call.pending')).at(-1).seq;
    const enough = new AbortController();
    const types = [];
    const following = (async () => {
      for await (const { type } of gate.events({ after, signal: enough.signal })) types.push(type);
    })();
    await (await open()).deny(id, ada);
    await expect.poll(() => types).toEqual(['call.denied']);
    enough.abort();
    await following;
  });

  test('an allowed read is recorded too', async () => {
    const { gate, turn, open } = await rig(backend, { default: 'allow' });
    const { id } = await guarded(gate, 'look', { effects: ['read'] }).call({ at: 'x' }, { turn });
    await gate.close();
    expect(await (await open()).get(id)).toMatchObject({ status: 'succeeded', args: { at: 'x' } });
  });
});
