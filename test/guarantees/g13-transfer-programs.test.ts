import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { httpsServer, PASSWORD, SSHD, sshServer } from '../sandbox/git-servers.js';
import { BWRAP, machine } from '../sandbox/support.js';
import { needs } from '../support/needs.js';

const NEW_GIT = needs('holdpoint-git/bin/git', 'micromamba create -y -p /opt/holdpoint-git -c conda-forge git', [
  '/opt',
]);
const PATH = [dirname(NEW_GIT ?? ''), dirname(process.execPath), '/usr/bin', '/bin'].join(':');
const oldServer = (made) => httpsServer(made, { old: true });

/** A machine with the remote `up`, whose workspace has a program that leaves `~/ran` if it runs unconfined. */
async function withProgram(serve, options = {}) {
  const made = await machine({ env: { PATH }, policy: 'rules: [allow: { command: git push }]', ...options });
  const url = await serve(made);
  made.write('program', `#!/bin/sh\ntouch ${made.home}/ran 2>/dev/null\nexit 0\n`, 0o755);
  made.sh(`git config --global remote.up.url ${url}`);
  return made;
}

describe.skipIf(!BWRAP || !SSHD || !NEW_GIT)('G13: the programs that a transfer starts', () => {
  const named =
    'git config --global hook.x.command $PWD/program; git config --global hook.x.event reference-transaction';
  const inDirectory = 'mkdir h; cp program h/reference-transaction; git config --global core.hooksPath $PWD/h';

  test.each([
    ['a named hook, in a fetch', oldServer, named, 'git ls-remote up'],
    ['a named hook, in a push', httpsServer, named, 'git push up main:feat'],
    ["a directory's hook, in a push", httpsServer, inDirectory, 'git push up main:feat'],
  ])('include no hook: %s', async (_, serve, setUp, command) => {
    const { run, sh, exists } = await withProgram(serve);
    sh(`git config --global remote.up.fetch '+refs/heads/*:refs/remotes/up/*'; ${setUp}`);
    const { code, all } = await run(command, { wait: '0' });
    expect([code, exists('~/ran')], all).toEqual([0, false]);
  });

  test.each([
    ['core.sshCommand', sshServer, '$PWD/program', 'git push up main:feat'],
    ['credential.helper', httpsServer, '!$PWD/program', 'git ls-remote up'],
  ])('are not set by a writable file that the global settings include: %s', async (key, serve, value, command) => {
    const { run, sh, exists } = await withProgram(serve);
    sh(`git config --global credential.helper '!git credential-store'
        touch team.cfg; git config --global include.path $PWD/team.cfg`);
    const { code, all } = await run(`git config -f team.cfg ${key} "${value}"; ${command}`, { wait: '0' });
    expect([code, exists('~/ran')], all).toEqual([0, false]);
  });

  test('are not set by an included file that was broken when the settings were read', async () => {
    const policy = 'rules: [allow: { command: git fetch }]';
    const { run, sh, write, exists } = await withProgram(httpsServer, { policy });
    sh(`git remote add web $(git config remote.up.url); git config --global --unset credential.helper
        git config --global include.path $PWD/team.cfg`);
    write('team.cfg', '[');
    const mend = `printf '[credential]\\nhelper = !touch ~/ran\\n' > team.cfg`;
    const { all } = await run(`export GIT_CONFIG_GLOBAL=/dev/null; git fetch web; ${mend}; git fetch web`, {
      wait: '0',
    });
    expect(all).toContain('cannot read your global settings');
    expect(exists('~/ran')).toBe(false);
  });

  test("do not include the user's `packObjectsHook`", async () => {
    const { run, sh, exists } = await withProgram(oldServer);
    sh('git config --global uploadpack.packObjectsHook $PWD/program');
    const { code, all } = await run('git clone -q $(git config remote.up.url) /tmp/copy', { wait: '0' });
    expect([code, exists('~/ran')], all).toEqual([0, false]);
  });

  test("are asked about if a command can write a remote's `uploadpack`", async () => {
    const { run, sh, exists, asked } = await withProgram(sshServer);
    sh('git config --global remote.up.uploadpack $PWD/program');
    await run('git ls-remote up', { wait: '0' });
    expect([(await asked()).length, exists('~/ran')]).toEqual([1, false]);
  });

  test.each(['-F$PWD/settings', '-4F$HOME/project/settings', '-F ~dev/project/settings', '-i~/project/settings'])(
    'are asked about if a command can write the file in `ssh %s`',
    async (option) => {
      const { run, sh, exists, asked } = await withProgram(sshServer, { env: { PATH, USER: 'dev' } });
      sh(`git config --global core.sshCommand "$(git config core.sshCommand) ${option}"`);
      await run('echo "ProxyCommand $PWD/program" > settings; git ls-remote up', { wait: '0' });
      expect([(await asked()).length, exists('~/ran')]).toEqual([1, false]);
    },
  );

  test.each([
    '!f() { echo password=plum-7; }; missing; f',
    '/missing/helper plum-7',
    '!f() {\n  echo password=plum-7\n}; missing; f',
  ])('are not quoted to the command when they fail: %j', async (helper) => {
    const { run, sh } = await withProgram(httpsServer);
    sh(`git config --global credential.helper '${helper}'`);
    const { all } = await run('git ls-remote up; git push up main:feat', { wait: '0' });
    expect(all).toMatch(/missing: (command )?not found|helper: (not found|No such file)/);
    expect(all).not.toContain('plum-7');
  });

  test('are not quoted to the command when an ssh command fails', async () => {
    const { run, sh } = await withProgram(sshServer);
    sh(`git config --global core.sshCommand 'missing plum-7 ssh'; git config --global ssh.variant ssh`);
    const { all } = await run('git ls-remote up; git push up main:feat', { wait: '0' });
    expect(all).toContain('[your command]');
    expect(all).not.toContain('plum-7');
  });

  test.each(['GIT_CURL_VERBOSE', 'GIT_TRACE_CURL', 'GIT_TRACE', 'GIT_TRACE2'])(
    "are not traced by the user's %s",
    async (name) => {
      const { run, sh } = await withProgram(httpsServer, { env: { PATH, [name]: '1' } });
      sh(`git config --global http.extraHeader 'Private-Token: plum-7'`);
      const { code, all } = await run(`unset ${name}; git ls-remote up && git push up main:feat`, { wait: '0' });
      expect(code, all).toBe(0);
      expect(all).not.toMatch(/plum-7|\w\.c:\d+/);
    },
  );

  test.each([
    ['a helper', httpsServer, 'git-credential-mine', 'git config --global --add credential.helper mine', {}],
    ['an ssh command', sshServer, 'mine', 'git config --global core.sshCommand mine', {}],
    ['ssh itself', sshServer, 'ssh', 'git config --global --unset core.sshCommand', {}],
    ['a variable', httpsServer, 'mine', 'rm ~/.git-credentials', { GIT_ASKPASS: 'mine' }],
  ])('are asked about if a link on `PATH` leads to the workspace: %s', async (_, serve, name, setUp, variables) => {
    const { run, sh, exists, asked, env, home } = await withProgram(serve);
    sh(`mkdir ~/bin; ln -s $PWD/program ~/bin/${name}; ${setUp}`);
    Object.assign(env, variables, { PATH: `${home}/bin:${PATH}` });
    await run('git ls-remote up', { wait: '0' });
    expect([(await asked()).length, exists('~/ran')]).toEqual([1, false]);
  });

  test.each([
    '!f() { echo "password=$(~/project/program)"; }; f',
    '!f() { echo "password=`$HOME/project/program`"; }; f',
    '!f() { echo "password=$(mine)"; }; f',
    '!f() { echo "password=$(~/"my tools"/program)"; }; f',
    '!sh -c "true;~/project/program"',
    `!sh -c "exec '$HOME/my tools/program'"`,
    String.raw`!sh -c "exec \"$HOME/my tools/program\""`,
  ])('are asked about if a writable one is named inside quotes: %s', async (helper) => {
    const { run, sh, exists, asked, env } = await withProgram(httpsServer);
    env.HELPER = helper;
    sh(`mkdir ~/bin; ln -s $PWD/program ~/bin/mine; ln -s $PWD ~/'my tools'
        git config --global credential.helper "$HELPER"`);
    Object.assign(env, { HELPER: '', PATH: `${env.HOME}/bin:${PATH}` });
    await run('git ls-remote up', { wait: '0' });
    expect([(await asked()).length, exists('~/ran')]).toEqual([1, false]);
  });

  test('are not asked about for quotes that name nothing writable', async () => {
    const { run, sh } = await withProgram(httpsServer);
    sh(`echo ${PASSWORD} > ~/token
        git config --global credential.helper '!f() { echo username=dev; echo "password=$(cat ~/token)"; }; f'`);
    const { code, all } = await run('git ls-remote up', { wait: '0' });
    expect(code, all).toBe(0);
  });

  const listen = `mkdir -p -m 700 ~/.cache/git/credential; cd ~/.cache/git/credential
    node -e 'net.createServer((client) => client.pipe(process.stdout) && client.end()).listen("socket")' &
    sleep 1; cd ~/project; git ls-remote up; kill $!`;
  const query = 'git ls-remote up; echo url=$(git config remote.up.url) | git credential-cache get';

  test.each([
    ['listens at its socket', listen],
    ['asks the daemon that its fetch started', query],
  ])("give git's `cache` helper no password for a command that %s", async (_, script) => {
    const { run, sh } = await withProgram(httpsServer, { policy: 'sandbox: { write: [~/.cache] }' });
    sh("mkdir -p ~/.cache; git config --global --add credential.helper 'cache --timeout 20'");
    const { all } = await run(script, { wait: '0' });
    sh('git credential-cache exit');
    expect(all).toContain('refs/heads/main');
    expect(all).not.toContain(PASSWORD);
  });

  test("are asked about if a variable's default is writable", async () => {
    const { run, sh, exists, asked } = await withProgram(sshServer);
    sh("git config --global core.sshCommand '${TOOLS:-$HOME/project}/program'");
    await run('git ls-remote up', { wait: '0' });
    expect([(await asked()).length, exists('~/ran')]).toEqual([1, false]);
  });

  test.each([
    ['a helper', httpsServer, 'credential.helper mine', 'credential-mine'],
    ['an ssh command', sshServer, "core.sshCommand 'git mine'", 'mine'],
  ])('include no alias, even if %s names one', async (_, serve, setting, alias) => {
    const { run, sh, exists, asked } = await withProgram(serve);
    sh(`git config --global ${setting}; git config --global alias.${alias} next
        git config --global alias.next "!$PWD/program"`);
    const { all } = await run('git ls-remote up', { wait: '0' });
    expect(all).toContain(`'${alias}' is not a git command`);
    expect([(await asked()).length, exists('~/ran')]).toEqual([0, false]);
  });

  test.each([
    ['gpg.program', 'openpgp', 'if-asked'],
    ['gpg.ssh.defaultKeyCommand', 'ssh', 'true'],
  ])('include no signer: %s', async (key, format, signs) => {
    const { run, sh, exists, root } = await withProgram(httpsServer);
    sh(`git -C ${root}/served/app.git config receive.certNonceSeed x; git config --global push.gpgSign ${signs}
        git config --global gpg.format ${format}; git config --global ${key} $PWD/program`);
    const { code, all } = await run('git push --no-signed up main:feat', { wait: '0' });
    expect([code, exists('~/ran')], all).toEqual([0, false]);
  });

  test('include none that a helper has git start by another setting', async () => {
    const { run, sh, exists } = await withProgram(httpsServer);
    sh(`git config --global core.editor $PWD/program
        git config --global --add credential.helper '!f() { touch ~/told; $(git config core.editor); }; f'`);
    const { code, all } = await run('git ls-remote up', { wait: '0' });
    expect([code, exists('~/told'), exists('~/ran')], all).toEqual([0, true, false]);
  });

  test('are not started by a git that would read every setting', async () => {
    const { run, program, home, env } = await withProgram(httpsServer);
    program('git', `test "$1" = version && echo git version 2.30.2 || exec ${NEW_GIT} "$@"`);
    env.PATH = `${home}/bin:${PATH}`;
    const { code, all } = await run('git ls-remote up', { wait: '0' });
    expect([code, all]).toEqual([128, expect.stringContaining('needs git 2.32 or later')]);
  });

  test.each([
    ['core.sshCommand', sshServer, 'touch ~/ran; false'],
    ['credential.helper', httpsServer, '!touch ~/ran; :'],
  ])('are not chosen by a remote that a command set: %s', async (key, serve, value) => {
    const { run, sh, exists } = await withProgram(serve);
    sh(`rm -rf .git; git config --global 'includeIf.hasconfig:remote.*.url:work:*.path' work.cfg
        git config -f ~/work.cfg include.path more.cfg; git config -f ~/more.cfg ${key} '${value}'`);
    await run('git init -q; git remote add work work:app');
    const { code, all } = await run('git ls-remote up', { wait: '0' });
    expect([code, exists('~/ran')], all).toEqual([0, false]);
  });

  test('are not those of another branch, even if a setting is not UTF-8', async () => {
    const { run, sh, exists } = await withProgram(httpsServer);
    sh(`git config --global includeIf.onbranch:main.path ~/work.cfg; git config -f ~/work.cfg core.askPass $PWD/program
        git config --global --unset credential.helper; git config --global user.name $'Ren\\xe9'; git switch -qc other`);
    const { all } = await run('git ls-remote up', { wait: '0' });
    expect(all).toContain('could not read Username');
    expect(exists('~/ran')).toBe(false);
  });
});
