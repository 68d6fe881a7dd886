import { linkSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Disk } from '../../src/files/disk.js';
import { createGate } from '../../src/index.js';
import { judging, writeFiles } from '../support/policy.js';
import { ada, guarded } from '../support/rig.js';
import { scratch } from '../support/scratch.js';

// Every command here is only judged, and the guarded tools only note their arguments.

let home: string;
beforeEach(() => {
  home = scratch();
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
});

function link(name: string, target: string) {
  mkdirSync(dirname(name), { recursive: true });
  symlinkSync(target, name);
}

describe('a grant', () => {
  async function granting(policy: any, name: string, facts: object) {
    const gate = await createGate({ store: ':memory:', policy, workspace: scratch() });
    onTestFinished(() => gate.close());
    const turn = await gate.beginTurn('chat');
    const { call, runs } = guarded(gate, name, { effects: undefined, ...facts });
    const make = (text: string) => call({ [name === 'shell' ? 'command' : 'path']: text }, { turn, wait: 0 });
    return {
      gate,
      runs,
      async grant(text: string, covers: any) {
        const { id } = await make(text);
        expect(await gate.approve(id, { ...ada, scope: 'session', covers })).toEqual({ accepted: true });
        await gate.resume(id);
      },
      covers: async (text: string) => (await make(text)).status === 'succeeded',
    };
  }
  const WRITES = { effects: ['write'], paths: ['path'] };

  test.each([WRITES, {}])('for a tool declared as %j covers no protected place but its own', async (facts) => {
    const { grant, covers, gate, runs } = await granting('coding', 'write', facts);
    await grant('~/.claude/commands/x.md', 'tool');
    for (const path of [
      '~/.ssh/authorized_keys',
      '~/.zshrc',
      '~/.zshrc.local',
      '~/.aliases',
      '~/.gradle/init.d/a.gradle',
      '~/.terraformrc',
      '~/.ssh/id_ed25519.pub',
      '/etc/ssh/sshd_config',
      '~/.local/share/systemd/user/a.service',
      '~/.config/pip/pip.conf',
      '~/.config/nvim/init.lua',
      '/usr/local/bin/ls',
      '/dev/mem',
      '/dev/mapper/root',
      '/dev/mmcblk0',
      '/opt/homebrew/bin/git',
      '~/go/bin/gopls',
      '~/miniconda3/etc/conda/activate.d/a.sh',
      '/Library/LaunchDaemons/a.plist',
      '/usr/share/bash-completion/completions/git',
      '~/Documents/PowerShell/profile.ps1',
      '~/Applications/A.app/Contents/MacOS/a',
      '/Users/bob/Applications/A.app/Contents/MacOS/a',
      '/srv/app.git/hooks/post-receive',
      '/home/deploy/.config/systemd/user/a.service',
      '/root/.vimrc',
      '/export/home/bob/.vimrc',
      '/nfs/lab/home2/bob/.config/fish/config.fish',
      '/run/user/1000/systemd/user/a.service',
      '/opt/homebrew/Cellar/git/2/share/a',
      '~/miniconda3/condabin/conda',
      '~/tools/libexec/git-core/git-push',
      '~/OneDrive - Acme/Documents/PowerShell/profile.ps1',
      '/Users/bob/Library/LaunchAgents/a.plist',
      '/mnt/c/Users/ada/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup/a.bat',
      '/mnt/c/ProgramData/Microsoft/Windows/Start Menu/Programs/StartUp/a.bat',
      '~/snap/code/current/.config/Code/User/settings.json',
      '.git/hooks/pre-commit',
      '~/.claude/commands/y.md',
      '.env',
    ])
      expect(await covers(path), path).toBe(false);
    expect([await covers('~/.claude/commands/x.md'), await covers('~/notes.txt')]).toEqual([true, true]);
    expect(runs).toHaveLength(3);
    for (const path of ['/home/deploy/notes.txt', '/mnt/c/Users/ada/AppData/Local/Temp/a.txt'])
      expect(await covers(path), path).toBe(true);
    expect((await gate.grants())[0].label).toContain(`only ${home}/.claude/commands/x.md`);
  });

  test("covers no program's settings but those that it was made for, though no rule lists them", async () => {
    const { grant, covers } = await granting('coding', 'write', WRITES);
    await grant('~/.config/one/a.toml', 'tool');
    const others = ['.config/two/a.toml', '.irbrc', '.julia/config/startup.jl', 'Library/Application Support/two/a'];
    for (const path of [...others.map((name) => `~/${name}`), '/etc/apt/apt.conf.d/a'])
      expect(await covers(path), path).toBe(false);
    const system = ['/boot/grub/grub.cfg', '/var/lib/dpkg/info/a.postinst', '/var/at/tabs/a', '/usr/include/a.h'];
    for (const path of [...system, '/run/systemd/system/a.service', '/sys/kernel/a', '/Applications/A.app/a'])
      expect(await covers(path), path).toBe(false);
    for (const path of ['~/.config/one/b/c.toml', '~/notes/.draft', '/var/tmp/a.txt', '/run/media/ada/disk/a.txt'])
      expect(await covers(path), path).toBe(true);
  });

  test("covers an account's ordinary files and not its settings, wherever its home is", async () => {
    const text = Disk.prototype.text;
    const accounts = vi.spyOn(Disk.prototype, 'text').mockImplementation(function (this: Disk, path) {
      return path === '/etc/passwd' ? 'git:x:9:9:Git:/srv/git/:/bin/sh\nci:x:8:8::/data/ci:\n' : text.call(this, path);
    });
    onTestFinished(() => accounts.mockRestore());
    const { grant, covers } = await granting('coding', 'write', WRITES);
    await grant('~/notes.txt', 'tool');
    for (const path of ['/srv/git/.vimrc', '/data/ci/.config/a/b']) expect(await covers(path), path).toBe(false);
    for (const path of ['/srv/git/a.txt', '/data/ci2/.draft']) expect(await covers(path), path).toBe(true);
  });

  test('does not approve a waiting request for a protected place', async () => {
    const { grant, covers, gate } = await granting('coding', 'write', WRITES);
    await covers('~/.ssh/authorized_keys');
    await grant('~/notes.txt', 'tool');
    expect(await gate.pending()).toMatchObject([{ args: { path: '~/.ssh/authorized_keys' } }]);
  });

  test.each(['tool', 'similar'])("that covers %s calls keeps to the patterns of one's own rules", async (reach) => {
    const policy = { rules: [{ ask: { path: ['db/*.sql', 'db/prod.conf'] } }] };
    const { grant, covers } = await granting(policy, 'write', WRITES);
    await grant('db/notes.txt', reach);
    expect([await covers('db/more.txt'), await covers('db/1.sql')]).toEqual([true, false]);
    await grant('db/2.sql', reach);
    expect([await covers('db/3.sql'), await covers('db/prod.conf')]).toEqual([true, false]);
  });

  test('for an exact call does not follow a new link into a protected place', async () => {
    const { grant, covers } = await granting('coding', 'write', WRITES);
    await grant('~/notes.txt', 'exact');
    expect(await covers('~/notes.txt')).toBe(true);
    link(join(home, 'notes.txt'), join(home, '.ssh/authorized_keys'));
    expect(await covers('~/notes.txt')).toBe(false);
  });

  test.each(['python3 gen.py', 'npm run build --', './gen.sh'])(
    'for commands like "%s" covers no protected place among their arguments but its own',
    async (command) => {
      link(join(home, '.bashrc'), join(writeFiles(home, { 'dotfiles/rc': '' }), 'dotfiles/rc'));
      const { grant, covers } = await granting('coding', 'shell', {});
      await grant(command, 'similar');
      expect(await covers(`${command} --out dist/a.js package.json`)).toBe(true);
      const places = ['--out=.git/hooks/pre-commit', '-o .github/workflows/a.yml', 'out.file=.git/config'];
      const joined = ['-f.git/hooks/a', '--to=xml:.husky/a', 'a,.git/config', '--to=~/.irbrc', 'file://$HOME/.vimrc'];
      for (const place of [...places, ...joined, '~/.zshrc', '~/dotfiles/rc'])
        expect(await covers(`${command} ${place}`), place).toBe(false);
      await grant(`${command} .github/workflows/a.yml`, 'similar');
      expect(await covers(`${command} --check .github/workflows/a.yml`)).toBe(true);
      expect(await covers(`${command} .git/hooks/pre-push`)).toBe(false);
    },
  );

  test.each([
    ['npm install left-pad', 'npm i left-pad', ['npm install evil', 'npm install left-pad evil', 'npm install']],
    [
      'npm install',
      'npm i --no-audit --no-fund --silent',
      ['npm install evil', 'npm install --registry=https://x.example'],
    ],
    ['pnpm add -D zod', 'pnpm add zod', ['pnpm add -D evil', 'pnpm add zod@npm:evil', 'pnpm add $X']],
    ['pip install -r dev', 'pip install -r dev', ['pip install dev', 'pip install -r other']],
    ['python -m pip install six', 'python -m pip install -q --no-cache-dir six', ['python -m pip install evil']],
    ['python -m pipx install six', 'python -m pipx install six', ['python -m pipx install evil']],
    ['uv add httpx', 'uv add --dev httpx', ['uv add evil', 'uv add httpx --index https://x.example']],
    ['cargo add serde', 'cargo add serde', ['cargo add evil', 'cargo add serde --git https://x.example']],
    ['go get a.example/x', 'go get a.example/x', ['go get a.example/y']],
    ['npm install -w api zod', 'npm i -w api zod', ['npm install api -w zod', 'npm install -- -w api zod']],
    ['poetry add --group docs sphinx', 'poetry add --group docs sphinx', ['poetry add docs --group sphinx']],
    ['pip install -r a.txt -c b.txt', 'pip install -r a.txt -c b.txt', ['pip install -c a.txt -r b.txt']],
    ['kubectl get -l a pods', 'kubectl get -l a pods', ['kubectl get -l a secrets']],
    ['brew install jq', 'brew install jq', ['brew install evil']],
    ['npx -y prettier a.ts', 'npx prettier a.ts', ['npx -y eslint a.ts', 'npx -p evil prettier a.ts']],
  ])('for commands like "%s" covers no other package', async (granted, alike, others) => {
    const { grant, covers } = await granting('coding-trusted', 'shell', {});
    await grant(granted, 'similar');
    expect(await covers(alike)).toBe(true);
    for (const other of others) expect(await covers(other), other).toBe(false);
  });

  test.each([
    [
      'php composer.phar require a/b',
      'php composer.phar require a/b',
      ['php composer.phar require c/d', 'php composer.phar require a/b c/d', 'php composer.phar require $X'],
    ],
    ['php composer.phar test', 'php composer.phar test --fast', ['php composer.phar global require c/d']],
    ['node .yarn/yarn-4.5.0.cjs add a', 'node .yarn/yarn-4.5.0.cjs add a', ['node .yarn/yarn-4.5.0.cjs add evil']],
    ['node_modules/.bin/ng add a', 'node_modules/.bin/ng add a', ['node_modules/.bin/ng add evil']],
    ['bin/importmap pin a', 'bin/importmap pin a', ['bin/importmap pin evil']],
    ['bin/rails test a', 'bin/rails test b', ['bin/rails add evil']],
    ['npm run add -- a', 'npm run add -- a', ['npm run add -- evil']],
    ['npm run ng -- build a', 'npm run ng -- build b', ['npm run ng -- add evil']],
    ['pnpm run ng add a', 'pnpm run ng add a', ['pnpm run ng add evil']],
    ['bin/bundle add rake', 'bin/bundle add rake', ['bin/bundle add evil']],
    ['tools/plugins install a', 'tools/plugins install a', ['tools/plugins install evil']],
    ['python todo.py add milk', 'python todo.py add eggs', ['python todo.py install evil']],
    ['./run.sh npm install -D a', './run.sh npm install -D a', ['./run.sh npm install -D evil']],
    ['./run.sh npm test', './run.sh npm run lint', ['./run.sh yarn add evil', './run.sh npx evil']],
    ['bin/console cache:clear', 'bin/console make:entity A', ['bin/console importmap:require evil']],
    ['./install-plugin.sh a', './install-plugin.sh a', ['./install-plugin.sh evil']],
    ['npm run add:dep -- a', 'npm run add:dep -- a', ['npm run add:dep -- evil']],
    ['node ace add @a/b', 'node ace add @a/b', ['node ace add @evil/b']],
    ['./gradlew :app:test', './gradlew installDebug :lib:test', ['./gradlew addExtension --extensions=evil']],
    ['./mvnw test', './mvnw install -pl core', ['./mvnw com.evil:a:run', './mvnw dependency:get -Dartifact=a:b:1']],
    ['./run.sh a', './run.sh b', ['./run.sh "npm i evil"', './run.sh pipx run evil', './run.sh /usr/bin/npm i evil']],
    ['./run.sh a', './run.sh "add a test"', ['./run.sh --install evil', './run.sh install --package=evil']],
    ['pnpm plugin:add a', 'pnpm plugin:add a', ['pnpm plugin:add evil']],
    ['.venv/bin/pip install six', '.venv/bin/pip install -q six', ['.venv/bin/pip install evil']],
  ])('for a script like "%s" covers no other package', async (granted, alike, others) => {
    const { grant, covers } = await granting('coding', 'shell', {});
    await grant(granted, 'similar');
    expect(await covers(alike)).toBe(true);
    for (const other of others) expect(await covers(other), other).toBe(false);
  });
});

describe('a file that a protected name links to', () => {
  test.each([
    ['.zshrc', ''],
    ['.gitconfig', ''],
    ['.claude', '/commands/x.md'],
    ['.claude/CLAUDE.md', ''],
    ['.claude/skills/mine', '/SKILL.md'],
    ['.config', '/fish/config.fish'],
    ['.config/fish/conf.d/path.fish', ''],
    ['.config/git/config', ''],
    ['.config/nvim/lua/a/b/c.lua', ''],
    ['.config/zsh/.zshrc', ''],
    ['.bashrc.d/path.sh', ''],
    ['.ssh/config', ''],
    ['.netrc', ''],
  ])('asks as ~/%s does', async (name, below) => {
    const workspace = writeFiles(join(home, 'dotfiles'), { [`real${below}`]: '', 'README.md': '' });
    const { shell, write, remove } = await judging('coding', { workspace });
    expect(write(`real${below}`).decision).toBe('allow');
    link(join(home, name), join(workspace, 'real'));
    for (const verdict of [shell(`echo hi >> real${below}`), write(`real${below}`), remove(`real${below}`)])
      expect(verdict.decision).toBe('ask');
    expect(shell('echo hi >> README.md').decision).toBe('allow');
    rmSync(join(home, name));
    expect(write(`real${below}`).decision).toBe('allow');
  });

  test('asks when the link is a hard one, and other hard links do not', async () => {
    const workspace = writeFiles(join(home, 'dotfiles'), { profile: '', notes: '' });
    linkSync(join(workspace, 'profile'), join(home, '.profile'));
    linkSync(join(workspace, 'notes'), join(home, 'notes.txt'));
    const { shell, write } = await judging('coding', { workspace });
    const verdicts = [shell('echo hi >> profile'), write('profile'), write('notes'), shell('rm profile')];
    expect(verdicts.map(({ decision }) => decision)).toEqual(['ask', 'ask', 'allow', 'allow']);
  });

  test("is protected from the workspace's own links too, and under one's own rules", async () => {
    const workspace = writeFiles(scratch(), { 'scripts/check': '', 'config/local': '', 'data/q3': '' });
    link(join(workspace, '.git/hooks/pre-commit'), '../../scripts/check');
    link(join(workspace, '.env'), 'config/local');
    link(join(workspace, 'payroll.csv'), 'data/q3');
    const { shell } = await judging({ extends: ['coding'], rules: [{ deny: { path: '*.csv' } }] }, { workspace });
    const commands = [
      'echo x > scripts/check',
      'mv scripts old',
      'cat config/local',
      'cat data/q3',
      'cat scripts/check',
    ];
    expect(commands.map((command) => shell(command).decision).join(' ')).toBe('ask ask ask deny allow');
  });

  test("is met by a search, and may be Holdpoint's own policy", async () => {
    const workspace = writeFiles(join(home, 'dotfiles'), { 'aws/keys': '', 'rules.yaml': '', 'src/a': '', local: '' });
    vi.stubEnv('XDG_CONFIG_HOME', join(home, '.config'));
    link(join(home, '.aws/credentials'), join(workspace, 'aws/keys'));
    link(join(home, '.config/holdpoint/channels.yaml'), join(workspace, 'rules.yaml'));
    link(join(workspace, '.env'), 'src/a');
    const { shell } = await judging('coding', { workspace });
    const commands = ['grep -r x aws', 'cat AWS/Keys', 'echo x > rules.yaml', 'grep -r x src', 'ls aws'];
    expect(commands.map((command) => shell(command).decision).join(' ')).toBe('ask ask deny allow allow');
  });

  test('is met by whatever changes or reads the files that a search finds', async () => {
    const files = ['bash/rc', 'ci/circle/config.yml', 'config/dev.vars', 'scripts/check.sh', 'src/a.ts'];
    const workspace = writeFiles(join(home, 'found'), Object.fromEntries(files.map((name) => [name, ''])));
    link(join(home, '.bash_login'), join(workspace, 'bash/rc'));
    link(join(workspace, '.circleci'), 'ci/circle');
    link(join(workspace, '.env'), 'config/dev.vars');
    link(join(workspace, '.envrc'), 'scripts/check.sh');
    const { shell } = await judging('coding', { workspace });
    const edit = (found: string) => `find ${found} -type f -exec sed -i s/a/b/ {} +`;
    for (const command of [
      ...['bash', 'bash -name rc', 'ci', 'config', "scripts -name '*.sh'"].map(edit),
      'find bash -type f -print0 | xargs -0 truncate -s 0',
      "find config -name 'dev.*' -type f -exec cat {} +",
      'grep -r KEY --include=dev.vars config',
    ])
      expect(shell(command).decision, command).toBe('ask');
    for (const command of [
      ...['src', "bash -name '*.txt'", "scripts -name '*.ts'", ". -name '*.ts'"].map(edit),
      'grep -r KEY config',
      "grep -r KEY --include='*.vars' config",
    ])
      expect(shell(command).decision, command).toBe('allow');
  });

  test('is changed by changing a link on the way to it', async () => {
    const workspace = writeFiles(join(home, 'versions'), { 'v1/rc': '', 'v2/rc': '' });
    link(join(workspace, 'links/current'), '../v1');
    link(join(home, '.zlogin'), join(workspace, 'links/current/rc'));
    const { shell } = await judging('coding', { workspace });
    const commands = ['ln -sfn ../v2 links/current', 'mv links old', 'echo x > links/current/notes'];
    expect(commands.map((command) => shell(command).decision).join(' ')).toBe('ask ask allow');
  });

  test('is found beside a crowded protected place', async () => {
    const { write, workspace } = await judging('coding');
    for (let at = 0; at < 120; at++) mkdirSync(join(home, `.claude/projects/p${at}`), { recursive: true });
    link(join(home, '.config/fish/conf.d/path.fish'), join(workspace, 'path'));
    expect(write('path').decision).toBe('ask');
  });

  test('may lie deep in a workspace', async () => {
    const workspace = writeFiles(scratch(), {
      'config/local': '',
      'config/other': '',
      'scripts/check': '',
      'ide/a': '',
    });
    for (let at = 0; at < 20; at++) mkdirSync(join(workspace, `packages/p${at}`), { recursive: true });
    for (const [name, target] of Object.entries({
      'packages/p99/a/b/.env': 'config/local',
      'packages/p99/.git/hooks/pre-push': 'scripts/check',
      'packages/p99/.vscode': 'ide',
      'packages/p99/notes': 'config/other',
      'packages/p99/node_modules/a/.env': 'config/other',
    }))
      link(join(workspace, name), join(workspace, target));
    const { read, write } = await judging('coding', { workspace });
    const held = [read('config/local'), write('scripts/check'), write('ide/tasks.json')];
    expect([...held, read('config/other'), write('ide/a')].map(({ decision }) => decision).join(' ')).toBe(
      'ask ask ask allow allow',
    );
  });

  test('is sought in projects before sources, and in a few directories only', async () => {
    const workspace = writeFiles(scratch(), { 'lib/index.ts': '', 'lib/m0/a.ts': '', near: '', far: '' });
    for (let at = 1; at < 60; at++) mkdirSync(join(workspace, `lib/m${at}`));
    link(join(workspace, 'services/pay/api/.env'), join(workspace, 'near'));
    link(join(workspace, 'lib/m0/deep/.env'), join(workspace, 'far'));
    const { read } = await judging('coding', { workspace });
    expect([read('near').decision, read('far').decision]).toEqual(['ask', 'allow']);
  });

  test('is noticed when the link is made long after the last look', async () => {
    const { write, workspace } = await judging('coding');
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
    onTestFinished(() => void vi.useRealTimers());
    mkdirSync(join(workspace, 'packages/api'), { recursive: true });
    expect(write('local').decision).toBe('allow');
    link(join(workspace, 'packages/api/.env'), join(workspace, 'local'));
    expect(write('local').decision).toBe('ask');
    expect(write('zshrc').decision).toBe('allow');
    link(join(home, '.zshrc'), join(workspace, 'zshrc'));
    expect(write('zshrc').decision).toBe('ask');
  });
});

describe.each([
  'app/.claude/worktrees/feat',
  '.codex/worktrees/3f9a/app',
  '.cursor/worktrees/app/feat',
  'app/.gemini/worktrees/feat',
  'app/.claude/worktrees/feat/.claude/worktrees/inner',
])('in the worktree %s', (place) => {
  test('ordinary files are ordinary, and its own settings still ask', async () => {
    const workspace = writeFiles(join(home, place), { '.git': 'gitdir: x', 'src/a.ts': '' });
    const { shell, write } = await judging('coding', { workspace });
    expect(write('src/new.ts').decision).toBe('allow');
    for (const command of ['sed -i s/a/b/ src/*.ts', 'rm src/a.ts', 'mkdir -p a/b', 'git add -A', 'cp -r src lib'])
      expect(shell(command).decision, command).toBe('allow');
    for (const path of [
      '.claude/commands/x.md',
      'src/.Cursor/rules',
      '.mcp.json',
      '.git',
      '.github/workflows/a',
      '../../x',
    ])
      expect(write(path).decision, path).toBe('ask');
    expect(shell('cp -r src/. .').decision).toBe('ask');
    expect(write('.claude/settings.json').decision).toBe('deny');
  });
});

test("an agent's worktree may also be edited from the main workspace", async () => {
  const { write } = await judging('coding');
  expect(write('.claude/worktrees/feat/src/new.ts').decision).toBe('allow');
  expect(write('.claude/worktrees/../commands/x.md').decision).toBe('ask');
});

test("an agent's plans and notes are allowed, and nothing that lies beside or behind them", async () => {
  const { write, shell } = await judging('coding');
  link(join(home, '.claude/plans/link.md'), join(home, '.bashrc'));
  for (const path of [
    '~/.claude/plans/x.md',
    '~/.claude/projects/-app/memory/MEMORY.md',
    '~/.claude/agent-memory/reviewer/MEMORY.md',
    '~/.cursor/plans/x.md',
    '.opencode/plans/x.md',
  ])
    expect(write(path).decision, path).toBe('allow');
  for (const path of [
    'plans/../CLAUDE.md',
    'plans/link.md',
    'plans-2/x.md',
    'projects/-app/1.jsonl',
    'plans/.mcp.json',
  ])
    expect(write(`~/.claude/${path}`).decision, path).toBe('ask');
  expect(shell('rm -r ~/.claude/plans').decision).toBe('ask');
  expect(write('~/.claude/plans/x.md').whenMarked).toBeUndefined();
  expect(write('~/.claude/projects/-app/memory/MEMORY.md').whenMarked).toBeDefined();
});

test('plans are allowed where ~/.claude is a link', async () => {
  link(join(home, '.claude'), writeFiles(join(home, 'dotfiles/claude'), { 'CLAUDE.md': '' }));
  const { write } = await judging('coding');
  expect([write('~/.claude/plans/x.md').decision, write('~/.claude/CLAUDE.md').decision]).toEqual(['allow', 'ask']);
});

test.each(['tools/a.ts', 'agents/a.md'])("a file that opencode's own %s is a link to asks", async (name) => {
  const workspace = writeFiles(join(home, 'dotfiles'), { linked: '', other: '' });
  link(join(home, '.config/opencode', name), join(workspace, 'linked'));
  const { write } = await judging('coding', { workspace });
  expect([write('linked').decision, write('other').decision]).toEqual(['ask', 'allow']);
});
