import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { needs } from '../support/needs.js';
import { BWRAP, machine } from './support.js';

const NEW_GIT = needs('holdpoint-git/bin/git', 'micromamba create -y -p /opt/holdpoint-git -c conda-forge git', [
  '/opt',
]);

const withFormats = (refs: string, hash: string) =>
  machine({
    env: {
      PATH: [dirname(NEW_GIT as string), dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
      GIT_DEFAULT_REF_FORMAT: refs,
      GIT_DEFAULT_HASH: hash,
    },
  });

describe.skipIf(!BWRAP || !NEW_GIT).each([
  ['reftable', 'sha1', '.'],
  ['reftable', 'sha256', '../tree'],
  ['files', 'sha256', '.'],
])('with refs in %s and %s ids, in %s', (refs, hash, cwd) => {
  async function repository() {
    const made = await withFormats(refs, hash);
    made.env.PATH = `${made.at('~/bin')}:${made.env.PATH}`;
    made.sh('git worktree add -q ../tree');
    return made;
  }

  test('gh is told the branch, its upstream and the commit', async () => {
    const { run, sh, program } = await repository();
    sh('git remote add origin https://example.com/own.git');
    program('gh', 'git branch --show-current; git log -1 --format=%s; git config branch.feat.merge');
    const script = `git switch -qc feat; git commit -q --allow-empty -m two
      git config branch.feat.remote origin; git config branch.feat.merge refs/heads/theirs; gh pr view
      git switch -q --detach HEAD~; gh pr view`;
    expect((await run(script, { cwd, wait: '0' })).stdout).toBe('feat\ntwo\nrefs/heads/theirs\none\n');
  });

  test('a version from an older stash, the reflog or a detached HEAD needs no yes, and a new one does', async () => {
    const { run, sh, read, asked } = await repository();
    const before = `for v in stashed later; do echo $v > .envrc; git stash -qu; done; git switch -q --detach
      echo logged > .exrc; git add -A; git commit -qm logged; git reset -q --hard HEAD~
      echo detached > .nvimrc; git add -A; git commit -qm detached; git rm -q .nvimrc`;
    sh(before, cwd);
    const script = 'git checkout -q HEAD .nvimrc; git checkout -q HEAD@{2} .exrc; git stash apply -q stash@{1}';
    await run(script, { cwd });
    const versions = () => ['.envrc', '.exrc', '.nvimrc'].map((name) => read(`${cwd}/${name}`)).join('');
    expect([versions(), await asked()]).toEqual(['stashed\nlogged\ndetached\n', []]);
    await run('echo planted > .envrc; git add -A; git commit -qm planted', { cwd });
    expect([versions(), (await asked()).length]).toEqual(['stashed\nlogged\ndetached\n', 1]);
  });
});
