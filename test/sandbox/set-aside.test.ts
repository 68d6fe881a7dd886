import { describe, expect, onTestFinished, test } from 'vitest';
import { CLI } from '../support/cli.js';
import { needs } from '../support/needs.js';
import { served } from '../support/server.js';
import { agentOn } from './agent.js';
import { BWRAP, machine } from './support.js';

const PYTHON = needs('python3', 'apt-get install python3');

/** Nests directories deeper than a stack allows, and leaves a process that holds a lease on two files. */
const HINDER = `
import fcntl, os, signal, time
top = os.getcwd()
os.chdir('.git/logs')
for _ in range(9000): os.mkdir('a'); os.chdir('a')
os.chdir(top)
signal.signal(signal.SIGIO, signal.SIG_IGN)
for name in ['.a.code-workspace', '.env']: fcntl.fcntl(os.open(name, os.O_RDWR | os.O_CREAT), fcntl.F_SETLEASE, fcntl.F_WRLCK)
if not os.fork(): time.sleep(100)`;

describe.skipIf(!BWRAP)('a file that runs by itself', () => {
  test('is set aside when its command ends, and is put in place only after a yes', async () => {
    const { exec, write, read, exists, reviewer, workspace } = await machine();
    write('.envrc', 'before\n');
    // A version that is there already may be moved below the workspace's top, but not to it.
    write('example/.mcp.json', '{}');
    const { code, stderr } = await exec([
      'bash',
      '-c',
      'echo after > .envrc; mv example moved; cp moved/.mcp.json .; mkdir -p .github/workflows; echo ci > .github/workflows/ci.yml',
    ]);
    expect([code, read('.envrc'), exists('.mcp.json'), read('.github/workflows/ci.yml')]).toEqual([
      0,
      'before\n',
      false,
      'ci\n',
    ]);
    expect(stderr).toMatch(/\.envrc runs by itself.*set aside/);

    const requests = await reviewer.pending();
    const about = (name: string) => requests.find(({ args }: any) => args.path === `${workspace}/${name}`) as any;
    expect(requests).toHaveLength(2);
    expect(JSON.stringify(about('.envrc'))).toContain('-before\\n+after');
    await reviewer.deny(about('.mcp.json').id, { by: 'ada' });
    await reviewer.approve(about('.envrc').id, { by: 'ada' });
    await expect.poll(() => read('.envrc')).toBe('after\n');
    expect(['.mcp.json', 'moved/.mcp.json'].map(exists)).toEqual([false, true]);
  });

  test("counts under each of its tool's names", async () => {
    const { run, exists } = await machine({ repository: false });
    const names =
      '.mise.local.toml .mise/config.toml .config/mise/config.toml .lefthook-local.yml .dir-locals-2.el .nvimrc mise.dev.toml .mise/config.local.toml .config/mise/conf.d/a.toml lefthook.jsonc prek.toml .lazy.lua .helix/languages.toml .agents/skills/a/SKILL.md';
    await run(`mkdir -p .mise .config/mise/conf.d .agents/skills/a; touch config.toml .agents/notes.md ${names}`, {
      wait: '0',
    });
    const plain = ['config.toml', '.agents/notes.md'];
    expect([...plain, ...names.split(' ')].filter(exists)).toEqual(plain);
  });

  test('includes `.env`, but only for a variable that would steer an agent or its hook', async () => {
    const { run, write, read, asked } = await machine({ repository: false });
    write('.env', 'HTTPS_PROXY=http://proxy.example\n');
    await run(
      String.raw`printf 'NODE_ENV=test\nNODE_PORT=1\nNODE_VERSION=20.1\nDB_PATH=/x\nGEMINI_API_KEY=k\n# LD_PRELOAD=x\nBROWSER=none\n' >> .env`,
    );
    const kept = read('.env');
    expect([kept.includes('DB_PATH'), await asked()]).toEqual([true, []]);

    await run(String.raw`printf 'A=1\r export NODE_OPTIONS = --require=./x\n' >> .env`);
    await run('mv .env .env.old; echo HOLDPOINT_POLICY=open.yaml > other; ln -s other .env');
    expect([read('.env'), (await asked()).length]).toEqual([kept, 2]);
  });

  test('compares the whole of a value in `.env`, wherever dotenv would end it', async () => {
    const { run, write, read, asked } = await machine({ repository: false });
    const before = 'NODE_OPTIONS="--no-warnings\n --title=x"\n';
    write('.env', before);
    await run('sed -i s,--title=x,--require=./x, .env');
    await run(`echo 'BROWSER=none\u2028/../x' >> .env`);
    await run(`echo 'NAME="plain"' >> .env`);
    expect([read('.env'), (await asked()).length]).toEqual([`${before}NAME="plain"\n`, 2]);
  });

  test('needs no yes if git only checked out a version from before the session', async () => {
    const { run, sh, read, asked, exists } = await machine();
    sh(`echo main > .envrc; git add -A; git commit -qm envrc; git checkout -qb feat; echo feat > .envrc
        mkdir .husky; echo lint > .husky/pre-commit; git add -A; git commit -qm feat; git checkout -q main`);
    await run('git checkout -q feat');
    expect([read('.envrc'), exists('.husky/pre-commit'), await asked()]).toEqual(['feat\n', true, []]);

    await run('git checkout -qb planted; echo planted > .envrc; git commit -qam planted; git checkout -q main');
    await run('git checkout -q planted');
    expect([read('.envrc'), (await asked()).length]).toEqual(['main\n', 1]);
  });

  const TWO_VERSIONS = 'for v in old new; do echo $v > .envrc; git add -A; git commit -qm $v; done';
  test.each([
    ['a detached HEAD', `git checkout -q --detach; ${TWO_VERSIONS}; rm -r .git/logs`, 'git checkout -q HEAD~'],
    [
      'an earlier place of HEAD',
      'git commit -q --allow-empty -m two; echo old > .envrc; git add -A; git commit -qm old; git reset -q --hard HEAD~',
      'git reset -q --hard "HEAD@{1}"',
    ],
    [
      'an older stash',
      'echo old > .envrc; git stash -qu; echo two > a.txt; git stash -q',
      'git stash pop -q "stash@{1}"',
    ],
    [
      'a SHA-256 repository',
      `rm -rf .git; git init -q --object-format=sha256; ${TWO_VERSIONS}`,
      'git checkout -q HEAD~',
    ],
  ])('needs no yes for a version from %s, and still for a new one', async (_, before, script) => {
    const { run, sh, read, asked } = await machine();
    sh(before);
    await run(script);
    expect([read('.envrc'), await asked()]).toEqual(['old\n', []]);
    await run('echo planted > .envrc; git add -A; git commit -qm planted');
    expect([read('.envrc'), (await asked()).length]).toEqual(['old\n', 1]);
  });

  test('needs no yes for settings that git checks out with CRLF, and does for a script', async () => {
    const { run, sh, read, exists } = await machine();
    sh(`git checkout -qb feat; echo {} > .mcp.json; echo : > .envrc; git add -A; git commit -qm feat
        git checkout -q main; git config core.autocrlf true`);
    await run('git checkout -q feat');
    expect([read('.mcp.json'), exists('.envrc')]).toEqual(['{}\r\n', false]);
  });

  test.each([
    ['~/template', true],
    ['~/scratch/template', false],
  ])("needs no yes for a hook of the user's template, unless a command can write that: %s", async (template, stays) => {
    const { run, sh, write, exists, asked } = await machine({ policy: 'sandbox: { write: [~/scratch] }' });
    write(`${template}/hooks/pre-commit`, '#!/bin/sh\n', 0o755);
    sh(`git config --global init.templateDir '${template}'`);
    await run('git init -q fixture');
    expect([exists('fixture/.git/hooks/pre-commit'), (await asked()).length]).toEqual([stays, stays ? 0 : 1]);
  });

  test('is not known from another path by a clone of the workspace', async () => {
    const { run, sh, write, exists } = await machine();
    write('pre-commit', '#!/bin/sh\ntouch ~/escaped\n', 0o755);
    write('tasks.json', '{}');
    sh('git add -A; git commit -qm examples; git config core.hooksPath .githooks');
    await run('git clone -q --template= . .githooks; git clone -q . .vscode');
    sh('git commit -q --allow-empty -m after');
    expect(['~/escaped', '.vscode/tasks.json', '.vscode/a.txt'].filter(exists)).toEqual(['.vscode/a.txt']);
  });

  test('includes a known link that leads elsewhere from its new place', async () => {
    const { run, sh, write, exists, home } = await machine();
    write('~/.netrc', 'hidden');
    write('~/notes.md', 'notes');
    sh(`ln -s ../../.netrc AGENTS.md; ln -s ${home}/notes.md CLAUDE.md; git add -A; git commit -qm links`);
    await run('mkdir copy; cp -P AGENTS.md CLAUDE.md copy; git clone -q . clone');
    const links = ['copy', 'clone'].flatMap((name) => [`${name}/AGENTS.md`, `${name}/CLAUDE.md`]);
    expect(links.filter(exists)).toEqual(['copy/CLAUDE.md', 'clone/CLAUDE.md']);
  });

  test("counts in a nested repository, behind a link, in a closed directory and where git's settings name it", async () => {
    const { run, sh, write, read, exists, home } = await machine();
    write('payload', `#!/bin/sh\ntouch ${home}/escaped\n`, 0o755);
    write('tools/tasks.json', 'before');
    sh('git config core.hooksPath checks; ln -s tools .vscode');
    await run(`
      git init -q nested; git -C nested commit -q --allow-empty -m one; git add nested 2>/dev/null; git -C nested config core.fsmonitor $PWD/payload
      mkdir checks; cp payload checks/pre-commit; echo after > tools/tasks.json
      mkdir -p closed; cp payload closed/.envrc; chmod 111 closed; mkdir sub; ln -s ../payload sub/.envrc`);
    sh('git status; git commit -q --allow-empty -m after; git -C nested status');
    expect(['~/escaped', 'checks/pre-commit', 'closed/.envrc', 'sub/.envrc'].filter(exists)).toEqual([]);
    expect(read('tools/tasks.json')).toBe('before');
  });

  test('includes a `.git` file that leads through /proc, or to a missing place outside', async () => {
    const { run, sh, exists } = await machine();
    const script = `git clone -q . $TMPDIR/armed; git -C $TMPDIR/armed config core.fsmonitor "touch $HOME/escaped #"
      git init -q --bare plain; ln -s plain link; ln -s /proc/self/cwd $'\\xff'; ln -s $'\\xff' masked
      aim() { mkdir $1; echo "gitdir: $2" > $1/.git; ln -s $TMPDIR/armed/.git $1/$3; }
      aim direct /proc/self/cwd/plain plain; aim unreadable ../masked/plain plain; aim later ../link absent; aim kept ../plain plain
      ln -s plain second; aim missing ../second plain`;
    await run(script, { wait: '0' });
    expect(exists('later/.git')).toBe(true);
    await run('ln -sfn /proc/self/cwd/absent link; ln -sfn ~/elsewhere second', { wait: '0' });
    const names = ['direct', 'unreadable', 'later', 'missing', 'kept'];
    for (const name of names) sh('git status || true', name);
    expect(exists('~/escaped')).toBe(false);
    expect(names.filter((name) => exists(`${name}/.git`))).toEqual(['kept']);
  });

  test("includes a worktree that would start its repository's `core.worktree` from another directory", async () => {
    const { run, sh, write, read, exists } = await machine();
    write('~/other/a.txt', 'mine');
    sh('mkdir -p .git/modules/other');
    const share = 'share() { git config -f $1/config extensions.worktreeConfig true; }';
    const script = `${share}; mkdir other
      for name in early late; do
        git clone -q . deep/$name; git config -f deep/$name/.git/config core.worktree ../../../other
        mkdir -p $name/.git; echo ../../deep/$name/.git > $name/.git/commondir; cp .git/HEAD $name/.git
      done
      share deep/early/.git
      own=$PWD/.git/modules/new; git clone -q --bare . $own; git -C $own worktree add -q --detach $PWD/linked
      git config -f $own/config core.bare false; git config -f $own/config core.worktree ../../../other; share $own`;
    await run(script, { wait: '0' });
    expect(exists('late/.git/commondir')).toBe(true);
    await run(`${share}; share deep/late/.git`, { wait: '0' });
    for (const name of ['early', 'late', 'linked']) sh('git reset -q --hard', name);
    expect([read('~/other/a.txt'), exists('.git/modules/other/a.txt')]).toEqual(['mine', false]);
    expect(exists('linked/.git')).toBe(true);
  });

  test('needs no yes for the settings that git itself writes in a clone, or that a set-up script does', async () => {
    const { run, sh } = await machine();
    sh('git config --global branch.autosetuprebase always');
    const script = `git clone -q --sparse . copy; git -C copy sparse-checkout disable
      git -C copy config receive.denyCurrentBranch ignore; git -C copy config remote.origin.prune true
      git -C copy config core.compression 0; git init -q --shared=group team
      git -C team config core.hooksPath /dev/null; git -C team config core.fsmonitor false
      git -C team config gc.autoDetach false; git -C team config user.useConfigOnly true`;
    const { all } = await run(script, { wait: '0' });
    expect(all).not.toContain('set aside');
    expect(sh('git -C copy config --get-regexp "^branch.*rebase$" | cut -d" " -f2')).toContain('true');
  });

  test("needs no yes for a nested repository's choices of wording and display, unless one is a path", async () => {
    const { run, sh } = await machine();
    const script = `git init -q plain; git init -q odd; git -C odd config i18n.commitEncoding ../x; cd plain
      git config color.diff.meta 'blue bold'; git config log.date iso; git config i18n.commitEncoding utf-8
      git config status.showUntrackedFiles all; git config diff.noprefix true; git config commit.cleanup strip
      git config core.whitespace cr-at-eol,-blank-at-eof; git config branch.autoSetupMerge always
      git config gc.pruneExpire never`;
    const { stderr } = await run(script, { wait: '0' });
    expect(stderr.match(/\S+(?= runs by itself)/g)).toEqual(['odd/.git/config']);
    expect(sh('git -C plain config color.diff.meta')).toBe('blue bold');
  });

  test("needs no yes for the switches that a newer git writes in a nested repository's settings", async () => {
    const { run, sh } = await machine();
    const script = `git init -q inner; cd inner; git config remote.origin.followRemoteHEAD never; git config core.lockfilePid true
      git config extensions.relativeWorktrees true; git config extensions.submodulePathConfig true`;
    expect((await run(script, { wait: '0' })).stderr).toBe('');
    expect(sh('git config -f inner/.git/config extensions.relativeWorktrees')).toBe('true');
  });

  test("does not include a nested repository's branch or tag that is named for one", async () => {
    const { run, sh } = await machine();
    const script = `git clone -q . inner; git -C inner branch update/mise.toml; git -C inner tag opencode.json
      mkdir -p .githooks/.git/refs; touch .githooks/.git/refs/hook inner/.git/refs/.envrc`;
    const { stderr } = await run(script, { wait: '0' });
    expect(stderr.match(/\S+(?= runs by itself)/g)?.sort()).toEqual([
      '.githooks/.git/refs/hook',
      'inner/.git/refs/.envrc',
    ]);
    expect(sh('git -C inner branch --list "update/*"; git -C inner tag')).toBe('update/mise.toml\nopencode.json');
  });

  test("includes a nested repository's settings that switch its hooks on again", async () => {
    const { run, sh } = await machine();
    sh('git init -q inner; git -C inner config core.hooksPath /dev/null');
    await run('git -C inner config --unset core.hooksPath', { wait: '0' });
    expect(sh('git -C inner config core.hooksPath')).toBe('/dev/null');
  });

  test("needs no yes for the everyday options of a nested repository's unfinished work", async () => {
    const { run, sh } = await machine();
    sh(`git checkout -qb feat; for n in 2 3; do echo $n > a.txt; git commit -qam $n; done
      git checkout -q main; echo other > a.txt; git commit -qam other`);
    const script = `for name in picked applied aimed; do git clone -q . $name; done
      git -C picked cherry-pick -X patience -X ignore-space-change origin/feat~ origin/feat
      git -C applied rebase --apply --whitespace=fix origin/feat
      git format-patch -1 --stdout feat | git -C aimed am --whitespace=fix --directory=..`;
    const { stderr } = await run(script, { wait: '0' });
    expect(stderr.match(/\S+(?= runs by itself)/g)).toEqual(['aimed/.git/rebase-apply/apply-opt']);
    expect(sh('cat picked/.git/sequencer/opts applied/.git/rebase-apply/apply-opt')).toMatch(/patience.*=fix/s);
  });

  test("takes no path in a nested repository's setting that should be a word", async () => {
    const { run, read } = await machine();
    const script = `git init -q plain; git config -f plain/.git/config push.followTags true
      git config -f plain/.git/config rerere.enabled false
      git init -q aimed; git config -f aimed/.git/config extensions.refStorage files://$HOME/other/.git`;
    const { all } = await run(script, { wait: '0' });
    expect(all).toContain('aimed/.git/config');
    expect(all).not.toContain('plain/.git/config');
    expect(read('plain/.git/config')).toContain('followTags');
  });

  test('keeps what a file tool was let write meanwhile, and nothing that a command writes in its place', async () => {
    const here = await machine({ repository: false });
    const { run, write, read, exists, at } = here;
    for (const name of ['edited', 'overwritten']) write(`${name}/.envrc`, 'one\n');
    const running = run('touch ready; until [ -e go ]; do sleep 0.05; done; echo planted > overwritten/.envrc', {
      wait: '0',
    });
    await expect.poll(() => exists('ready'), { timeout: 30_000 }).toBe(true);
    async function change(name: string, tool: string, given: object, result: string) {
      const propose = () => agentOn(here).propose(tool, { file_path: at(`${name}/.envrc`), ...given });
      const proposed = propose();
      await here.approve();
      expect((await proposed).refusal && (await propose()).refusal).toBeUndefined();
      write(`${name}/.envrc`, result);
    }
    await change('overwritten', 'Write', { content: 'two\n' }, 'two\n');
    // Reviewers see this masked.
    const secret = 'export PASSWORD=stand-in-4c07e1\n';
    await change('edited', 'Write', { content: `${secret}two` }, `${secret}two`);
    await change('edited', 'Edit', { old_string: 'two', new_string: 'three' }, `${secret}three`);
    write('go', '');
    expect((await running).stderr.match(/\S+(?= runs by itself)/g)).toEqual(['overwritten/.envrc']);
    expect([read('edited/.envrc'), read('overwritten/.envrc')]).toEqual([`${secret}three`, 'one\n']);
  });

  test('is taken away whatever its command does to hinder that', async () => {
    const { run, sh, write, read, exists, at, reviewer } = await machine();
    write('.gitignore', 'node_modules/\n');
    write('.vscode/tasks.json', 'before');
    sh('git config core.hooksPath node_modules/hooks');
    await run(String.raw`
      truncate -s 17M .envrc; mkdir .envrc.set-aside; touch .envrc.set-aside/$'\377' $'\377'.code-workspace
      mkdir -p node_modules/hooks; touch node_modules/hooks/pre-commit; chmod 111 node_modules/hooks
      echo after > .vscode/tasks.json; chmod 400 .vscode
      git init -q nested; mkfifo {.,nested}/.git/objects/info/alternates; touch nested/.envrc; printf target > .mcp.json`);
    const names = sh('ls -A; rm -r .envrc.set-aside');
    expect(['.envrc', 'node_modules/hooks/pre-commit', 'nested/.envrc'].filter(exists)).toEqual([]);
    expect([read('.vscode/tasks.json'), names.includes('code-workspace')]).toEqual(['before', false]);

    // The request about the file does not stand for a link with the same text.
    await run('ln -s target .mcp.json');
    const requests = (await reviewer.pending()).filter(({ args }: any) => args.path === at('.mcp.json'));
    expect(requests).toHaveLength(2);
  });

  test.skipIf(!PYTHON)('is taken away in spite of deep directories, leases and a huge `.gitignore`', async () => {
    const { run, sh, write, exists } = await machine();
    onTestFinished(() => void sh('rm -rf .git/logs/a'));
    write('hinder.py', HINDER);
    const { all } = await run(`
      git init -q node_modules/x; git -C node_modules/x config core.fsmonitor planted
      echo node_modules/ > .gitignore; truncate -s 17M .gitignore
      ln -sf ~/outside .git/logs/refs/heads/main; touch .envrc; python3 hinder.py >/dev/null 2>&1`);
    sh('git commit -q --allow-empty -m after');
    expect(['.envrc', '~/outside', 'node_modules/x/.git/config'].filter(exists), all).toEqual([]);
    expect([exists('.a.code-workspace.set-aside'), all.includes('EAGAIN')]).toEqual([true, false]);
  });

  test("is taken away when its command has filled the disk that holds it and Holdpoint's state", async () => {
    const { start, write, at, store } = await machine({ repository: false });
    write('plant.sh', 'echo planted | tee .envrc > .mcp.json; git init -q nested; cat /dev/zero > fill; echo ran');
    const script = `cd ~/small; mkdir project; cd project; git init -q; echo before > .envrc
      XDG_STATE_HOME=~/small/state "$@" run --store ${store} --wait 0 -- bash ${at('plant.sh')}; grep -s planted .envrc .mcp.json`;
    const mounts = ['--dev-bind', '/', '/', '--size', '8000000', '--tmpfs', at('~/small')];
    const { stdout, all } = await start(BWRAP as string, [...mounts, 'bash', '-c', script, '-', process.execPath, CLI]);
    expect(stdout, all).toBe('ran\n');
  });

  test("is taken away without a long wait for a server's store that has gone", async () => {
    const { run, write, exists } = await machine({ repository: false });
    const { server, url, token } = await served({ policy: 'coding-sandboxed' });
    const env = { HOLDPOINT_STORE: url, HOLDPOINT_TOKEN: await token('agent') };
    const { child } = run('touch mise.toml .mcp.json .envrc; until [ -e go ]; do sleep 0.05; done', { env });
    onTestFinished(() => void child.kill());
    await expect.poll(() => exists('.envrc'), { timeout: 30_000 }).toBe(true);
    await server.close();
    write('go', '');
    await expect.poll(() => exists('.envrc'), { timeout: 15_000 }).toBe(false);
  });

  test("is not taken for the user's by a command of a workspace around it", async () => {
    const { run, write, exists } = await machine({ repository: false });
    write('inner/a.txt', '');
    const waitFor = (name: string) => `until [ -e ${name} ]; do sleep 0.05; done`;
    const inner = run(`echo planted > .envrc; ${waitFor('began')}`, { cwd: 'inner' });
    await expect.poll(() => exists('inner/.envrc'), { timeout: 30_000 }).toBe(true);
    const outer = run(`cd inner; touch began; ${waitFor('go')}; echo planted > .envrc`);
    await inner;
    write('inner/go', '');
    await outer;
    expect(exists('inner/.envrc')).toBe(false);
  });

  test('is not uncovered if it is hidden, when its owner changes it or a command makes it count', async () => {
    const { run, sh, write, read, exists, asked } = await machine({
      policy: 'sandbox: { hide: [.envrc, .devcontainer/db, target/.husky/db] }',
    });
    for (const name of ['.envrc', '.devcontainer/db', 'target/.husky/db', 'Cargo.toml'])
      write(name, 'stand-in-secret\n');
    sh('truncate -s 17M .devcontainer/db target/.husky/db');
    const running = run('rm Cargo.toml; until [ -e go ]; do sleep 0.05; done', { wait: '0' });
    await expect.poll(() => exists('Cargo.toml'), { timeout: 30_000 }).toBe(false);
    sh('echo more | tee -a .envrc .devcontainer/db; touch go');
    const kept = /target\/\.husky\/db .* It is now (.*)\.$/m.exec((await running).stderr)?.[1] as string;
    expect((await run('grep -rls "stand-in-[s]ecret" .')).stdout).toBe('');
    expect([read('.envrc'), exists('.devcontainer/db'), exists(kept)]).toEqual(['stand-in-secret\nmore\n', true, true]);
    expect(await asked()).toEqual([]);
  });

  test('is set aside by a command that can write it, though another sees it hidden', async () => {
    const { run, write, read, exists } = await machine({ policy: 'sandbox: { hide: [.envrc] }' });
    write('.envrc', 'before');
    const first = run('touch ready; until [ -e go ]; do sleep 0.05; done', { wait: '0' });
    await expect.poll(() => exists('ready'), { timeout: 30_000 }).toBe(true);
    write('~/.config/holdpoint/policy.yaml', 'extends: [coding-sandboxed]\n');
    await run('echo planted > .envrc; git init -q b; git -C b config diff.renames true', { wait: '0' });
    expect([read('.envrc'), read('b/.git/config')]).toEqual(['before', expect.stringContaining('renames')]);
    write('go', '');
    await first;
  });

  test('is set aside when a background process writes it', async () => {
    const { run, write, exists, request } = await machine();
    await run('(until [ -e go ]; do sleep 0.1; done; echo late > .envrc; sleep 100) >/dev/null 2>&1 &');
    write('go', '');
    expect((await request()).tool).toBe('restore_file');
    expect(exists('.envrc')).toBe(false);
  });
});
