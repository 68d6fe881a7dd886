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
