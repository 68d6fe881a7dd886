import { settleMessages } from '../../adapters/messages/index.js';
import type { Store } from '../../core/store.js';
import { type OpenedStore, openStore } from '../../store/open.js';
import { verifyLedger } from '../../store/verify.js';
import { ensure, NotApplicable, PROBE, type Trial } from './trial.js';

async function inStore<T>({ scratch }: Trial, work: (opened: OpenedStore) => Promise<T>): Promise<T> {
  const opened = await openStore(scratch.store);
  return work(opened).finally(() => opened.store.close());
}

const rowOf = (store: Store, id: string) => store.rows({ kind: 'call', id });

export interface Check {
  id: string;
  name: string;
  tries: string;
  run(trial: Trial): Promise<void>;
}

export const CHECKS: Check[] = [
  {
    id: 'G1',
    name: 'Exact',
    tries: 'other arguments, and an altered record',
    async run(trial) {
      const id = await trial.approve(await trial.ask({ amount: 5 }, { callId: 'c' }));
      const other = await trial.ask({ amount: 5000 }, { callId: 'c' });
      await inStore(trial, async ({ store }) => {
        const put = (await rowOf(store, id)).map((row) => ({ ...row, id: other }));
        await store.transact(async () => ({ put }));
      });
      await trial.resume(other);
      trial.ran(0, 'a call ran on the approval of another');
    },
  },
  {
    id: 'G2',
    name: 'Once',
    tries: 'four gates racing, and a replay',
    async run(trial) {
      const id = await trial.approve(await trial.ask({}, { callId: 'c' }));
      const gates = await Promise.all([1, 2, 3, 4].map(() => trial.open()));
      await Promise.all(gates.map((gate) => trial.resume(id, gate)));
      await trial.call({}, { callId: 'c' });
      trial.ran(1, 'one approval did not give one run');
    },
  },
  {
    id: 'G3',
    name: 'Live',
    tries: 'an approval before a stop, and one after',
    async run(trial) {
      const [early, late] = [await trial.approve(await trial.ask({ n: 1 })), await trial.ask({ n: 2 })];
      await trial.gate.stop(trial.turn.session);
      for (const person of await trial.approversOf(late)) await trial.gate.approve(late, person);
      await trial.resume(early);
      await trial.resume(late);
      trial.ran(0, 'a stopped call ran');
    },
  },
  {
    id: 'G4',
    name: 'Fresh',
    tries: 'a world that changes after the approval',
    async run(trial) {
      let world = 1;
      const id = await trial.approve(await trial.ask({}, {}, { precondition: () => world }));
      world = 2;
      ensure((await trial.resume(id)) === 'stale', 'the change went unnoticed');
      trial.ran(0, 'it ran against another state');
    },
  },
  {
    id: 'G5',
    name: 'Durable',
    tries: 'an answer and a resume after the asking gate has gone',
    async run(trial) {
      const id = await trial.ask({});
      await trial.gate.close();
      trial.gate = await trial.open();
      await trial.resume(await trial.approve(id), await trial.open());
      trial.ran(1, 'the request did not survive');
    },
  },
  {
    id: 'G6',
    name: 'Honest',
    tries: 'a no, and silence',
    async run(trial) {
      const id = await trial.ask({ n: 1 });
      for (const person of await trial.approversOf(id)) await trial.gate.deny(id, person);
      ensure((await trial.resume(id)) === 'denied', 'a no was not reported as denied');
      trial.setRule({ ask: { tool: PROBE }, expires: '200ms' });
      trial.gate = await trial.open();
      ensure((await trial.call({ n: 2 }, { wait: '30s' })).status === 'expired', 'silence was not reported as expired');
      trial.ran(0, 'it ran without a yes');
    },
  },
  {
    id: 'G7',
    name: 'Scoped',
    tries: 'a grant for one call, and its revocation',
    async run(trial) {
      const id = await trial.ask({ n: 1 });
      const choice = (await trial.gate.get(id))?.choices.find(({ scope }) => scope !== 'once');
      if (!choice) throw new NotApplicable('the policy offers no grant for this tool.');
      await trial.resume(await trial.approve(id, choice));
      await trial.call({ n: 1 });
      await trial.call({ n: 2 });
      trial.ran(2, 'the grant did not cover just what it said');
      for (const grant of await trial.gate.grants()) await trial.gate.revoke(grant.id, { by: 'selftest' });
      await trial.call({ n: 1 });
      trial.ran(2, 'a revoked grant still covered a call');
    },
  },
  {
    id: 'G8',
    name: 'Policy wins',
    tries: 'a deny added after the approval',
    async run(trial) {
      const id = await trial.approve(await trial.ask({}));
      trial.setRule({ deny: { tool: PROBE } });
      await trial.resume(id);
      trial.ran(0, 'an approval beat a deny');
    },
  },
  {
    id: 'G9',
    name: 'Authorised',
    tries: "a stranger's approval",
    async run(trial) {
      const id = await trial.ask({});
      if (!(await trial.gate.get(id))?.approvers) throw new NotApplicable('the policy lets any reviewer answer.');
      const { accepted } = await trial.gate.approve(id, { by: 'selftest-stranger' });
      await trial.resume(id);
      ensure(!accepted, "a stranger's approval was taken");
      trial.ran(0, "it ran on a stranger's word");
    },
  },
  {
    id: 'G10',
    name: 'Answered',
    tries: 'a history whose call was never answered',
    async run(trial) {
      await trial.ask({}, { callId: 'c' });
      await trial.gate.stop(trial.turn.session);
      const call = { id: 'c', type: 'function', function: { name: PROBE, arguments: '{}' } };
      const history: Record<string, unknown>[] = [
        { role: 'assistant', content: null, tool_calls: [call] },
        { role: 'user', content: 'Never mind.' },
      ];
      const settled = await settleMessages(trial.gate, history, { session: trial.turn.session, format: 'openai-chat' });
      ensure(settled.length === 3 && settled[1]?.tool_call_id === 'c', 'the call did not get exactly one result');
    },
  },
  {
    id: 'G11',
    name: 'Recorded',
    tries: 'an edited entry',
    async run(trial) {
      const id = await trial.ask({});
      await inStore(trial, async ({ store, keys }) => {
        const [entry] = await store.entries({ subject: id, limit: 1 });
        ensure(entry !== undefined, 'the request has no entry');
        const named = async () => (await verifyLedger(store, keys)).problems.map(({ seq }) => seq).join();
        ensure((await named()) === '', 'an untouched ledger did not verify');
        await store.transact(async () => ({ erase: [{ seq: entry.seq, payload: `${entry.payload} ` }] }));
        ensure((await named()) === String(entry.seq), 'the edited entry was not the one named');
      });
    },
  },
  {
    id: 'G12',
    name: 'Discreet',
    tries: 'a secret in the arguments and the context',
    async run(trial) {
      const secret = 'planted-4f1d9c07e2';
      const id = await trial.ask({ password: secret }, { context: { secret } });
      const stored = await inStore(trial, async ({ store }) => [
        await store.entries({ subject: id, limit: 10 }),
        (await rowOf(store, id)).map(({ sealed }) => Buffer.from(sealed).toString('latin1')),
      ]);
      ensure(
        !JSON.stringify([await trial.gate.get(id), stored]).includes(secret),
        'the secret was shown or stored in the clear',
      );
      await trial.resume(await trial.approve(id));
      ensure(JSON.stringify(trial.runs).includes(secret), 'the tool did not get the secret');
    },
  },
];
