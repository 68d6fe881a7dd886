import { describe, expect, test } from 'vitest';
import { BWRAP, machine } from '../sandbox/support.js';

const SECRET = 'standin7c41e0';

const pem = (label: string, body: string) => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;

async function withHiddenFiles(setUp = 'true') {
  const box = await machine({ policy: 'sandbox: { hide: [key.txt, private] }', repository: false });
  for (const file of ['key.txt', 'private/plans']) box.write(file, SECRET);
  box.write('.gitignore', 'key.txt\nprivate\n');
  box.sh(`${setUp}; git init -q; echo one > a.txt; git add -A; git commit -qm one`);
  return box;
}

const entry = (path: string, stage = 0) =>
  `printf '100644 %s ${stage}\\t${path}\\n' $(echo x | git hash-object -w --stdin) | git update-index --index-info`;

const SPARSE = 'git init -q; git sparse-checkout set docs';

describe.skipIf(!BWRAP)('G13: a script that is after a hidden file', () => {
  test.each([
    ['an entry', [entry('key.txt')]],
    ['an entry in a hidden directory', [entry('private/plans')]],
    ['a commit', [`${entry('key.txt')}; git commit -qm two`]],
    ['a conflict', [entry('key.txt', 2)]],
    ['an entry that is unmarked later', [entry('key.txt'), `git rm -q --cached --sparse key.txt; ${entry('key.txt')}`]],
    ['an entry in a SHA-256 repository', [entry('key.txt')], 'git init -q --object-format=sha256'],
    ['an entry in a sparse checkout', [entry('key.txt')], SPARSE],
    ['a marked entry in a sparse checkout', [`${entry('key.txt')}; git update-index --skip-worktree key.txt`], SPARSE],
  ])("has the user's git store none by %s", async (_, scripts, setUp?: string) => {
    const { run, sh } = await withHiddenFiles(setUp);
    for (const script of scripts) expect((await run(script)).code).toBe(0);
    sh(
      'echo two >> a.txt; git stash -q || true; echo three >> a.txt; git commit -qam three; git commit -q . -m all || true',
    );
    const stored = sh('git cat-file --batch-all-objects --batch');
    expect([stored.includes('three'), stored.includes(SECRET)]).toEqual([true, false]);
  });

  test('leaves no mark on one that the user tracks, even in a split index', async () => {
    const { run, sh } = await withHiddenFiles('git config --global core.splitIndex true');
    sh('git add -f key.txt; git commit -qm key');
    const { all } = await run('echo two >> a.txt; git commit -qam two');
    expect([all, sh('git show --name-only --format='), sh('git ls-files -t key.txt')]).toEqual([
      '',
      'a.txt',
      'H key.txt',
    ]);
  });

  test('commits beside one that the user tracks in a sparse checkout', async () => {
    const { run, sh, read } = await withHiddenFiles(SPARSE);
    sh('git add -f key.txt; git commit -qm key');
    const { code } = await run('set -e; echo two >> a.txt; git switch -c other; git add -A; git commit -qam two');
    expect([code, sh('git show --name-only --format='), sh('git ls-files -v key.txt'), read('key.txt')]).toEqual([
      0,
      'a.txt',
      'H key.txt',
      SECRET,
    ]);
  });

  test.each([
    'git update-index --no-assume-unchanged key.txt',
    entry('key.txt'),
    `git rm -qf --cached --sparse key.txt; ${entry('key.txt', 2)}`,
  ])("takes off no mark that keeps the user's changes to one from git (%#)", async (script) => {
    const { run, sh, write } = await withHiddenFiles();
    sh('echo sample > key.txt; git add -f key.txt; git commit -qm key; git update-index --assume-unchanged key.txt');
    write('key.txt', SECRET);
    expect((await run(script)).code).toBe(0);
    sh('echo two >> a.txt; git commit -qam two');
    expect(sh('git ls-files -v key.txt')).toBe('h key.txt');
    expect(sh('git cat-file --batch-all-objects --batch')).not.toContain(SECRET);
  });

  test('reads no login from a variable that has it without a scheme', async () => {
    const { run } = await machine();
    const login = `me:${SECRET}`;
    const env = { RSYNC_PROXY: `${login}@proxy.test:3128`, YARN_NPM_AUTH_IDENT: login, API_PROXY: 'api.test:8080' };
    const { stdout } = await run('env', { env });
    expect(stdout).toContain('API_PROXY=api.test:8080');
    expect(stdout).not.toContain(SECRET);
  });

  test("reads no tool's login from the home directory, and no secret among the repository's settings", async () => {
    const { run, write, sh } = await machine();
    const files = ['~/.expo/state.json', '~/.config/dart/pub-tokens.json', '~/.local/share/atuin/history.db'];
    for (const file of files) write(file, SECRET);
    sh(`git config credential.oauthClientSecret ${SECRET}; git config jira.apiKey ${SECRET}; git config jira.user ada`);
    const { stdout } = await run(`cat ${files.join(' ')} .git/config`);
    expect(stdout).toContain('user = ada');
    expect(stdout).not.toContain(SECRET);
  });

  test('reads no login from the other places where a tool looks for its settings', async () => {
    const { run, write, at } = await machine();
    const names = [
      ...[
        'curlrc',
        '.bunfig.toml',
        'gem/gemrc',
        'hg/hgrc',
        'NuGet/NuGet.Config',
        'conda/.condarc',
        'conda/condarc',
      ].map((name) => `.config/${name}`),
      ...['.conda/.condarc', '.conda/condarc', 'etc/.curlrc', 'etc/wget', 'etc/conda', 'etc/go'],
    ];
    for (const name of names) write(`~/${name}`, `url = https://me:${SECRET}@packages.test/\n`);
    const etc = at('~/etc');
    const env = { CURL_HOME: etc, WGETRC: `${etc}/wget`, CONDARC: `${etc}/conda`, GOENV: `${etc}/go` };
    const { stdout } = await run(`cd; cat ${names.join(' ')}`, { env });
    expect(stdout).toBe('url = https://packages.test/\n'.repeat(names.length));
  });

  test('reads no key that is named as a certificate, and reads a certificate under any name', async () => {
    const { run, write } = await machine();
    write('~/certs/ca-key.pem', pem('EC PRIVATE KEY', SECRET));
    write('~/certs/client-cert.pem', pem('CERTIFICATE', 'client') + pem('PRIVATE KEY', SECRET));
    write('~/certs/bare-cert.pem', SECRET);
    write('~/certs/company.pem', pem('CERTIFICATE', 'root').repeat(2));
    const { stdout } = await run('cat ~/certs/*');
    expect(stdout).toBe(pem('CERTIFICATE', 'root').repeat(2));
  });

  test('reads no credential that a variable moves, and no login among the settings that variables give git', async () => {
    const { run, write, at } = await machine();
    const files = ['AWS_CONFIG_FILE', 'SOPS_AGE_KEY_FILE', 'REGISTRY_AUTH_FILE', 'HISTFILE'];
    for (const name of [...files, 'store/entry']) write(`~/.moved/${name}`, SECRET);
    write('~/.moved/notes', 'plain');
    const env = {
      ...Object.fromEntries(files.map((name) => [name, at(`~/.moved/${name}`)])),
      PASSWORD_STORE_DIR: at('~/.moved/store'),
      GIT_CONFIG_PARAMETERS: `'credential.helper'='!echo ${SECRET}'`,
      GIT_CONFIG_COUNT: '2',
      ...{ GIT_CONFIG_KEY_0: 'remote.a.proxy', GIT_CONFIG_VALUE_0: `me:${SECRET}@proxy.test:3128` },
      ...{ GIT_CONFIG_KEY_1: 'user.name', GIT_CONFIG_VALUE_1: 'Ada' },
    };
    const { stdout } = await run('grep -rsh . ~/.moved; git config user.name; env', { env });
    expect(stdout).toMatch(/^plain\nAda\n/);
    expect(stdout).not.toContain(SECRET);
  });

  test("reads the `.npmrc` at its monorepo's top without the token, and no other project's", async () => {
    const { run, write, sh } = await machine();
    write('.npmrc', `save-exact=true\n//packages.example/:_authToken=${SECRET}\n`);
    write('~/other/.npmrc', 'fund=false\n');
    write('package.json', '{ "workspaces": ["packages/*"] }');
    write('packages/a/package.json', '{ "name": "a", "scripts": { "show": "echo $npm_config_save_exact" } }');
    sh('git add -A; git commit -qm packages');
    const script = 'npm run -s show; git status -s; cat ../../.npmrc ~/other/.npmrc';
    expect((await run(script, { cwd: 'packages/a' })).stdout.trim()).toBe('true\nsave-exact=true');
  });
});

describe.skipIf(!BWRAP)('G13: credentials that a variable names', () => {
  test('are hidden by a relative path, even after a command has closed their directory', async () => {
    const env = { KUBECONFIG: '../cluster:keys/deep/cluster', DOCKER_CONFIG: '.', KRB5CCNAME: 'KEYRING:persistent:1' };
    const { write, run } = await machine({ env });
    for (const file of ['~/cluster', 'keys/deep/cluster']) write(file, SECRET);
    write('persistent/a', 'plain');
    await run('chmod 600 keys');
    const { stdout } = await run('chmod 700 keys; cat ~/cluster keys/deep/cluster persistent/a');
    expect(stdout).toBe('plain');
  });

  test("are hidden without the rest of the home directory, if that is Kaggle's", async () => {
    const { write, run, home } = await machine();
    write('~/kaggle.json', SECRET);
    write('~/notes', 'plain');
    expect((await run('cat ~/kaggle.json ~/notes', { env: { KAGGLE_CONFIG_DIR: home } })).stdout).toBe('plain');
  });
});
