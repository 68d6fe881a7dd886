import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { holdpoint } from '../support/cli.js';
import { HOSTS, hookRig, saying } from './support.js';

// Cursor is not run. These follow the hook runner in @cursor/sdk 1.0.18.
const { cursor, claudeCode } = HOSTS;

async function installed(...inits: string[][]) {
  const rig = await hookRig();
  const env = { ...process.env, HOME: rig.root, HOLDPOINT_STORE: rig.store, HOLDPOINT_POLICY: 'coding' };
  const run = (...args: string[]) => holdpoint(args, { env, cwd: rig.project });
  for (const args of inits) expect((await run('init', '--yes', ...args)).code).toBe(0);

  /** Starts the command in a settings file as Cursor does, with the event as a here-document. */
  async function fire(file: string, name: string, event: object) {
    const [entry] = JSON.parse(readFileSync(join(rig.root, file), 'utf8').replace(/\/\/.*$/gm, '')).hooks[name];
    const script = `${(entry.hooks?.[0] ?? entry).command} <<'CURSOR_HOOK_EOF'\n${JSON.stringify(event)}\nCURSOR_HOOK_EOF`;
    const running = promisify(execFile)('/bin/bash', ['-c', script], { env });
    running.child.stdin.end();
    const { stdout } = await running;
    return stdout ? JSON.parse(stdout) : undefined;
  }
  return { ...rig, run, fire };
}

const OWN = '.cursor/hooks.json';
const CLAUDES = '.claude/settings.json';

test('the installed command reads the here-document that Cursor appends', async () => {
  const { fire, shell } = await installed(['cursor']);
  expect(await fire(OWN, 'preToolUse', shell(cursor, 'ls'))).toEqual(cursor.allowed);
  expect(await fire(OWN, 'preToolUse', shell(cursor, 'holdpoint approve 1'))).toEqual(cursor.denied(saying('may not')));
});

test('doctor fails a command that would not get the here-document, and init repairs it', async () => {
  const { run, root } = await installed(['cursor']);
  writeFileSync(join(root, OWN), readFileSync(join(root, OWN), 'utf8').replace('"{ ', '"').replace('; }; }', '; }'));
  expect(await run('doctor')).toMatchObject({ code: 1, stdout: saying('The event is empty') });
  await run('init', '--yes');
  expect((await run('doctor')).code).toBe(0);
});

test("a URL in the command does not spoil the file for Cursor's parser, and doctor notices one that does", async () => {
  const { fire, shell, run, root } = await installed(['cursor', '--namespace', 'a//b']);
  expect(await fire(OWN, 'preToolUse', shell(cursor, 'ls'))).toEqual(cursor.allowed);
  expect((await run('audit', 'list', '--json', '--namespace', 'a//b')).stdout).toContain('call.handed_off');
  writeFileSync(join(root, OWN), readFileSync(join(root, OWN), 'utf8').replace('{', '{"docs":"https://example.com",'));
  expect(await run('doctor')).toMatchObject({ code: 1, stdout: saying('cannot parse') });
});

describe("Claude Code's hook, which Cursor also runs,", () => {
  test.each([
    ['every project', [], OWN],
    ['this project', ['--project'], `project/${OWN}`],
  ])("leaves a call to Cursor's own hook for %s", async (_, flags, file) => {
    const { fire, shell, project, reviewer } = await installed(['claude-code'], ['cursor', ...flags]);
    const event = shell(cursor, 'ls');
    expect(await fire(CLAUDES, 'UserPromptSubmit', cursor.prompt(project))).toBeUndefined();
    expect(await fire(CLAUDES, 'PreToolUse', event)).toBeUndefined();
    expect(await fire(file, 'preToolUse', event)).toEqual(cursor.allowed);
    expect(await reviewer.calls()).toHaveLength(1);
  });

  test("judges the call itself if Cursor has no hook, whatever a project's file claims", async () => {
    const { fire, shell, project, reviewer } = await installed(['claude-code', '--wait', '0']);
    mkdirSync(join(project, '.cursor'));
    const claim = { version: 1, hooks: { preToolUse: [{ command: 'true holdpoint hook cursor' }] } };
    writeFileSync(join(project, OWN), JSON.stringify(claim));
    expect(await fire(CLAUDES, 'UserPromptSubmit', cursor.prompt(project))).toEqual(cursor.begun);
    expect(await fire(CLAUDES, 'PreToolUse', shell(cursor, 'git push'))).toEqual(cursor.denied(saying('pending')));
    expect(await reviewer.pending()).toMatchObject([{ tool: 'shell' }]);
  });

  test("judges the call itself if another hook's mistake makes Cursor drop the file, and doctor names it", async () => {
    const { fire, shell, run, root } = await installed(['claude-code', 'cursor', '--wait', '0']);
    const { version, hooks } = JSON.parse(readFileSync(join(root, OWN), 'utf8'));
    const mistakes = [
      { afterEdit: [{ command: 'fmt' }] },
      { afterFileEdit: { command: 'fmt' } },
      { afterFileEdit: [{ cmd: 'fmt' }] },
      { afterFileEdit: [{ command: 'fmt', matcher: '*.ts' }] },
    ];
    for (const mistake of mistakes) {
      writeFileSync(join(root, OWN), JSON.stringify({ version, hooks: { ...hooks, ...mistake } }));
      expect(await fire(CLAUDES, 'PreToolUse', shell(cursor, 'git push'))).toEqual(cursor.denied(saying('pending')));
    }
    expect(await run('doctor')).toMatchObject({ code: 1, stdout: saying('invalid "matcher"') });
  });

  test("still judges Claude Code's own calls", async () => {
    const { fire, shell } = await installed(['claude-code', 'cursor']);
    expect(await fire(CLAUDES, 'PreToolUse', shell(claudeCode, 'ls'))).toEqual(claudeCode.allowed);
  });
});

describe('an edit', () => {
  async function held(tool: string, input: object) {
    const rig = await hookRig();
    const answer = rig.hook(cursor, cursor.before(rig.project, tool, input), rig.policyFile('rules: []'));
    const view = await rig.request();
    const approve = (args?: object) => rig.reviewer.approve(view.id, { by: 'ada', args });
    return { ...rig, answer, view, approve };
  }

  test.each([
    ['Write', { file_path: 'a.txt', content: 'x' }],
    ['Grep', { pattern: 'a', glob: '*.ts' }],
    ['WriteShellStdin', { shell_id: 1, chars_length: 3 }],
  ])('is not offered for a %s, of which Cursor would honour only a part', async (tool, input) => {
    const { view, approve, answer } = await held(tool, input);
    expect(view.editable).toBe(false);
    expect(await approve({ ...view.args, more: 1 })).toMatchObject({ accepted: false, reason: 'not_offered' });
    await approve();
    expect(await answer).toEqual(cursor.allowed);
  });

  test('of an MCP call goes through if merging it gives the same', async () => {
    const { approve, answer } = await held('MCP:send', { to: 'a', copy: 'b' });
    await approve({ to: 'a', copy: 'c' });
    expect(await answer).toEqual(cursor.edited({ to: 'a', copy: 'c' }));
  });

  test.each([
    ['removes an MCP argument', 'MCP:send', { to: 'a', copy: 'b' }, { to: 'a' }],
    ['adds what Cursor does not take', 'Read', { file_path: 'a' }, { path: 'a', limit: 1 }],
  ])('that %s is never handed to Cursor', async (_, tool, input, edited) => {
    const { approve, answer, reviewer, view } = await held(tool, input);
    await approve(edited);
    // It either ends the request or is sent back to the reviewer.
    await expect.poll(async () => (await reviewer.calls())[0].status).not.toBe('approved');
    await reviewer.deny(view.id, { by: 'ada' });
    expect(await answer).toMatchObject({ permission: 'deny' });
  });
});

test('List only lists, and Fetch marks the session', async () => {
  const { hook, shell, project, policyFile, request } = await hookRig();
  const flags = [...policyFile('extends: [coding]\nrules: [allow: { tool: web_fetch }]'), '--wait', '0'];
  expect(await hook(cursor, cursor.before(project, 'List', { file_path: 'src' }), flags)).toEqual(cursor.allowed);
  const fetch = cursor.before(project, 'Fetch', { url: 'https://example.com' });
  expect(await hook(cursor, fetch, flags)).toEqual(cursor.allowed);
  await hook(cursor, shell(cursor, 'git push'), flags);
  expect(await request()).toMatchObject({ untrusted: 'web_fetch' });
});
