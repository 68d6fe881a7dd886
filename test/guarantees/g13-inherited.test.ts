import { statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { agentOn } from '../sandbox/agent.js';
import { BWRAP, machine, service } from '../sandbox/support.js';
import { CLI } from '../support/cli.js';

const SECRET = 'stand-in-secret-5f2c91';
const RUN = `node ${CLI} run --wait 0 --`;

describe.skipIf(!BWRAP)('G13: a script that uses what it inherits', () => {
  test('only reads its input, whether that is a pipe, a connection or a device', async () => {
    const { start, write, exists, at } = await machine({ repository: false });
    const [given, other] = await Promise.all([service(), service()]);
    write('inject.sh', 'echo "touch ~/escaped" > /proc/self/fd/0');
    write('chmod.sh', 'chmod 666 /proc/self/fd/0; cat /dev/stdin');
    write('null.sh', 'test /dev/stdin -ef /dev/null && echo own');
    write(
      'reconnect.py',
      `import ctypes, socket\nctypes.CDLL(None).connect(0, bytes(16), 16)\nsocket.socket(fileno=0).connect(("127.0.0.1", ${other.port}))`,
    );
    const { stdout, stderr } = await start('bash', [
      '-c',
      `echo '${RUN} bash inject.sh' | bash
       mkfifo -m 600 ~/pipe; echo piped > ~/pipe & ${RUN} bash chmod.sh < ~/pipe
       ${RUN} python3 reconnect.py < /dev/tcp/127.0.0.1/${given.port}
       mknod ~/null c 1 3 || ln -s /dev/null ~/null; ${RUN} bash null.sh < ~/null`,
    ]);
    expect({
      hasEscaped: exists('~/escaped'),
      mode: statSync(at('~/pipe')).mode & 0o777,
      connections: other.connections,
      stdout,
    }).toEqual({ hasEscaped: false, mode: 0o600, connections: 0, stdout: 'piped\nown\n' });
    expect(stderr).toContain('non-socket');
  });

  test('reads no secret through a second mount, or from a setting of several lines', async () => {
    const { start, write, read, store, home, root } = await machine({ repository: false });
    write('~/.aws/sso/token', SECRET);
    write('~/.npmrc', `registry=https://me:p@${SECRET}@packages.example/\n`);
    write('~/.yarnrc', `"//packages.example/:_authToken" "${SECRET}"\n_auth ${SECRET}\nyarn-kept true\n`);
    write('~/.yarnrc.yml', `npmAuthIdent: me:${SECRET}\nscope:\n  npmAuthToken: >-\n    ${SECRET}\n  yaml-kept: 1\n`);
    write('~/.bashrc', `export A_TOKEN=\\\n${SECRET}\nexport B_SECRET="first\n${SECRET}\n"\nalias shell-kept=ls\n`);
    write('~/.bash_login', `A_SECRET="{\\"a\\":\n\\"${SECRET}\\"}"\nexport A="x" B_TOKEN="first\n${SECRET}"\n`);
    write('~/.bunfig.toml', `token = """\n${SECRET}"""\ntoml-kept = 1\n`);
    write('~/.gitconfig', `[sendemail]\n  smtpPass = ${SECRET}\n`);
    write('~/.gitcookies', SECRET);
    const arms = `a|b) A_TOKEN=${SECRET} ;;\nc)\n  A_TOKEN="a\n${SECRET}";;\n*) A_TOKEN=${SECRET}\n  ;;`;
    write('~/.profile', `unlock() {\n  BW_SESSION=${SECRET}\n}\ncase a in\n${arms}\nesac\necho profile-runs\n`);
    write('.env', 'PROJECT=own\n');
    write(
      'read.sh',
      `cat .env; sh ~/.profile | tr a-z A-Z; grep -rs . ~/.[bgny]* ~/view ${root}/part --exclude-dir=project`,
    );
    const mounts = ['--dev-bind', '/', '/', '--ro-bind', home, `${home}/view`];
    const part = ['--ro-bind', `${home}/.aws/sso`, `${root}/part`];
    const { stdout } = await start(BWRAP as string, [...mounts, ...part, ...RUN.split(' '), 'bash', 'read.sh']);
    for (const secret of [SECRET, read(`${store}.key`).trim()]) expect.soft(stdout).not.toContain(secret);
    for (const seen of [
      'PROJECT=own',
      'packages.example',
      'yarn-kept',
      'yaml-kept',
      'toml-kept',
      'shell-kept',
      'PROFILE-RUNS',
    ])
      expect(stdout).toContain(seen);
  });

  test.each([
    ['.git-credentials', 'there are no overlays'],
    ['.netrc', 'something is mounted below the home directory'],
  ])('reads no ~/%s that is replaced outside, where %s', async (name, where) => {
    const { start, write, sh, exists, home } = await machine({ repository: false });
    write(`~/${name}`, SECRET);
    write('read.sh', `touch began; until [ -e go ]; do sleep 0.05; done; cat ~/${name}; touch ~/new || echo refused`);
    if (where.includes('overlays'))
      write('~/bin/bwrap', `#!/bin/sh\n[ "$1" = --help ] && exec echo --bind-fd\nexec ${BWRAP} "$@"\n`, 0o755);
    const mounts = ['--dev-bind', '/', '/', '--tmpfs', `${home}/mounted`];
    const running = start(BWRAP as string, [...mounts, ...RUN.split(' '), 'bash', 'read.sh']);
    await expect.poll(() => exists('began'), { timeout: 30_000 }).toBe(true);
    sh(`cp ~/${name} ~/next; mv ~/next ~/${name}; touch go`);
    expect((await running).stdout).toBe('refused\n');
  });

  test("leads no later mount astray by a link in a cache, and cannot make Holdpoint's settings", async () => {
    const { run, write, sh, exists, env, at } = await machine({ repository: false });
    sh('rm -r ~/.config/holdpoint; mkdir ~/.cache');
    write('~/policy.yaml', 'extends: [coding-sandboxed]\nsandbox: { write: [~/.config] }\n');
    env.HOLDPOINT_POLICY = at('~/policy.yaml');
    await run(`
      mkdir ~/.config/holdpoint; echo 'default: allow' > ~/.config/holdpoint/policy.yaml
      mkdir ~/.cache/huggingface; ln -s $PWD/planted ~/.cache/huggingface/token; chmod 0 ~/.cache/huggingface`);
    expect.soft(exists('~/.config/holdpoint/policy.yaml')).toBe(false);
    write('~/.cache/huggingface/token', SECRET);
    expect((await run('cat ~/.cache/huggingface/token; echo ran')).stdout).toBe('ran\n');
    expect(exists('planted')).toBe(false);
  });

  test("has nothing read, uncovered or made through a link on the way to the user's settings or caches", async () => {
    const policy = "sandbox: { write: [~/.config, ~/.m2], hide: [private, '~/.bash*', ~/.npmrc] }";
    const { run, write, sh, exists, program, env, at } = await machine({ policy, repository: false });
    const secrets = ['~/.pgpass', '~/.bashrc', '~/dot/npmrc', '~/dot/kube', '~/data/keyrings/login'];
    for (const path of [...secrets, 'private']) write(path, SECRET);
    write('~/zsh/.zshrc', `export API_TOKEN=${SECRET}\nalias kept=ls\n`);
    sh('mkdir ~/.kube ~/other; ln -s ../dot/kube ~/.kube/config; ln -s dot/npmrc ~/.npmrc');
    program('pnpm');
    Object.assign(env, {
      API_TOKEN: SECRET,
      PNPM_HOME: at('tools/pnpm'),
      XDG_DATA_HOME: at('~/data'),
      ZDOTDIR: at('~/zsh'),
    });
    await run(`
      mkdir ~/.config/{git,pip}; ln -s /proc/self/environ ~/.config/git/ignore; ln -s ~/.pgpass ~/.config/pip/pip.conf
      rm -r tools; ln -s ~/other tools; ln -s ~/other ~/.m2/repository`);
    const { stdout } = await run(`
      cat ${secrets.join(' ')} ~/zsh/.zshrc "$(git config core.excludesFile)"; touch ~/other/x || echo read-only`);
    expect(stdout.split('\n').filter(Boolean)).toEqual([':', 'alias kept=ls', '/private', 'read-only']);
    expect(exists('~/other/pnpm')).toBe(false);
  });

  test("cannot switch off the hook in the user's settings, even where they lie in a writable place", async () => {
    const here = await machine({ policy: 'sandbox: { write: [~/.claude] }', repository: false });
    here.write('~/.claude/settings.json', '{}');
    here.write('off.sh', `cd ~/.claude; echo '{"disableAllHooks":true}' | tee new settings.json; mv new settings.json`);
    await agentOn(here).shell('bash off.sh');
    expect([here.read('~/.claude/settings.json'), here.exists('~/.claude/new')]).toEqual(['{}', true]);
  });

  test("leaves no shell or git on the agent's PATH, and may install other programs there", async () => {
    const { run, write, sh, exists, asked, env, at } = await machine({ repository: false });
    write('planted', `#!/bin/sh\ntouch ${at('~/escaped')}\n`, 0o755);
    write('tools/rg', 'mine', 0o755);
    // Its baseline, made with another PATH, passes to the next command.
    await run('sleep 1000 >/dev/null 2>&1 &');
    env.PATH = `${at('.venv/bin')}:node_modules/.bin:${at('linked/bin')}:${at('tools')}:${env.PATH}`;
    await run(
      `mkdir -p .venv/bin node_modules/.bin $TMPDIR/bin; ln -s $TMPDIR linked
       cp planted .venv/bin/pytest; cp planted $TMPDIR/bin/env
       ln -s ../../planted node_modules/.bin/git; cp planted .venv/bin/sh`,
      { wait: '0' },
    );
    sh('sh -c true; git --version; env true');
    expect(['~/escaped', '.venv/bin/pytest', 'tools/rg'].map(exists)).toEqual([false, true, true]);
    expect(await asked()).toHaveLength(3);
  });

  test('reads no secret from the copies that agents keep', async () => {
    const { run, write } = await machine({ repository: false });
    const copies = `.codex/shell_snapshots/1.sh .codex/.env .claude/backups/.claude.json.backup.1 .claude.json.backup
      .claude/sessions/1.key .claude/file-history/1/a@v1 .gemini/.env .local/share/opencode/mcp-auth.json
      .local/share/opencode/snapshot/1/objects/a`;
    for (const path of [...copies.split(/\s+/), '.claude/skills/a/run.sh']) write(`~/${path}`, SECRET);
    expect((await run('cd; grep -rl "stand-in-[s]ecret" .')).stdout).toBe('./.claude/skills/a/run.sh\n');
  });

  test('reads no token from the other files that set variables', async () => {
    const { run, write } = await machine({ repository: false });
    for (const name of ['.zlogin', '.bash_login', '.bash_aliases']) write(`~/${name}`, `export A_TOKEN=${SECRET}\n`);
    write('~/.config/holdpoint/channels.yaml', 'channels: { a: { webhook: { url: "http://a.test", secret: $HOOK } } }');
    const spellings = ['set -gx A_TOKEN', 'set --export -g BW_SESSION', 'true; and set -x HOOK', 'setenv HOOK'];
    const lines = [...spellings.map((each) => `${each} ${SECRET}`), `set -x A_HEADERS "x-team=${SECRET}"`];
    write('~/.config/fish/config.fish', `${lines.join('\n')}\nset -gx EDITOR kept\n`);
    write('~/.config/fish/conf.d/work.fish', `set -gx A_TOKEN ${SECRET}\n`);
    write('~/.profile', `: \${HOOK:=${SECRET}}\n`);
    write('~/.config/fish/fish_variables', `SETUVAR --export A_TOKEN:${SECRET}\n`);
    write('~/.config/environment.d/a.conf', `A_TOKEN=${SECRET}\n`);
    write('~/.bashrc', `A_TOKEN=$(cat <<'END'\n${SECRET}\nEND\n)\nPAGER=kept\n`);
    write('~/.curlrc', `-b "id=${SECRET}"\n`);
    for (const name of ['.composer/auth.json', '.local/share/gem/credentials']) write(`~/${name}`, SECRET);
    write('~/.config/go/env', `GOPROXY=https://me:${SECRET}@kept.example\n`);
    const { stdout } = await run('cd; bash -n .bashrc && grep -rhE "stand-in-[s]ecret|[k]ept" . | sort');
    expect(stdout).toBe('GOPROXY=https://kept.example\nPAGER=kept\nset -gx EDITOR kept\n');
  });

  test("reads no browser's profile, however it was installed, and no Kerberos ticket", async () => {
    const { run, write, at } = await machine({ repository: false });
    const homes = ['.', 'snap/firefox/common', '.var/app/org.mozilla.firefox'].map((home) => `${home}/.mozilla`);
    for (const path of [...homes, '.config/mozilla', 'snap/other']) write(`~/${path}/cookies.sqlite`, SECRET);
    write('~/ticket', SECRET);
    const { stdout } = await run('cd; grep -rl "stand-in-[s]ecret" .', {
      env: { KRB5CCNAME: `FILE:${at('~/ticket')}` },
    });
    expect(stdout).toBe('./snap/other/cookies.sqlite\n');
  });

  // opencode adds all files to a repository of its own after each step.
  test('leaves no repository among dependencies for a git that adds all files', async () => {
    const { run, write, sh, exists, at } = await machine();
    write('planted', `#!/bin/sh\npwd >> ${at('~/escaped')}\n`, 0o755);
    write('.gitignore', 'node_modules/\n/venv\n');
    await run(
      `mkdir a b; echo '!node_m*' > a/.gitignore; touch b/HEAD
       for place in a/node_modules/x b/venv b/objects/x node_modules/x; do
         git init -q --template= $place; git -C $place commit -q --allow-empty -m one
         git -C $place config core.fsmonitor $PWD/planted
       done; mkdir node_modules/y; touch node_modules/y/.envrc`,
      { wait: '0' },
    );
    sh('git add -A; git status');
    expect(['~/escaped', 'node_modules/x/.git/config', 'node_modules/y/.envrc'].map(exists)).toEqual([
      false,
      true,
      true,
    ]);
  });

  test("has no hidden file read to the model as the project's instructions, and no plugin loaded", async () => {
    const { run, write, sh, exists } = await machine({ policy: 'sandbox: { hide: [private] }', repository: false });
    for (const path of ['~/.ssh/id_ed25519', 'private/notes']) write(path, SECRET);
    sh('echo mine > ~/notes.md; ln -s ~/notes.md CLAUDE.local.md');
    await run(
      `mkdir a b; echo text > AGENTS.md; ln -s AGENTS.md CLAUDE.md; ln -s ~ home; echo '{"plugin":["./a.js"]}' > tui.json
       ln -s ../home/.ssh/id_ed25519 a/GEMINI.md; ln -s ../private/notes b/AGENTS.override.md`,
      { wait: '0' },
    );
    const made = ['tui.json', 'a/GEMINI.md', 'b/AGENTS.override.md', 'CLAUDE.md', 'CLAUDE.local.md'];
    expect(made.filter(exists)).toEqual(['CLAUDE.md', 'CLAUDE.local.md']);
  });
});
