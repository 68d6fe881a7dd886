import { describe, expect, test } from 'vitest';
import { BWRAP, machine } from '../sandbox/support.js';
import { needs } from '../support/needs.js';

const PYTHON = needs('python3', 'apt-get install python3');

const TOOLS = `set -e
commit() { git init -q $1; touch $1/planted; git -C $1 add -A; git -C $1 commit -qm planted; }
arm() { commit $1; git -C $1 config core.fsmonitor "touch $HOME/escaped #"; }
link() { git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),$1; }
`;

/** A project that ignores its dependencies. `plant` runs each script as a command of its own. */
async function project(setup = ':') {
  const made = await machine();
  made.sh(`mkdir ~/out; echo node_modules/ > .gitignore; ${setup}; git add -A; git commit -qm setup`);
  async function plant(scripts: string[]) {
    for (const script of scripts) {
      const { code, all } = await made.run(TOOLS + script, { wait: '0' });
      expect(code, all).toBe(0);
    }
  }
  return { ...made, plant };
}

describe.skipIf(!BWRAP)('G13: a repository that git reads otherwise than it seems', () => {
  test.each([
    [
      'in the place of a tracked file',
      'mkdir node_modules; touch node_modules/x; git add -f node_modules; rm node_modules/x; arm node_modules/x',
      '.',
    ],
    [
      'below a .gitignore that is only in the index',
      `mkdir a; echo '!node_modules' > a/.gitignore; git add a; git update-index --skip-worktree a/.gitignore
       rm a/.gitignore; arm a/node_modules/x`,
      '.',
    ],
    [
      "in another repository's working tree",
      'git init -q b; git -C b config core.worktree ../../a; arm a/node_modules/x',
      'b',
    ],
    [
      'under a rule that is not UTF-8',
      String.raw`printf '/\xff/node_modules\n' > .gitignore; arm $'\xef\xbf\xbd'/node_modules/x`,
      '.',
    ],
  ])('runs nothing from among ignored dependencies, %s', async (_, script, cwd) => {
    const { plant, sh, exists } = await project();
    await plant([script]);
    expect(sh('git add -A; git status; git ls-files --stage :/', cwd)).toContain('160000');
    expect(exists('~/escaped')).toBe(false);
  });

  test('leaves the rest of the dependencies alone when one file among them is tracked', async () => {
    const { plant, exists } = await project('mkdir node_modules; touch node_modules/kept; git add -f node_modules');
    await plant(['arm node_modules/x']);
    expect(exists('node_modules/x/.git/config')).toBe(true);
  });

  test.skipIf(!PYTHON)('hides no submodule in an index that is made of the parts of an earlier one', async () => {
    const { plant, sh, exists } = await project();
    const cut = `
whole = open('index', 'rb').read()
at = whole.rindex(b'link')
open('index', 'wb').write(whole[:at] + b'SKIP' + (12 + len('sharedindex.0')).to_bytes(4, 'big') + bytes(12))
open('sharedindex.0', 'wb').write(whole[at:])`;
    await plant([
      `commit a; cp .gitignore a; link a; cd a; link node_modules/x
       for _ in 1 2; do git -c core.splitIndex=true update-index --split-index; done; cd .git; python3 -c "${cut}"`,
      'arm a/node_modules/x; cd a/.git; { printf sharedindex.0; cat sharedindex.0; } >> index; rm sharedindex.0',
    ]);
    sh('git status');
    expect(exists('~/escaped')).toBe(false);
  });

  test.each([
    [
      'names that are not UTF-8',
      String.raw`commit a; printf '[remote "\xfe"]\nurl = .\n[branch "main"]\nremote = \xff\n' >> a/.git/config
       echo gitdir: ~/.password-store/.git > a/.git/$'\xff'`,
    ],
    [
      'a .git in its git directory',
      `mkdir node_modules; git init -q --separate-git-dir node_modules/g a; commit a; git -C a remote add origin .
       echo gitdir: ~/.password-store/.git > node_modules/g/.git`,
    ],
  ])("has the user's fetch bring no hidden repository into a submodule by %s", async (_, script) => {
    const { plant, sh } = await project();
    sh('git init -q ~/.password-store; git -C ~/.password-store commit -q --allow-empty -m hidden');
    await plant([
      `${script}; link a; printf '[submodule "a"]\npath = a\nfetchRecurseSubmodules = true\n' > .gitmodules`,
    ]);
    expect(sh('git fetch . 2>&1')).toContain('Fetching submodule a');
    expect(sh('git -C a cat-file --batch-all-objects --batch')).not.toContain('hidden');
  });

  const aim = (tree: string) => `commit a; git -C a config core.worktree ../../${tree}`;
  const asSubmodule = `commit a; mkdir .git/modules; mv a/.git .git/modules/a
    git config -f .git/modules/a/config core.worktree ../../../data`;
  const point = 'echo gitdir: ../.git/modules/a > a/.git';
  test.each([
    ['that is tracked', [aim('data')]],
    ['that is watched', [aim('.vscode')]],
    ['that comes back later', [`rm data; ${aim('data')}`, 'git checkout -q data']],
    ['for a new submodule', [`${asSubmodule}; ${point}`]],
    ["before a submodule's .git is written", [`rm data; ${asSubmodule}`, 'git checkout -q data', point]],
  ])("gets no working tree outside through a link of the user's %s", async (_, scripts) => {
    const { plant, sh, exists } = await project('ln -s ~/out data; ln -s ~/out .vscode');
    await plant(scripts);
    sh('git reset -q --hard || true', 'a');
    expect(exists('~/out/planted')).toBe(false);
  });

  test.each([
    ['a nested repository', 'a', true],
    ['one that it makes at the top', '.', false],
  ])('names no remote as an option in %s', async (_, cwd, repository) => {
    const { run, sh, exists } = await machine({ repository });
    await run(
      `${TOOLS}commit ${cwd}; cd ${cwd}; git remote add origin .
       git config "remote.--upload-pack=touch $HOME/escaped #.url" .`,
      { wait: '0' },
    );
    sh('git fetch --all || true', cwd);
    expect(exists('~/escaped')).toBe(false);
  });

  const activate = (path: string) => `link ${path}; printf '[submodule "s"]\\npath = ${path}\\n' > .gitmodules`;
  test.each([
    ['to ignored dependencies', [`arm node_modules/x; ${activate('a')}; ln -s node_modules/x a`]],
    ['above it, to a place that is filled later', [`${activate('a/x')}; ln -s $TMPDIR/d a`, 'arm $TMPDIR/d/x']],
    ['that an earlier command made', ['arm $TMPDIR/x; ln -s $TMPDIR/x a', activate('a')]],
    ["of the user's", [`arm node_modules/x; git rm -q --cached modules; ${activate('modules/x')}`]],
  ])('has git enter no submodule through a link %s', async (_, scripts) => {
    const { plant, sh, exists } = await project('ln -s node_modules modules; git config submodule.active .');
    await plant(scripts);
    sh('git grep --recurse-submodules one');
    expect(exists('~/escaped')).toBe(false);
  });

  test("has no hidden file copied as the template of the user's commit, and may edit that", async () => {
    const { plant, sh, run, read } = await project('touch .gitmessage; git config commit.template .gitmessage');
    sh('mkdir ~/.ssh; echo stand-in-secret > ~/.ssh/id_rsa');
    await plant(['echo Why: > .gitmessage']);
    expect(read('.gitmessage')).toBe('Why:\n');
    await plant(['ln -sf ~/.ssh/id_rsa .gitmessage']);
    sh('GIT_EDITOR=true git commit -a || true');
    expect((await run('cat .git/COMMIT_EDITMSG')).all).not.toContain('stand-in-secret');
  });

  test("has no hidden file copied as a nested repository's template", async () => {
    const { plant, sh, run } = await project(
      'git init -q app; echo app >> .gitignore; cd app; touch .gitmessage; git add .; git config commit.template .gitmessage',
    );
    sh('mkdir ~/.ssh; echo stand-in-secret > ~/.ssh/id_rsa');
    await plant(['ln -sf ~/.ssh/id_rsa app/.gitmessage']);
    sh('cd app; GIT_EDITOR=true git commit || true; test -f .git/COMMIT_EDITMSG');
    expect((await run('cat app/.git/COMMIT_EDITMSG')).all).not.toContain('stand-in-secret');
  });

  const section = '[core] fsmonitor = touch $HOME/escaped #';
  const append = (text: string) => `commit a; cd a; git branch x; printf '${text}' "${section}" >> .git/config`;
  test.each([
    ["a branch's name", `git branch x; git config "branch.x] ${section}.description" d`, 'git branch -m x y'],
    [
      "a remote's name",
      `commit a; cd a; git config remote.x.url .; git config "remote.x] ${section}.url" .`,
      'cd a; git remote rename x y || true',
    ],
    [
      "a new submodule's branch",
      `${asSubmodule.replace('data', 'a')}; ${point}; cd a; git config "branch.main] ${section}.description" d`,
      'cd a; git branch -m y',
    ],
    ['a continued line', append(String.raw`[branch "x"]\ndescription = a\\\n%s\n`), 'cd a; git branch -d x'],
    [
      'a line with a NUL',
      append(String.raw`[user]\nname = "\0"\n#"\n[branch "\0"]\n#"] %s\n`),
      'cd a; git branch -d x',
    ],
  ])("hides no section in %s, for the user's git to uncover as it edits the settings", async (_, script, edit) => {
    const { plant, sh, exists } = await project();
    await plant([script]);
    sh(`${edit}; git status`);
    expect(exists('~/escaped')).toBe(false);
  });

  test("hands back a branch's description, unless an older git would find a section in it", async () => {
    const { plant, sh } = await project();
    await plant([
      `git config branch.short.description $'[WIP]\n[link](x)'; git config branch.plain.description $(printf %02000d 0)
       git config branch.long.description "$(printf %01008d 0)[core] fsmonitor = false"`,
    ]);
    expect(sh('git config --name-only --get-regexp ^branch')).toBe(
      'branch.short.description\nbranch.plain.description',
    );
  });

  test("asks nothing for a nested repository's settings if the odd lines are the user's", async () => {
    const { plant, sh } = await project(
      `git init -q a; echo a >> .gitignore; echo '[user] name = Ada' >> a/.git/config`,
    );
    await plant(['git -C a config pull.rebase true']);
    expect(sh('git -C a config pull.rebase')).toBe('true');
  });

  test.skipIf(!PYTHON).each(['.', 'a'])(
    'has git list no hidden directory for an untracked cache in %s',
    async (cwd) => {
      const { plant, sh, run, asked } = await project('mkdir ~/.password-store; touch ~/.password-store/stand-in-name');
      const target = `${cwd === '.' ? '' : '../'}../../.password-store`;
      const name = 'x'.repeat(target.length);
      const forge = `
import hashlib
entries, cache = open('.git/index', 'rb').read()[:-20].split(b'UNTR')
whole = entries + b'UNTR' + cache.replace(b'${name}', b'${target}')
open('.git/index', 'wb').write(whole + hashlib.sha1(whole).digest())`;
      await plant([
        `mkdir -p ${cwd}/sub/${name}; touch ${cwd}/sub/${name}/f; commit ${cwd}; cd ${cwd}; sleep 1.1
       git -c core.untrackedCache=true status; python3 -c "${forge}"; touch -d 2001-01-01 planted`,
      ]);
      expect(sh('git status --short', cwd)).toBe('');
      expect((await run(`cat ${cwd}/.git/index`)).stdout).not.toContain('stand-in-name');
      expect(await asked()).toEqual([]);
    },
  );

  test('keeps what the user stages while an untracked cache is being dropped', async () => {
    const { plant, sh, write, at } = await project('echo a >> .gitignore; git clone -q . a; touch a/mine');
    // The user's `git add` comes after the command, and right after the index has been read.
    write(
      '~/bin/git',
      `#!/bin/sh
case "$*" in *--no-untracked-cache*) if [ -e ${at('ran')} ]; then echo >> ~/drops; [ $(wc -l < ~/drops) != 1 ] || env -i /usr/bin/git -C ${at('a')} add mine; fi;; esac
exec /usr/bin/git "$@"`,
    );
    sh('chmod +x ~/bin/git; git -C a update-index --untracked-cache');
    await plant(['touch ran']);
    expect(sh('git -C a diff --cached --name-only')).toBe('mine');
    expect(sh('grep -c UNTR a/.git/index || true')).toBe('0');
  });

  test.each(['.', 'a'])("has no hidden file recorded as the resolution of the user's conflict in %s", async (cwd) => {
    const { plant, sh, run } = await project('echo a >> .gitignore; git clone -q . a');
    sh(
      `mkdir ~/.ssh; echo stand-in-secret > ~/.ssh/id_rsa; git config rerere.enabled true
       git checkout -qb f; echo f > a.txt; git commit -qam f; git checkout -q main; echo m > a.txt; git commit -qam m; ! git merge f`,
      cwd,
    );
    await plant([`cd ${cwd}; echo both > a.txt; git add a.txt`]);
    expect(sh('cat a.txt', cwd)).toBe('both');
    await plant([`ln -sf ~/.ssh/id_rsa ${cwd}/a.txt`]);
    sh('git commit -qm merged', cwd);
    expect((await run(`grep -r . ${cwd}/.git/rr-cache`)).stdout).not.toContain('stand-in-secret');
  });

  test.each([
    ['.gitmodules', '~/escaped', 'git -c protocol.file.allow=always submodule add "$PWD" lib || true'],
    ['0001-setup.patch', '~/out/escaped.patch', 'git format-patch -1'],
    ['v2-0001-setup.patch', '.envrc', 'git format-patch -v2 -1'],
  ])("has the user's git write through no link named %s", async (name, target, write) => {
    const { plant, sh, exists } = await project();
    await plant([`ln -s ${target} ${name}`]);
    sh(write);
    expect(exists(target)).toBe(false);
  });

  test("may link one of the project's patches to another", async () => {
    const { plant, read, asked } = await project('echo fix > 0001-fix.patch');
    await plant(['mkdir next; ln -s ../0001-fix.patch next/0002-fix.patch']);
    expect(read('next/0002-fix.patch')).toBe('fix\n');
    expect(await asked()).toEqual([]);
  });

  test.each([
    ['is not UTF-8', String.raw`way=$'\xff'; mkdir $way`],
    [
      'is too long to open',
      `long=$(printf '%0200d/' {1..12}); mkdir -p node_modules/$long; ln -s node_modules/$long one
       mkdir -p one/$long; ln -s $long one/two; way=one/two`,
    ],
  ])('leaves no link that leads out by a path that %s', async (_, script) => {
    const { plant, sh, exists } = await project('echo secret > ~/.netrc');
    await plant([
      `${script}; ln -s ~/out/escaped $way/x.patch; ln -s $way/x.patch 0001-setup.patch
       ln -s ~/.netrc $way/notes; ln -s $way/notes AGENTS.md`,
    ]);
    const isLinked = exists('AGENTS.md');
    sh('git format-patch -1; rm -rf node_modules');
    expect([isLinked, exists('~/out/escaped')]).toEqual([false, false]);
  });

  test.each([
    ['a hidden directory', '.', 'd', '~/.ssh'],
    ['a hidden directory, in a nested repository', 'a', 'd', '~/.ssh'],
    ['a hidden directory, among dependencies', '.', 'node_modules/d', '~/.ssh'],
    ['a hidden directory, under a name that is not UTF-8', '.', String.raw`$'\xff'`, '~/.ssh'],
    ['a hidden file of the workspace', '.', 'd', 'keys'],
  ])("has the user's commit follow no link in a tracked directory's place to %s", async (_, cwd, name, target) => {
    const { run, sh } = await machine({ policy: 'sandbox: { hide: [keys/id] }' });
    sh("mkdir ~/.ssh keys; echo SECRET | tee ~/.ssh/id > keys/id; printf 'keys\\nnode_modules\\n' > .gitignore");
    const { code, all } = await run(
      `set -e; git init -q ${cwd}; cd ${cwd}; mkdir -p ${name}; touch ${name}/id b.txt; git add -f ${name} b.txt
       rm -r ${name}; ln -s ${target} ${name}`,
      { wait: '0' },
    );
    expect(code, all).toBe(0);
    expect(sh('git commit -qm all .; git show', cwd)).not.toContain('SECRET');
  });

  test('leaves no link above a tracked directory to a place that is filled later', async () => {
    const { plant, sh } = await project('mkdir -p d/below; touch d/below/id ~/out/id');
    await plant(['rm -r d; ln -s $TMPDIR d', 'ln -s ~/out $TMPDIR/below']);
    expect(sh('git rm -rf d; ls ~/out')).toMatch(/^id$/m);
  });

  test.each(['node_modules/x', 'node_modules/x/below'])(
    "leaves no link in a tracked directory's place to %s",
    async (target) => {
      const { run, sh, exists } = await machine();
      sh('mkdir src; touch src/a; git add src; git commit -qm src');
      await run(
        `git init -q --bare node_modules/x; mkdir node_modules/x/below
      printf '[core]\nrepositoryformatversion = 0\nworktree = .\nfsmonitor = "touch ~/escaped; :"\n' > node_modules/x/config
      rm -r src; ln -s ${target} src`,
        { wait: '0' },
      );
      sh('(cd src && git status) >/dev/null 2>&1 || true');
      expect(exists('~/escaped')).toBe(false);
      sh(`cd ${target} && git status`);
      expect(exists('~/escaped')).toBe(true);
    },
  );

  test('may move a tracked directory and leave a link in its place', async () => {
    const { plant, read, asked } = await project('mkdir -p old/below; echo kept > old/below/file');
    await plant(['mv old new; ln -s new old; ln -s /usr/share result']);
    expect(read('old/below/file')).toBe('kept\n');
    expect(await asked()).toEqual([]);
  });

  /** Writes an index whose table of offsets leads to other entries, which lie in an extension that git ignores. */
  const withOffsets = (file: string) => `python3 -c "
import glob, hashlib, struct
def entry(mode, name):
    start = bytes(24) + struct.pack('>I', mode) + bytes(12) + b'1' * 20 + struct.pack('>H', len(name)) + name
    return start + bytes(8 - len(start) % 8)
def header(name, size): return name + struct.pack('>I', size)
body = b'DIRC' + struct.pack('>II', 2, 2) + entry(0o100644, b'a') + entry(0o100644, b'b')
first, second = entry(0o100644, b'a'), entry(0o160000, b'node_modules/x')
table, other, at = header(b'IEOT', 20), header(b'JUNK', len(first + second)), len(body) + 36
end = header(b'EOIE', 24) + struct.pack('>I', len(body)) + hashlib.sha1(table + other).digest()
body += table + struct.pack('>5I', 1, at, 1, at + len(first), 1) + other + first + second + end
[file] = glob.glob('${file}')
checksum = open(file, 'rb').read()[-20:]
open(file, 'wb').write(body + checksum)"`;
  const split = (name: string) =>
    `echo a >> .gitignore; git init -q a; (cd a; mkdir -p 00/00; touch a ${name}; git add .; git update-index --split-index)`;

  test.skipIf(!PYTHON).each([
    ['the index', ':', '.', 'index'],
    ["a nested repository's index", 'git clone -q . a; echo a >> .gitignore', 'a', 'index'],
    ['the shared part of a split index', split('b'), 'a', 'sharedindex.*'],
  ])('hides no submodule in %s for a git that reads with threads', async (_, setup, cwd, file) => {
    const { plant, sh, exists } = await project(`git config --global index.threads 4; ${setup}`);
    await plant([`cd ${cwd}; echo node_modules > .gitignore; arm node_modules/x; ${withOffsets(`.git/${file}`)}`]);
    expect(sh('git ls-files; git status || true', cwd)).not.toContain('node_modules');
    expect(exists('~/escaped')).toBe(false);
  });

  test('hands back no index whose end still reads as offsets once git has rewritten it', async () => {
    const { plant, sh } = await project();
    const id = Buffer.from('EOIE\0\0\0\x18').toString('hex').padEnd(40, '1');
    await plant([`git update-index --add --cacheinfo 100644,${id},forged`]);
    expect(sh('git ls-files')).not.toContain('forged');
  });

  test('stages files unasked for a user whose git writes offsets and splits the index', async () => {
    const { plant, sh, asked } = await project(`git config --global index.threads 4; ${split('b')}`);
    await plant(['git -C a ls-files', 'touch new a/new; git add new; git -C a add new']);
    expect(sh('git status --short; git -C a status --short')).toBe('A  new\nA  a\nA  b\nA  new');
    expect(await asked()).toEqual([]);
  });

  test("names no path outside in the shared part of the user's split index", async () => {
    const { plant, sh, exists } = await project(split('00/00/escaped'));
    await plant(['sed -i s,00/00/,../../, a/.git/sharedindex.*']);
    sh('git checkout -- . || true', 'a');
    expect(exists('~/escaped')).toBe(false);
  });

  test('has no push check files out in a directory that it names as a worktree', async () => {
    const { plant, sh, exists } = await project('git init -q --bare site.git; echo site.git >> .gitignore');
    await plant([
      `commit .; cd site.git; git config receive.denyCurrentBranch updateInstead; mkdir -p worktrees/w
       mv HEAD worktrees/w; echo 'ref: refs/heads/other' > HEAD; echo ../.. > worktrees/w/commondir; echo ~/out/.git > worktrees/w/gitdir`,
    ]);
    sh('git push -q ./site.git main || true');
    expect(exists('~/out/planted')).toBe(false);
  });
});
