import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sqlite } from '../support/backends.js';
import { holdpoint } from '../support/cli.js';
import { ada, deferred, rig } from '../support/rig.js';

const MINUTE = 60_000;
const EXPIRES = 60 * MINUTE;

const session = fc.constantFrom('a', 'b');
const pick = fc.nat(5);
const move = fc.oneof(
  { weight: 6, arbitrary: fc.record({ do: fc.constant('ask'), session, stale: fc.nat(5), watched: fc.boolean() }) },
  { weight: 7, arbitrary: fc.record({ do: fc.constant('approve'), pick, edit: fc.boolean() }) },
  { weight: 8, arbitrary: fc.record({ do: fc.constantFrom('resume', 'repeat', 'race', 'crash'), pick }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant('deny'), pick }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constantFrom('stop', 'newTurn'), session }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant('passTime'), minutes: fc.constantFrom(1, 59, 60) }) },
  { weight: 1, arbitrary: fc.record({ do: fc.constant('changeWorld') }) },
);

/** Plays moves against real gates on one file, beside a model of what each request may do. */
async function play(gates, name: string, moves, seen: Set<string>) {
  const effects: any[] = [];
  const requests: any[] = [];
  const turns = { a: [], b: [] };
  let world = 0;
  let crash: { resolve(): void } | undefined;

  const run = (args) => {
    effects.push(args);
    if (!crash) return 'done';
    // To the store, a tool that never reports is a process that died.
    crash.resolve();
    return new Promise(() => {});
  };
  const tools = gates.map((gate) => ({
    plain: gate.guard('plain', run),
    watched: gate.guard('watched', run, { precondition: () => world }),
  }));

  const statusOf = (request) => (request.due <= Date.now() && lapses[request.status]) || request.status;
  const lapses = { pending: 'expired', approved: 'expired', running: 'unknown' };
  const become = (request, status, due = Infinity) => Object.assign(request, { status, due });

  function endTurn(session) {
    const turn = turns[session].at(-1);
    if (!turn) return;
    turn.live = false;
    for (const request of requests) {
      if (request.turn === turn && ['pending', 'approved'].includes(statusOf(request))) become(request, 'cancelled');
    }
  }

  async function newTurn(session) {
    endTurn(session);
    turns[session].push({ id: (await gates[0].beginTurn(`${name} ${session}`)).id, live: true, denials: [] });
  }

  const call = ({ tool, asked, turn, callId }) => tools[0][tool](asked, { turn: turn.id, callId, wait: 0 });

  async function attempt(request, how) {
    const before = effects.length;
    const moved = request.tool === 'watched' && request.world !== world;
    const mayRun = statusOf(request) === 'approved' && !moved;
    const resume = (gate) => gate.resume(request.id, { wait: 0 });
    if (how === 'crash' && mayRun) {
      crash = deferred();
      void resume(gates[1]);
      await (crash as any).promise;
      crash = undefined;
      become(request, 'running', Date.now() + 30 * MINUTE);
    } else {
      // Repeating a call in a changed world asks afresh, which has tests of its own.
      const attempts =
        how === 'race' ? gates.map(resume) : [how === 'repeat' && !moved ? call(request) : resume(gates[0])];
      const outcomes = (await Promise.all(attempts)).map(({ status }) => status);
      if (mayRun) become(request, 'succeeded');
      const expected = statusOf(request) === 'approved' ? 'stale' : statusOf(request);
      expect(outcomes).toContain(expected);
      for (const status of outcomes) expect([expected, mayRun && 'running']).toContain(status);
      seen.add(expected);
    }
    expect(effects.slice(before)).toEqual(mayRun ? [request.approved] : []);
  }

  await newTurn('a');
  await newTurn('b');
  for (const [n, next] of moves.entries()) {
    const request = requests.at(-1 - ((next.pick ?? 0) % (requests.length || 1)));
    const before = effects.length;
    if (next.do === 'ask') {
      const turn = turns[next.session].at(next.stale === 0 ? 0 : -1);
      const made = { tool: next.watched ? 'watched' : 'plain', asked: { n }, turn, callId: `c${n}`, world };
      const { id, status, cause } = await call(made);
      if (cause === 'too_many_denials') expect(turn.denials.length).toBeGreaterThanOrEqual(3);
      else requests.push({ ...made, id, status: turn.live ? 'pending' : 'cancelled', due: Date.now() + EXPIRES });
      if (cause !== 'too_many_denials') expect(status).toBe(requests.at(-1).status);
    } else if (next.do === 'stop') {
      endTurn(next.session);
      await gates[1].stop(`${name} ${next.session}`);
    } else if (next.do === 'newTurn') await newTurn(next.session);
    else if (next.do === 'passTime') vi.setSystemTime(Date.now() + next.minutes * MINUTE);
    else if (next.do === 'changeWorld') world = 1 - world;
    else if (request && (next.do === 'approve' || next.do === 'deny')) {
      const args = next.edit && request.tool === 'plain' ? { ...request.asked, edited: n } : undefined;
      const open = statusOf(request) === 'pending';
      expect((await gates[1][next.do](request.id, { ...ada, args })).accepted).toBe(open);
      if (open && next.do === 'deny') become(request, 'denied').turn.denials.push(request);
      else if (open) become(request, 'approved', Date.now() + EXPIRES).approved = args ?? request.asked;
    } else if (request) {
      await attempt(request, next.do);
      continue;
    }
    expect(effects).toHaveLength(before);
  }

  for (const request of requests) await attempt(request, 'resume');
  expect(new Set(effects.map(({ n }) => n)).size).toBe(effects.length);
}

test('under random asks, answers, stops, turns, time, races and crashes, just what was approved runs, once', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const { open, directory } = await rig(sqlite, undefined, { lease: '30m' });
  const gates = [await open(), await open()];
  const seen = new Set<string>();
  let games = 0;
  const moves = fc.array(move, { minLength: 20, maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(moves, (list) => play(gates, `game ${games++}`, list, seen)),
    { seed: 20261225, numRuns: 120 },
  );
  const endings = ['cancelled', 'denied', 'expired', 'pending', 'running', 'stale', 'succeeded', 'unknown'];
  expect([...seen].sort()).toEqual(endings);
  expect((await holdpoint(['audit', 'verify', '--store', `${directory}/queue.db`])).code).toBe(0);
}, 180_000);
