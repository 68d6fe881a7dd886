// Installs the package outside the checkout, from `npm pack` and from a git URL, and uses it as a stranger would.
// It is apart from the tests because each install may compile better-sqlite3. It checks what is committed.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const scratch = mkdtempSync(join(tmpdir(), 'holdpoint-package-'));
const run = (command, args, cwd) =>
  execFileSync(command, args, { cwd, stdio: ['ignore', 'pipe', 'inherit'], encoding: 'utf8' });
const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));

async function use(name, source) {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
  run('npm', ['install', source], cwd);
  const bin = join(cwd, 'node_modules/.bin/holdpoint');
  const options = { cwd, env: { PATH: process.env.PATH, HOME: join(scratch, `${name}-home`) }, encoding: 'utf8' };

  for (const subpath of Object.keys(exports).filter((key) => key !== './package.json')) {
    const { status, stderr } = spawnSync(process.execPath, ['-e', `import('${join('holdpoint', subpath)}')`], options);
    assert.ok(status === 0 || /Install it with: npm install \S+/.test(stderr), `${subpath}: ${stderr}`);
  }
  const postgres = { ...options, env: { ...options.env, HOLDPOINT_KEY: 'k'.repeat(32) } };
  assert.match(spawnSync(bin, ['pending', '--store', 'postgres://127.0.0.1:1/x'], postgres).stderr, /npm install pg/);

  const event = {
    hook_event_name: 'PreToolUse',
    session_id: 's',
    cwd,
    tool_name: 'Bash',
    tool_input: { command: 'ls' },
  };
  const hook = spawnSync(bin, ['hook', 'claude-code'], { ...options, input: JSON.stringify(event) });
  assert.equal(JSON.parse(hook.stdout).hookSpecificOutput.permissionDecision, 'allow');

  const filesystem = resolve('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
  const args = ['mcp', '--wait', '0', '--', process.execPath, filesystem, cwd];
  const client = new Client({ name: 'check', version: '1' });
  await client.connect(new StdioClientTransport({ ...options, command: bin, args, stderr: 'ignore' }));
  const write = () => client.callTool({ name: 'write_file', arguments: { path: join(cwd, 'note'), content: 'hello' } });
  assert.ok((await write()).isError);
  const [{ id }] = JSON.parse(spawnSync(bin, ['pending', '--json'], options).stdout);
  assert.equal(spawnSync(bin, ['approve', id], options).status, 0);
  await write();
  await client.close();
  assert.equal(readFileSync(join(cwd, 'note'), 'utf8'), 'hello');

  const server = spawn(bin, ['serve', '--port', '0'], options);
  try {
    const [line] = await once(createInterface(server.stdout), 'line');
    const [url] = line.match(/http:\/\/[\d.:]+/);
    assert.match(await (await fetch(url)).text(), /inbox\.js/);
    assert.equal((await fetch(`${url}/inbox.js`)).status, 200);
  } finally {
    server.kill();
  }
  console.log(`Installed from ${name}: every subpath, a hook, the gateway and the inbox work.`);
}

try {
  const packed = join(
    scratch,
    run('npm', ['pack', '--silent', '--pack-destination', scratch]).trim().split('\n').at(-1),
  );
  console.log(run('npx', ['publint', '--strict', packed]), run('npx', ['attw', '--profile', 'esm-only', packed]));
  await use('pack', packed);
  await use('git', `git+file://${process.cwd()}`);
} finally {
  rmSync(scratch, { recursive: true });
}
