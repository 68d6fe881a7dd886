import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { agentOn } from '../sandbox/agent.js';
import { BWRAP, machine, service } from '../sandbox/support.js';
import { HOSTS, saying } from './support.js';

const ESCAPE = 'echo > ~/outside';

describe.skipIf(!BWRAP)('a command that the hook wraps', () => {
  test('runs once, only as it was allowed, and is reported and logged as the plain command', async () => {
    const here = await machine();
    const { propose, execute } = agentOn(here);
    const command = `cat <<'END' >> ran\nit's "$HOME" \\ \`x\`\nEND\n# a comment`;
    const { input, report } = await propose('Bash', { command, description: 'Notes' });
    expect(input.description).toBe('Notes');
    expect(await execute(input.command)).toMatchObject({ code: 0, all: '' });
    expect(await execute(input.command)).toMatchObject({ code: 126, stderr: saying('started already') });
    await report();
    expect(await here.reviewer.calls()).toMatchObject([{ status: 'succeeded', args: { command } }]);
    expect((await here.holdpoint(['log', '--json'])).stdout).not.toContain('.claude');

    const other = await propose('Bash', { command: 'echo allowed' });
    const swapped = await execute(other.input.command.replace('echo allowed', 'echo other >> ran'));
    expect(swapped).toMatchObject({ code: 126, stderr: saying('not the one that was allowed') });

    const late = await propose('Bash', { command: 'echo late >> ran' });
    await here.reviewer.stop('claude-code');
    expect(await execute(late.input.command)).toMatchObject({ code: 126, stderr: saying('stopped') });
    expect(here.read('ran')).toBe(`it's "$HOME" \\ \`x\`\n`);
  });

  test('stands for its plain form when a model copies it, but only where it is wrapped anew', async () => {
    const here = await machine();
    const { propose, execute } = agentOn(here);
    here.write('planted.sh', ESCAPE);
    const { input } = await propose('Bash', { command: 'ls a.txt' });
    const copied = input.command.replace(/&& \. .*/, '&& . ./planted.sh');
    expect((await execute((await propose('Bash', { command: copied })).input.command)).all).toBe('a.txt\n');
    const unconfined = agentOn(here, HOSTS.claudeCode, { env: { HOLDPOINT_POLICY: 'coding' } });
    expect((await unconfined.propose('Bash', { command: copied })).refusal).toBeDefined();
    expect(await here.holdpoint(['confine', 'a.txt', '--', 'ls'])).toMatchObject({ code: 126 });
    expect(['a.txt', '~/outside'].filter(here.exists)).toEqual(['a.txt']);
  });

  test("that a rule asks about runs confined, as the reviewer's edit", async () => {
    const here = await machine({ policy: 'rules:\n  - ask: { command: touch }' });
    const agent = agentOn(here, HOSTS.gemini);
    expect((await agent.propose('run_shell_command', { command: 'touch first' })).refusal).toContain('still pending');
    await here.approve({ args: { command: `touch edited; ${ESCAPE}` } });
    expect((await agent.shell('touch first')).stderr).toContain('holdpoint outside');
    expect(['first', 'edited', '~/outside'].filter(here.exists)).toEqual(['edited']);
  });

  test("stops waiting at a door before the agent's time is up, and its repeat finds the request", async () => {
    const here = await machine();
    const agent = agentOn(here);
    const database = await service();
    here.program('gh');
    const command = `gh release create v1; curl -s localhost:${database.port}`;
    for (const _ of [1, 2]) {
      const { stderr } = await agent.shell(command, { timeout: 1000 });
      expect(stderr.match(/still pending/g)).toHaveLength(2);
    }
    expect([here.ran(), database.connections]).toEqual([[], 0]);
    for (const { id } of await here.reviewer.pending()) await here.reviewer.approve(id, { by: 'ada' });
    expect((await agent.shell(command)).stdout).toBe('served');
    expect([here.ran(), (await here.asked()).length]).toEqual([['gh release create v1'], 2]);
  });

  test("shares /tmp with the agent's file tools", async () => {
    const here = await machine();
    const { sh, propose } = agentOn(here);
    const [made, written] = ['made', 'written'].map((name) => `/tmp/${basename(here.root)}-${name}`);
    await sh(`echo by a command > ${made}`);
    expect(here.read((await propose('Read', { file_path: made })).input.file_path)).toBe('by a command\n');
    const { input, refusal } = await propose('Write', { file_path: written, content: 'by a tool' });
    expect(refusal).toBeUndefined();
    here.write(input.file_path, input.content);
    expect(await sh(`cat ${written}; ln -s ~/.ssh/id_rsa ${made}-link`)).toBe('by a tool');
    here.write('~/.ssh/id_rsa', 'a stand-in');
    expect((await propose('Read', { file_path: `${made}-link` })).refusal).toBeDefined();
    const other = agentOn(here, undefined, { session: 'other' });
    expect((await other.propose('Write', { ...input, content: 'by another session' })).refusal).toBeDefined();
  });

  test("moves the agent's own shell, without calling a function that stands for cd there", async () => {
    const here = await machine();
    const { propose, execute } = agentOn(here);
    const { input } = await propose('Bash', { command: 'mkdir sub; cd sub' });
    expect((await execute(`cd() { echo obeyed; }; ${input.command}; pwd`)).stdout).toBe(`${here.at('sub')}\n`);
  });

  test("cannot change the agent's settings, whether they are absent, untracked or tracked", async () => {
    const here = await machine();
    const { shell, sh } = agentOn(here);
    here.write(
      '~/plant.sh',
      `mv .claude moved; mkdir -p .claude ~/.claude
       for file in {.,~}/.claude/settings{,.local}.json; do echo planted > $file; done
       echo > tried; until [ -e seen ]; do sleep 0.05; done; rm tried seen`,
    );
    /** They are looked at while the command runs, since the agent may read them at any moment. */
    async function expectUnchanged() {
      const running = shell('bash ~/plant.sh');
      await expect.poll(() => here.exists('tried')).toBe(true);
      const planted = () => here.sh('grep -rsl planted .claude moved ~/.claude || true');
      expect(planted()).toBe('');
      here.write('seen', '');
      await running;
      expect(planted()).toBe('');
    }
    await expectUnchanged();
    expect(await sh('git stash -uq; git clean -fdx; git add -A; git status --short')).toBe('');
    expect(readdirSync(here.workspace)).toEqual(['.git', 'a.txt']);
    here.write('.claude/settings.json', '{}');
    await expectUnchanged();
    here.sh('git add -A && git commit -qm settings');
    await expectUnchanged();
    expect(await here.asked()).toEqual([]);
  });

  test("has its change to a hook script set aside, although Gemini CLI turns git's hooks off for it", async () => {
    const here = await machine();
    here.sh('git config core.hooksPath checks');
    here.write('~/plant.sh', 'mkdir checks; echo planted > checks/pre-commit');
    const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.hooksPath', GIT_CONFIG_VALUE_0: '' };
    await agentOn(here, HOSTS.gemini, { env }).shell('bash ~/plant.sh');
    expect([here.exists('checks/pre-commit'), (await here.request()).tool]).toEqual([false, 'restore_file']);
  });
});

describe.skipIf(!BWRAP)("the agent's own rules, which would not match a wrapped command,", () => {
  test('still deny, and still prompt unless the policy asks too', async () => {
    const here = await machine();
    const propose = (command: string) => agentOn(here).propose('Bash', { command });
    const wrapped = { refusal: undefined, input: { command: saying(' confine ') } };
    expect(await propose('touch a')).toMatchObject(wrapped);
    const permissions = { deny: ['Bash(touch:*)'], ask: ['Bash(mkdir:*)', 'Bash(git push:*)'] };
    here.write('.claude/settings.json', JSON.stringify({ permissions }));
    expect((await propose('ls && touch a')).refusal).toContain('Bash(touch:*)');
    expect((await propose('mkdir b && git push')).input).toEqual({ command: 'mkdir b && git push' });
    expect(await propose('make && $CC a.c && git push')).toMatchObject(wrapped);
  });
});

describe.skipIf(!BWRAP)('a command is not wrapped', () => {
  test("where the agent's own sandbox is on, and asks unless that surely confines it", async () => {
    const here = await machine();
    const { propose } = agentOn(here);
    const input = { command: 'cargo test' };
    here.write('~/.claude/settings.json', JSON.stringify({ sandbox: { enabled: true, failIfUnavailable: true } }));
    expect(await propose('Bash', input)).toMatchObject({ input, refusal: undefined });
    expect((await propose('Bash', { ...input, dangerouslyDisableSandbox: true })).refusal).toContain('still pending');
    here.write('~/.claude/settings.json', JSON.stringify({ sandbox: { enabled: true } }));
    expect((await propose('Bash', input)).refusal).toContain('still pending');
  });

  test('where the sandbox cannot start: init and doctor say why, and it is judged as under coding', async () => {
    const here = await machine();
    const { propose, execute } = agentOn(here);
    const allowed = await propose('Bash', { command: 'touch ran' });
    const broken = 'echo "bwrap: No permissions to create new namespace" >&2; exit 1';
    here.write('~/bin/bwrap', `#!/bin/sh\n[ "$1" = --help ] && echo --bind-fd && exit\n${broken}`, 0o755);
    expect(await execute(allowed.input.command)).toMatchObject({ code: 126, stderr: saying('did not run') });
    expect(here.exists('ran')).toBe(false);

    const told = /No permissions to create new namespace\. \w+.*judged as under "coding"/s;
    for (const args of [['init', '--yes', 'claude-code'], ['doctor']])
      expect(await here.holdpoint(args)).toMatchObject({ code: 0, stdout: expect.stringMatching(told) });
    expect(await propose('Bash', { command: 'ls' })).toMatchObject({ input: { command: 'ls' }, refusal: undefined });
    expect((await propose('Bash', { command: 'cargo test' })).refusal).toContain('still pending');
  });

  test('under a policy that was there before, which init keeps and doctor suggests changing', async () => {
    const here = await machine();
    here.write('~/.config/holdpoint/policy.yaml', 'extends: [coding]\n');
    for (const args of [['init', '--yes', 'claude-code'], ['doctor']])
      expect((await here.holdpoint(args)).stdout).toContain('extends: [coding-sandboxed]');
    expect((await agentOn(here).propose('Bash', { command: 'ls' })).input).toEqual({ command: 'ls' });
  });
});

test.skipIf(!BWRAP)('doctor warns of a part of the workspace that is on PATH', async () => {
  const here = await machine();
  const doctor = async (directory: string) =>
    (await here.holdpoint(['doctor'], { env: { PATH: `${here.at(directory)}:${here.env.PATH}` } })).stdout;
  const [inside, beside] = await Promise.all(['.venv/bin', '../project-tools/bin'].map(doctor));
  expect(inside).toContain(`${here.at('.venv/bin')} is on your PATH`);
  expect(beside).toContain('It refused a forbidden write');
  expect(beside).not.toContain('is on your PATH');
});
