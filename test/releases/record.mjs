// Records a SQLite store and a Postgres dump as the built package writes them, for every later version to open.
// Usage: npx tsx test/releases/record.mjs DIRECTORY
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createGate } from '../../dist/index.js';
import { postgresPrograms, startPostgres } from '../support/postgres-server.js';

process.env.HOLDPOINT_KEY = 'the key of the recorded stores, which guard nothing';
const [directory] = process.argv.slice(2);
const policy = { expires: '36500d' };
const ada = { by: 'ada' };

async function record(store) {
  const cli = (...args) => execFileSync('node', ['dist/cli.js', ...args, '--store', store], { encoding: 'utf8' });
  const gate = await createGate({ store, policy, workspace: '/shop' });
  const turn = await gate.beginTurn('chat', { owner: 'ada', tenant: 'acme' });
  await turn.markUntrusted('an e-mail');
  const refund = gate.guard('refund', ({ order }) => `paid ${order}`, { effectKey: ({ order }) => `refund:${order}` });
  const watched = gate.guard('watched', () => 'ran', { precondition: () => ({ balance: 10 }) });
  const ask = async (order, tool = refund) =>
    (await tool({ order, password: 'hunter2' }, { turn, callId: `call_${order}`, context: { order }, wait: 0 })).id;

  const ids = { done: await ask(1), edited: await ask(2), pending: await ask(3), denied: await ask(4) };
  ids.watched = await ask(5, watched);
  await gate.approve(ids.done, ada);
  await gate.resume(ids.done);
  await gate.approve(ids.edited, { ...ada, args: { order: 20 } });
  await gate.deny(ids.denied, { ...ada, feedback: 'Too late.' });
  await gate.approve(ids.watched, { ...ada, scope: 'always', covers: 'tool', expires: '36500d' });
  await gate.close();
  const token = cli('token', 'create', 'grace', '--role', 'reviewer').trim();
  return { ids, turn: turn.id, token, checkpoint: JSON.parse(cli('audit', 'checkpoint')) };
}

mkdirSync(directory, { recursive: true });
const programs = postgresPrograms();
const server = await startPostgres(programs);
const facts = { key: process.env.HOLDPOINT_KEY, policy };
facts.sqlite = await record(join(directory, 'holdpoint.db'));
rmSync(join(directory, 'holdpoint.db.bell'));
facts.postgres = await record(server.url);
const dump = execFileSync(join(programs, 'pg_dump'), ['--schema=holdpoint', '--inserts', '--no-owner', server.url]);
// Without psql's own commands, so that any client can load it.
writeFileSync(
  join(directory, 'postgres.sql'),
  String(dump)
    .replace(/^(\\|--).*\n/gm, '')
    .replace(/\n{2,}/g, '\n'),
);
writeFileSync(join(directory, 'facts.json'), `${JSON.stringify(facts, undefined, 2)}\n`);
await server.stop();
