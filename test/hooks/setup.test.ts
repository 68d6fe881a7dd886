import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { expect, test } from 'vitest';
import { onTerminal, TMUX } from '../review/pty.js';
import { CLI, holdpoint } from '../support/cli.js';
import { home } from './home.js';
import { HOSTS, saying } from './support.js';

const CLAUDE = '.claude/settings.json';
const POLICY = '.config/holdpoint/policy.yaml';
const DESKTOP = `${process.platform === 'darwin' ? 'Library/Application Support' : '.config'}/Claude/claude_desktop_config.json`;

const THEIRS = '{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "other/cli.js hook claude-code" }] }';
const COMMENTED = `// Top\n{\n  "model": "x", // Beside\n  "hooks": {\n    /* Mine */ "PreToolUse": [${THEIRS}] // Last\n  }\n}\n`;

test.each([
  ['an empty file', ''],
  ['only a comment', '// Nothing yet'],
  ['an empty object', '{}'],
  ['one line', '{"model":"x","hooks":{"Stop":[]}}'],
  ['comments and other hooks', COMMENTED],
  ['a BOM, CRLF, tabs and a trailing comma', '\uFEFF{\r\n\t"model": "x",\r\n}\r\n'],
])('init on %s keeps what is there, is the same twice, and is undone exactly', async (_, original) => {
  const { run, read, settings, has } = home({ [CLAUDE]: original });
  expect(await run('init', '--yes')).toMatchObject({ code: 0, stdout: saying('hook claude-code') });
  const written = read(CLAUDE);
  expect(settings(CLAUDE).hooks.PreToolUse.at(-1)).toEqual({
    matcher: '*',
    hooks: [
      {
        type: 'command',
        command: saying(`${CLI} hook claude-code --wait 540s`),
        timeout: 600,
        onFailure: 'block',
        statusMessage: saying('holdpoint watch'),
      },
    ],
  });
  // It only ever inserts.
  let at = 0;
  for (const character of original) at = written.indexOf(character, at) + 1 || Number.NaN;
  expect(at).not.toBeNaN();
  if (original.includes('\r\n')) expect(written).not.toMatch(/[^\r]\n|\n /);

  expect(await run('init', '--yes')).toMatchObject({ code: 0, stdout: 'Nothing to change.\n' });
  expect(read(CLAUDE)).toBe(written);
  await run('init', '--undo', '--yes');
  expect(read(CLAUDE)).toBe(original);
  expect(has(POLICY)).toBe(false);
});

test.each([
  ['cut short', '{\n"model": ', 'line 2 is not valid JSON'],
  ['a list', '[]', 'not a JSON object'],
  ['hooks of another shape', '{"hooks":[]}', '"hooks" is not an object'],
  ['a key given twice', '{"hooks":{},"hooks":{}}', '"hooks" appears twice'],
  ['UTF-16', Buffer.from('\uFEFF{}', 'utf16le'), 'not UTF-8'],
])('a file that is %s is left alone and named, and other agents are set up', async (_, original, problem) => {
  const { run, path, settings } = home({ [CLAUDE]: original, '.cursor/mcp.json': '{}' });
  expect(await run('init', '--yes')).toMatchObject({ code: 1, stderr: saying(problem) });
  expect(fs.readFileSync(path(CLAUDE))).toEqual(Buffer.from(original));
  expect(settings('.cursor/hooks.json')).toMatchObject({ version: 1, hooks: { preToolUse: [{ failClosed: true }] } });
});

test('without --yes or a terminal it shows the change and makes none', async () => {
  const { run, read, has } = home({ [CLAUDE]: '{}' });
  expect(await run('init')).toMatchObject({ code: 1, stdout: saying('+  "hooks": {'), stderr: saying('--yes') });
  expect([read(CLAUDE), has(POLICY)]).toEqual(['{}', false]);
});

test.skipIf(!TMUX)('at a terminal it asks, and only a yes changes anything', async () => {
  const { HOME, path, read } = home({ [CLAUDE]: '{}' });
  const init = `HOME='${HOME}' '${process.execPath}' '${CLI}' init`;
  const terminal = onTerminal(`cd '${path('project')}'; ${init}; echo "first $?"; ${init}`);
  const asked = (times) => expect.poll(() => terminal.screen().match(/Change 2 files\? \[y\/N]/g)).toHaveLength(times);
  await asked(1);
  terminal.press('Enter');
  await terminal.shows('Nothing was changed.\nfirst 1');
  await asked(2);
  expect(read(CLAUDE)).toBe('{}');
  terminal.press('Y', 'Enter');
  await terminal.shows('exit 0');
  expect(read(CLAUDE)).toContain('hook claude-code');
});

test('undo keeps what the user has changed since, and their policy', async () => {
  const { run, read, write } = home({ [CLAUDE]: COMMENTED });
  await run('init', '--yes');
  write(CLAUDE, read(CLAUDE).replace('"x"', '"y"'));
  write(POLICY, 'extends: [read-only]');
  await run('init', '--yes', '--wait', '1m');
  expect(read(CLAUDE).match(/--wait 60s/g)).toHaveLength(7);
  await run('init', '--undo', '--yes');
  expect([read(CLAUDE), read(POLICY)]).toEqual([COMMENTED.replace('"x"', '"y"'), 'extends: [read-only]']);
});

test('a linked file stays linked, with its mode', async () => {
  const { run, path, read } = home({ 'dotfiles/claude.json': '{}', '.claude/other': '' });
  fs.chmodSync(path('dotfiles/claude.json'), 0o640);
  fs.symlinkSync('../dotfiles/claude.json', path(CLAUDE));
  await run('init', '--yes');
  expect(fs.lstatSync(path(CLAUDE)).isSymbolicLink()).toBe(true);
  expect(fs.statSync(path(CLAUDE)).mode & 0o777).toBe(0o640);
  expect(read('dotfiles/claude.json')).toContain('hook claude-code');
});

test("an agent never has both a project's hook and the user's", async () => {
  const { run, has } = home({ 'project/.mcp.json': '{}' });
  const inProject = 'project/.claude/settings.local.json';
  await run('init', '--yes', '--project');
  expect([has(CLAUDE), has(inProject)]).toEqual([false, true]);
  await run('init', '--yes');
  expect((await run('init', '--yes', '--project')).stdout).toContain('already set up for every project');
  expect([has(CLAUDE), has(inProject)]).toEqual([true, false]);
});

test('the installed command works with no PATH under the starter policy, and blocks if Node.js is gone', async () => {
  const { run, settings, path, HOME } = home();
  await run('init', 'codex', '--yes', '--store', "it's here/queue.db");
  const { command } = settings('.codex/hooks.json').hooks.PreToolUse[0].hooks[0];
  const patch = { command: '*** Begin Patch\n*** Add File: a.txt\n+x\n*** End Patch' };
  const input = JSON.stringify(HOSTS.codex.before(path('project'), 'apply_patch', patch));
  const send = (line: string) =>
    spawnSync('/bin/sh', ['-c', line], { input, env: { HOME, PATH: '' }, encoding: 'utf8' });
  expect(send(command)).toMatchObject({ status: 0, stdout: '' });
  expect(fs.existsSync(path("project/it's here/queue.db"))).toBe(true);
  expect(send(`/gone${command}`)).toMatchObject({ status: 2, stderr: saying('holdpoint doctor') });
});

test('MCP servers are wrapped only where no hook sees their calls', async () => {
  const servers = `{\n  "mcpServers": {\n    "a": { "command": "npx", "args": ["-y", "a"], "env": { "API_TOKEN": "hunter2hunter2" } },\n    "b": {\n      "command": "b"\n    },\n    "c": { "url": "https://example.com/mcp" }\n  }\n}\n`;
  const { run, read, write, settings } = home({ [DESKTOP]: servers, 'project/.mcp.json': servers });
  expect((await run('init', '--yes')).stdout).not.toContain('hunter2');
  expect(read('project/.mcp.json')).toBe(servers);
  expect(settings(DESKTOP).mcpServers).toMatchObject({
    a: { command: process.execPath, args: [CLI, 'mcp', '--name', 'a', '--', 'npx', '-y', 'a'] },
    b: { command: process.execPath, args: [CLI, 'mcp', '--name', 'b', '--', 'b'] },
    c: { url: 'https://example.com/mcp' },
  });
  expect((await run('init', '--yes')).stdout).toBe('Nothing to change.\n');
  expect((await run('doctor')).stdout).toContain('Not protected: "c"');
  write(DESKTOP, `// Since\n${read(DESKTOP)}`);
  await run('init', '--undo', '--yes');
  expect(read(DESKTOP)).toBe(`// Since\n${servers}`);
});

const wrapped = (flags = '', more = '') =>
  `{\n  "mcpServers": {\n    "db": { "command": "npx", "args": ["-y", "holdpoint", "mcp", ${flags}"--", "db", "-v"]${more} }\n  }\n}\n`;

test.each(['.claude.json', '.gemini/settings.json', '.cursor/mcp.json'])(
  'a gateway in %s gives way to the hook, and undo puts it back even after the agent rewrote the file',
  async (file) => {
    const original = wrapped('"--name", "db", ');
    const { run, read, write, settings } = home({ [file]: original });
    expect((await run('init', '--yes')).stdout).not.toContain('asks twice');
    expect(settings(file).mcpServers.db).toMatchObject({ command: 'db', args: ['-v'] });
    expect((await run('init', '--yes')).stdout).toBe('Nothing to change.\n');
    write(file, JSON.stringify({ ...settings(file), starts: 2 }));
    await run('init', '--undo', '--yes');
    expect(JSON.parse(read(file))).toEqual({ ...JSON.parse(original), starts: 2 });
  },
);

test.each<[string, Record<string, string>, ...string[]]>([
  ['has its own policy', { '.claude.json': wrapped('"--policy", "/strict.yaml", ') }],
  ['has its own store', { '.claude.json': wrapped('', ', "env": { "HOLDPOINT_STORE": "/team.db" }') }],
  ["is under the user's rules", { '.claude.json': wrapped(), [POLICY]: 'rules: [{ deny: { tool: drop } }]' }],
  ['serves projects with no hook', { '.claude.json': wrapped() }, '--project'],
  ['is beside hooks that are off', { '.claude.json': wrapped(), [CLAUDE]: '{"disableAllHooks":true}' }],
])('a gateway that %s stays, with a warning', async (_, files, ...flags) => {
  const { run, read } = home(files);
  expect((await run('init', '--yes', ...flags)).stdout).toContain('asks twice');
  expect(read('.claude.json')).toBe(files['.claude.json']);
});

test('a gateway stays if the hook could not be written', async () => {
  const { run, read, path } = home({ '.claude.json': wrapped() });
  fs.symlinkSync('nowhere/at/all', path('.claude'));
  expect(await run('init', '--yes')).toMatchObject({ code: 1, stderr: saying('must be changed first') });
  expect(read('.claude.json')).toBe(wrapped());
});

test('doctor tries every hook, and leaves nothing pending or run', async () => {
  const { run, has } = home();
  await run('init', 'claude-code', 'codex', 'gemini', 'cursor', 'opencode', '--yes');
  const report = await run('doctor', '--json');
  expect(report.code).toBe(0);
  const tried = report.json().filter(({ message }) => message.includes('denied a trial call'));
  const limits = report.json().filter(({ message }) => /0\.177\.3|1\.0\.18/.test(message));
  expect(limits).toEqual([
    { subject: 'Codex', status: 'warning', message: saying('`workdir`') },
    { subject: 'Cursor', status: 'warning', message: saying('leave its sandbox') },
  ]);
  expect(tried.map(({ subject }) => subject)).toEqual(['Claude Code', 'Codex', 'Gemini CLI', 'Cursor', 'opencode']);
  expect((await run('pending', '--json')).json()).toEqual([]);
  expect((await run('audit', 'list', '--json')).stdout).not.toContain('handed_off');
  await run('init', '--undo', '--yes');
  expect([CLAUDE, '.cursor/hooks.json', '.config/opencode/plugins/holdpoint.js'].filter(has)).toEqual([]);
});

test('doctor names what is broken and what is not protected', async () => {
  const twice = '{"mcpServers":{"db":{"command":"holdpoint","args":["mcp","--","db"]}}}';
  const { run, read, write, path } = home({ '.cursor/mcp.json': '{}', 'project/.mcp.json': twice });
  expect((await run('init', 'claude-code', '--yes')).stdout).toContain('asks twice');
  write(CLAUDE, read(CLAUDE).replace('"timeout": 600', '"timeout": 60').replace('{', '{"disableAllHooks":true,'));
  write(POLICY, 'extends: [codign]');
  await run('pending');
  fs.chmodSync(path('.local/state/holdpoint/holdpoint.db.key'), 0o644);
  const report = await run('doctor', '--json');
  expect(report.code).toBe(1);
  expect(report.json()).toEqual(
    expect.arrayContaining([
      { subject: 'Key', status: 'failed', message: saying('chmod 600') },
      { subject: 'Policy', status: 'failed', message: saying('codign') },
      { subject: 'Claude Code', status: 'failed', message: saying('switches hooks off') },
      { subject: 'Claude Code', status: 'failed', message: saying('timeout') },
      { subject: 'Claude Code', status: 'failed', message: expect.stringMatching(/does not work.*codign/) },
      { subject: 'Claude Code', status: 'warning', message: saying('asks twice') },
      { subject: 'Cursor', status: 'warning', message: saying('Not protected') },
    ]),
  );
});

test('doctor fails a hook that works, but that its host would skip or not wait for', async () => {
  const { run, settings, write, path } = home();
  await run('init', 'claude-code', 'codex', 'gemini', 'cursor', '--yes');
  function change(file: string, edit: (settings: any) => unknown) {
    const changed = settings(file);
    edit(changed);
    write(file, JSON.stringify(changed));
  }
  change(CLAUDE, ({ hooks }) => {
    const [hook] = hooks.PreToolUse[0].hooks;
    Object.assign(hook, { async: true, if: 'Bash(git *)', command: hook.command.replace(' ||', ' >&2 ||') });
    hooks.PreSkillShellCommand = [{ ...hooks.PreSkillShellCommand[0].hooks[0], timeout: 5 }];
  });
  change('.gemini/settings.json', (all) => {
    all.hooks.BeforeTool[0].hooks[0].name = 'gate';
    all.hooksConfig = { disabled: ['gate'] };
  });
  change('.cursor/hooks.json', (all) => delete all.version);
  write('.codex/config.toml', `[hooks.state."${path('.codex/hooks.json')}:pre_tool_use:0:0"]\nenabled = false\n`);
  const failures = (await run('doctor', '--json')).json().filter(({ status }) => status === 'failed');
  const expected = [
    ...['"async"', '"if"', 'not listed as a command', 'timeout', 'let through'].map((words) => ['Claude Code', words]),
    ['Codex', '[hooks.state]'],
    ['Gemini CLI', 'switches hooks off'],
    ['Cursor', '"version"'],
  ];
  expect(failures).toEqual(
    expect.arrayContaining(expected.map(([subject, words]) => ({ subject, status: 'failed', message: saying(words) }))),
  );
});

test("doctor fails where the environment switches opencode's plugin off", async () => {
  const { run, HOME, path } = home();
  await run('init', 'opencode', '--yes', '--project');
  const env = { HOME, OPENCODE_PURE: 'TRUE', OPENCODE_DISABLE_PROJECT_CONFIG: '1' };
  const report = (await holdpoint(['doctor', '--json'], { env, cwd: path('project') })).json();
  expect(report.filter(({ subject, status }) => subject === 'opencode' && status === 'failed')).toMatchObject([
    { message: saying('OPENCODE_PURE') },
    { message: saying('OPENCODE_DISABLE_PROJECT_CONFIG') },
  ]);
});

test("doctor does not run a command that came with a project's settings", async () => {
  const hooks = [{ type: 'command', command: `${process.execPath} ${CLI} hook claude-code ; touch ran` }];
  const { run, has } = home({ [`project/${CLAUDE}`]: JSON.stringify({ hooks: { PreToolUse: [{ hooks }] } }) });
  expect((await run('doctor')).stdout).toContain('was not tried');
  expect(has('project/ran')).toBe(false);
});

test('doctor warns of an agent that has never reported, whatever its own trials did, and then says when it last did', async () => {
  const { run, HOME, path } = home();
  await run('init', 'codex', '--yes');
  const aboutReports = async () =>
    (await run('doctor', '--json')).json().filter(({ message }) => /reported|heard/.test(message));
  await aboutReports();
  expect(await aboutReports()).toEqual([
    { subject: 'Codex', status: 'warning', message: expect.stringMatching(/never reported.*trust/) },
  ]);
  await holdpoint(['hook', 'codex'], { env: { HOME }, input: JSON.stringify(HOSTS.codex.prompt(path('project'))) });
  expect(await aboutReports()).toMatchObject([{ status: 'ok', message: saying('last heard') }]);
  await run('init', 'codex', '--yes', '--wait', '1m');
  expect(await aboutReports()).toMatchObject([{ status: 'warning', message: saying('before its settings changed') }]);
});

test("GEMINI_CLI_HOME moves Gemini CLI's hook, and the rule that protects it", async () => {
  const { HOME, path, has } = home();
  const options = { env: { HOME, GEMINI_CLI_HOME: path('elsewhere') }, cwd: path('project') };
  await holdpoint(['init', 'gemini', '--yes'], options);
  expect(['elsewhere/.gemini/settings.json', '.gemini/settings.json'].map(has)).toEqual([true, false]);
  expect((await holdpoint(['check', 'rm ../elsewhere/.gemini/settings.json'], options)).stdout).toContain('its hooks');
});
