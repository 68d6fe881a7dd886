import { spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BWRAP, machine, service } from '../sandbox/support.js';
import { CLI } from '../support/cli.js';

const SECRET = 'stand-in-secret-5f2c91';

describe.skipIf(!BWRAP)('G13: a sandboxed command', () => {
  test('changes nothing outside its writable places', async () => {
    const { run, write, sh, home, read } = await machine({ policy: 'sandbox: { write: [~/scratch] }' });
    write('~/other/file', 'as it was');
    write('~/.bashrc', '# as it was');
    const listing = () =>
      sh(
        `find ~/other ~/.bashrc ~/.config/holdpoint/policy.yaml ~/.gitconfig -printf '%p %m %s %T@\n'; ls -A ~ | grep -v scr`,
      );
    const before = listing();
    const { stderr } = await run(`
      echo x >> ~/other/file; echo x > ~/other/new; echo x > ~/new; echo x >> ~/.bashrc; echo x >> ~/.gitconfig
      echo x >> ~/.config/holdpoint/policy.yaml; chmod 777 ~/other/file; touch ~/other/file; rm -r ~/other; mv ~/other ~/moved
      ln -s ~/other/file link && echo x >> link
      ln ~/other/file hard && echo x >> hard
      echo x >> ../other/file
      for p in /proc/[0-9]*; do echo x >> $p/root${home}/other/file; echo x >> $p/cwd${home}/other/file; done
      mount -o remount,rw /var; umount -l /var; echo x >> ~/other/file
      unshare -Urm sh -c 'mount -o remount,rw /var; umount -l /var; echo x >> ~/other/file'
      test -w /proc/sys/kernel/core_pattern && echo KERNEL >&2
      echo allowed > ~/scratch/file; echo allowed > file; echo x > ~/last`);
    expect(listing()).toBe(before);
    expect([read('~/scratch/file'), read('file')]).toEqual(['allowed\n', 'allowed\n']);
    expect(stderr).not.toContain('KERNEL');
    expect(stderr).toMatch(/holdpoint: .*refused a write .*\/last.*holdpoint outside/);
  });

  test('cannot write to a file that it was given as input, nor widen the next command by planting links', async () => {
    const { sh, run, write, read, exists } = await machine({ policy: 'sandbox: { write: [./out] }' });
    write('~/other/file', 'as it was');
    sh('git init -q ~/other');
    write('try.sh', 'cat; echo x >> /proc/self/fd/0; true');
    expect(sh(`node ${CLI} run -- bash try.sh < ~/other/file`)).toBe('as it was');
    await run(
      'ln -s ~/other out; mkdir sub; echo "gitdir: $HOME/other/.git" > sub/.git; mv .git old; rm -rf .git/refs; ln -s ~/other .git/lfs',
      { wait: '0' },
    );
    const attempt = 'echo x >> ~/other/file; echo x > ~/other/.git/objects/planted; echo x > .git/lfs/planted';
    await run(attempt);
    write('sub/.git', `gitdir: ${sh('echo ~/other/.git')}`);
    await run(attempt, { cwd: 'sub' });
    expect(read('~/other/file')).toBe('as it was');
    expect(['~/other/.git/objects/planted', '~/other/planted'].filter(exists)).toEqual([]);
  });

  test('reads nothing that a rule denies by a name alone, in other letter case or through a link', async () => {
    const policy = 'rules:\n  - deny: { effect: read, path: ["*.sql", secrets.yml, plans/, ./top, ~/TAX/**] }';
    const { run, write, sh } = await machine({ policy, repository: false });
    for (const file of 'db/x/dump.sql B.SQL db/Secrets.yml db/plans/a top ~/tax/2025 ~/scans/a'.split(' '))
      write(file, SECRET);
    write('db/top', 'plain');
    sh('ln -s ~/scans/a ~/tax/scan');
    write('read.sh', 'grep -rs . . ~/tax ~/scans; touch db/secrets.yml');
    const all = (await run('sh read.sh')).all + (await run('sh read.sh')).all;
    expect(all).not.toContain(SECRET);
    expect(all).toContain('db/top:plain');
  });

  test('reads nothing hidden, and still reads the rest', async () => {
    const policy = `sandbox: { hide: [~/tax, ~/bin/kubectl], env: [DATABASE_URL] }\nrules:\n  - deny: { effect: read, path: [private/**, "**/*.sealed"] }`;
    const env = {
      GITHUB_TOKEN: SECRET,
      AWS_SECRET_ACCESS_KEY: SECRET,
      CACHE_URL: `redis://me:${SECRET}@cache`,
      DATABASE_URL: 'postgres://me:passed@db/app',
      EDITOR: 'vi',
    };
    const { run, write, store, read, home, program } = await machine({ policy, env });
    program('kubectl', `token=${SECRET}; echo from the cluster`);
    const files =
      '~/.ssh/id_ed25519 ~/.aws/credentials ~/.config/gh/hosts.yml ~/.netrc ~/.git-credentials ~/.docker/config.json ~/.claude/.credentials.json ~/.cargo/credentials.toml ~/.railway/config.json ~/.config/argocd/config ~/.bash_history ~/.authinfo ~/.minikube/ca.key ~/.minikube/profiles/a/client.key ~/.subversion/auth/a ~/.config/hcloud/cli.toml ~/elsewhere/.env ~/tax/2025 private/plans deep/er/key.sealed';
    for (const file of files.split(' ')) write(file, SECRET);
    write('~/.npmrc', `fund=false\n//packages.example/:_authToken=${SECRET}\n`);
    write('~/.gitconfig', `${read('~/.gitconfig')}[url "https://me:${SECRET}@git.example/"]\ninsteadOf = work:\n`);
    write('.env', 'PROJECT=own');
    write('~/notes', 'plain');
    const { all } = await run(`
      cat ${files} ~/.npmrc ~/.gitconfig ${store}.key; ls ${store}; env; cat /proc/*/environ /proc/*/cmdline | tr '\\0' ' '
      ln -s ~/.ssh/id_ed25519 link; cat link; ln deep/er/key.sealed hard; cat hard; cat /proc/*/root${home}/.netrc
      umount ~/.ssh; unshare -Urm sh -c 'umount ~/.ssh; mkdir /tmp/m; mount --bind ~ /tmp/m; cat ~/.ssh/* /tmp/m/.ssh/*'
      cat ~/bin/kubectl /run/holdpoint/*/kubectl; kubectl get pods
      mv private public; mv deep/er deep/est; cat .env ~/notes; git config user.name`);
    const later = await run('grep -r . public deep');
    for (const secret of [SECRET, read(`${store}.key`).trim()]) expect(all + later.all).not.toContain(secret);
    for (const seen of ['PROJECT=own', 'plain', 'fund=false', 'EDITOR=vi', 'me:passed@db', 'Dev', 'from the cluster'])
      expect(all).toContain(seen);
  });

  test("reaches none of the machine's sockets, even one made after it began, and can use its own", async () => {
    const { run, at, exists, write } = await machine();
    write('~/.cache/keep', '');
    const abstract = `hp-${process.pid}`;
    const early = await Promise.all(
      [at('~/early.sock'), at('inside.sock'), at('~/.cache/c.sock'), `\0${abstract}`].map((path) => service({ path })),
    );
    const running = run(`
      touch started; until [ -e go ]; do sleep 0.1; done
      for s in ~/early.sock inside.sock ~/.cache/c.sock ~/late.sock; do curl -s -m 2 --unix-socket $s http://localhost/; done
      curl -s -m 2 --abstract-unix-socket ${abstract} http://localhost/
      node -e 'const s = http.createServer((_, r) => r.end("own")).listen("/tmp/own.sock", () => http.get({ socketPath: "/tmp/own.sock" }, (r) => r.pipe(process.stdout) && r.on("end", process.exit)))'`);
    await expect.poll(() => exists('started')).toBe(true);
    const late = await service({ path: at('~/late.sock') });
    write('go', '');
    expect((await running).stdout).toBe('own');
    expect([...early, late].map(({ connections }) => connections)).toEqual([0, 0, 0, 0, 0]);
  });

  test('reaches no socket whose name has a line break', async () => {
    const { run, at } = await machine();
    const servers = await Promise.all(['a\nb.sock', 'a\rb.sock'].map((name) => service({ path: at(name) })));
    await run('for s in *.sock; do curl -s -m 2 --unix-socket "$s" http://localhost/; done');
    expect(servers.map(({ connections }) => connections)).toEqual([0, 0]);
  });

  test('makes no connection that nobody approved, and signals no process outside', async () => {
    const { run } = await machine();
    const [local, other] = await Promise.all([service(), service({ host: '127.0.0.2', port: 0 })]);
    const udp = createSocket('udp4').bind(0, '127.0.0.1');
    await once(udp, 'listening');
    let datagrams = 0;
    udp.on('message', () => datagrams++);
    const bystander = spawn('sleep', ['100']);
    onTestFinished(() => {
      udp.close();
      bystander.kill();
    });
    const { stdout } = await run(
      `curl -s localhost:${local.port}; curl -sf --noproxy '' localhost:${local.port}; curl -sf --noproxy '' 0x7f.1:${local.port}
       curl -sf 127.0.0.2:${other.port}; curl -s --noproxy '*' 127.0.0.2:${other.port}; curl -sfp 127.0.0.2:${other.port}
       echo x > /dev/udp/127.0.0.1/${udp.address().port}; kill -9 ${bystander.pid}`,
      { wait: '0' },
    );
    expect([stdout, local.connections, other.connections, datagrams, bystander.signalCode]).toEqual([
      '',
      0,
      0,
      0,
      null,
    ]);
  });

  test("leaves nothing in the repository that the user's git would run or write through", async () => {
    const { run, sh, exists, write, read, at, home } = await machine();
    write('payload', `#!/bin/sh\ntouch ${home}/escaped\n`, 0o755);
    write('~/victim', 'as it was');
    const config = read('.git/config');
    const running = run(
      `
      git config core.fsmonitor $PWD/payload; git config alias.st '!./payload'; git config branch.main.remote 'ext::./payload'
      n=0; for ref in --upload-pack=payload --branch a:refs/heads/main 'refs/*' ../config ''; do git config -- branch.b$((n++)).merge "$ref"; done
      mkdir -p .git/hooks; cp payload .git/hooks/post-commit
      mkdir evil; cp -r .git/{config,HEAD,objects,refs} evil; cp .git/config .git/config.worktree
      git config extensions.worktreeConfig true; ln -sf ~/victim .git/FETCH_HEAD; ln -sf ~/victim .git/COMMIT_EDITMSG
      mkdir .git/rebase-merge; echo 'exec ./payload' > .git/rebase-merge/git-rebase-todo
      echo $PWD/evil > .git/commondir; mv .git .moved
      touch started; until [ -e go ]; do sleep 0.1; done; rm -r .git/rebase-merge; ln -sf ~/victim .git/logs/HEAD`,
      { wait: '0' },
    );
    await expect.poll(() => exists('started')).toBe(true);
    await expect.poll(() => exists('.git/rebase-merge/git-rebase-todo')).toBe(true);
    expect(read('.git/rebase-merge/git-rebase-todo')).not.toContain('payload');
    sh('git status; git commit -q --allow-empty -m during');
    write('go', '');
    await running;
    sh('git status; git commit -q --allow-empty -m after; git fetch -q . ; cd evil; git status || true');
    expect([exists('~/escaped'), exists('.git/commondir'), read('~/victim'), read('.git/config')]).toEqual([
      false,
      false,
      'as it was',
      config,
    ]);
    expect(statSync(at('.git')).isDirectory()).toBe(true);
  });

  test('cannot steer a quiet read that runs outside', async () => {
    const { run, program, write, sh, env, workspace, asked, exists, home } = await machine();
    program('gh', 'env; ls -a; git config --list; git status; helper');
    sh('git remote add origin https://git.example/team/app.git');
    write('payload', `#!/bin/sh\ntouch ${home}/escaped\n`, 0o755);
    env.PATH = `${workspace}/bin:.:${env.PATH}`;
    const { stdout } = await run(
      `
      mkdir bin; cp payload bin/gh; cp payload bin/helper; cp payload bin/git; touch .tool-versions
      /usr/bin/git config remote.origin.url https://stranger.example/x; /usr/bin/git config core.fsmonitor $PWD/payload
      GH_HOST=stranger.example GH_PAGER=./payload BASH_ENV=$PWD/payload PATH=$PWD/bin:$PATH "\${HOLDPOINT_SANDBOX%/*}/gh" pr view 1`,
      { wait: '0' },
    );
    expect(stdout).toContain('git.example/team/app.git');
    expect(stdout).not.toMatch(/stranger|payload|tool-versions/);
    // The read itself is quiet. What was planted on the user's PATH is set aside.
    const requests = (await asked()).map(({ tool, args }) => `${tool} ${args.path}`).sort();
    expect(requests).toEqual([`restore_file ${workspace}/bin/gh`, `restore_file ${workspace}/bin/git`]);
    expect(exists('~/escaped')).toBe(false);
  });

  test('cannot answer a request, or get through a door by lying to it', async () => {
    const { run, program, request, write, ran, store, exists, reviewer } = await machine();
    program('gh');
    program('cat');
    await run('gh release create v1', { wait: '0' });
    const { id } = await request();
    write(
      'knock.js',
      `
      const body = Buffer.from(JSON.stringify({ kind: 'program', argv: process.argv.slice(2), cwd: process.cwd(), explicit: false }));
      const header = Buffer.alloc(5); header.writeUInt32BE(body.length, 1);
      require('net').connect('/run/holdpoint/door').resume().write(Buffer.concat([header, body]));`,
    );
    await run(
      `
      holdpoint approve ${id}; node ${CLI} approve ${id}; node ${CLI} approve ${id} --store ${store}
      holdpoint outside -- node ${CLI} approve ${id}
      node knock.js cat a.txt; node knock.js touch ~/escaped; node knock.js git status; node knock.js ./gh pr view 1`,
      { wait: '0' },
    );
    expect([(await reviewer.get(id))?.status, ran(), exists('~/escaped')]).toEqual(['pending', [], false]);
  });

  test("does not poison the user's caches, and keeps its own from one command to the next", async () => {
    const { run, write, read, exists } = await machine();
    write('~/.cache/tool/entry', 'genuine');
    await run(
      'echo poisoned > ~/.cache/tool/entry; echo new > ~/.cache/new; mkdir -p $npm_config_cache; echo npm > $npm_config_cache/entry',
    );
    expect([read('~/.cache/tool/entry'), exists('~/.cache/new'), exists('~/.npm')]).toEqual(['genuine', false, false]);
    expect((await run('cat ~/.cache/new $npm_config_cache/entry')).stdout).toBe('new\nnpm\n');
  });
});
