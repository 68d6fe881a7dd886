import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect, FILESYSTEM, textOf } from '../mcp/support.js';
import { CLI, holdpoint } from '../support/cli.js';
import { ada, requests } from '../support/rig.js';
import { scratch } from '../support/scratch.js';
import { served } from '../support/server.js';

async function deployment() {
  const service = await served({ policy: { default: 'ask', rules: [{ allow: { effect: 'read' } }] } });
  const env = { HOLDPOINT_STORE: service.url, HOLDPOINT_TOKEN: await service.token('agent') };
  return { ...service, env, reviewer: await service.gate(await service.token('reviewer'), { namespace: 'test' }) };
}

test('the gateway holds a write until a reviewer on the server approves it', async () => {
  const { env, reviewer } = await deployment();
  const files = scratch();
  const path = join(files, 'note.txt');
  const gateway = [process.execPath, CLI, 'mcp', '--name', 'test', '--', process.execPath, FILESYSTEM, files];
  const { call } = await connect('v1', gateway, { env });
  const written = call('write_file', { path, content: 'hello' });
  const [request] = await requests(reviewer);
  expect([request.previews[0].diff, existsSync(path)]).toEqual([expect.stringContaining('+hello'), false]);
  await reviewer.approve(request.id, ada);
  await written;
  expect([readFileSync(path, 'utf8'), textOf(await call('read_text_file', { path }))]).toEqual(['hello', 'hello']);
});

test('a hook allows what a reviewer on the server approves, and denies once the server is away', async () => {
  const { server, env, reviewer } = await deployment();
  const cwd = scratch();
  async function hook(hook_event_name: string) {
    const call = { tool_name: 'Bash', tool_input: { command: 'npm publish' }, tool_use_id: 'use_1' };
    const input = JSON.stringify({ hook_event_name, session_id: 'chat', cwd, ...call });
    const { stdout } = await holdpoint(['hook', 'claude-code', '--namespace', 'test'], { env, input, cwd });
    return stdout && JSON.parse(stdout).hookSpecificOutput;
  }
  const decision = hook('PreToolUse');
  const [{ id }] = await requests(reviewer);
  await reviewer.approve(id, ada);
  expect((await decision).permissionDecision).toBe('allow');
  await hook('PostToolUse');
  expect((await reviewer.get(id)).status).toBe('succeeded');

  await server.close();
  expect(await hook('PreToolUse')).toMatchObject({
    permissionDecision: 'deny',
    permissionDecisionReason: expect.stringContaining('cannot be reached'),
  });
});
