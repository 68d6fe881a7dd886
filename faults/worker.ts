/** Calls, answers, stops and resumes at random until its input closes. */
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../src/core/errors.js';
import { type CallView, createGate, type Gate, type Outcome } from '../src/index.js';
import { dice, LEASE_MS, monotonic, type Note, type Payment, POLICY } from './protocol.js';

const CALLERS = 16;
const SESSIONS = 300;
const ORDERS = 20_000;

const [store, name, seed] = process.argv.slice(2);
const roll = dice(Number(seed));
let count = 0;
let working = true;
process.stdin.resume().on('end', () => {
  working = false;
});

/** Written before anything else happens, so that a kill cannot lose it. */
const note = (line: Note) => writeSync(1, `${JSON.stringify(line)}\n`);

async function tolerating<T>(work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    note({ is: 'error', code: String((error as { code?: string }).code), message: messageOf(error) });
    await sleep(50);
    return undefined;
  }
}

let opened: Gate | undefined;
while (!opened) opened = await tolerating(() => createGate({ store, policy: POLICY, lease: LEASE_MS }));
const gate = opened;

/** When each attempt that is under way here began, by call. */
const attempts = new Map<string, number[]>();

const pay = gate.guard(
  'pay',
  async (args: Payment, { id }) => {
    if (args.ends === 'slowly') await sleep(roll(60));
    note({ is: 'effect', id, args, since: Math.min(...(attempts.get(args.n) ?? [0])) });
    if (args.ends === 'slowly') await sleep(roll(60));
    if (args.ends === 'throws') throw new Error('The reply was lost.');
  },
  { effects: ['spend'], effectKey: ({ order }) => order?.toString() },
);

async function attempt({ n }: Payment, work: () => Promise<Outcome>): Promise<void> {
  const begun = attempts.get(n) ?? [];
  const since = monotonic();
  attempts.set(n, begun);
  begun.push(since);
  const outcome = await tolerating(work);
  begun.splice(begun.indexOf(since), 1);
  if (begun.length === 0) attempts.delete(n);
  if (outcome) note({ is: 'told', id: outcome.id, status: outcome.status });
}

async function call(): Promise<void> {
  const session = `session ${roll(SESSIONS)}`;
  const turn = (roll(12) > 0 && (await gate.currentTurn(session))) || (await gate.beginTurn(session));
  for (let left = 1 + roll(4); left > 0; left--) {
    const ends = roll(4) === 0 ? 'slowly' : roll(30) === 0 ? 'throws' : roll(60) === 0 ? 'unanswered' : 'returns';
    const args: Payment = {
      n: `${name}.${count++}`,
      amount: roll(50),
      order: roll(4) ? undefined : roll(ORDERS),
      ends,
    };
    const once = () =>
      pay(args, {
        turn,
        callId: args.n,
        wait: [0, '200ms', undefined, undefined][roll(ends === 'unanswered' ? 2 : 4)],
      });
    note({ is: 'called', n: args.n, turn: turn.id });
    await Promise.all([attempt(args, once), roll(8) === 0 && attempt(args, once)]);
    if (roll(25) > 0) continue;
    await gate.stop(session, { turn });
    note({ is: 'stopped', turn: turn.id, at: monotonic() });
  }
}

async function answer({ id, digest, args: shown }: CallView): Promise<void> {
  const asked = shown as unknown as Payment;
  if (asked.ends === 'unanswered') return;
  const by = `${name}.${count++}`;
  const verb = roll(8) === 0 ? 'deny' : 'approve';
  const args = roll(8) === 0 ? { ...asked, amount: 100 + roll(100) } : asked;
  note({ is: 'answering', id, by, verb, args });
  const result = await tolerating(() => gate[verb](id, { by, digest, args }));
  if (result) note({ is: 'answered', id, by, accepted: result.accepted });
}

async function resume({ id, args }: CallView): Promise<void> {
  await attempt(args as unknown as Payment, () => gate.resume(id, { wait: 0 }));
}

async function attend(status: 'pending' | 'approved', act: (request: CallView) => Promise<void>, pause: number) {
  await Promise.all((await gate.calls({ status, limit: 24, newestFirst: roll(3) > 0 })).map(act));
  await sleep(roll(pause));
}

async function repeat(work: () => Promise<void>): Promise<void> {
  while (working) await tolerating(work);
}

await Promise.all([
  ...Array.from({ length: CALLERS }, () => repeat(call)),
  repeat(() => attend('pending', answer, 100)),
  repeat(() => attend('approved', resume, 200)),
]);
await gate.close();
