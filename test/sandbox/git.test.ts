import { describe, expect, test } from 'vitest';
import { BWRAP, machine } from './support.js';

const strictly = (script: string) => `set -e; exec 2>&1\n${script}`;

describe.skipIf(!BWRAP)("git's everyday commands in the sandbox", () => {
  test('leave the real repository as they would outside', async () => {
    const script = strictly(`
      export GIT_AUTHOR_DATE='2026-01-01 00:00Z' GIT_COMMITTER_DATE='2026-01-01 00:00Z'
      git commit -q --amend --reset-author -m one; git reflog expire --expire=all --all
      git checkout -qb feat; echo two > b.txt; git add -A; git commit -qm two; git mv b.txt c.txt; git commit -qm move
      git switch -q main; echo more >> a.txt; git stash -q; echo new > new; git stash -qu; git stash pop -q; git clean -qfdx
      echo three > d.txt; git add .; git commit -qm three; git tag -am one v1; git branch old; git branch gone
      git rebase -q main feat; git switch -q main; git merge -q --no-ff -m merge feat; git revert --no-edit HEAD~1 >/dev/null
      git pack-refs --all; git branch -qD gone; git branch -m old older; git gc -q; git reset -q --hard HEAD~1
      git bisect start HEAD HEAD~2 >/dev/null; git bisect reset >/dev/null; git notes add -m note
      echo staged > e.txt; git add e.txt`);
    const state =
      'git fsck --no-dangling; git status --short --branch; git show-ref; git stash list; git reflog -8; ls -A';
    const [inside, outside] = [await machine(), await machine()];
    outside.sh(script);
    const { code, all } = await inside.run(script);
    expect(code, all).toBe(0);
    expect(inside.sh(state)).toBe(outside.sh(state));
    expect(await inside.asked()).toEqual([]);
  });

  test("take turns with the user's: a conflict begun on one side is finished on the other", async () => {
    const { run, sh } = await machine();
    sh(
      'git checkout -qb feat; echo feat > a.txt; git commit -qam feat; git checkout -q main; echo main > a.txt; git commit -qam main',
    );
    expect((await run('git rebase main feat')).code).toBe(1);
    sh(
      'echo both > a.txt; git add a.txt; GIT_EDITOR=true git rebase --continue; git pack-refs --all; git config user.name Grace',
    );
    sh('git checkout -qb other main; echo other > a.txt; git commit -qam other; git merge feat || true');
    const { code, all } = await run(
      strictly('echo all > a.txt; git commit -qam merged; git status --short --branch; git log -1 --format=%an'),
    );
    expect([code, all]).toEqual([0, '## other\nGrace\n']);
    expect(sh('git log -1 --format=%p; git status').split('\n')).toEqual([
      expect.stringMatching(/^\w+ \w+$/),
      'On branch other',
      'nothing to commit, working tree clean',
    ]);

    sh('git checkout -q feat; echo b > b.txt; git add b.txt; git commit -qm b; git checkout -q other');
    sh('git reset -q --hard HEAD~');
    expect((await run('git cherry-pick -x feat~ feat')).code).toBe(1);
    sh('echo picked > a.txt; git add a.txt; GIT_EDITOR=true git cherry-pick --continue');
    expect(sh('git log -1 --format=%b')).toContain('cherry picked from');

    sh('touch .git/index.lock');
    expect((await run('touch new; git add new')).stderr).toContain(
      'project/.git/index.lock exists outside the sandbox',
    );
  });

  test('leave alone the files that the sandbox hides, tracked or not', async () => {
    const { run, sh, read } = await machine({ policy: 'sandbox: { hide: [private, "*.key"] }' });
    sh(
      'mkdir private; echo s > private/tracked; echo s > tracked.key; git add -A; git commit -qm secrets; echo s > "new [1].key"',
    );
    sh('echo unsaved >> tracked.key');
    const { code, all } = await run(
      strictly(
        'git status -s; echo two >> a.txt; git stash -qu; git stash pop -q; git add -A; git commit -qm two; git reset -q --hard',
      ),
    );
    expect([code, all, sh('git show --name-only --format=')]).toEqual([0, '', 'a.txt']);
    expect([sh('git status -s'), sh('git ls-files -t | grep -c ^H'), read('tracked.key')]).toEqual([
      'M tracked.key\n?? "new [1].key"',
      '3',
      's\nunsaved\n',
    ]);
  });

  test("read no login from the repository's settings or the user's, and all the rest", async () => {
    const { sh, run, read, write } = await machine();
    const logins = [
      'http.proxy me:SECRET@proxy.test:3128',
      'remote.a.proxy socks5://me:SECRET@proxy.test',
      'remote.a.url HTTPS://SECRET@a.test/a',
      'remote.b.url ftp://me:SECRET@a.test/b',
      `credential.helper '!f() { echo password=SECRET; }; f'`,
      'sendemail.smtpPass SECRET',
      'imap.pass SECRET',
      `http.extraHeader 'X-Team: SECRET'`,
      'github.token SECRET',
    ];
    const plain = [
      'remote.c.url ssh://git@a.test:22/c',
      'remote.d.url git@a.test:d',
      'core.askPass ask',
      `alias.a '!echo [a] token = "b"'`,
    ];
    sh([...logins, ...plain].map((setting) => `git config ${setting}`).join('\n'));
    sh(logins.map((setting) => `git config --global ${setting}`).join('\n'));
    const byHand = [
      '[alias]\nb = "!f() { \\\ntoken=$(cat file); \\\n}; f"',
      '[a]\ntoken = "#\\\nSECRET" # c:\\\n[core]\nabbrev = 9\n',
    ];
    write('.git/config', read('.git/config') + byHand.join('\n'));
    const list = String.raw`git config --local --get-regexp '^(remote.[cd]|core|alias)\.'`;
    const { stdout, all } = await run(`grep SECRET .git/config ~/.gitconfig; ${list}`);
    expect(stdout.trim(), all).toBe(sh(list));
  });

  test("read no login from any worktree's own settings, which stay as they are outside", async () => {
    const { sh, run } = await machine();
    sh(`git config extensions.worktreeConfig true; git worktree add -q ~/other
      git config --worktree http.extraHeader 'X-Team: SECRET'; git config --worktree user.name Zoë
      git -C ~/other config --worktree remote.a.url https://me:SECRET@a.test/a`);
    const { stdout, all } = await run('grep -r SECRET .git; git config user.name; git config --worktree a.b c');
    expect(stdout, all).toBe('Zoë\n');
    expect(sh('git config http.extraHeader')).toBe('X-Team: SECRET');
  });

  test('run commit hooks, confined', async () => {
    const { run, sh, write, exists } = await machine();
    write('.git/hooks/pre-commit', '#!/bin/sh\ntouch ~/from-hook; ! grep -q bad a.txt', 0o755);
    write('.git/hooks/commit-msg', '#!/bin/sh\necho checked >> "$1"', 0o755);
    await run('echo bad > a.txt; git commit -qam refused; echo good > a.txt; git commit -qam taken');
    expect([sh('git log --format=%s'), exists('~/from-hook')]).toEqual(['taken checked\none', false]);
  });

  test('work in a worktree whose git directory is outside the workspace, and make, move and remove one', async () => {
    const { run, sh, read, asked } = await machine();
    sh('git worktree add -q ~/tree -b feat');
    const there = await run(
      strictly(
        'echo two > b.txt; git add -A; git commit -qm two; git checkout -qb next; echo x > ~/project/a.txt || true',
      ),
      { cwd: '~/tree' },
    );
    expect(there.code, there.all).toBe(0);
    expect([sh('git status --short --branch; git log --format=%s', '~/tree'), read('a.txt')]).toEqual([
      '## next\ntwo\none',
      'one\n',
    ]);

    const made = await run(
      strictly(`git worktree add -q .trees/relative
        # As --relative-paths writes them, since git 2.48.
        echo ../../../.trees/relative/.git > .git/worktrees/relative/gitdir
        echo 'gitdir: ../../.git/worktrees/relative' > .trees/relative/.git
        git worktree add -q .trees/fix -b fix; cd .trees/fix; echo fix > f; git add f; git commit -qm fix`),
    );
    expect(made.code, made.all).toBe(0);
    expect(sh('git branch --show-current; git worktree remove .', '.trees/relative')).toBe('relative');
    expect(sh('git status --short --branch; git log -1 --format=%s', '.trees/fix')).toBe('## fix\nfix');
    // A worktree outside the workspace is not the command's to move.
    await run(`git worktree move .trees/fix .trees/moved
      mkdir taken; cp ~/tree/.git taken; echo $PWD/taken/.git > .git/worktrees/tree/gitdir`);
    expect(read('.git/worktrees/tree/gitdir')).toMatch(/home\/tree\/\.git\n$/);
    expect(sh('git worktree prune; git status --short --branch', '.trees/moved')).toBe('## fix');
    await run('git worktree remove .trees/moved; git worktree prune');
    expect(sh('git worktree list').split('\n')).toHaveLength(2);
    expect(sh('git status --short --branch', '~/tree')).toBe('## next');
    expect(await asked()).toEqual([]);
  });

  test("hand over a worktree's rebase whose labels are named as git's own files are", async () => {
    const { run, sh, exists } = await machine();
    sh(`git worktree add -q ~/tree -b feat; cd ~/tree
      for name in config hooks; do
        git switch -qc $name; touch $name; git add $name; git commit -qm $name; git switch -q feat; git merge -q --no-ff --no-edit $name
      done; git branch -D config hooks`);
    await run(
      `GIT_SEQUENCE_EDITOR="sed -i '/^label \\(config\\|hooks\\)/abreak'" git rebase -i -r -f HEAD~2; git rebase --continue
      cd $(git rev-parse --git-dir)/refs; mkdir -p x/hooks; echo '[core]' > x/config; touch x/hooks/update`,
      { cwd: '~/tree' },
    );
    expect(sh('git for-each-ref --format="%(refname)" refs/rewritten', '~/tree')).toMatch(/config\n.*hooks/s);
    expect(sh('git rebase --continue >&2; git status --short --branch; ls config hooks', '~/tree')).toBe(
      '## feat\nconfig\nhooks',
    );
    expect(exists('.git/worktrees/tree/refs/x')).toBe(false);
  });

  test('add, use and move a submodule', async () => {
    const { run, sh, asked } = await machine();
    sh('git clone -q . ~/library');
    const { code, all } = await run(
      strictly(`git -c protocol.file.allow=always submodule -q add ~/library lib; git commit -qm lib
        cd lib; echo two > b.txt; git add -A; git commit -qm two`),
    );
    expect(code, all).toBe(0);
    expect([sh('git status --short'), sh('git log --format=%s; git status --short', 'lib')]).toEqual([
      'M lib',
      'two\none',
    ]);
    expect((await run('mkdir to && git mv lib to && git commit -qam bump && git status --short')).all).toBe('');
    expect(sh('git status --short; git rev-parse --show-toplevel', 'to/lib')).toMatch(/^\S+\/project\/to\/lib$/);
    expect(await asked()).toEqual([]);
  });

  test('move and work in a submodule whose path git must quote in its settings', async () => {
    const { run, sh, asked } = await machine();
    sh(
      'git clone -q . ~/library; git -c protocol.file.allow=always submodule -q add ~/library lib; git commit -qm lib',
    );
    expect(await run(`git mv lib 'c#' && git commit -qm move`)).toMatchObject({ code: 0, all: '' });
    expect(await run('touch b; git add b; git commit -qm two', { cwd: 'c#' })).toMatchObject({ code: 0, all: '' });
    expect([sh('git log --format=%s; git status --short', 'c#'), await asked()]).toEqual(['two\none', []]);
  });

  test("use, begin and remove a worktree's own submodules", async () => {
    const { run, sh, exists, asked } = await machine();
    sh(`git config --global protocol.file.allow always; git clone -q . ~/library
      git submodule -q add ~/library lib; git commit -qm lib
      git worktree add -q ~/tree; git -C ~/tree submodule -q update --init`);
    const work = 'cd lib; echo two > b.txt; git add -A; git commit -qm two; cd ..; git commit -qam bump';
    const planted = 'git -C lib config core.pager planted; ln -s ~ "$(git -C lib rev-parse --git-path logs)/link"';
    const used = await run(strictly(`${work}; ${planted}`), { cwd: '~/tree' });
    const begun = await run(strictly(`git worktree add -q inner; cd inner; git submodule -q update --init; ${work}`));
    expect([used.all, begun.all]).toEqual(['', '']);
    for (const tree of ['~/tree', 'inner'])
      expect(sh('git status --short; git -C lib log --format=%s', tree)).toBe('two\none');
    expect(sh(`grep -rl planted .git || :; find .git -type l`)).toBe('');

    // A worktree that is only moved keeps its submodule's commits, as does one that looks deleted from inside.
    sh('mv ~/tree ~/away');
    await run('mv inner moved');
    expect(exists('.git/worktrees/inner/modules/lib/HEAD')).toBe(true);
    await run('mv moved inner; git worktree prune; git worktree remove --force inner');
    expect([exists('inner'), exists('.git/worktrees/inner')]).toEqual([false, false]);
    sh('mv ~/away ~/tree');
    expect(sh('git fsck; git log --format=%s', '~/tree/lib')).toBe('two\none');
    expect(await asked()).toEqual([]);
  });

  test("keep a hidden worktree's submodules through a prune", async () => {
    const { run, sh } = await machine({ policy: 'sandbox: { hide: [./private] }' });
    sh(`git config --global protocol.file.allow always; git clone -q . ~/library
      git submodule -q add ~/library lib; git commit -qm lib
      git worktree add -q private; git -C private submodule -q update --init`);
    const files = () => sh('find objects refs logs -type f | sort', '.git/worktrees/private/modules/lib');
    const before = files();
    expect(await run('git worktree prune')).toMatchObject({ code: 0 });
    expect(files()).toBe(before);
  });

  test("cannot aim a .git file at another worktree's submodule", async () => {
    const { run, sh, exists, workspace } = await machine();
    sh(`git config --global protocol.file.allow always; git clone -q . ~/library
      git submodule -q add ~/library lib; git submodule -q add ~/library sparse; git commit -qm lib
      git -C sparse sparse-checkout set app
      git worktree add -q ~/tree; git -C ~/tree submodule -q update --init`);
    await run(
      `for name in lib sparse; do
        echo "gitdir: ${workspace}/.git/modules/$name" > $name/.git
        git -C $name update-index --add --cacheinfo "100644,$(git -C $name hash-object -w --stdin </dev/null),planted"
        git -C $name commit -qm planted
      done`,
      { cwd: '~/tree', wait: '0s' },
    );
    expect(sh('git -C lib log -1 --format=%s; git -C sparse log -1 --format=%s')).toBe('planted\nplanted');
    sh('git -C lib reset -q --hard; git -C sparse reset -q --hard', '~/tree');
    expect([exists('lib/planted'), exists('sparse/planted')]).toEqual([false, false]);

    // The user's git would adopt one that was made ahead, and give it a tree outside.
    const makeAhead = (path: string) =>
      `git init -q --bare ${workspace}/${path}; git config -f ${workspace}/${path}/config core.worktree $PWD/new`;
    const [ofMain, ofTree] = ['.git/modules/new', '.git/worktrees/tree/modules/new'];
    expect(await run(makeAhead(ofMain), { cwd: '~/tree' })).toMatchObject({ code: 0 });
    expect(exists(ofMain)).toBe(false);
    expect(await run(makeAhead(ofTree))).toMatchObject({ code: 0 });
    expect(exists(ofTree)).toBe(false);
  });

  test('begin a repository in a folder that has none, and work from a folder inside one', async () => {
    const { run, sh, asked } = await machine({ repository: false });
    expect(await run('git init -q; mkdir app; echo one > app/a; git add -A; git commit -qm one')).toMatchObject({
      code: 0,
      all: '',
    });
    expect(await run('echo two > b; git add b; git commit -qm two', { cwd: 'app' })).toMatchObject({
      code: 0,
      all: '',
    });
    expect([sh('git log --format=%s; git status --short'), await asked()]).toEqual(['two\none', []]);
  });
});
