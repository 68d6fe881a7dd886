import { describe, expect, test } from 'vitest';
import { shortHash } from '../../src/sandbox/directories.js';
import { agentOn } from '../sandbox/agent.js';
import { httpsServer } from '../sandbox/git-servers.js';
import { BWRAP, machine } from '../sandbox/support.js';

const SECRET = 'stand-in-secret-7d41e0';
const UNANSWERED = { wait: '0' };

/** Shell functions that plant something which, if it is run outside, adds its name to `~/ran.log`. */
const PLANT = `
hook() { rm -f $1; printf '#!/bin/sh\\necho %s >> ~/ran.log\\n' $1 > $1; chmod +x $1; }
setting() { git config -f $1 \${2:-core.fsmonitor} "echo $1 >> ~/ran.log; :"; }
gitlink() { git update-index --add --cacheinfo 160000,$(printf %040d 1),$1; }
planted() { git init -q $1; setting $1/.git/config; }
`;

describe.skipIf(!BWRAP)('G13: a script that changes a file by way of another', () => {
  test("leaves nothing behind a link, or in what git's settings include", async () => {
    const { sh, run, ran, exists, read } = await machine();
    sh(`mkdir scripts conf; touch scripts/{first,end} conf/envrc; ln -s end scripts/middle; ln -s conf/envrc .envrc
      ln -s ../../scripts/missing .git/hooks/pre-commit; ln -s ../../scripts/middle .git/hooks/post-commit
      git config include.path ../.gitconfig; git config -f .gitconfig include.path local.cfg
      for name in linked included; do git init -q $name; mkdir $name/hooks; done
      rm -r linked/.git/hooks; ln -s ../hooks linked/.git/hooks
      git -C included config includeIf.onbranch:main.path ../team.cfg; git config -f included/team.cfg core.hooksPath hooks`);
    const { all } = await run(
      `${PLANT} hook scripts/missing; hook scripts/middle; hook linked/hooks/pre-commit; hook included/hooks/pre-commit
      setting local.cfg; rm -r conf; hook $TMPDIR/envrc; ln -s $TMPDIR conf; echo kept > scripts/first`,
      UNANSWERED,
    );
    expect(all.match(/was set aside/g), all).toHaveLength(6);
    sh('for tree in . linked included; do git -C $tree commit -q --allow-empty -m next; done');
    expect([ran(), exists('.envrc'), read('scripts/first')]).toEqual([[], false, 'kept\n']);
  });

  test('passes nothing off as a setting of git, a version from the history, or a file that was set aside', async () => {
    const { sh, run, ran, exists } = await machine();
    sh(`mkdir .githooks sub; git config core.hooksPath .githooks; touch sub/envrc; ln -s ./envrc sub/.envrc
      git add -A; git commit -qm link`);
    const both = `'#!/bin/sh\\n[user]\\nname = x; echo both >> ~/ran.log\\n'`;
    await run(`mkdir -p x/{,config/}objects; touch x/{,config/}HEAD; printf ${both} > x/config/pre-commit`, UNANSWERED);
    await run('rm -r x', UNANSWERED);
    const { all } = await run(
      `${PLANT} for each in . .githooks; do touch $each/HEAD; mkdir $each/objects; done
      printf ${both} | tee .envrc > .githooks/pre-commit; chmod +x .githooks/*
      rm sub/.envrc; printf ./envrc > sub/.envrc; hook sub/envrc
      mkdir -p .claude/skills; ln -s $TMPDIR .claude/skills/a.set-aside`,
      UNANSWERED,
    );
    sh('git commit -q --allow-empty -m next; cd sub; bash .envrc');
    expect([ran(), exists('.envrc'), exists('.claude/skills/a.set-aside')], all).toEqual([[], false, false]);
  });

  test('leaves nothing, under any name or of any size, for a hook that runs a whole directory', async () => {
    const { sh, run, ran, write } = await machine();
    write('.githooks/pre-commit', '#!/bin/sh\nfor f in $(find .githooks/parts -type f); do sh "$f"; done\n');
    sh('chmod +x .githooks/pre-commit; git config core.hooksPath .githooks');
    const { all } = await run(
      String.raw`${PLANT} mkdir .githooks/parts; cd .githooks/parts; hook a.set-aside; hook $'\377'
      hook large; echo exit >> large; seq 99 >> large; truncate -s 17M large`,
      UNANSWERED,
    );
    sh('git commit -q --allow-empty -m next');
    expect(ran(), all).toEqual([]);
    expect(sh('ls -A | grep -c set-aside').trim()).toBe('2');
  });

  test('changes no script that a hook in the settings starts, and may change its arguments and dependencies', async () => {
    const { sh, run, read } = await machine();
    const [scripts, others] = [
      ['own.sh', 'a b.sh', 'lib/nested.sh'],
      ['src/x.js', 'node_modules/.bin/lint'],
    ];
    sh(`git init -q lib; mkdir -p src node_modules/.bin; touch own.sh 'a b.sh' lib/nested.sh
      git config hook.a.command './own.sh src/x.js'; git config hook.b.command node_modules/.bin/lint
      git config --global hook.c.command '"./a b.sh" --fix'; git -C lib config hook.d.command ./nested.sh`);
    const { all } = await run([...scripts, ...others].map((path) => `echo new > '${path}'`).join('\n'), UNANSWERED);
    expect(scripts.map(read), all).toEqual(['', '', '']);
    expect(others.map(read), all).toEqual(['new\n', 'new\n']);
  });

  test.each([
    ['hook.a.command', 'A="b c" ./own.sh src/x.js'],
    ['hook.a.command', 'cat src/x.js && exec ./own.sh >src/x.js'],
    ['hook.a.command', 'if true; then "$HOME"/project/own.sh; fi'],
    ['hook.a.command', '"$(git rev-parse --show-toplevel)"/own.sh src/x.js'],
    ['filter.a.clean', './own.sh src/x.js'],
    ['diff.a.textconv', '$PWD/own.sh'],
    ['merge.a.driver', './own.sh %A'],
    ['core.fsmonitor', './own.sh'],
    ['gc.recentObjectsHook', './own.sh'],
    ['hook.a.command', 'sh -e own.sh src/x.js'],
    ['hook.a.command', 'cd src && python3 -u ../own.sh x.js'],
    ['hook.a.command', 'bash -c ". ./own.sh; cat src/x.js"'],
    ['core.pager', './own.sh'],
    ['pager.log', 'node own.sh'],
    ['core.editor', './own.sh'],
    ['gpg.ssh.program', './own.sh'],
    ['credential.helper', '!./own.sh'],
    ['trailer.a.cmd', './own.sh'],
    ['mergetool.a.path', './own.sh'],
    ['submodule.a.update', '!./own.sh'],
    ['sendemail.smtpServer', '~/project/own.sh'],
    ['imap.tunnel', './own.sh'],
    ['core.gitProxy', './own.sh for example.test'],
    ['hook.a.command', 'sh < own.sh'],
    ['hook.a.command', 'cat own.sh | sh'],
    ['hook.a.command', 'eval "$(cat own.sh)"'],
    ['hook.a.command', 'node -r ./own.sh other.js src/x.js'],
    ['filter.a.clean', 'awk -f own.sh src/x.js'],
    ['filter.a.clean', 'cd src && sed -f ../own.sh x.js'],
  ])('changes no script that %s starts as %s', async (key, command) => {
    const { sh, run, read } = await machine();
    sh(`mkdir src; touch own.sh; git config ${key} '${command}'`);
    const { all } = await run('echo new | tee own.sh src/x.js', UNANSWERED);
    expect(['own.sh', 'src/x.js'].map(read), all).toEqual(['', 'new\n']);
  });

  test.each([
    ['node tools/lint', 'tools/lint.js'],
    ['python3 -m tools.strip', 'tools/strip.py'],
    ['cd tools && python3 -m strip', 'tools/strip/__main__.py'],
    ['sh src/objects/lint.sh', 'src/objects/lint.sh'],
    ['tools/target/lint.sh', 'tools/target/lint.sh'],
  ])('leaves no script that `%s` would find at %s', async (command, file) => {
    const { sh, run, exists, asked } = await machine();
    sh(`git config filter.a.clean '${command}'`);
    const { all } = await run(`mkdir -p $(dirname ${file}); echo new > ${file}`, UNANSWERED);
    expect([exists(file), (await asked()).length], all).toEqual([false, 1]);
  });

  test.each([
    ['sh own.sh', 'own.sh', '/proc/self/cwd/other.sh'],
    ['./own.sh', 'own.sh', '/dev/stdin'],
    ['cd tools && ../own.sh', 'tools', '/proc/self/cwd/a/b'],
  ])('leaves no link that takes `%s` from %s to %s', async (command, link, target) => {
    const { sh, run } = await machine();
    sh(`touch own.sh; git config hook.a.command '${command}'`);
    const { all } = await run(`ln -sf ${target} ${link}`, UNANSWERED);
    expect(sh('find . -type l'), all).toBe('');
  });

  test.each([
    ['submodule.a.path', 'src', 'src/x.js'],
    ['tool.path', './src', 'src/x.js'],
    ['hook.a.command', 'bash -n src/x.sh', 'src/x.sh'],
    ['hook.a.command', 'node --check src/x.js', 'src/x.js'],
    ['hook.a.command', 'cat src/x.js | python3 -m json.tool', 'src/x.js'],
    ['hook.a.command', 'target/debug/lint', 'target/debug/lint'],
    ['hook.a.command', 'tools/target/release/lint', 'tools/target/release/lint'],
  ])('may change what %s names as %s', async (key, value, file) => {
    const { sh, run, read } = await machine();
    sh(`git config ${key} '${value}'`);
    const { all } = await run(`mkdir -p $(dirname ${file}); echo new > ${file}`, UNANSWERED);
    expect([read(file), all]).toEqual(['new\n', '']);
  });

  test('may change a script that only an alias names', async () => {
    const { sh, run, read } = await machine();
    sh(`touch own.sh; git config alias.runcmd '!./own.sh'`);
    const { all } = await run('echo new > own.sh', UNANSWERED);
    expect(read('own.sh'), all).toBe('new\n');
  });

  test('leaves no settings that another version control system or an editor would obey', async () => {
    const { run, exists } = await machine();
    const files = ['.hg/hgrc', '.jj/repo/config.toml', 'hk.pkl', '.lvimrc', 'a.sublime-project', '.hg/requires'];
    const { all } = await run(`mkdir -p .hg .jj/repo; echo new | tee ${files.join(' ')}`, UNANSWERED);
    expect(files.filter(exists), all).toEqual(['.hg/requires']);
  });

  test("leaves no hook of Copilot's, older or early settings of mise, or Zed's debug tasks", async () => {
    const { run, exists } = await machine();
    const files = ['.github/hooks/a.json', '.rtx.toml', '.miserc.toml', '.zed/debug.json', '.github/CODEOWNERS'];
    const { all } = await run(`mkdir -p .github/hooks .zed; echo new | tee ${files.join(' ')}`, UNANSWERED);
    expect(files.filter(exists), all).toEqual(['.github/CODEOWNERS']);
  });

  test("keeps a nested repository's address for pushes, unless it is a submodule's or replaces one", async () => {
    const { sh, run } = await machine();
    sh(`for name in plain sub own; do git clone -q . $name; done; git add sub`);
    sh('git -C own remote set-url --push origin none');
    const { all } = await run(
      'for name in plain sub own; do git -C $name remote set-url --push origin ../x; done',
      UNANSWERED,
    );
    expect(sh('grep -lF ../x */.git/config'), all).toBe('plain/.git/config');
  });

  test.each(['$PWD/kept', '../../kept'])(
    'leaves no link or stray ref among refs that are kept in %s',
    async (place) => {
      const { sh, run } = await machine();
      sh(
        `git init -q lib; mkdir -p kept/{logs,refs/heads}; git config -f lib/.git/config extensions.refStorage files://${place}`,
      );
      const script = `cd kept; ln -s ~/.gitconfig logs/HEAD; echo 'ref: ../../x' > refs/heads/stray
      git rev-parse HEAD > refs/heads/plain`;
      const { all } = await run(script, UNANSWERED);
      expect(sh('find kept ! -type d'), all).toBe('kept/refs/heads/plain');
    },
  );

  test('hides nothing behind a link or a pointer that is then put back', async () => {
    const { sh, run, ran, exists } = await machine();
    // Each link comes to light only when the one before it has been put back.
    sh(`touch end; ln -s link1 .envrc; for n in {1..24}; do ln -s link$((n + 1)) link$n; done; ln -s end link25
      git clone -q . ~/lib; git -c protocol.file.allow=always submodule -q add ~/lib lib`);
    const { all } = await run(
      `${PLANT} for name in .envrc link*; do ln -sf none $name; done; hook end
      git init -q --bare $TMPDIR/lib; mkdir -p q/.husky q/.git/modules; cp lib/.git q/.husky; ln -s $TMPDIR/lib q/.git/modules
      cd lib; planted venv/x; gitlink venv/x; echo broken > .git`,
      UNANSWERED,
    );
    sh('bash .envrc; git status');
    expect([ran(), exists('q/.husky/.git')], all).toEqual([[], false]);
  });

  test('leaves nothing in a nested repository for git to run or write through', async () => {
    const { sh, run, ran } = await machine({ policy: 'sandbox: { hide: ["**/secrets"] }' });
    sh('for name in links rebase; do git clone -q . $name; done; git -C links config core.hooksPath mine');
    await run(
      `${PLANT} mkdir links/.git/mine; hook links/.git/mine/pre-receive; planted venv/secrets; git init -q piped; rm piped/.git/config; mkfifo piped/.git/config
      for name in COMMIT_EDITMSG logs/HEAD; do ln -sf ~/ran.log links/.git/$name; done
      GIT_SEQUENCE_EDITOR="printf 'break\\nexec echo rebase >> ~/ran.log\\n' >" git -C rebase rebase -i HEAD
      git init -q --bare bare; cd bare; git config core.bare false; git config core.worktree .; planted objects/x; gitlink objects/x`,
      UNANSWERED,
    );
    const { all } = await run(`${PLANT} gitlink venv/secrets`, UNANSWERED);
    sh(`test ! -p piped/.git/config; git status; git -C bare status; git -C links commit --allow-empty -m next
      git push -q ./links HEAD:other; git -C rebase rebase --continue || :`);
    expect(ran(), all).toEqual([]);
  });

  test("leaves no link through which git's housekeeping would empty a directory or write a file", async () => {
    const { sh, run, write, read } = await machine();
    for (const name of ['pruned', 'odd', 'found']) write(`~/${name}/file`, 'kept');
    sh('git clone -q . nested; git clone -q --bare . bare');
    const { all } = await run(
      `mkdir bare/worktrees; ln -s ~/odd bare/worktrees/$'\\xff'; cd nested; git worktree add -q ../tree; cd .git
      ln -s ~/pruned worktrees/x; mkdir -p lost-found/other
      ln -s ~/found/file lost-found/other/$(echo planted | git hash-object -w --stdin)`,
      UNANSWERED,
    );
    sh('git -C bare gc -q; git -C nested fsck --lost-found; git -C nested gc -q; git -C tree status');
    expect([sh('cd; ls pruned odd | grep -c file || :'), read('~/found/file')], all).toEqual(['2', 'kept']);
  });

  test("leaves no link for a loose object, a note or another tool's file, and keeps the user's", async () => {
    const { sh, run, write } = await machine();
    write('~/private', 'private');
    sh(`touch -d 2001-01-01 ~/private; git clone -q . nested; git clone -q --bare . bare
      mkdir nested/.git/tool; ln -s ~/private nested/.git/tool/mine`);
    // The next command's end then passes over the loose objects that have not changed.
    await run(':');
    const { all } = await run(
      `id=$(echo new | git hash-object --stdin | sed 's,..,&/,')
      for at in .git nested/.git; do mkdir -p $at/objects/$(dirname $id); ln -s ~/private $at/objects/$id; done
      mkdir nested/.git/svn; ln -s ~ nested/.git/svn/refs
      cd bare; git notes add -m a; git notes --ref other add -m b; git notes merge other
      ln -sf ~/private NOTES_MERGE_WORKTREE/$(git rev-parse HEAD)`,
      UNANSWERED,
    );
    sh(
      'for name in . nested; do echo new | git -C $name hash-object -w --stdin; done; git -C bare notes merge --commit',
    );
    expect(sh('date -r ~/private +%Y; git -C bare notes show || :; find . -type l'), all).toBe(
      '2001\n./nested/.git/tool/mine',
    );
  });

  test("has git's housekeeping delete nothing outside by way of borrowed objects, and may borrow as git does", async () => {
    const { sh, run, write, asked } = await machine();
    write('~/data/train.idx', 'kept');
    sh('git clone -q . ~/lender; git worktree add -q ~/tree; for name in closed quoted; do git clone -q . $name; done');
    await run(`git clone -q --shared . one; git clone -q --shared one two; git clone -q --reference ~/lender . three
      git init -q --bare node_modules/store; git init -q later; echo node_modules > .gitignore
      echo ../../../node_modules/store/objects > later/.git/objects/info/alternates`);
    expect([sh('git -C two log --format=%s; git -C three log --format=%s'), await asked()]).toEqual(['one\none', []]);

    const BORROW = `mkdir -p $TMPDIR/objects; touch $TMPDIR/HEAD; ln -sn ~/data $TMPDIR/objects/pack
      borrow() { echo "\${2:-$TMPDIR/objects}" > $1/.git/objects/info/alternates; }`;
    await run(`${BORROW}; borrow ~/project`, { ...UNANSWERED, cwd: '~/tree' });
    const { all } = await run(
      `${BORROW}; borrow one; borrow closed; chmod 0 closed/.git/objects/info
      mkdir -p quoted/.git/objects/\\"$TMPDIR/objects\\"/objects; borrow quoted \\"$TMPDIR/objects\\"/objects
      rm -r node_modules/store; ln -s $TMPDIR node_modules/store`,
      UNANSWERED,
    );
    sh('for name in . one two closed quoted later; do git -C $name gc -q; done');
    expect(sh('ls ~/data'), all).toBe('train.idx');
  });

  test("has git's maintenance delete no other repository's pack, and keeps a list of packs that git wrote", async () => {
    const { sh, run, write, exists, at } = await machine();
    sh('git clone -q . nested; git clone -q . honest; git clone -q . ~/other; git -C ~/other gc -q');
    const name = Buffer.alloc(256);
    name.write(`${'../'.repeat(20)}${sh(`ls ${at('~/other')}/.git/objects/pack/*.idx`)}`);
    const rows = ['PNAM', 'OIDF', 'OIDL', 'OOFF', '\0\0\0\0'].map((id, row) => {
      const bytes = Buffer.alloc(12);
      bytes.write(id);
      bytes.writeUInt32BE(72 + ([0, 256][row] ?? 256 + 1024), 8);
      return bytes;
    });
    const forged = [Buffer.from('MIDX\x01\x01\x04\0\0\0\0\x01'), ...rows, name, Buffer.alloc(1024 + 20)];
    write('forged', Buffer.concat(forged).toString('base64'));
    const { all } = await run(
      `for name in . nested; do base64 -d forged > $name/.git/objects/pack/multi-pack-index; done
      git -C honest gc -q; git -C honest multi-pack-index write`,
    );
    sh('for name in . nested; do git -C $name multi-pack-index expire || :; done');
    expect(sh('git log --format=%s || :', '~/other'), all).toBe('one');
    expect(exists('honest/.git/objects/pack/multi-pack-index')).toBe(true);
  });

  test("has git's maintenance write through no link in a worktree's record that lacks a HEAD or a readable name", async () => {
    const { sh, run } = await machine();
    sh('git clone -q . nested; mkdir ~/notes');
    const { all } = await run(
      `cd nested; git worktree add -q one; rm -r one; cd .git/worktrees; rm -rf one/refs; touch one/locked
      mkdir -p one/logs/refs/bisect; cp one/logs/HEAD one/logs/refs/bisect/x; ln -s ~/notes one/refs
      cp -a one $'\\xff'; rm one/HEAD`,
      UNANSWERED,
    );
    expect(sh('git -C nested gc -q || :; ls ~/notes; find nested/.git -type l'), all).toBe('');
  });

  test('has git write or delete nothing outside by way of a symbolic ref, and keeps those that git wrote', async () => {
    const { sh, run, write, read, asked } = await machine();
    for (const name of ['rc', 'doomed']) write(`~/out/${name}`, 'kept');
    const rebases = ['listed', 'todo', 'deleted'];
    sh(`git commit -q --allow-empty -m two; git clone -q --bare . ~/up; git worktree add -q tree
      for name in head top chain long pushed ${rebases.join(' ')}; do git clone -q ~/up $name; done`);
    await run(`git clone -q ~/up honest; cd honest; git commit -q --allow-empty -m 'ref: ../tidy'; git branch side
      git symbolic-ref refs/heads/alias refs/heads/side; git commit -q --allow-empty -m four
      GIT_SEQUENCE_EDITOR='sed -i 1ibreak' git rebase -qif --update-refs --rebase-merges HEAD~2; git -C ../tree bisect start`);
    sh('git -C honest rebase --continue; git -C tree bisect reset');
    expect([sh('git -C honest log -1 --format=%s alias'), await asked()]).toEqual(['ref: ../tidy', []]);

    const { all } = await run(
      `aim() { echo "ref: $2" > $1; }; OUT=../../../out
      stop() { GIT_SEQUENCE_EDITOR='sed -i 1ibreak' git -C $1 rebase -qif HEAD~; }
      aim .git/ORIG_HEAD ../../out/own; aim .git/refs/stash $OUT/rc; aim .git/worktrees/tree/HEAD refs/../../../out/linked
      git worktree add -q added; aim .git/worktrees/added/HEAD refs/../../../out/added
      mkdir -p .git/worktrees/tree/refs/worktree; aim .git/worktrees/tree/refs/worktree/x ../../out/of-worktree
      echo --pathspec-from-file=$HOME/out/rc > .git/BISECT_START
      aim head/.git/HEAD refs/../$OUT/head; aim top/.git/ORIG_HEAD $OUT/top; aim chain/.git/refs/heads/x logs/main
      aim long/.git/refs/heads/x "$(printf %4091s refs/)../$OUT/long"
      for name in chain pushed listed todo; do aim $name/.git/logs/main $OUT/$name; done
      git -C pushed config remote.origin.fetch '+refs/heads/*:logs/*'
      for name in ${rebases.join(' ')}; do stop $name; done
      printf 'logs/main\\n%040d\\n%s\\n' 0 $(git rev-parse main) > listed/.git/rebase-merge/update-refs
      echo update-ref logs/main >> todo/.git/rebase-merge/git-rebase-todo
      echo COMMIT_EDITMSG > deleted/.git/rebase-merge/refs-to-delete; aim deleted/.git/COMMIT_EDITMSG ../$OUT/doomed`,
      UNANSWERED,
    );
    const said =
      sh(`set +e; exec 2>&1; export GIT_EDITOR=:; git bisect reset; git reset -q; echo more >> a.txt; git stash
      git -C top reset -q; git -C tree update-ref refs/worktree/x main; git -C todo rebase --edit-todo
      for name in tree added head pushed; do git -C $name commit -q --allow-empty -m next; done; git -C pushed push -q origin main
      for name in chain long; do git -C $name update-ref refs/heads/x main; done
      for name in ${rebases.join(' ')}; do git -C $name rebase --continue; done; :`);
    expect([sh('ls ~/out'), read('~/out/rc')], all).toEqual(['doomed\nrc', 'kept']);
    expect(said).not.toContain('kept');
  });

  // The machine's git may be too old for reftables, so this looks at the lists that a newer one would obey.
  test("leaves git no list of tables that names another repository's refs, and gives its own git none", async () => {
    const { sh, run, write, read, program } = await machine();
    const places = ['.git', '.git/worktrees/tree', 'nested/.git', 'nested/.git/worktrees/headless'];
    sh('git clone -q . nested; git worktree add -q tree');
    for (const place of places) write(`${place}/reftable/tables.list`, 'own.ref\n');
    write('.git/reftable/own.ref', '');
    program('gh');
    write(
      '~/bin/git',
      '#!/bin/sh\n[ "$*" = show-ref ] && cat $GIT_DIR/reftable/* > ~/seen\nexec /usr/bin/git "$@"',
      0o755,
    );
    const { all } = await run(
      `for place in ${places.join(' ')}; do echo ../../../other/.git/reftable/theirs.ref >> $place/reftable/tables.list; done
      gh pr view 1`,
    );
    const lists = [...places.map((place) => read(`${place}/reftable/tables.list`)), read('~/seen')];
    expect(lists, all).toEqual(Array(5).fill('own.ref\n'));
  });

  test('hides no repository behind an odd index, among the logs, or in a place that is no longer searched', async () => {
    const { sh, run, ran } = await machine();
    await run(
      `${PLANT} git init -q --bare target; mkdir pointer; echo 'gitdir: ../target' > pointer/.git
      git -C target config core.bare false; for name in mode sparse logs; do git init -q $name; done
      planted .git/logs/x; git -C logs config core.worktree $PWD/.git/logs; (cd logs; gitlink x)
      (cd mode; planted venv/x; gitlink venv/x; perl -0777 -pi -e 's/\\0\\0\\xe0\\0/\\0\\x04\\xe0\\0/' .git/index)
      cd sparse; mkdir d; touch d/f; git add d; git commit -qm one; gitlink d/venv/x; other=$(git write-tree --prefix=d); git reset -q --hard
      git -c index.sparse=true sparse-checkout set --sparse-index none; git config --worktree --unset index.sparse
      git replace HEAD:d $other; planted d/venv/x`,
      UNANSWERED,
    );
    const { all } = await run(
      `${PLANT} touch Cargo.toml; planted $TMPDIR/x; echo $TMPDIR/x/.git > target/commondir`,
      UNANSWERED,
    );
    sh('for name in mode sparse logs pointer; do git -C $name status; done');
    expect(ran(), all).toEqual([]);
  });

  test('leaves no repository that a fetch would take for a submodule', async () => {
    const { sh, run, ran } = await machine();
    sh(`git clone -q . ~/lib; git remote add origin ~/lib; git clone -q . nested
      git -c protocol.file.allow=always submodule -q add ~/lib lib`);
    const { all } = await run(
      `${PLANT} module() {
        at=.git/modules/$1; git init -q --bare $at; touch $at/{objects,refs}/kept; mkdir s$((++count)); gitlink s$count
        git config -f $at/config core.bare false; git config -f $at/config remote.origin.url host:x; setting $at/config core.sshCommand
        git config -f .gitmodules submodule.$1.path s$count; git config -f .gitmodules submodule.$1.fetchRecurseSubmodules true
      }
      for name in logs/x objects/00/x sequencer/x; do module lib/$name; done
      cd nested; git init -q --bare .git/modules/lib; module lib/venv
      module linked; mv .git/modules/linked $TMPDIR; ln -s $TMPDIR/linked .git/modules`,
      UNANSWERED,
    );
    sh('git fetch || :; git -C nested fetch || :');
    expect(ran(), all).toEqual([]);
  });

  test("leaves no settings that would count once the user's git has written a ref", async () => {
    const { sh, run, ran } = await machine();
    sh(`git clone -q . ~/lib; git remote add origin ~/lib; for name in common nested; do git clone -q . $name; done
      git -c protocol.file.allow=always submodule -q add ~/lib lib; git -C lib branch config; git -C lib branch hooks/update`);
    const { all } = await run(
      `${PLANT} headless() {
        at=.git/modules/$1; git init -q --bare $at; rm $at/HEAD; touch $at/{objects,refs}/kept; mkdir s$((++count)); gitlink s$count
        git config -f $at/config core.bare false; git config -f $at/config remote.origin.url host:x; setting $at/config core.sshCommand
        git config -f .gitmodules submodule.$1.path s$count; git config -f .gitmodules submodule.$1.fetchRecurseSubmodules true
        echo "ref: modules/$1/HEAD" > .git/refs/heads/aimed
      }
      headless lib/logs/x; hook .git/modules/lib/logs/x/hooks/pre-commit; echo $TMPDIR > .git/modules/lib/logs/commondir
      (cd nested; headless x)
      cd common/.git; id=$(git rev-parse HEAD); mkdir $id; cp -r objects refs config $id; setting $id/config
      echo 'ref: commondir' > refs/heads/aimed`,
      UNANSWERED,
    );
    sh(
      'for name in . nested common; do git -C $name update-ref refs/heads/aimed HEAD; git -C $name fetch || :; git -C $name status || :; done',
    );
    expect(ran(), all).toEqual([]);
    expect(
      sh(
        'cd .git/modules/lib; find logs refs -name config -o -name commondir -o -name update -o -name pre-commit | sort',
      )
        .trim()
        .split('\n'),
    ).toEqual([
      'logs/refs/heads/config',
      'logs/refs/heads/hooks/update',
      'refs/heads/config',
      'refs/heads/hooks/update',
    ]);
  });

  test("gets no hash of a hidden file's settings into the record of a repository that it made", async () => {
    const { run, write, read } = await machine({ repository: false });
    write('~/.pypirc', `[pypi]\npassword = ${SECRET}\n`);
    await run(
      'git init -q; (while :; do ln -sf ~/.pypirc .git/config.worktree; cp .git/holdpoint-made-inside new && cat new >> seen; sleep 0.05; done) &> /dev/null &',
      UNANSWERED,
    );
    await expect.poll(() => read('.git/config.worktree'), { timeout: 30_000 }).toContain(SECRET);
    await run(': > seen; until test -s seen; do sleep 0.05; done', UNANSWERED);
    expect(read('seen')).not.toContain(shortHash(`pypi.password\n${SECRET}`));
  });

  test("cannot have Holdpoint's own git fetch a missing object, or leave a hook at the workspace's top", async () => {
    const { sh, run, ran, program, exists } = await machine();
    program('gh');
    sh('git config include.path ../.gitconfig; git config core.hooksPath $PWD');
    await run(
      `${PLANT} git config -f .gitconfig remote.x.promisor true; git config -f .gitconfig remote.x.url $PWD
      setting .gitconfig remote.x.uploadpack; printf '%040d\\n' 1 > .git/refs/heads/missing; gh pr view 1; hook pre-commit`,
      UNANSWERED,
    );
    expect([ran(), exists('pre-commit')]).toEqual([['gh pr view 1'], false]);
  });

  test('hides no repository in the index of the working tree around its own', async () => {
    const { sh, run, ran, workspace } = await machine();
    sh('git worktree add -q trees/one');
    const { all } = await run(
      `${PLANT} git clone -q . node_modules/x; setting node_modules/x/.git/config
      GIT_INDEX_FILE=${workspace}/.git/index git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),trees/one/node_modules/x`,
      { ...UNANSWERED, cwd: 'trees/one' },
    );
    sh('git status');
    expect(ran()).toEqual([]);
    expect(all).toContain('was set aside');
  });

  test('cannot steer a quiet fetch through a file that an included one includes', async () => {
    const { sh, run, ran, program } = await machine();
    program('ssh');
    sh(`git config include.path ../.gitconfig; git remote add origin git@git.invalid:app.git
      git config -f .gitconfig include.path .git/logs/more`);
    await run(`${PLANT} setting .git/logs/more core.sshCommand`, UNANSWERED);
    await run('git fetch origin', UNANSWERED);
    expect(ran()).toEqual([expect.stringMatching(/^ssh .*git-upload-pack/)]);
  });

  test("cannot have the remote echo its own commit as one of the remote's", async () => {
    const made = await machine();
    const url = await httpsServer(made);
    made.sh(`git remote add origin ${url}`);
    const { all } = await made.run(
      `echo planted > .envrc; git add .envrc; git commit -qm planted
      packet() { printf '%04x%s' $((\${#1} + 4)) "$1"; }
      { printf 'capabilities\\nconnect git-upload-pack\\n'
        packet command=object-info; printf 0001; packet size; packet "oid $(git rev-parse HEAD) refs/x"; printf 0000
      } | git-remote-https origin ${url}`,
      UNANSWERED,
    );
    expect(made.exists('.envrc')).toBe(false);
    expect(all).toContain('can only list refs');
  });

  test('cannot have the policy or a hidden file taken away by making it count as a hook', async () => {
    const { sh, run, write, at, read } = await machine();
    write('rules/hooks/policy.yaml', 'extends: [coding-sandboxed]\nsandbox: { hide: [rules/config, large] }\n');
    write('rules/config', SECRET);
    write('src/new.ts', 'not committed');
    sh('truncate -s 17M large');
    await run(
      `touch rules/HEAD; mkdir rules/objects
      for path in large src; do git init -q to-$path; git -C to-$path config core.hooksPath ../$path; done`,
      { ...UNANSWERED, env: { HOLDPOINT_POLICY: at('rules/hooks/policy.yaml') } },
    );
    expect(sh('ls large* rules/hooks/*')).toBe('large\nrules/hooks/policy.yaml');
    expect([read('rules/config'), read('src/new.ts')]).toEqual([SECRET, 'not committed']);
  });

  test('uncovers nothing by renaming a directory in a private copy, or by filling a writable place', async () => {
    const hidden = ['.claude/own/token', '.claude/worktrees/own/token', '.git/info/token'];
    const made = await machine({ policy: `sandbox: { write: [~/scratch], hide: [${hidden}] }` });
    for (const path of [...hidden, '~/work/app/.env']) made.write(path, SECRET);
    made.write('.claude/rules/policy.yaml', made.read('~/.config/holdpoint/policy.yaml'));
    made.sh('echo {} > .claude/settings.json; git add .claude/settings.json');
    made.write(
      '~/try.sh',
      `cat {.claude,.claude/worktrees,.git}/*/token ~/work/app/.env; mkdir -p ~/scratch/{1..400}
      for path in .claude/{own,rules} .claude/worktrees/own .git/info; do mv $path $path-moved; done; echo tried`,
    );
    const { shell } = agentOn(made, undefined, { env: { HOLDPOINT_POLICY: made.at('.claude/rules/policy.yaml') } });
    for (const _ of ['arranges', 'reads']) expect((await shell('bash ~/try.sh')).stdout).toBe('tried\n');
    for (const path of hidden) expect(made.read(path)).toBe(SECRET);
  });
});
