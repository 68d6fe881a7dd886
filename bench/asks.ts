// How often the packs interrupt ordinary work. No command is ever run: the tool does nothing.
// Usage: npx tsx bench/asks.ts CORPUS.jsonl [--list]   where each line is { "run": …, "command": … }
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { createGate } from '../src/index.js';

const PACKS = ['read-only', 'coding', 'coding-trusted'];
const TARGETS: Record<string, number> = { coding: 21, 'coding-trusted': 5 };

function readRuns(path: string): Map<string, string[]> {
  const runs = new Map<string, string[]>();
  for (const line of readFileSync(path, 'utf8').split('\n')) {
    if (line.trim() === '') continue;
    const { run, command } = JSON.parse(line.trim());
    if (typeof command !== 'string') throw new Error(`${path} has a line without a "command".`);
    runs.set(String(run), [...(runs.get(String(run)) ?? []), command]);
  }
  return runs;
}

/** Plays each run as one session, with a reviewer who picks `session` + `similar` where it is offered, else `once`. */
async function play(policy: string, runs: Map<string, string[]>, list: boolean) {
  const gate = await createGate({ store: ':memory:', policy, workspace: '/testbed' });
  const shell = gate.guard('shell', (_args: { command: string }) => null);
  const tally = { commands: 0, asks: 0, blocked: 0 };
  for (const [session, commands] of runs) {
    const turn = await gate.beginTurn(session);
    for (const command of commands) {
      tally.commands += 1;
      const outcome = await shell({ command }, { turn, wait: 0 });
      if (outcome.status === 'succeeded') continue;
      const request = await gate.get(outcome.id);
      if (list) console.log(JSON.stringify({ policy, status: outcome.status, reason: request?.reason, command }));
      if (outcome.status === 'blocked') {
        tally.blocked += 1;
        continue;
      }
      tally.asks += 1;
      const wide = request?.choices.find(({ scope, covers }) => scope === 'session' && covers === 'similar');
      await gate.approve(outcome.id, { by: 'reviewer', scope: wide?.scope, covers: wide?.covers });
      const { status } = await gate.resume(outcome.id, { wait: 0 });
      if (status !== 'succeeded') throw new Error(`An approved call ended ${status}: ${command}`);
    }
  }
  await gate.close();
  return tally;
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { list: { type: 'boolean' } } });
const [corpus] = positionals;
if (corpus === undefined) {
  console.error('Usage: npx tsx bench/asks.ts CORPUS.jsonl [--list]');
  process.exit(2);
}
const runs = readRuns(corpus);
for (const pack of PACKS) {
  const { commands, asks, blocked } = await play(pack, runs, values.list === true);
  const rate = (100 * asks) / commands;
  const target = TARGETS[pack];
  const met = target === undefined || rate <= target;
  if (!met) process.exitCode = 1;
  const goal = target === undefined ? '' : `; target ${target}: ${met ? 'met' : 'MISSED'}`;
  console.log(`${pack}: ${rate.toFixed(1)} asks per 100 commands (${asks} of ${commands}, ${blocked} denied)${goal}`);
}
