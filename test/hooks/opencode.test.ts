import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { hookRig } from './support.js';

async function opencode(flags: string[] = [], node?: string, client?: object) {
  const at = await hookRig();
  const { default: plugin } = await import(join(CLI, '../opencode.js'));
  const args = ['--store', at.store, '--policy', 'coding', ...flags];
  const hooks = await plugin({ directory: at.project, worktree: at.project, client }, { args, node });
  let calls = 0;
  /** Resolves to the arguments with which opencode would run the tool. */
  async function use(tool: string, args: object, sessionID = 'main') {
    const call = { tool, sessionID, callID: `call_${++calls}` };
    await hooks['tool.execute.before'](call, { args });
    const result = { output: 'done' };
    await hooks['tool.execute.after']({ ...call, args }, result);
    return { args, ...result };
  }
  const emit = (type, properties) => hooks.event({ event: { type, properties } });
  return { ...at, hooks, use, emit };
}

test('an allowed call runs and is settled, and a denied one throws', async () => {
  const { use, reviewer } = await opencode();
  await use('bash', { command: 'ls' });
  await expect(use('bash', { command: 'holdpoint approve 1' })).rejects.toThrow('may not answer');
  expect(await reviewer.calls()).toMatchObject([{ status: 'succeeded' }, { status: 'blocked' }]);
});

test('an approved edit changes the arguments in place, and the model is told', async () => {
  const { use, reviewer, request } = await opencode();
  const used = use('write', { filePath: '../a.txt', content: 'x' });
  await reviewer.approve((await request()).id, { by: 'ada', args: { path: '../a.txt', content: 'y' } });
  expect(await used).toEqual({
    args: { filePath: '../a.txt', content: 'y' },
    output: expect.stringMatching(/^done\n\nA reviewer edited/),
  });
});

test("a sub-agent shares its parent's turn, which only the parent's prompt or stop ends", async () => {
  const { use, emit, hooks, request, reviewer } = await opencode(['--wait', '0']);
  await hooks.config({ mcp: { my: {}, my_db: {} } });
  await emit('session.created', { info: { id: 'child', parentID: 'main' } });
  await hooks['chat.message']({ sessionID: 'child', agent: 'explore' });
  await expect(use('my_db_query', {}, 'child')).rejects.toThrow('still pending');
  await emit('session.idle', { sessionID: 'child' });
  expect(await request()).toMatchObject({ session: 'main', agent: 'explore', tool: 'mcp__my_db__query' });
  await hooks['chat.message']({ sessionID: 'main' });
  await expect(use('my_db_query', {})).rejects.toThrow('still pending');
  await emit('session.idle', { sessionID: 'main' });
  expect(await reviewer.calls()).toMatchObject([{ cause: 'superseded' }, { cause: 'stopped' }]);
});

test("a background task's notice does not lift a stop, and a person's prompt does", async () => {
  const { use, hooks, reviewer } = await opencode();
  const prompt = (...parts) => hooks['chat.message']({ sessionID: 'main' }, { parts });
  await prompt({ type: 'text' });
  await reviewer.stop('main', { by: 'ada' });
  await prompt({ type: 'text', synthetic: true });
  await expect(use('bash', { command: 'ls' })).rejects.toThrow('stopped');
  await prompt({ type: 'text', synthetic: true }, { type: 'file' });
  await hooks['tool.execute.before']({ tool: 'bash', sessionID: 'main', callID: 'a' }, { args: { command: 'ls' } });
});

test('an MCP server that is added after the settings are read is named', async () => {
  const status = async () => ({ data: { 'late.db': { status: 'connected' } } });
  const { use, hooks, request } = await opencode(['--wait', '0'], undefined, { mcp: { status } });
  await hooks.config({});
  await expect(use('late_db_drop', {})).rejects.toThrow('still pending');
  expect(await request()).toMatchObject({ tool: 'mcp__late_db__drop' });
});

test('a tool that may belong to two servers gets the stricter verdict', async () => {
  const policy = join(scratch(), 'policy.json');
  const rules = [
    { allow: { tool: ['mcp__db_prod__*', 'mcp__db__prod_list'] } },
    { deny: { tool: 'mcp__db__prod_drop' } },
    { ask: { tool: 'mcp__db__prod_fill' }, scopes: ['once'] },
    { ask: { tool: 'mcp__db_prod__fill' } },
    { ask: { tool: 'mcp__db__prod_pay' }, approvers: ['ada'] },
    { ask: { tool: 'mcp__db_prod__pay' }, approvers: ['bob'] },
  ];
  writeFileSync(policy, JSON.stringify({ default: 'ask', rules }));
  const { use, hooks, reviewer, request } = await opencode(['--wait', '0', '--policy', policy]);
  await hooks.config({ mcp: { db: {}, db_prod: {}, db_prod_drop: { enabled: false } } });
  await use('db_prod_list', {});
  await expect(use('db_prod_drop', {})).rejects.toThrow(/forbids.*Rename one/s);
  await expect(use('db_prod_fill', {})).rejects.toThrow('still pending');
  const grant = { by: 'ada', scope: 'session', match: 'tool' };
  expect(await reviewer.approve((await request()).id, grant)).toMatchObject({ accepted: false });
  await expect(use('db_prod_pay', {})).rejects.toThrow('different terms');
});

test('two sub-agents may use one call id at once, and a command that timed out has failed', async () => {
  const { hooks, emit, reviewer } = await opencode();
  const args = { command: 'ls' };
  const [one, two] = ['one', 'two'].map((sessionID) => ({ tool: 'bash', sessionID, callID: 'bash:0', args }));
  for (const call of [one, two]) {
    await emit('session.created', { info: { id: call.sessionID, parentID: 'main' } });
    await hooks['tool.execute.before'](call, { args });
  }
  await hooks['tool.execute.after'](one, { output: '', metadata: { exit: null } });
  await emit('message.part.updated', { part: { ...two, state: { status: 'error', input: args } } });
  expect(await reviewer.calls()).toMatchObject([{ status: 'failed' }, { status: 'failed' }]);
});

test.each([
  ['a missing policy', ['--policy', '/nowhere/policy.yaml'], undefined, 'does not exist'],
  ['a Node.js that is gone', [], '/nowhere/node', 'ENOENT'],
  ['a hook that says nothing', [], 'true', 'ended with 0'],
])('with %s the tool does not run', async (_, flags, node, cause) => {
  const { use } = await opencode(flags, node);
  await expect(use('bash', { command: 'ls' })).rejects.toThrow(cause);
});
