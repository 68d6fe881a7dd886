import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOSTS, hookRig, SESSION, saying } from './support.js';

const { claudeCode: claude, codex, gemini, cursor } = HOSTS;
const AT_ONCE = ['--wait', '0'];

test('one grant serves every agent', async () => {
  const { hook, shell, reviewer, request, project } = await hookRig();
  await hook(claude, shell(claude, 'git push', { description: 'Push' }), AT_ONCE);
  await reviewer.approve((await request()).id, { by: 'ada', scope: 'always' });
  expect(await hook(codex, { ...shell(codex, 'git push'), session_id: 'b' }, AT_ONCE)).toEqual(codex.allowed);
  expect(await hook(gemini, { ...shell(gemini, 'git push'), session_id: 'c' }, AT_ONCE)).toEqual(gemini.allowed);
  const inCursor = shell(cursor, 'git push', { cwd: project, timeout: 30_000 });
  expect(await hook(cursor, { ...inCursor, conversation_id: 'd' }, AT_ONCE)).toEqual(cursor.allowed);
  const elsewhere = shell(gemini, 'git push', { dir_path: 'src' });
  expect(await hook(gemini, elsewhere, AT_ONCE)).toEqual(gemini.denied(saying('still pending')));
});

test('one approval lets only one of two identical calls run', async () => {
  const { hook, shell, reviewer, request } = await hookRig();
  await hook(claude, shell(claude, 'git push'), AT_ONCE);
  await reviewer.approve((await request()).id, { by: 'ada' });
  const answers = await Promise.all([1, 2].map(() => hook(claude, shell(claude, 'git push'), AT_ONCE)));
  expect(answers.map((one) => one.hookSpecificOutput.permissionDecision).sort()).toEqual(['allow', 'deny']);
});

test('of three held calls, a no to one leaves the others their own answers', async () => {
  const { hook, shell, reviewer } = await hookRig();
  const [a, b, c] = ['a', 'b', 'c'].map((remote) => hook(claude, shell(claude, `git push ${remote}`)));
  await expect.poll(() => reviewer.pending()).toHaveLength(3);
  const denied = (await reviewer.pending()).find(({ args }) => args.command === 'git push b');
  await reviewer.deny(denied.id, { by: 'ada' });
  expect(await b).toEqual(claude.denied(saying('ada denied')));
  for (const { id } of await reviewer.pending()) await reviewer.approve(id, { by: 'ada' });
  expect([await a, await c]).toEqual([claude.allowed, claude.allowed]);
});

test("a sub-agent is named, and neither its stop nor a prompt that is not a person's ends the turn", async () => {
  const { hook, shell, project, request, reviewer } = await hookRig();
  const subAgent = { agent_id: 'a1', agent_type: 'Explore' };
  await hook(claude, { ...shell(claude, 'git push'), ...subAgent }, AT_ONCE);
  expect(await request()).toMatchObject({ agent: 'Explore', session: SESSION });
  await hook(claude, { ...claude.stop(project), ...subAgent });
  await hook(claude, { ...claude.stop(project), ...subAgent, hook_event_name: 'SubagentStop' });
  await hook(claude, { ...claude.prompt(project), source: 'loop_wakeup' });
  expect(await reviewer.pending()).toHaveLength(1);
});

test("after a reviewer's stop nothing runs until a person's next prompt", async () => {
  const { hook, shell, project, reviewer } = await hookRig();
  await hook(claude, claude.prompt(project));
  await hook(claude, claude.stop(project));
  // Work in the background may go on after the host's own stop.
  expect(await hook(claude, shell(claude, 'ls'))).toEqual(claude.allowed);

  await reviewer.stop(SESSION, { by: 'ada' });
  await hook(claude, claude.stop(project));
  await hook(claude, { ...claude.prompt(project), source: 'schedule_wakeup' });
  await hook(claude, { ...claude.prompt(project), prompt: '<task-notification>\n<task-id>a1</task-id>' });
  expect(await hook(claude, shell(claude, 'ls'))).toEqual(claude.denied(saying('stopped')));

  await hook(claude, claude.prompt(project));
  await hook(claude, claude.stop(project));
  expect(await hook(claude, shell(claude, 'ls'))).toEqual(claude.allowed);
});

test("Gemini CLI is told to end a stopped session, since another hook's retry would come as a prompt", async () => {
  const { hook, project, reviewer } = await hookRig();
  const { gemini } = HOSTS;
  expect(await hook(gemini, gemini.stop(project))).toEqual({});
  await reviewer.stop(SESSION, { by: 'ada' });
  expect(await hook(gemini, gemini.stop(project))).toEqual({ continue: false, stopReason: saying('stopped') });
});

test('the workspace does not follow the agent out of the project', async () => {
  const { hook, project, root } = await hookRig();
  const write = (cwd, file_path) => claude.before(cwd, 'Write', { file_path, content: '' });
  const pending = claude.denied(saying('still pending'));
  await hook(claude, claude.prompt(project));
  expect(await hook(claude, write(root, 'outside.txt'), AT_ONCE)).toEqual(pending);
  expect(await hook(claude, write(join(project, 'src'), '../inside.txt'), AT_ONCE)).toEqual(claude.allowed);
  const env = { CLAUDE_PROJECT_DIR: project };
  expect(await hook(claude, { ...write(root, 'outside.txt'), session_id: 'new' }, AT_ONCE, { env })).toEqual(pending);
});

test.each([
  ['that was handed off', (fetch) => fetch],
  ['of which only the result was seen', claude.after],
])('a web fetch %s marks the session', async (_, seen) => {
  const { hook, shell, project, policyFile, request } = await hookRig();
  const flags = [...policyFile('rules: [allow: { tool: web_fetch }, allow: { command: git push }]'), ...AT_ONCE];
  expect(await hook(claude, shell(claude, 'git push'), flags)).toEqual(claude.allowed);
  await hook(claude, seen(claude.before(project, 'WebFetch', { url: 'https://example.com', prompt: 'Read' })), flags);
  expect(await hook(claude, shell(claude, 'git push'), flags)).toEqual(claude.denied(saying('still pending')));
  expect(await request()).toMatchObject({ untrusted: 'web_fetch' });
});

test("a tool's failure is recorded", async () => {
  const { hook, shell, reviewer } = await hookRig();
  const event = shell(claude, 'ls gone');
  await hook(claude, event);
  await hook(claude, { ...event, hook_event_name: 'PostToolUseFailure', error: 'No such file' });
  expect(await reviewer.calls()).toMatchObject([{ status: 'failed', detail: 'No such file' }]);
});

test("--host-prompt leaves an ask to a host's own prompt, on the record, where there is one", async () => {
  const { hook, shell, reviewer, policyFile } = await hookRig();
  const flags = ['--host-prompt', ...AT_ONCE];
  expect((await hook(claude, shell(claude, 'git push'), flags)).hookSpecificOutput.permissionDecision).toBe('ask');
  for await (const entry of reviewer.events()) {
    if (entry.type !== 'call.handed_off') continue;
    expect(JSON.stringify(entry)).toContain('"basis":"host"');
    break;
  }
  expect(await hook(gemini, shell(gemini, 'git push'), flags)).toEqual({ decision: 'ask', reason: expect.any(String) });
  expect(await reviewer.pending()).toEqual([]);

  const pending = saying('still pending');
  expect(await hook(codex, shell(codex, 'git push'), flags)).toEqual(codex.denied(pending));
  expect(await hook(cursor, shell(cursor, 'git push'), flags)).toEqual(cursor.denied(pending));
  const named = [...flags, ...policyFile('approvers: [grace]')];
  expect(await hook(claude, shell(claude, 'git push b'), named)).toEqual(claude.denied(pending));
});

test('an internal tool gets no opinion and makes no record', async () => {
  const { hook, project, reviewer } = await hookRig();
  expect(await hook(claude, claude.before(project, 'TodoWrite', { todos: [] }))).toBeUndefined();
  expect(await reviewer.calls()).toEqual([]);
});
