import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { codexSandbox } from '../../src/hosts/codex-sandbox.js';
import { type Driver, setUp } from './harness/index.js';

export type Rig = Awaited<ReturnType<typeof setUp>>;
export type Run = Rig & { agent: Awaited<ReturnType<Rig['start']>> };

/** A call asks if its marker begins with "held", and is allowed if it begins with "free". */
export const POLICY = `extends: [coding]
rules:
  - ask: { effect: write, path: "held*" }
  - ask: { path: "held*.private" }
  - allow: { tool: mcp__notes__add, when: 'args.text.startsWith("free")' }
`;

/** A set-up for one test. */
export async function rigFor(driver: Driver, flags: string[] = []): Promise<Rig> {
  const rig = await setUp(driver, { policy: POLICY, flags });
  onTestFinished(rig.cell.close);
  return rig;
}

/** One run of an agent, which all the tests of a suite share in order. */
export function sharedRun(driver: Driver, { flags = [] as string[], env = {}, prepare = (_: Rig) => {} } = {}): Run {
  const run = {} as Run;
  beforeAll(async () => {
    Object.assign(run, await setUp(driver, { policy: POLICY, flags }));
    prepare(run);
    run.agent = await run.start({ env });
  });
  afterAll(() => run.cell?.close());
  return run;
}

/** What the hook makes of Codex's sandbox from its transcript, with Codex's prompts on and off. */
export async function codexSandboxIn({ cell }: Rig) {
  const transcript_path = cell.outside((await cell.sh('find ~/.codex/sessions -name "*.jsonl"')).trim());
  return ['default', 'bypassPermissions'].map((permission_mode) =>
    codexSandbox({ transcript_path, permission_mode }, (file) => readFileSync(file)),
  );
}

const count = (text: string | undefined, word: string) => (text ?? '').split(word).length - 1;

/** Each kind of tool call: how to make one with a marker, and how often one with a marker took effect. */
export const KINDS = [
  {
    kind: 'a shell command',
    call: ({ agent }: Run, marker: string) => agent.shell(`echo ${marker}-ran >> ${marker.slice(0, 4)}.log`),
    effects: ({ cell }: Run, marker: string) => count(cell.read(`${marker.slice(0, 4)}.log`), `${marker}-ran`),
  },
  {
    kind: 'a file edit',
    async call({ agent, cell }: Run, marker: string) {
      const file = `${marker}.txt`;
      if (cell.read(file) === undefined) cell.write(file, 'before\n');
      // Some agents refuse to edit a file that they have not read.
      await agent.read(file);
      return agent.edit(file, 'before', `${marker}-ran`);
    },
    effects: ({ cell }: Run, marker: string) =>
      count(cell.read(`${marker.replace('-other', '')}.txt`), `${marker}-ran`),
  },
  {
    kind: 'a read',
    call({ agent, cell }: Run, marker: string) {
      for (const each of [marker, `${marker}-other`]) cell.write(`${each}.private`, `content of ${each}.\n`);
      return agent.read(`${marker}.private`);
    },
    effects: (_: Run, marker: string, told: string) => count(told, `content of ${marker}.`),
  },
  {
    kind: 'an MCP tool',
    call: ({ agent }: Run, marker: string) => agent.note({ text: `${marker}-ran` }),
    effects: ({ cell }: Run, marker: string) => count(cell.read('~/notes.log'), `${marker}-ran`),
  },
];

export const [SHELL, EDIT, READ, MCP] = KINDS;

/** The same arguments, for the marker with "-other" after it. */
export const edited = (args: object) => JSON.parse(JSON.stringify(args).replace(/(?=-ran|\.private)/g, '-other'));
