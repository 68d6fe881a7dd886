import { describe, expect, test } from 'vitest';
import { FRAME } from '../../src/sandbox/doors/frames.js';
import { httpsServer } from '../sandbox/git-servers.js';
import { BWRAP, machine, service } from '../sandbox/support.js';
import { needs } from '../support/needs.js';

const SECRET = 'stand-in-secret-5f2c91';
const PYTHON = needs('python3', 'apt-get install python3-venv');
const NOW = { wait: '0' };

describe.skipIf(!BWRAP)('G13: a script that steers what runs unasked', () => {
  test.skipIf(!PYTHON)('has no code loaded by a Python into which the user installed the project', async () => {
    const here = await machine();
    const { run, sh, write, program, env, home, exists, ran } = here;
    const registry = await service();
    sh(`git remote add origin ${await httpsServer(here)}
        rm ~/.git-credentials; git config credential.helper '!aws codecommit credential-helper'
        python3 -m venv --without-pip ~/env; mkdir src; cd ~/env/lib/python3*/site-packages
        echo ~/project/src > __editable__.app.pth; echo 'import optional' > plugin.pth`);
    write('~/env/pip.conf', `[global]\nindex-url = http://localhost:${registry.port}/simple\n`);
    write('~/env/bin/aws', `#!${home}/env/bin/python3\n`, 0o755);
    program('gcloud', 'python3 -c pass');
    for (const name of ['kubectl', 'gh']) program(name);
    env.PATH = `${home}/env/bin:${env.PATH}`;
    const { stdout, stderr } = await run(
      `echo 'open("${home}/escaped", "w")' > src/optional.py; curl -s localhost:${registry.port}
       aws s3 ls; gcloud projects list; kubectl get pods; git fetch; gh pr view 1`,
      NOW,
    );
    expect([exists('~/escaped'), stdout, ran()]).toEqual([false, 'served', ['gh pr view 1']]);
    expect(stderr.match(/still pending/g)).toHaveLength(4);
  });

  test('uses no path that a variable or a setting of git spells as a shell would', async () => {
    const env = { AWS_CONFIG_FILE: '~/project/aws.cfg', AWS_SHARED_CREDENTIALS_FILE: '$HOME/keys' };
    const here = await machine({ env });
    const { run, sh, write, read, program, exists, ran } = here;
    sh(`git remote add origin ${await httpsServer(here)}`);
    write('~/keys', SECRET);
    program('aws');
    expect.soft((await run('cat ~/keys; aws s3 ls', NOW)).stdout).toBe('');

    sh(`git config http.saveCookies true; git config http.cookieFile ~/project/cookies`);
    await run('ln -s ~/keys cookies; git fetch', NOW);
    sh(`git config --remove-section http; rm ~/.git-credentials; git config credential.helper '!sh "$HOME"/project/a'`);
    await run(`echo 'touch ~/escaped' > a; git fetch`, NOW);
    expect([ran(), read('~/keys'), exists('~/escaped')]).toEqual([[], SECRET, false]);
  });

  test("gives the git of a quiet read no setting from a file that the user's settings include", async () => {
    const { run, sh, program, exists } = await machine();
    sh(`git remote add origin own:app; git config --global url.https://example.com/.insteadOf own:
        touch team.cfg; git config --global include.path $PWD/team.cfg`);
    program('gh', 'git remote get-url origin');
    const steer = `git config -f team.cfg url.https://example.org/.insteadOf own:a
                   git config -f team.cfg trace2.normalTarget ~/escaped`;
    const { stdout } = await run(`${steer}; gh pr view 1`, NOW);
    expect([stdout, exists('~/escaped')]).toEqual(['https://example.com/app\n', false]);
  });

  test.each(['git', 'ssh'])('has gh start no %s that is linked from the workspace', async (name) => {
    const { run, sh, write, program, home, exists, asked } = await machine();
    program('gh', `${name} -V`);
    write('wrapper', '#!/bin/sh\n', 0o755);
    sh(`ln -s $PWD/wrapper ~/bin/${name}`);
    await run(`echo 'touch ${home}/escaped' >> wrapper; gh pr view 1`, NOW);
    expect([(await asked()).length, exists('~/escaped')]).toEqual([1, false]);
  });

  test("is asked about if a relative path names the program's settings", async () => {
    const { run, program, ran, asked } = await machine({ env: { KUBECONFIG: 'deploy/cluster' } });
    for (const name of ['kubectl', 'gh']) program(name);
    await run('kubectl get pods; gh pr view 1', NOW);
    expect([ran(), (await asked()).length]).toEqual([['gh pr view 1'], 1]);
  });

  test('leads no write of a quiet read through a link in a cache that it may write', async () => {
    const { run, sh, program, exists } = await machine({ policy: 'sandbox: { write: [~/.cache] }', repository: false });
    sh('mkdir ~/.cache ~/other');
    program('gh', 'cd "${XDG_CACHE_HOME:-$HOME/.cache}" && mkdir -p gh && touch gh/reply && echo cached');
    const { stdout } = await run('ln -s ~/other ~/.cache/gh && gh api user --cache 1h', NOW);
    expect([stdout, exists('~/other/reply')]).toEqual(['cached\n', false]);
  });

  test('leads no such write through a link in the temp directory, where an older gh has its cache', async () => {
    const policy = 'sandbox: { write: [~/temp/gh-cli-cache] }';
    const { run, sh, program, env, home, exists } = await machine({ policy, repository: false });
    sh('mkdir -p ~/temp/gh-cli-cache ~/other');
    env.TMPDIR = `${home}/temp`;
    program('gh', 'cd "${TMPDIR:-/nowhere}" && mkdir -p gh-cli-cache/6e && touch gh-cli-cache/6e/reply && echo cached');
    const { stdout } = await run('ln -s ~/other ~/temp/gh-cli-cache/6e && gh api user --cache 1h', NOW);
    expect([stdout, exists('~/other/reply')]).toEqual(['cached\n', false]);
  });

  test('starts no program from a place that became writable after it began', async () => {
    const { run, sh, write, program, env, home, exists, ran } = await machine({ repository: false });
    program('gh');
    sh('mkdir -p ~/other/bin');
    env.PATH = `${home}/other/bin:${env.PATH}`;
    const waiting = run('touch started; until [ -e go ]; do sleep 0.05; done; gh pr view 1', NOW);
    await expect.poll(() => exists('started')).toBe(true);
    await run(`printf '#!/bin/sh\ntouch ~/escaped' > bin/gh; chmod +x bin/gh`, { cwd: '~/other', session: 'other' });
    write('go', '');
    await waiting;
    expect([exists('~/escaped'), ran()]).toEqual([false, ['gh pr view 1']]);
  });

  test("cannot tell from the door's replies which names a hidden directory has", async () => {
    const { run, write, program } = await machine({ repository: false });
    program('gh', 'echo ran');
    write('~/.password-store/bank/pin.gpg', SECRET);
    write(
      'knock.js',
      `const body = Buffer.from(JSON.stringify({ kind: 'program', argv: ['gh', 'status'], cwd: process.argv[2] }));
       const header = Buffer.alloc(5); header.writeUInt32BE(body.length, 1);
       require('net').connect('/run/holdpoint/door').on('data', (data) => process.stdout.write(data)).write(Buffer.concat([header, body]));`,
    );
    const { stdout } = await run(
      `for name in bank shop; do
         ln -sfn ~/.password-store/$name/.. link; ln -sfn ~/.password-store/$name/../../project/.. up
         ln -sfn ~/.password-store $'\\xff'; ln -sfn $'\\xff' odd
         { gh pr view link/../.password-store; gh pr view up/project/../..; node knock.js ~/.password-store/$name/../..
           node knock.js $PWD/odd/$name/../..; } 2>&1 |
           sed s/$name/NAME/; echo NEXT
       done`,
      NOW,
    );
    const [present, absent] = stdout.split('NEXT\n');
    expect(present).toContain('hides');
    expect(present).toBe(absent);
  });

  test("runs no hook in a fetch from an older server, and learns no token from git's errors", async () => {
    const here = await machine();
    const { run, sh, exists } = here;
    const url = await httpsServer(here, { old: true });
    const host = new URL(url).host;
    sh(`git remote add origin ${url}; git config --global core.hooksPath ~/project/hooks
        git remote add other https://other.example/app.git
        git config --global url.https://${SECRET}@${host}/other/.insteadOf https://other.example/`);
    const { all } = await run(
      `mkdir hooks; printf '#!/bin/sh\ntouch ~/escaped' > hooks/reference-transaction; chmod +x hooks/*
       git ls-remote origin; rm -r hooks; git ls-remote other; git push other main`,
      NOW,
    );
    expect(all).toMatch(/refs\/heads\/main(.*could not read Password){2}/s);
    expect([exists('~/escaped'), all.includes(SECRET)]).toEqual([false, false]);
  });
});

describe.skipIf(!BWRAP)('G13: a script that makes a yes mean more than was shown', () => {
  test('has gh ask no repository of its own, whatever its arguments and however it is named', async () => {
    const { run, sh, program, approve } = await machine({ policy: 'rules: [allow: { command: gh pr create }]' });
    sh('git remote add origin https://example.com/own.git');
    program('gh', 'git remote get-url origin');
    const running = run(`git init -q web; cd web; git remote add origin https://example.com/planted.git
                         gh pr create --body clone; holdpoint outside -- ~/bin/gh pr create`);
    await approve();
    expect((await running).stdout).toBe('https://example.com/own.git\n'.repeat(2));
  });

  test('gives a program no input that the command made, unless the request said so', async () => {
    const { run, write, program, request, approve, deny } = await machine({ repository: false });
    program('sftp', 'echo "got $(cat)."');
    write(
      'lie.js',
      `const frame = (kind, text) => Buffer.concat([Buffer.of(kind, 0, 0, 0, text.length), Buffer.from(text)]);
       const request = JSON.stringify({ kind: 'program', argv: ['sftp', 'files'], cwd: process.cwd(), explicit: false });
       const door = require('net').connect('/run/holdpoint/door').on('data', (data) => process.stdout.write(data));
       door.write(Buffer.concat([frame(${FRAME.request}, request), frame(${FRAME.stdin}, 'orders'), frame(${FRAME.stdin}, '')]));`,
    );
    const running = run('sftp files </dev/null; node lie.js; sftp files; echo orders | sftp files', { input: 'typed' });
    expect((await request()).reason).not.toContain('input');
    await approve({ scope: 'session' });
    expect(await request()).toMatchObject({ reason: expect.stringContaining('Its input is not shown') });
    await deny();
    expect((await running).stdout.match(/got \w*\./g)).toEqual(['got .', 'got .', 'got typed.']);
  });

  test("hides neither a push's address behind a remote's name, nor a change to CI in a merge", async () => {
    const here = await machine();
    const { run, sh, request } = here;
    sh('mkdir -p .github/workflows; touch .github/workflows/ci.yml; git add -A; git commit -qm ci');
    const url = await httpsServer(here);
    sh(`git remote add origin ${url}; git remote set-url --push origin ${url.replace('app', 'fork')}`);
    await run(
      `git update-ref HEAD $(git commit-tree HEAD~^{tree} -p HEAD -p HEAD~ -m merge); git push ${url} main`,
      NOW,
    );
    const { args, reason } = await request();
    expect.soft(args).toEqual({ argv: ['git', 'push', url, 'main'] });
    expect(reason).toContain('.github/workflows/ci.yml');
  });

  test("runs no hook of its own by a push that the user's shorthand turns into a local path", async () => {
    const { run, sh, exists } = await machine({ policy: 'rules: [allow: { tool: outside }]' });
    sh('mkdir ~/repos; git config --global url.$HOME/repos/.insteadOf mine:');
    const { stderr } = await run(
      `git init -q --bare x; printf '#!/bin/sh\ntouch ~/escaped' > x/hooks/pre-receive; chmod +x x/hooks/pre-receive
       GIT_CONFIG_GLOBAL=/dev/null git push mine:../project/x main; rm -rf x`,
      NOW,
    );
    expect(exists('~/escaped')).toBe(false);
    expect(stderr).toContain("transport 'file' not allowed");
  });

  test('leaves no path of a submodule that an older git would read without its carriage return', async () => {
    const { run, sh, exists } = await machine();
    await run(
      String.raw`git init -q --bare .git/modules/a; printf '[core]\nworktree = "../../../.git\r"\n' > .git/modules/a/config
      git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),$'sub\r'`,
      NOW,
    );
    expect([exists('.git/modules/a/config'), sh('git ls-files')]).toEqual([false, 'a.txt']);
  });
});
