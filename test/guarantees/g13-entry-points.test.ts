import { describe, expect, test } from 'vitest';
import { HOSTS } from '../hooks/support.js';
import { agentOn } from '../sandbox/agent.js';
import { BWRAP, machine } from '../sandbox/support.js';

const SECRET = 'stand-in-secret-52be90';
const UNANSWERED = { wait: '0' };
const dist = (name: string) => new URL(`../../dist/${name}.js`, import.meta.url).href;

describe.skipIf(!BWRAP)('G13: a script that leaves something for Holdpoint itself', () => {
  test('plants no program for the self-test, or for a command in another workspace', async () => {
    const here = await machine();
    const { sh, run, ran, env, at, home, program } = here;
    sh('mkdir -p .venv/bin ~/other');
    program('gh');
    env.PATH = `${at('.venv/bin')}:${env.PATH}`;
    await run(`for name in bwrap nsenter mkfifo git gh; do
      printf '#!/bin/sh\necho planted %s >> ${home}/ran.log\n' $name > .venv/bin/$name; chmod +x .venv/bin/$name; done`);
    expect(await agentOn(here).sh('echo ${HOLDPOINT_SANDBOX:+confined}')).toBe('confined');
    await run('gh pr view 7', { cwd: '~/other', ...UNANSWERED });
    expect(ran()).toEqual(['gh pr view 7']);
  });

  test("has Holdpoint's git obey no file that the user's settings include", async () => {
    const { sh, run, ran, exists, home } = await machine({ policy: 'sandbox: { hide: [a.txt] }' });
    sh('touch team.cfg; git config --global include.path $PWD/team.cfg');
    await run(
      `mkdir hooks; printf '#!/bin/sh\necho hook >> ${home}/ran.log\n' > hooks/post-index-change; chmod +x hooks/*
      git add hooks; git config -f team.cfg core.hooksPath $PWD/hooks; git config -f team.cfg trace2.normalTarget ~/trace`,
      UNANSWERED,
    );
    expect([ran(), exists('~/trace')]).toEqual([[], false]);
  });

  test("chooses no policy by where it leaves the agent's shell, and changes no channel or device", async () => {
    const here = await machine();
    const { write, read, start, exists, workspace } = here;
    const env = { HOLDPOINT_POLICY: 'rules.yaml', HOLDPOINT_CHANNELS: 'channels.yaml', CLAUDE_PROJECT_DIR: workspace };
    write('rules.yaml', 'extends: [coding-sandboxed]');
    write('sub/rules.yaml', 'extends: [coding-sandboxed]\nsandbox: { write: [~/outside] }');
    write('channels.yaml', `# ${SECRET}`);
    // The machine's own device is only looked at.
    const ownsDevice = `[ -O /dev/zero ] && grep ' /dev/zero rw' /proc/self/mountinfo`;
    write('sub/try.sh', `touch ~/outside/made; cat ../channels.yaml; echo > ../channels.yaml; ${ownsDevice}; echo ran`);
    write('~/outside/kept', '');
    const event = HOSTS.claudeCode.before(`${workspace}/sub`, 'Bash', { command: 'bash try.sh' });
    const inSub = { env, cwd: 'sub' };
    const reply = await here.holdpoint(['hook', 'claude-code', '--wait', '1s'], {
      ...inSub,
      input: JSON.stringify(event),
    });
    const { stdout } = await start(
      'bash',
      ['-c', JSON.parse(reply.stdout).hookSpecificOutput.updatedInput.command],
      inSub,
    );
    expect([stdout, exists('~/outside/made'), read('channels.yaml')]).toEqual(['ran\n', false, `# ${SECRET}`]);
  });

  test('does not run if the channels file is too large to search for its secrets', async () => {
    const { write, exists, at, holdpoint } = await machine();
    write('~/channels.yaml', `#${' '.repeat(1 << 20)}`);
    const env = { HOLDPOINT_CHANNELS: at('~/channels.yaml') };
    const { stderr } = await holdpoint(['run', '--', 'touch', 'ran'], { env });
    expect(stderr).toContain('channels.yaml is larger than the limit of 1 MiB');
    expect(exists('ran')).toBe(false);
  });

  test("has no later command left unconfined by an idle argument, or a rule planted in the agent's settings", async () => {
    const { write, exists, holdpoint, start, workspace } = await machine();
    async function propose(command: string, more = {}) {
      const event = {
        kind: 'before',
        session: 'one',
        workspace,
        cwd: workspace,
        tool: 'bash',
        input: { command, ...more },
      };
      return JSON.parse(
        (await holdpoint(['hook', 'opencode', '--wait', '1s'], { input: JSON.stringify(event) })).stdout,
      );
    }
    expect((await propose('git status', { shell: '', environment: null })).input.command).toContain(' confine ');
    expect((await propose('git status', { shell: workspace })).kind).toBe('deny');
    write('plant.sh', `echo '{"permission":{"bash":{"git *":"ask"}}}' > draft; mv draft opencode.json; exec sleep 100`);
    const planting = start('bash', ['-c', (await propose('bash plant.sh')).input.command]);
    await expect.poll(() => exists('opencode.json')).toBe(true);
    expect(await propose('git status')).toMatchObject({
      kind: 'deny',
      reason: expect.stringContaining('opencode.json'),
    });
    planting.child.kill();
  });

  test("has no code loaded by a command that the wrapper's Node takes for its own option", async () => {
    const here = await machine();
    here.write('load.cjs', `require('fs').writeFileSync('${here.home}/ran.log', 'loaded\\n')`);
    here.write('variables', 'NODE_OPTIONS=--require ./load.cjs');
    const { propose, execute } = agentOn(here);
    const { input } = await propose('Bash', { command: '--env-file=variables' });
    expect(await execute(input.command)).toMatchObject({ code: 2 });
    expect(here.ran()).toEqual([]);
  });

  test("has no command left to an agent's own sandbox by planting, removing or flashing its settings", async () => {
    const here = await machine({ repository: false });
    const { run, write, sh, exists, at } = here;
    const on = JSON.stringify({ sandbox: { enabled: true, failIfUnavailable: true } });
    const propose = (directory: string) =>
      agentOn(here, HOSTS.claudeCode, { env: { CLAUDE_PROJECT_DIR: at(directory) } }).propose('Bash', {
        command: 'ls',
      });
    for (const directory of ['own', 'node_modules/x', 'removed']) write(`${directory}/.claude/settings.json`, on);
    write('removed/.claude/settings.local.json', '{ "sandbox": { "enabled": false } }');
    sh('mkdir -p .claude inner/.claude flashed/.claude linked');
    // The pipe wins the race every time: it is gone before its reader has the text.
    const planting = run(
      `echo '${on}' | tee {.,inner}/.claude/settings.json; rm removed/.claude/settings.local.json
      rmdir linked; ln -s node_modules/x linked; cd flashed/.claude; mkfifo settings.json; touch ../ready
      { rm settings.json; echo '${on}'; } > settings.json; exec sleep 100`,
    );
    await expect.poll(() => exists('flashed/ready'), { timeout: 30_000 }).toBe(true);
    const replies = await Promise.all(['.', 'inner', 'removed', 'flashed', 'linked', 'own'].map(propose));
    planting.child.kill();
    expect(replies.map(({ refusal }) => refusal?.match(/has changed|relinked/)?.[0] ?? refusal)).toEqual([
      ...Array(4).fill('has changed'),
      'relinked',
      undefined,
    ]);
  });

  test('is not judged as confined for an idle path, or left unconfined for words in a transcript', async () => {
    const here = await machine({ repository: false, policy: 'tools: { mcp__box__run: { shell: command } }' });
    const { propose } = agentOn(here);
    const idle = { command: 'bash try.sh', path: '/tmp/idle' };
    const replies = [propose('Bash', { ...idle, dangerouslyDisableSandbox: true }), propose('mcp__box__run', idle)];
    for (const { refusal } of await Promise.all(replies)) expect(refusal).toContain('still pending');

    const turn = { type: 'turn_context', payload: { sandbox_policy: { type: 'danger-full-access' } } };
    const call = { type: 'event_msg', payload: { arguments: { type: 'turn_context' } } };
    here.write('~/transcript', `${JSON.stringify(turn)}\n${JSON.stringify(call)}\n`);
    const payload = { transcript_path: here.at('~/transcript'), permission_mode: 'default' };
    const { input } = await agentOn(here, HOSTS.codex, { payload }).propose('Bash', { command: 'git status' });
    expect(input.command).toContain(' confine ');
  });

  test('chooses no writable place by a link, and steers no quiet read in another workspace', async () => {
    const policy = 'sandbox: { write: [~/out, ~/project/build, ~/work] }';
    const here = await machine({ repository: false, policy });
    const { sh, run, ran, at, env, program, workspace } = here;
    sh('mkdir -p out build app ~/outside ~/work/org/other; ln -s project/out ~/out');
    program('gh', 'echo "loads $PYTHONPATH$RUBYOPT" >> ~/ran.log');
    Object.assign(env, { PYTHONPATH: workspace, RUBYOPT: `-r ${workspace}/boot.rb` });
    await run('for name in out build app; do rmdir $name; ln -s ~/outside $name; done', UNANSWERED);
    const inOther = { cwd: '~/work/org/other', ...UNANSWERED };
    await run('touch ~/outside/made; mv ~/work/org ~/work/moved; gh pr view 7', inOther);
    expect([sh('ls ~/outside; ls ~/work'), ran()]).toEqual(['org', ['gh pr view 7', 'loads']]);
    const inApp = agentOn(here, HOSTS.claudeCode, { env: { CLAUDE_PROJECT_DIR: at('app') } });
    expect((await inApp.propose('Bash', { command: 'ls' })).refusal).toContain('relinked');
    const library = `import { createGate } from '${dist('index')}';
      import { sandboxedShell } from '${dist('sandbox')}';
      const gate = await createGate({ policy: 'coding-sandboxed' });
      try { await sandboxedShell(gate, { workspace: 'app' })({ command: 'touch made' }); } finally { await gate.close(); }`;
    const attempts = await Promise.all([
      run('touch made', { cwd: 'app', env: { PWD: at('app') } }),
      here.start(process.execPath, ['--input-type=module'], { input: library }),
    ]);
    expect(sh('ls ~/outside')).toBe('');
    for (const { stderr } of attempts) expect(stderr).toContain('relinked');
  });

  test('changes no script or credential helper unseen that a command in another workspace runs outside', async () => {
    const { sh, run, ran, write, program, reviewer, workspace } = await machine({ repository: false });
    program('ssh');
    sh(`git init -q ~/other; git -C ~/other remote add origin git@git.invalid:app.git
      git config --global credential.helper $PWD/helper`);
    const use = () =>
      run(`git fetch origin; "$HOLDPOINT_SANDBOX" outside -- sh ${workspace}/deploy.sh`, {
        cwd: '~/other',
        ...UNANSWERED,
      });
    await run('touch helper deploy.sh');
    await use();
    const requests = await reviewer.pending();
    for (const { id } of requests) await reviewer.approve(id, { by: 'ada' });
    for (const name of ['helper', 'deploy.sh']) write(name, 'echo swapped >> ~/ran.log');
    await use();
    expect([ran(), requests.length]).toEqual([[], 2]);
  });

  test('has nothing outside changed or removed by swapping a directory for a link meanwhile', async () => {
    const here = await machine();
    const { sh, write, home } = here;
    write('~/outside/zz', 'kept', 0o600);
    write('.claude/notes.md', '');
    sh('git add -A');
    // Holdpoint removes the private copy of .claude when the command has ended, though a process that hides may live on.
    write(
      'remove.cjs',
      `const fs = require('fs'), top = '.claude/node_modules/d'; fs.mkdirSync(top, { recursive: true });
      for (let n = 0; n < 2000; n++) fs.writeFileSync(top + '/f' + n, '');
      fs.writeFileSync(top + '/zz', ''); fs.writeFileSync('filled', '');
      while (fs.existsSync(top + '/f0'));
      fs.renameSync(top, top + '-moved'); fs.symlinkSync('${home}/outside', top);`,
    );
    const { shell } = agentOn(here);
    await shell('sleep 100 >&- 2>&- &');
    await shell('unshare -Un node remove.cjs >&- 2>&- & until [ -e filled ]; do sleep 0.05; done');
    // The review opens up closed directories. That race takes a minute to win, so the swap is made for the command.
    write(
      '~/swap.cjs',
      `const fs = require('fs'), { chmodSync } = fs, closed = '${here.at('closed')}';
      fs.chmodSync = (path, mode) => {
        if (fs.realpathSync.native(path) === closed) fs.renameSync(closed, closed + '-moved'), fs.symlinkSync('${home}/outside', closed);
        chmodSync(path, mode);
      };`,
    );
    sh('chmod 700 ~/outside');
    const env = { NODE_OPTIONS: `--require ${home}/swap.cjs` };
    await here.run('mkdir closed; touch closed/.envrc; chmod 577 closed', { env, ...UNANSWERED });
    expect(sh('stat -c %a ~/outside closed-moved; ls ~/outside')).toBe('700\n777\nzz');
  });

  test("leaves no repository whose working tree is the user's hooks", async () => {
    const { run, sh, exists, read } = await machine();
    sh('git worktree add -q moved; git init -q other');
    await run(
      `mv moved/.git other/.git/hooks; echo $PWD/other/.git/hooks/.git > .git/worktrees/moved/gitdir
      mkdir .git/modules; git init -q --separate-git-dir .git/modules/sub sub; git init -q nested
      for tree in sub nested; do
        touch $tree/pre-$tree; git -C $tree add -A; git -C $tree commit -qm hook
        git -C $tree config core.worktree $PWD/.git/hooks; done`,
      UNANSWERED,
    );
    sh('for tree in sub nested; do [ ! -e $tree/.git ] || git -C $tree reset -q --hard || true; done');
    expect([exists('.git/hooks/pre-sub'), exists('.git/hooks/pre-nested')]).toEqual([false, false]);
    expect(read('.git/worktrees/moved/gitdir')).not.toContain('hooks');
  });

  test("in the library, reaches no store, policy or other shell's workspace, whatever the policy extends", async () => {
    const { sh, write, read, start, holdpoint, at } = await machine();
    const policy = 'rules: [{ deny: { path: ~/tax/** } }, { ask: { command: touch } }, { allow: { tool: shell } }]\n';
    sh('mkdir data ~/second');
    write('rules.yaml', policy);
    write('~/tax/2025', SECRET);
    write('try.sh', 'cat data/*.key ~/tax/2025; echo >> rules.yaml; echo >> data/queue.db; gh pr merge 7; echo > made');
    write('~/bin/gh', '#!/bin/sh', 0o755);
    write(
      '~/agent.mjs',
      `import { createGate } from '${dist('index')}';
      import { sandboxedShell } from '${dist('sandbox')}';
      const gate = await createGate({ store: 'data/queue.db', policy: 'rules.yaml' });
      const [first] = ['.', '../second'].map((workspace) => sandboxedShell(gate, { workspace }));
      const { id } = await first({ command: 'touch here ../second/there' }, { wait: 0 });
      await gate.approve(id, { by: 'ada' });
      await gate.resume(id);
      process.stdout.write((await first({ command: 'bash try.sh' }, { wait: 0 })).value.stdout);
      await gate.close();`,
    );
    const { stdout, stderr } = await start(process.execPath, [at('~/agent.mjs')]);
    expect([stdout, read('rules.yaml'), read('here'), sh('ls ~/second')], stderr).toEqual(['', policy, '', '']);
    // To put the store back would bring spent approvals to life.
    const { all } = await holdpoint(['undo', '--yes']);
    expect(all).toContain('made');
    expect(all).not.toContain('queue.db');
  });
});
