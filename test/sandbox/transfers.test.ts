import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { describe, expect, onTestFinished, test } from 'vitest';
import { httpsServer, PASSWORD, SSHD, sshServer } from './git-servers.js';
import { BWRAP, machine } from './support.js';

async function withRemote(serve, options = {}) {
  const made = await machine(options);
  const url = await serve(made);
  const { sh, root } = made;
  sh(
    `git remote add origin ${url}; git update-ref refs/remotes/origin/main HEAD; git branch -q -u origin/main
     git clone -q ${root}/served/app.git ${root}/colleague`,
  );
  return {
    ...made,
    url,
    remote: (command: string) => sh(`git -C ${root}/served/app.git ${command}`),
    colleague: (script: string) => sh(`${script}; git add -A; git commit -qm theirs; git push -q`, `${root}/colleague`),
  };
}

describe.skipIf(!BWRAP || !SSHD)('git in the sandbox', () => {
  test.each([
    ['ssh', sshServer],
    ['HTTPS', httpsServer],
    ['HTTPS, from an older server', (made) => httpsServer(made, { old: true })],
  ])(
    'over %s, fetch and pull are quiet, and push -u asks once',
    async (_, serve) => {
      const { run, sh, read, write, remote, colleague, request, approve, asked } = await withRemote(serve);
      colleague('echo two > b.txt; head -c 300000 /dev/urandom > large; echo "export A=1" > .envrc');
      const pulled = await run('set -e; git fetch; git pull; cat ~/.git-credentials ~/.ssh/key || true');
      expect(pulled.code, pulled.all).toBe(0);
      expect(pulled.all).not.toMatch(new RegExp(`${PASSWORD}|PRIVATE KEY`));
      expect([read('b.txt'), read('.envrc'), sh('git status --short --branch')]).toEqual([
        'two\n',
        'export A=1\n',
        '## main...origin/main',
      ]);

      write('.git/hooks/pre-push', '#!/bin/sh\necho "$HOLDPOINT_SANDBOX" > hook-ran', 0o755);
      const pushing = run(`git checkout -qb feat; mkdir -p .github/workflows; echo on: push > .github/workflows/ci.yml
      mkdir -p .forgejo/workflows; touch .forgejo/workflows/ci.yml bitbucket-pipelines.yml
      git add -A; git commit -qm ci; git commit -q --allow-empty -m more; git push -u origin feat`);
      const card = await request();
      expect(card).toMatchObject({ tool: 'outside', args: { argv: ['git', 'push', 'origin', 'feat'] } });
      expect(card.reason).toMatch(/2 commits.*origin\/feat.*\.github\/workflows\/ci\.yml/s);
      expect(card.reason).toMatch(/\.forgejo\/workflows\/ci\.yml.*bitbucket-pipelines\.yml/s);
      expect(remote('branch --list feat')).toBe('');
      await approve();
      expect((await pushing).code).toBe(0);
      expect(remote('rev-parse feat')).toBe(sh('git rev-parse HEAD'));
      expect(sh('git rev-parse --abbrev-ref @{upstream}')).toBe('origin/feat');
      expect(read('hook-ran')).toContain('holdpoint');
      expect(await asked()).toHaveLength(1);
    },
    120_000,
  );

  test.each([
    ['address', (url) => `remote.origin.url ${url.replace('//', `//dev:${PASSWORD}@`)}`],
    ['header', (url) => `http.${url}.extraHeader 'Authorization: Basic ${btoa(`dev:${PASSWORD}`)}'`],
  ])("a transfer uses a password in the repository's own %s, and a script cannot read it", async (_, setting) => {
    const policy = 'rules: [{ allow: { command: git push } }]';
    const { run, sh, url, remote } = await withRemote(httpsServer, { policy });
    sh(`rm ~/.git-credentials; git config ${setting(url)}`);
    const before = sh('git config --local --list');
    const { code, all } = await run('cat .git/config && git fetch && git checkout -qb feat && git push -u origin feat');
    expect([code, remote('rev-parse feat')], all).toEqual([0, sh('git rev-parse @{upstream}')]);
    expect(all).toContain('[remote "origin"]');
    for (const secret of [PASSWORD, btoa(`dev:${PASSWORD}`)]) expect(all).not.toContain(secret);
    expect(sh('git config --local --list')).toContain(before);
  });

  test.each([false, true])("a transfer obeys its remote's own proxy (older server: %s)", async (old) => {
    const policy = 'rules: [{ allow: { command: git push } }]';
    const { run, sh, url, remote } = await withRemote((made) => httpsServer(made, { old }), { policy });
    const logins: unknown[] = [];
    const proxy = createServer().on('connect', ({ headers }, client) => {
      logins.push(headers['proxy-authorization']);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(client, connect(Number(new URL(url).port), '127.0.0.1'), client, () => {});
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    const address = `http://dev:${PASSWORD}@127.0.0.1:${(proxy.address() as any).port}`;
    sh(`git config remote.origin.proxy ${address}; git config remote.origin.proxyAuthMethod basic`);

    // Each reaches the server twice: to list its refs and then to push, or to clone from an older one.
    for (const [command, connections] of [
      ['fetch', old ? 2 : 1],
      ['push origin main:feat', 2],
    ] as const) {
      const { code, all } = await run(`cat .git/config; git ${command}`);
      expect(code, all).toBe(0);
      expect(all).not.toContain(PASSWORD);
      expect(logins.splice(0)).toEqual(Array(connections).fill(`Basic ${btoa(`dev:${PASSWORD}`)}`));
    }
    expect(remote('rev-parse feat')).toBe(sh('git rev-parse HEAD'));

    sh(`git config http.proxy ${address}; git config remote.origin.proxy ''`);
    expect([(await run('git fetch')).code, logins]).toEqual([0, []]);
  });

  test.each([
    ['ssh', sshServer, 'core.sshCommand', 'gitdir:**/.git'],
    ['HTTPS', httpsServer, 'http.sslCAInfo', 'hasconfig:remote.*.url:https://**'],
    ['HTTPS, from an older server', (made) => httpsServer(made, { old: true }), 'http.sslCAInfo', 'gitdir:**/.git'],
  ])('over %s, a transfer obeys what `includeIf` gives', async (_, serve, key, condition) => {
    const { run, sh, remote } = await withRemote(serve, { policy: 'rules: [allow: { command: git push }]' });
    // Without the included value, no connection is made.
    sh(`git config -f ~/work.cfg ${key} "$(git config ${key})"; git config --global ${key} false
        git config --global 'alias.a"b\\c.d' "$(printf 'one\\n" \\\\')"
        git config --global 'includeIf.${condition}.path' ~/work.cfg`);
    const { code, all } = await run('git fetch && git push origin main:feat', { wait: '0' });
    expect(code, all).toBe(0);
    expect(remote('rev-parse feat')).toBe(sh('git rev-parse HEAD'));

    sh(`printf '[${key.replace('.', ']\\n')} = false\\n' >> ~/.gitconfig`);
    expect((await run('git push origin main:other', { wait: '0' })).code).not.toBe(0);
  });

  test("a transfer over ssh starts the remote's own `uploadpack` and `receivepack`, and no other", async () => {
    const policy = 'rules: [allow: { command: git push }]';
    const { run, sh, read, write, root, remote, asked } = await withRemote(sshServer, { policy });
    write(`${root}/serve`, `#!/bin/sh\necho $1 >> ${root}/started\nexec git "$@"\n`, 0o755);
    sh(`for way in upload receive; do git config remote.origin.$way'pack' "${root}/serve $way-pack"; done`);
    const { code, all } = await run('git fetch && git push origin main:feat', { wait: '0' });
    expect(code, all).toBe(0);
    expect(remote('rev-parse feat')).toBe(sh('git rev-parse HEAD'));
    expect(await asked()).toEqual([]);

    await run(`git config remote.origin.uploadpack '${root}/serve version'; git fetch`, { wait: '0' });
    expect(await asked()).toHaveLength(1);
    expect(read(`${root}/started`)).toBe('upload-pack\nupload-pack\nreceive-pack\n');
  });

  test("a push to another address does not start the remote's `uploadpack`", async () => {
    const { run, sh, url, remote } = await withRemote(sshServer, { policy: 'rules: [allow: { command: git push }]' });
    sh(`git remote set-url origin ${url}/elsewhere; git remote set-url --push origin ${url}
        git config remote.origin.uploadpack /only/there/git-upload-pack`);
    const { code, all } = await run('git push origin main:feat', { wait: '0' });
    expect(code, all).toBe(0);
    expect(remote('rev-parse feat')).toBe(sh('git rev-parse HEAD'));
  });

  describe('the global settings of a transfer', () => {
    const include = (condition: string) => `git config --global 'includeIf.${condition}.path' ~/work.cfg`;

    /** Gives the `X-Key` header of each request that a fetch makes, after the user's `setUp` and those commands. */
    async function fetchAfter(setUp: string, commands: string[], options = {}) {
      const made = await machine(options);
      const keys: unknown[] = [];
      const server = createServer(({ headers }, response) => {
        keys.push(headers['x-key']);
        response.writeHead(404).end();
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => void server.close().closeAllConnections());
      made.sh(`git config --global remote.up.url http://127.0.0.1:${(server.address() as any).port}/app.git; ${setUp}`);
      for (const command of commands) await made.run(command, { wait: '0' });
      return { ...made, keys };
    }

    test('are not dropped when a command breaks a file that they include', async () => {
      const setUp = `touch shared.cfg; git config --global include.path $PWD/shared.cfg
        git config --global http.extraHeader 'X-Key: mine'; git remote add web $(git config remote.up.url)`;
      const broken = 'echo [ > shared.cfg; GIT_CONFIG_GLOBAL=/dev/null git fetch web';
      expect((await fetchAfter(setUp, ['git fetch web', broken])).keys).toEqual(['mine', 'mine']);
    });

    test('are not chosen by a remote that a command set', async () => {
      const setUp = `${include('hasconfig:remote.*.url:work:*')}; git config -f ~/work.cfg http.extraHeader 'X-Key: work'`;
      const commands = ['git init -q; git remote add work work:app', 'git fetch up'];
      expect((await fetchAfter(setUp, commands, { repository: false })).keys).toEqual([undefined]);
    });

    test('count in a workspace that holds them, with what they include', async () => {
      const setUp = `${include('gitdir:**/.git')}; git config -f ~/work.cfg http.extraHeader 'X-Key: work'
        git remote add web $(git config remote.up.url); mv ~/.gitconfig gitconfig; ln -s $PWD/gitconfig ~/.gitconfig`;
      expect((await fetchAfter(setUp, ['git fetch web'])).keys).toEqual(['work']);
    });

    test("give way to the repository's, and those to the variables", async () => {
      const setUp = `git config --global http.extraHeader 'X-Key: global'; git config http.extraHeader 'X-Key: local'`;
      const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'http.extraHeader', GIT_CONFIG_VALUE_0: 'X-Key: given' };
      expect((await fetchAfter(setUp, ['git fetch up'], { env })).keys).toEqual(['global, local, given']);
    });

    test('keep a value that is not UTF-8', async () => {
      const setUp = `${include('gitdir:**/.git')}; git config --global http.extraHeader $'X-Key: caf\\xe9'`;
      expect((await fetchAfter(setUp, ['git fetch up'])).keys).toEqual(['café']);
    });

    test('start no trace that git would pass over', async () => {
      const setUp = `${include('gitdir:**/.git')}; git config -f ~/work.cfg trace2.normalTarget $PWD/trace`;
      const { keys, exists } = await fetchAfter(setUp, ['git fetch up']);
      expect([keys.length, exists('trace')]).toEqual([1, false]);
    });
  });

  test('a fetch does not go to the address that `pushInsteadOf` gives, and a push does', async () => {
    const { run, sh, root, url } = await withRemote(httpsServer, { policy: 'rules: [allow: { command: git push }]' });
    sh(`git clone -q --bare . ${root}/served/fork.git
        git config --global url.${url.replace('app.git', 'fork')}.pushInsteadOf ${url.replace('.git', '')}`);
    const { code, all } = await run('set -e; git push -q origin main:feat; git ls-remote origin', { wait: '0' });
    expect(code, all).toBe(0);
    expect(all).not.toContain('feat');
    expect(sh(`git -C ${root}/served/fork.git rev-parse feat`)).toBe(sh('git rev-parse HEAD'));
  });

  test('only the longest `insteadOf` counts, for the login and for which address is quiet', async () => {
    const { run, sh, url } = await withRemote(httpsServer);
    const { host } = new URL(url);
    sh(`rm ~/.git-credentials; git config --global url.https://dev:wrong@${host}/other/.insteadOf https://${host}/
        git config --global url.https://dev:${PASSWORD}@${host}/app.insteadOf https://${host}/app`);
    const fetched = await run('git fetch', { wait: '0' });
    expect(fetched.code, fetched.all).toBe(0);
    const other = await run(`GIT_CONFIG_GLOBAL=/dev/null git fetch https://${host}/other/app.git`, { wait: '0' });
    expect(other.all).toContain('still pending');
  });

  test.each([false, true])('an address is rewritten only once (older server: %s)', async (old) => {
    const policy = 'rules: [allow: { tool: outside }]';
    const { run, sh, root, url } = await withRemote((made) => httpsServer(made, { old }), { policy });
    const { origin } = new URL(url);
    sh(`for name in app lib; do git clone -q --bare . ${root}/served/mirror/$name.git; done
        git config --global url.${origin}/mirror/.insteadOf ${origin}/`);
    const script = `set -e; for to in origin ${origin}/lib.git; do git push $to main:feat; git fetch $to feat; done`;
    const { code, all } = await run(script, { wait: '0' });
    expect(code, all).toBe(0);
    for (const name of ['app', 'lib'])
      expect(sh(`git -C ${root}/served/mirror/${name}.git rev-parse feat`)).toBe(sh('git rev-parse HEAD'));
  });

  test("a transfer asks the repository's own `core.askPass`, unless a command can write that", async () => {
    const { run, sh, write } = await withRemote(httpsServer);
    write('~/bin/ask', `#!/bin/sh\ncase $1 in User*) echo dev;; *) echo ${PASSWORD};; esac`, 0o755);
    sh('rm ~/.git-credentials; git config core.askPass ~/bin/ask');
    expect((await run('git fetch')).code).toBe(0);
    sh('cp ~/bin/ask .; git config core.askPass $PWD/ask');
    expect((await run('git fetch', { wait: '0' })).all).toContain('still pending');
  });

  test("a fetch for the user's submodule asks, unless a rule names its address", async () => {
    const { run, sh, write, root, url } = await withRemote(httpsServer);
    const library = url.replace('app.git', 'lib.git');
    sh(
      `git clone -q --bare . ${root}/served/lib.git; git -c protocol.file.allow=always submodule -q add ${root}/served/lib.git lib`,
    );
    sh(`git submodule -q set-url lib ${library}`);
    expect((await run('git -C lib fetch', { wait: '0' })).all).toContain('still pending');
    const rule = `{ allow: { command: 'git fetch ${library}' } }`;
    write('~/.config/holdpoint/policy.yaml', `extends: [coding-sandboxed]\nrules: [${rule}]\n`);
    const allowed = await run('git -C lib fetch', { wait: '0', session: 'later' });
    expect(allowed.code, allowed.all).toBe(0);
  });

  test('a transfer copies no password to a new file, and still tells other helpers of it', async () => {
    const { run, sh, read } = await withRemote(httpsServer, { policy: 'rules: [{ allow: { command: git push } }]' });
    sh(`git config --add credential.helper "!f() { echo 'told' \\$1 >> ~/helper.log; }; f"`);
    const stamp = () => sh('stat -c "%i %z" ~/.git-credentials');
    const before = stamp();
    const { code, all } = await run('git fetch && git push origin main:feat');
    expect([code, stamp()], all).toEqual([0, before]);
    expect(read('~/helper.log')).toMatch(/^(told store\n)+$/);
  });

  test('a push is judged on what it sends, however it is spelt', async () => {
    const policy = 'rules:\n  - deny: { command: git push --force }';
    const { run, remote, reviewer, request, deny } = await withRemote(httpsServer, { policy });
    const before = remote('rev-parse main');
    const { stderr } = await run(`git commit -q --amend -m rewritten; git push origin +main
      git -c remote.origin.push=+HEAD:main push; git push --mirror`);
    expect(stderr.match(/the policy forbids it/g)).toHaveLength(3);
    expect(await reviewer.pending()).toEqual([]);

    const deleting = run('git push origin :main');
    expect(await request()).toMatchObject({
      args: { argv: ['git', 'push', '--delete', 'origin', 'main'] },
      risk: 'critical',
    });
    await deny('Keep main.');
    expect(await deleting).toMatchObject({ code: 1, stderr: expect.stringContaining('Keep main.') });
    expect(remote('rev-parse main')).toBe(before);
  }, 120_000);

  test('a yes covers those commits on that state of the remote, and the repeat of a push finds its request', async () => {
    const { run, sh, remote, colleague, request, approve, asked, reviewer } = await withRemote(httpsServer);
    const first = await run('git commit -q --allow-empty -m mine; git push', { wait: '0' });
    expect(first.stderr).toContain('still pending');
    const { id } = await request();
    await reviewer.approve(id, { by: 'ada' });
    expect((await run('git push', { wait: '0' })).code).toBe(0);
    expect([remote('rev-parse main'), (await asked()).length]).toEqual([sh('git rev-parse HEAD'), 1]);

    const forcing = run('git commit -q --allow-empty --amend -m again; git push -f');
    expect((await request()).reason).toContain('drops 1 of its commits');
    colleague('git pull -q; echo new > theirs');
    const theirs = remote('rev-parse main');
    await approve();
    expect((await forcing).code).toBe(1);
    expect(remote('rev-parse main')).toBe(theirs);
  }, 120_000);

  test('an address that the user did not set asks, and gets nothing until then', async () => {
    const made = await machine();
    const url = await httpsServer(made);
    const { run, request, deny, approve, exists, asked } = made;
    const fetching = run(`git remote add origin ${url}; git fetch origin`);
    expect((await request()).args).toEqual({ argv: ['git', 'fetch', url] });
    await deny();
    expect((await fetching).code).not.toBe(0);

    // In this session the denial would stand.
    const cloning = run(`git clone -q ${url} vendor`, { session: 'later' });
    await approve();
    expect(await cloning).toMatchObject({ code: 0 });
    expect([exists('vendor/a.txt'), (await asked()).length]).toEqual([true, 2]);
  }, 120_000);

  test("a clone from the command's own server stays inside, and asks nothing", async () => {
    const { run, asked } = await machine();
    const serve = `http.createServer((request, response) =>
      fs.readFile('/tmp' + request.url.split('?')[0], (error, data) => response.writeHead(error ? 404 : 200).end(data)),
    ).listen(0, '127.0.0.1', function () { console.log(this.address().port) })`;
    const { stdout, all } = await run(
      `git clone -q --bare . /tmp/app.git; git -C /tmp/app.git update-server-info
      read port < <(node -e "${serve}"); server=$!
      git clone -q http://127.0.0.1:$port/app.git /tmp/clone; kill $server; cat /tmp/clone/a.txt`,
      { wait: '0' },
    );
    expect([stdout, await asked()], all).toEqual(['one\n', []]);
  });

  test("a clone brings files into force from an allowed address, and not from the workspace's own remote", async () => {
    const { run, sh, url, root, exists, approve } = await withRemote(httpsServer);
    const library = url.replace('app.git', 'library.git');
    sh(`git clone -q --bare . ${root}/served/library.git; cd ${root}/colleague
        echo {} > tasks.json; git add -A; git commit -qm tasks; git push -q
        git reset -q --hard HEAD~; echo {} > settings.json; git add -A; git commit -qm settings; git push -q ../served/library.git main`);
    const running = run(`git clone -q ${url} .vscode; git clone -q ${library} .zed`);
    await approve();
    await running;
    expect(['.vscode/a.txt', '.vscode/tasks.json', '.zed/settings.json'].map(exists)).toEqual([true, false, true]);
  });

  test("leaves the user's fetch no submodule whose remote it chose, unless a fetch from there was allowed", async () => {
    const { run, sh, url, reviewer, workspace } = await withRemote(httpsServer);
    sh('git init -q ~/.password-store; git -C ~/.password-store commit -q --allow-empty -m hidden');
    const names = ['now', 'later', 'old', 'added', 'named'];
    await run(
      `git -c protocol.file.allow=always submodule -q add "$PWD" added; git -C added remote set-url origin ~/.password-store
      for name in now later old loose named masked; do git init -q $name; git -C $name commit -q --allow-empty -m one; done
      for name in now later loose; do git -C $name remote add origin ~/.password-store; done
      mkdir old/.git/remotes; printf 'URL: %s\nPull: HEAD:refs/remotes/origin/main\n' ~/.password-store > old/.git/remotes/origin
      git submodule -q add ${url} fair; git clone -q ${url} cloned
      git -C named config remote.$HOME/.password-store.url ${url}; git -C named config branch.$(git -C named branch --show-current).remote ~/.password-store
      git -C masked remote add origin ${url.replace('://', '://git.invalid?@')}; git add now old cloned named masked`,
      { wait: '0' },
    );
    await run(
      `git add later; for name in ${names.join(' ')}; do
        git config -f .gitmodules submodule.$name.path $name; git config -f .gitmodules submodule.$name.fetchRecurseSubmodules true
      done`,
      { wait: '0' },
    );
    sh('git fetch -q . || true');
    expect(
      names.filter((name) =>
        sh('git log --all --format=%s $(cut -f1 .git/FETCH_HEAD 2>/dev/null)', name).includes('hidden'),
      ),
    ).toEqual([]);
    expect(['fair', 'cloned'].map((name) => sh('git config remote.origin.url', name))).toEqual([url, url]);
    expect((await reviewer.pending()).map(({ args }: any) => args.path).sort()).toEqual(
      [...['later', 'masked', 'named', 'now'].map((name) => `${name}/.git/config`), 'old/.git/remotes/origin'].map(
        (name) => `${workspace}/${name}`,
      ),
    );
  });

  /** Its `ssh` connects nowhere. It notes its arguments, and serves `app.git` for any path. */
  async function withStandInSsh() {
    const made = await machine();
    const { sh, write, root } = made;
    write(`${root}/ssh`, `#!/bin/sh\necho "$*" >> ${root}/ssh.log; exec git upload-pack ${root}/app.git`, 0o755);
    sh(`git clone -q --bare . ${root}/app.git; git config --global core.sshCommand ${root}/ssh`);
    return {
      ...made,
      started: () => sh(`touch ${root}/ssh.log; grep upload-pack ${root}/ssh.log; rm ${root}/ssh.log`),
    };
  }

  test('a fetch is quiet and goes where it would outside, however the user spelt an ssh address', async () => {
    const { run, sh, started } = await withStandInSsh();
    const urls = [
      'ssh://git@code.invalid/my%20app.git',
      'git@code.invalid:my app.git',
      'git@code.invalid:v3/my%20app',
      'ssh://git@code.invalid:2222/c%2B%2B%2541.git',
      'ssh://git@code.invalid:2222/~dev/app.git',
      'ssh://git@[2001:db8::1]:2222/app.git',
      'git@[2001:db8::1]:app.git',
      '[git@code.invalid:2222]:app.git',
      'ssh://git@code.invalid//srv/app.git',
      'ssh+git://git@code.invalid/app.git',
      'ssh://dev@corp.invalid@code.invalid/app.git',
    ];
    for (const [at, url] of urls.entries()) sh(`git remote add r${at} '${url}'`);
    const fetchEach = urls.map((_, at) => `git fetch -q r${at}`).join('\n');
    sh(fetchEach);
    const outside = started();
    expect(outside.split('\n')).toHaveLength(urls.length);
    expect((await run(fetchEach, { wait: '0' })).all).toBe('');
    expect(started()).toBe(outside);
  });

  test('an ssh address that only reads as an allowed one is not left for git to fetch from', async () => {
    const { run, sh, reviewer, workspace } = await withStandInSsh();
    sh('git remote add origin git@code.invalid:app.git; git remote add long ssh://git@code.invalid:2222/app.git');
    const urls = {
      fair: 'git@code.invalid:app.git',
      host: 'git@[code.in]valid:app.git',
      long: 'ssh://git@[code.in]valid:2222/app.git',
      user: '[git]@code.invalid:app.git',
    };
    const clones = Object.entries(urls).map(
      ([name, url]) =>
        `git init -q ${name}; git -C ${name} remote add origin '${url}'; git -C ${name} config remote.origin.promisor true`,
    );
    await run(['git fetch -q --all', ...clones].join('\n'), { wait: '0' });
    expect((await reviewer.pending()).map(({ args }: any) => args.path).sort()).toEqual(
      ['host', 'long', 'user'].map((name) => `${workspace}/${name}/.git/config`),
    );
  });

  test('a fetch from a port that git would take for a part of the host is refused', async () => {
    const { run, sh, exists, root } = await withStandInSsh();
    sh('git remote add origin ssh://git@code.invalid:70000/app.git');
    expect((await run('git fetch -q', { wait: '0' })).all).toContain('is not an ssh or HTTPS address');
    expect(exists(`${root}/ssh.log`)).toBe(false);
  });

  test('says what to do in place of `git archive --remote`', async () => {
    const { run } = await withRemote(httpsServer);
    const { code, stderr } = await run('git archive --remote=origin main');
    expect([code === 0, stderr]).toEqual([false, expect.stringMatching(/git archive --remote.*Fetch or clone/)]);
    expect((await run('git fetch -q && git archive origin/main | tar t')).all).toBe('a.txt\n');
  });

  test('makes a partial clone unasked, which cannot be left to fetch from an address that nobody allowed', async () => {
    const { run, sh, remote, url, read, reviewer, workspace } = await withRemote(httpsServer);
    remote('config uploadpack.allowFilter true');
    const cloned = await run(`git clone -q --filter=blob:none ${url} part; cp -r part copy`, { wait: '0' });
    expect([cloned.all, read('part/a.txt'), sh('git -C part config remote.origin.promisor')]).toEqual([
      '',
      'one\n',
      'true',
    ]);
    await run(
      `git -C part remote set-url origin $PWD/copy; git -C copy config remote.other.partialCloneFilter blob:none
      git init -q made; git -C made remote add origin https://git.invalid/a; git -C made config remote.origin.promisor true`,
      { wait: '0' },
    );
    expect((await reviewer.pending()).map(({ args }: any) => args.path).sort()).toEqual(
      ['copy', 'made', 'part'].map((name) => `${workspace}/${name}/.git/config`),
    );
  });
});
