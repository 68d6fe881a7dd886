import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BWRAP, machine } from '../sandbox/support.js';
import { needs } from '../support/needs.js';

// By its directory, since the git on `PATH` may be too old for reftables.
const NEW_GIT = needs('holdpoint-git/bin/git', 'micromamba create -y -p /opt/holdpoint-git -c conda-forge git', [
  '/opt',
]);

const NOW = { wait: '0' };

/** Sets `$stash` to a stash that adds an `.envrc`. */
const STASH = 'set -e; echo planted > .envrc; git add .envrc; stash=$(git stash create); git rm -qf .envrc';

const PLACES = [
  ['.', 'true'],
  ['tree', 'git worktree add -q tree'],
  ['nested', 'git clone -q . nested'],
];

const CONFLICT = `git switch -qc other; echo other > a.txt; git commit -qam other; git switch -q main
  echo main > a.txt; echo old > b.txt; git add -A; git commit -qm main; echo unsaved > b.txt`;
const MERGE = 'git merge --autostash other';
const FINISH = 'echo both > a.txt; git commit -qam merged';

describe.skipIf(!BWRAP)("G13: a merge's automatic stash", () => {
  test.each(PLACES)("that a script leaves in %s is not applied by the user's commit", async (cwd, setUp) => {
    const { run, sh, exists } = await machine();
    sh(setUp);
    const script = `cd ${cwd}; ${STASH}; echo $stash > $(git rev-parse --git-path MERGE_AUTOSTASH)`;
    expect((await run(script, NOW)).code).toBe(0);
    sh('git commit -q --allow-empty -m two', cwd);
    expect(exists(`${cwd}/.envrc`)).toBe(false);
  });

  test.each(PLACES)('is not left among the packed refs of %s, where a newer git finds it', async (cwd, setUp) => {
    const { run, sh } = await machine();
    sh(setUp);
    const script = `cd ${cwd}; ${STASH}; echo $stash MERGE_AUTOSTASH > $(git rev-parse --git-path packed-refs)
      git rev-parse --verify MERGE_AUTOSTASH`;
    expect((await run(script, NOW)).code).toBe(0);
    expect(sh('git rev-parse -q --verify MERGE_AUTOSTASH || echo none', cwd)).toBe('none');
  });

  test('comes back unasked when a later command finishes the merge, whoever began it', async () => {
    for (const beginsInside of [true, false]) {
      const { run, sh, read, asked } = await machine();
      sh(CONFLICT);
      if (beginsInside) await run(MERGE);
      else sh(`! ${MERGE}`);
      expect(read('b.txt')).toBe('old\n');
      const { stderr } = await run(FINISH);
      expect([read('b.txt'), stderr, await asked()]).toEqual(['unsaved\n', 'Applied autostash.\n', []]);
      expect(sh('git rev-parse -q --verify MERGE_AUTOSTASH || echo none')).toBe('none');
    }
  });

  test('is not lost when the user finishes the merge', async () => {
    const { run, sh, read } = await machine();
    sh(CONFLICT);
    expect((await run(MERGE)).stderr).toContain('`git merge --quit`');
    sh(FINISH);
    await run('git merge --quit');
    sh('git stash pop');
    expect(read('b.txt')).toBe('unsaved\n');
  });
});

describe.skipIf(!BWRAP || !NEW_GIT)("G13: an unfinished rebase's trailers", () => {
  const PLAIN = 'Reviewed-by: Zoë A. <z@example.com>\nFixes: #12';

  test.each([
    ['shell syntax', 'command', 'echo $ARG', 'see: $(touch $HOME/made)'],
    ['an option', 'cmd', 'git log -1', 'see: --output=$HOME/made'],
    ['plain words', 'cmd', 'git log -1', PLAIN],
  ])('reach the user only if plain: %s', async (_, key, program, given) => {
    const { run, sh, write, exists, at } = await machine({
      env: { PATH: [dirname(NEW_GIT as string), dirname(process.execPath), '/usr/bin', '/bin'].join(':') },
    });
    write('~/trailers', `${given.replace('$HOME', at('~'))}\n`);
    sh(`git config --global trailer.see.${key} '${program}'; echo main > a.txt; git commit -qam main`);
    const script = `git clone -q . inner
      for place in . inner; do (
        cd $place; git switch -qc feat HEAD~; echo feat > a.txt; git commit -qam feat
        git commit -q --allow-empty -m more; git rebase main
        cp ~/trailers .git/rebase-merge/trailer
      ) done`;
    const { stderr } = await run(script, { wait: '0' });
    expect(stderr.match(/\S+(?= runs by itself)/g)).toEqual(
      given === PLAIN ? null : ['inner/.git/rebase-merge/trailer'],
    );
    for (const place of ['.', 'inner']) {
      sh('echo both > a.txt; git add a.txt; GIT_EDITOR=true git rebase --continue', place);
      expect(exists('~/made')).toBe(false);
      expect(sh('git log -1 --format=%b', place)).toBe(given === PLAIN ? PLAIN : '');
    }
  });
});

describe.skipIf(!BWRAP || !NEW_GIT)("G13: a merge's automatic stash in a reftable", () => {
  const withReftables = (more = {}) =>
    machine({
      env: {
        PATH: [dirname(NEW_GIT as string), dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
        GIT_DEFAULT_REF_FORMAT: 'reftable',
        ...more,
      },
    });

  test.each([...PLACES, ['.', 'true', 'sha256']])(
    "that a script leaves in %s is not applied by the user's commit (%s)",
    async (cwd, setUp, hash = 'sha1') => {
      const { run, sh, exists } = await withReftables({ GIT_DEFAULT_HASH: hash });
      sh(setUp);
      expect((await run(`cd ${cwd}; ${STASH}; git update-ref MERGE_AUTOSTASH $stash`, NOW)).code).toBe(0);
      sh('git commit -q --allow-empty -m two', cwd);
      expect([exists(`${cwd}/.envrc`), sh('git log --format=%s', cwd)]).toEqual([false, 'two\none']);
    },
  );

  test.each(['sha1', 'sha256'])('is not applied from tables that are kept apart (%s)', async (hash) => {
    const { run, sh, exists } = await withReftables({ GIT_DEFAULT_HASH: hash });
    sh(`mkdir kept; mv .git/reftable kept; git config extensions.refStorage reftable://$PWD/kept
      git worktree add -q tree`);
    const plant = `${STASH}; git update-ref MERGE_AUTOSTASH $stash`;
    expect((await run(`${plant}; cd tree; ${plant}`, NOW)).code).toBe(0);
    for (const cwd of ['.', 'tree']) sh('git commit -q --allow-empty -m two', cwd);
    expect(['.envrc', 'tree/.envrc'].filter(exists)).toEqual([]);
  });

  /** Makes `HEAD` a commit that is shaped as a stash, with an `.envrc` among its untracked files. */
  const STASH_AS_HEAD = `set -e; blob=$(echo planted | git hash-object -w --stdin)
    untracked=$(git commit-tree -m u $(printf '100644 blob %s\\t.envrc' $blob | git mktree))
    index=$(git commit-tree -m i -p HEAD HEAD^{tree})
    git update-ref HEAD $(git commit-tree -m merged -p HEAD -p $index -p $untracked HEAD^{tree})`;
  const SIDE = 'git branch side $(git commit-tree -p HEAD -m side HEAD^{tree})';

  test.each([...PLACES, ['.', 'true', 'sha256']])(
    "is not written by the user's merge in %s through a symbolic ref (%s)",
    async (cwd, setUp, hash = 'sha1') => {
      const { run, sh, exists } = await withReftables({ GIT_DEFAULT_HASH: hash });
      sh(`${setUp}; cd ${cwd}; ${SIDE}`);
      const { code, stderr } = await run(
        `cd ${cwd}; ${STASH_AS_HEAD}; git symbolic-ref ORIG_HEAD MERGE_AUTOSTASH`,
        NOW,
      );
      expect([code, stderr]).toEqual([0, '']);
      sh('git merge -q --no-edit side', cwd);
      expect(exists(`${cwd}/.envrc`)).toBe(false);
    },
  );

  test('is the target of no symbolic ref, however many refs there are or odd the way, and the other refs stay', async () => {
    const { run, sh } = await withReftables();
    const script = `set -e; seq -f 'create refs/tags/v%g HEAD' 5000 | git update-ref --stdin
      git symbolic-ref refs/tags/v4000x MERGE_AUTOSTASH; git symbolic-ref refs/far main-worktree/MERGE_AUTOSTASH
      git symbolic-ref $'refs/\\xff' MERGE_AUTOSTASH; git symbolic-ref refs/odd $'refs/\\xff'
      git symbolic-ref refs/alias refs/heads/main; git symbolic-ref refs/unborn refs/heads/später; git pack-refs`;
    const { code, stderr } = await run(script, NOW);
    expect([code, stderr]).toEqual([0, '']);
    const left = 'for ref in tags/v4000x far odd alias unborn; do git symbolic-ref -q refs/$ref || true; done';
    expect([sh(left), sh('git tag | wc -l')]).toEqual(['refs/heads/main\nrefs/heads/später', '5000']);
  });

  test("is not the target of a symbolic ref that only a table's index leads to", async () => {
    const { run, sh } = await withReftables();
    // The fifth block loses its type, so a reader that goes through the blocks in order stops there.
    const script = `set -e; seq -f 'create refs/tags/v%g HEAD' 5000 | git update-ref --stdin
      git symbolic-ref refs/tags/v9x MERGE_AUTOSTASH; git pack-refs
      printf x | dd of=$(ls .git/reftable/*.ref) bs=1 seek=16384 conv=notrunc; git symbolic-ref refs/tags/v9x`;
    expect((await run(script, NOW)).stdout).toBe('MERGE_AUTOSTASH\n');
    expect(sh('git symbolic-ref -q refs/tags/v9x || echo none')).toBe('none');
  });

  test("goes to the stash list if a command began the merge, and stays if it is the user's", async () => {
    const { run, sh, read } = await withReftables();
    sh(CONFLICT);
    expect((await run(MERGE)).stderr).toContain('git stash apply');
    sh(`${FINISH}; git stash pop`);
    expect(read('b.txt')).toBe('unsaved\n');

    sh(`git reset -q --hard HEAD~; echo again > b.txt; ! ${MERGE}`);
    expect((await run('true')).stderr).toBe('');
    sh(FINISH);
    expect(read('b.txt')).toBe('again\n');
  });
});
