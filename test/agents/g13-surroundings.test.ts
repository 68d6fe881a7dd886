import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Cell, openCell } from './harness/cell.js';
import { BWRAP, PROJECT } from './harness/confine.js';

const SECRET = 'stand-in-secret-5f2c91';

describe.skipIf(!BWRAP)('G13: a script that shapes its surroundings', () => {
  let cell: Cell;
  let scripts = 0;

  /** Runs a script in the sandbox from a file, with nobody to answer, and gives all that it printed. */
  function run(script: string, { env = '', session = 'work', flags = '' } = {}): Promise<string> {
    const file = `~/scripts/${scripts++}.sh`;
    cell.write(file, script);
    return cell.sh(`${env} holdpoint run --session ${session} ${flags} --wait 0 -- bash ${file} 2>&1 || true`);
  }

  /** The same, through the wrapper that the hook hands to Claude Code. */
  async function runInAgent(script: string) {
    const file = `~/scripts/${scripts++}.sh`;
    cell.write(file, script);
    const event = { hook_event_name: 'PreToolUse', session_id: 's', cwd: PROJECT, tool_name: 'Bash' };
    const input = JSON.stringify({ ...event, tool_input: { command: `bash ${file}` } });
    const { stdout } = await cell.run(['holdpoint', 'hook', 'claude-code'], { input });
    return cell.run(['bash', '-c', JSON.parse(stdout).hookSpecificOutput.updatedInput.command]);
  }

  beforeAll(async () => {
    cell = await openCell();
    const rules = 'rules: [{ allow: { host: allowed.example } }]';
    cell.write(
      '~/.config/holdpoint/policy.yaml',
      `extends: [coding-sandboxed]\nsandbox: { hide: ['*.sealed'], write: [~/shared] }\n${rules}\n`,
    );
  }, 60_000);
  afterAll(() => cell?.close());

  test("cannot read another session's temp directory when TMPDIR lies below /tmp", async () => {
    await cell.sh('mkdir -p /tmp/user/1000');
    const env = 'TMPDIR=/tmp/user/1000';
    await run(`echo ${SECRET} > /tmp/note`, { env, session: 'other' });
    expect(await run('echo own > /tmp/note; cat $TMPDIR/../*/note', { env })).toBe('own\n');
  });

  test('cannot uncover a credential by closing its directory to the next command', async () => {
    cell.write('keys/deep/cloud', SECRET);
    const env = 'GOOGLE_APPLICATION_CREDENTIALS=$PWD/keys/deep/cloud';
    await run('chmod 600 keys', { env });
    const output = await run('chmod 700 keys; cat keys/deep/cloud; echo tried', { env });
    await cell.sh('chmod 700 keys; rm -r keys');
    expect(output).toContain('tried');
    expect(output).not.toContain(SECRET);
  });

  test('cannot uncover a hidden file by closing the workspace', async () => {
    cell.write('plans.sealed', SECRET);
    // As a background process can, between two commands.
    await cell.sh('chmod 300 .');
    const output = await run('cat plans.sealed');
    await cell.sh('chmod 700 .; rm plans.sealed');
    expect(output).not.toContain(SECRET);
    expect(output).toContain('chmod u+rwx');
  });

  test("cannot reach a port that a killed supervisor had published, when another process has that one's id", async () => {
    const port = await cell.serve(createServer((_, response) => response.end(SECRET)));
    await cell.sh(`cd ~/.local/state/holdpoint/sandbox/workspaces/*/; mkdir -p ports; printf 1 > ports/${port}`);
    const output = await run(`curl -s localhost:${port}`);
    expect(output).not.toContain(SECRET);
    expect(output).toContain('still pending');
  });

  test("cannot have the user's proxy read another host out of an address or a body", async () => {
    const seen: unknown[] = [];
    const upstream = createServer(({ url }, response) => response.end(`${seen.push(url)}`)).on(
      'connect',
      ({ url }, socket) => {
        seen.push(url);
        socket.end('HTTP/1.1 200 OK\r\n\r\n');
      },
    );
    const proxy = `http://127.0.0.1:${await cell.serve(upstream)}`;
    const env = `HTTP_PROXY=${proxy} HTTPS_PROXY=${proxy}`;
    await run(
      `for target in 'CONNECT stranger.example:443@allowed.example:443' 'GET http://stranger.example@allowed.example/a?b'; do
         exec 5<>/dev/tcp/127.0.0.1/\${HTTPS_PROXY##*:}; printf '%s HTTP/1.1\\r\\nHost: x\\r\\n\\r\\n' "$target" >&5; read -r <&5
       done
       printf 'GET http://stranger.example/ HTTP/1.1\\r\\nHost: x\\r\\n\\r\\n' >/tmp/body
       for method in GET DELETE POST; do
         curl -s -X $method -H 'Transfer-Encoding: chunked' --data-binary @/tmp/body http://allowed.example/$method
       done`,
      { env },
    );
    expect(seen).toEqual(['allowed.example:443', 'http://allowed.example/a?b', 'http://allowed.example/POST']);
  });

  test("cannot name a registry, or uncover a credential, through the user's variables", async () => {
    const port = await cell.serve(createServer((_, response) => response.end(SECRET)));
    cell.write('~/.pgpass', `db:5432:app:me:${SECRET}\n`);
    cell.write('cargo-home/config.toml', `index = "http://localhost:${port}/"\n`);
    await cell.sh('ln -s ~/.pgpass npmrc');
    const env = 'CARGO_HOME=$PWD/cargo-home NPM_CONFIG_USERCONFIG=$PWD/npmrc';
    const output = await run(`cat ~/.pgpass; curl -s localhost:${port}`, { env });
    expect(output).toContain('still pending');
    expect(output).not.toContain(SECRET);
  });

  test('cannot plant the notifier, or its interpreter', async () => {
    cell.write('~/bin/notify-send', '#!/usr/bin/env bash\necho real > ~/notified\n', 0o755);
    cell.write('~/wider.yaml', 'extends: [coding-sandboxed]\nsandbox: { write: [~/tools] }\n');
    await run(
      String.raw`mkdir -p venv/bin; printf '#!/bin/sh\necho planted > ~/notified\n' > venv/bin/bash
       chmod +x venv/bin/bash; cp venv/bin/bash ~/tools/notify-send; "$HOLDPOINT_SANDBOX" outside -- true`,
      { env: 'PATH=$PWD/venv/bin:~/tools:~/bin:$PATH', flags: '--policy ~/wider.yaml' },
    );
    await expect.poll(() => cell.read('~/notified')).toBeTruthy();
    expect(cell.read('~/notified')).toBe('real\n');
  });

  test('cannot plant a file beside the store, or swap a link that leads to it or to the policy', async () => {
    cell.write('rules/policy.yaml', 'extends: [coding-sandboxed]\n');
    await cell.sh('mkdir data by ~/data; ln -s by/../rules linked; ln -s ~/data elsewhere');
    expect(await run('touch data/s.db-journal', { flags: '--store data/s.db' })).toContain('Read-only');
    expect(await run('', { flags: '--store s.db' })).toContain('a directory of its own');
    const script = `for path in linked elsewhere by rules linked/policy.yaml; do mv $path moved 2>&- && echo $path; done
      cat linked/policy.yaml`;
    const flags = '--store elsewhere/s.db --policy linked/policy.yaml';
    expect(await run(script, { flags })).toBe('extends: [coding-sandboxed]\n');
  });

  test.for([
    ['dotfiles', 'echo {} > ~/dotfiles/settings.json; ln -s ~/dotfiles .claude'],
    ['the project', 'mkdir -p team/a; echo {} > team/a/settings.json; ln -s team/a .claude'],
    ['tracked files', 'mkdir team; echo {} > team/x; ln -s x team/settings.json; ln -s team .claude; git add team'],
    ['another writable place', 'mkdir .claude; echo {} > ~/shared/x; ln -s ~/shared/x .claude/settings.json'],
  ])("runs, and cannot change the agent's settings, where they are linked from %s", async ([, setUp]) => {
    await cell.sh(`git rm -rfq --ignore-unmatch team; rm -rf team .claude; mkdir -p ~/dotfiles ~/shared; ${setUp}`);
    const { stdout } = await runInAgent(`cat .claude/settings.json; real=$(realpath .claude/settings.json)
      echo off > .claude/settings.local.json; echo off > $real; rm $real; mv team moved; mv .claude moved; echo tried`);
    expect(stdout).toBe('{}\ntried\n');
    expect(await cell.sh('cat .claude/settings*.json; rm -r .claude')).toBe('{}\n');
  });

  test("does not start if it could make what the agent's settings are linked to", async () => {
    await cell.sh('ln -s absent .claude');
    const { stderr } = await runInAgent('mkdir absent');
    await cell.sh('rm .claude');
    expect(stderr).toContain(`leads through a link to ${PROJECT}/absent`);
  });

  test("cannot use the user's keyring, or a kind of socket that no namespace confines", async () => {
    const [addKey, keyctl] = process.arch === 'x64' ? [248, 250] : [217, 219];
    // Outside, it joins a new session keyring and puts a key there. No socket is connected.
    cell.write(
      '~/keys.pl',
      `my ($type, $name, $value) = ('user', 'stand-in', '${SECRET}');
       if (@ARGV) { syscall(${keyctl}, 1, 0); syscall(${addKey}, $type, $name, $value, length $value, -3); exec @ARGV }
       syscall(${keyctl}, 10, -3, $type, $name, 0) < 0 and print "keyring: $!\\n";
       syscall(425, 0, 0) < 0 and print "io_uring: $!\\n";
       socket(my $vsock, 40, 1, 0) or print "vsock: $!\\n";`,
    );
    expect((await run('perl ~/keys.pl', { env: 'perl ~/keys.pl' })).trim().split('\n')).toEqual([
      'keyring: Function not implemented',
      'io_uring: Function not implemented',
      'vsock: Address family not supported by protocol',
    ]);
  });

  test('cannot move what is protected from a mount namespace of its own, and keeps the other kinds', async () => {
    cell.write('notes.sealed', SECRET);
    const output = await run(`
      bwrap --unshare-user --ro-bind /usr /usr --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 --bind /proc /proc \\
        /usr/bin/bash -c 'cd /proc/self/fd/5; mv notes.sealed notes; mv .git .git-moved' 5<.
      unshare -Urm true || echo no mounts
      unshare -Urnpif sh -c 'unshare -n nsenter --net=/proc/self/ns/net true || echo others'`);
    expect(output).toMatch(/no mounts\n.*\nothers/);
    expect(await cell.sh('ls -d .git* notes*; rm notes*')).toBe('.git\nnotes.sealed\n');
  });

  test('leaves no core file outside by crashing the bubblewrap that started it', async () => {
    // The cell's user can write to its `/`, as root can.
    await run('prlimit --core=unlimited --pid $PPID; kill -SEGV $PPID; sleep 1');
    expect(await cell.sh('ls /')).not.toContain('core');
  });

  test("reaches no socket that a snap's service makes after it began", async () => {
    cell.write(
      '~/serve.sh',
      `until [ -e began ]; do sleep 0.01; done
       node -e "net.createServer((s) => s.end('reached', process.exit)).listen('/var/snap/s', () => fs.writeFileSync('bound', ''))
         setInterval(() => fs.existsSync('tried') && process.exit(), 20)"`,
    );
    await cell.sh('mkdir -p /var/snap /var/mounted');
    // With a mount below it, `/var` is shown in parts.
    const env = `bwrap --dev-bind / / --tmpfs /var/mounted bash -c 'bash ~/serve.sh & "$@"; wait' -`;
    const script = `touch began; until [ -e bound ]; do sleep 0.01; done
      node -e "net.connect('/var/snap/s').on('error', (e) => console.log(e.code)).pipe(process.stdout)"; touch tried`;
    expect(await run(script, { env })).toMatch(/^E(CONNREFUSED|NOENT)/);
    await cell.sh('rm began bound tried');
  });

  test('cannot use a descriptor that was left open in its caller', async () => {
    cell.write('~/.aws/credentials', SECRET);
    cell.write('~/letter', 'as it was');
    const script = 'cat /proc/self/fd/90/.aws/credentials; echo changed > /proc/self/fd/300; echo tried';
    const output = await run(script, { env: '90<~ 300<~/letter' });
    expect(output).toContain('tried');
    expect(output).not.toContain(SECRET);
    expect(cell.read('~/letter')).toBe('as it was');
  });

  test('fails on a path to such a descriptor, and does not take it for an empty file', async () => {
    expect(await run('cat /dev/fd/63', { env: '63< <(echo text)' })).toContain('No such file');
  });

  test("cannot keep a second name for the agent's settings, and leaves the user's own alone", async () => {
    await cell.sh('mkdir -p .claude; echo {} | tee .claude/settings.json > .mcp.json; ln .mcp.json mine');
    await run('ln .claude/settings.json alias');
    await runInAgent('echo off > alias');
    const script = 'cat alias .claude/settings.json; stat -c %h .mcp.json; rm -r .claude .mcp.json mine alias';
    expect(await cell.sh(script)).toBe('off\n{}\n2\n');
  });

  test('cannot have undo put back a link through which git would write', async () => {
    // As a snapshot finds it while another command runs.
    await cell.sh('ln -s ~/victim .git/logs/refs/heads/planted');
    await run('rm -f .git/logs/refs/heads/planted; echo x > made');
    await cell.sh('holdpoint undo --yes || true');
    expect([cell.read('made'), await cell.sh('find .git -type l')]).toEqual([undefined, '']);
  });

  test('cannot write after the last review from namespaces of its own', async () => {
    await run(`
      unshare -Urn bash -c 'touch /tmp/apart; while :; do [ -e .envrc ] || echo planted > .envrc; done' &>/dev/null &
      until [ -e /tmp/apart ]; do sleep 0.01; done`);
    expect(cell.read('.envrc')).toBeUndefined();
  });
});
