// How often the packs interrupt real work. No command is ever run: the tools do nothing.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { proposedCallOf } from '../src/cli/policy/subject.js';
import { CANONICAL } from '../src/file-tools/canonical.js';
import { createGate, type Turn } from '../src/index.js';
import { openPolicy } from '../src/policy/open.js';
import { type Corpus, readCorpus } from './corpus.js';

const USAGE = 'Usage: npx tsx bench/asks.ts CORPUS.jsonl [--pack NAME]... [--list]';
const SANDBOXED = 'coding-sandboxed';
const PACKS = ['read-only', 'coding', 'coding-trusted', SANDBOXED];

/** Asks per 100 commands in the sandbox, by what the commands are labelled as needing. */
const TARGETS = [
  { needs: ['sandbox', 'registry'], most: 2 },
  { needs: ['credentials'], most: 30 },
  { needs: ['outside'], least: 97 },
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { list: { type: 'boolean' }, pack: { type: 'string', multiple: true } },
});

const list = (line: object) => values.list && console.log(JSON.stringify(line));
const per100 = (asks: number, of: number) => (of === 0 ? 0 : (100 * asks) / of);

/** Plays each run as one session, with a reviewer who picks `session` + `similar` where it is offered, else `once`. */
async function withGrants(policy: string, { workspace, calls }: Corpus): Promise<void> {
  const gate = await createGate({ store: ':memory:', policy, workspace });
  const tools = new Map(
    Object.entries(CANONICAL).map(([name, { facts }]) => [name, gate.guard(name, () => null, facts)]),
  );
  const turns = new Map<string, Turn>();
  const [commands, others] = [
    { calls: 0, asks: 0, denied: 0 },
    { calls: 0, asks: 0, denied: 0 },
  ];
  for (const { run, turn: number, tool, args, cwd, needs } of calls) {
    const guarded = tools.get(tool);
    if (!guarded) continue;
    const turn = turns.get(`${run} ${number}`) ?? (await gate.beginTurn(run));
    turns.set(`${run} ${number}`, turn);
    const tally = tool === 'shell' ? commands : others;
    tally.calls += 1;
    const { id, status } = await guarded(args, { turn, cwd, wait: 0 });
    if (status === 'succeeded') continue;
    const request = await gate.get(id);
    list({ policy, status, reason: request?.reason, needs, tool, ...args });
    tally[status === 'pending' ? 'asks' : 'denied'] += 1;
    if (status !== 'pending') continue;
    const wide = request?.choices.find(({ scope, covers }) => scope === 'session' && covers === 'similar');
    await gate.approve(id, { by: 'reviewer', scope: wide?.scope, covers: wide?.covers });
    const resumed = await gate.resume(id, { wait: 0 });
    if (resumed.status !== 'succeeded') throw new Error(`An approved call ended ${resumed.status}.`);
  }
  await gate.close();
  for (const [what, { calls, asks, denied }] of Object.entries({ commands, 'other calls': others })) {
    const rate = per100(asks, calls).toFixed(1);
    if (calls > 0) console.log(`${policy}: ${rate} asks per 100 ${what} (${asks} of ${calls}, ${denied} denied)`);
  }
}

/** Judges each command as `holdpoint check --sandboxed` does: with no grants, and with what its visible parts ask at a door. */
async function inSandbox({ workspace, calls }: Corpus): Promise<void> {
  const policy = await (await openPolicy(SANDBOXED, { protect: [] })).current();
  const judged = calls
    .filter(({ tool }) => tool === 'shell')
    .map(({ needs = 'unlabelled', ...call }) => {
      const { decision, reason } = policy.judge(proposedCallOf(call, { cwd: workspace, sandboxed: true }));
      if ((decision !== 'allow') !== (needs === 'outside'))
        list({ policy: SANDBOXED, decision, reason, needs, ...call.args });
      return { needs, decision };
    });
  const labels = [...new Set(judged.map(({ needs }) => needs))];
  const others = labels.filter((label) => !TARGETS.some(({ needs }) => needs.includes(label)));
  const groups: { needs: string[]; most?: number; least?: number }[] = [
    ...TARGETS,
    ...others.map((label) => ({ needs: [label] })),
  ];
  for (const { needs, most, least } of labels.length > 1 ? [...groups, { needs: labels }] : groups) {
    const group = judged.filter((one) => needs.includes(one.needs));
    if (group.length === 0) continue;
    const [asks = 0, denied] = ['ask', 'deny'].map((kind) => group.filter(({ decision }) => decision === kind).length);
    const rate = per100(asks, group.length);
    const met = rate <= (most ?? 100) && rate >= (least ?? 0);
    if (!met) process.exitCode = 1;
    const target =
      (most ?? least) ? `; target ${most ? `at most ${most}` : `at least ${least}`}: ${met ? 'met' : 'MISSED'}` : '';
    const name = needs === labels ? 'all' : needs.join(' or ');
    console.log(
      `${SANDBOXED}, ${name}: ${rate.toFixed(1)} asks per 100 commands (${asks} of ${group.length}, ${denied} denied)${target}`,
    );
  }
}

const [path] = positionals;
if (path === undefined) {
  console.error(USAGE);
  process.exit(2);
}
const root = realpathSync(mkdtempSync(join(tmpdir(), 'asks-')));
try {
  const corpus = readCorpus(path, root);
  process.env.HOME = corpus.home;
  for (const pack of values.pack ?? PACKS) await (pack === SANDBOXED ? inSandbox(corpus) : withGrants(pack, corpus));
} finally {
  rmSync(root, { recursive: true });
}
