import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { needs } from '../support/needs.js';
import { BWRAP, machine } from './support.js';

const NEW_GIT = needs('holdpoint-git/bin/git', 'micromamba create -y -p /opt/holdpoint-git -c conda-forge git', [
  '/opt',
]);

const WITH_NEW_GIT = { PATH: [dirname(NEW_GIT ?? ''), dirname(process.execPath), '/usr/bin', '/bin'].join(':') };

const NOW = { wait: '0' };
const hooks = (count: number) => `mkdir -p .githooks; for n in $(seq ${count}); do echo "hook $n" > .githooks/$n; done`;

describe.skipIf(!BWRAP)('many files that are set aside', () => {
  test('share one request that shows each, and a yes gives a working clone and nothing else', async () => {
    const { run, sh, exists, reviewer, at } = await machine();
    sh('git init -q ~/hooks; cd ~/hooks; echo lint > pre-commit; git add -A; git commit -qm hooks');
    const { stderr } = await run('git clone -q ~/hooks .githooks; echo x > .envrc', NOW);
    expect(stderr.trim().split('\n')).toHaveLength(2);
    expect(stderr).toMatch(/\d+ files in \.githooks run by themselves/);
    const requests: any[] = await reviewer.pending();
    const clone = requests.find(({ args }) => args.path !== at('.envrc'));
    expect([requests.length, exists('.githooks/pre-commit')]).toEqual([2, false]);
    expect(clone.previews.map(({ path }) => path)).toEqual(clone.args.path);
    expect(clone.previews).toContainEqual({ path: at('.githooks/pre-commit'), diff: expect.stringContaining('+lint') });
    expect(JSON.stringify(clone)).toMatch(/Puts back \S+\/\.githooks\/\S+ and \d+ more, which/);
    expect(clone.choices.map(({ scope }) => scope)).toEqual(['once']);

    await reviewer.approve(clone.id, { by: 'ada' });
    await expect.poll(() => clone.args.path.every(exists)).toBe(true);
    expect(sh('git status --short; git log --format=%s', '.githooks')).toBe('hooks');
    expect([exists('.envrc'), (await run('true', NOW)).all]).toEqual([false, '']);
  });

  test('are asked about by the hundred, and a link or a large file by itself', async () => {
    const { run, reviewer, at } = await machine();
    await run(`${hooks(110)}; ln -s 1 .githooks/link; seq 10000 > .githooks/large`, NOW);
    const paths = (await reviewer.pending()).map(({ args: { path } }: any) => (path.map ? path.length : path));
    expect(new Set(paths)).toEqual(new Set([100, 10, at('.githooks/link'), at('.githooks/large')]));
  });

  test('all stay out if one has changed since the person was asked', async () => {
    const { run, write, read, exists, request, reviewer, holdpoint } = await machine();
    await run(hooks(6), NOW);
    const { id } = await request();
    write('.githooks/6', 'mine');
    await reviewer.approve(id, { by: 'ada' });
    await expect.poll(async () => (await holdpoint(['show', id])).stdout).toContain('precondition changed');
    expect([exists('.githooks/1'), read('.githooks/6')]).toEqual([false, 'mine']);
  });

  test('all stay out if a rule denies one', async () => {
    const { run, exists, asked } = await machine({ policy: 'rules: [{ deny: { path: .githooks/6, effect: write } }]' });
    await run(hooks(6), NOW);
    expect([exists('.githooks/1'), exists('.githooks/6'), await asked()]).toEqual([false, false, []]);
  });
});

describe.skipIf(!BWRAP)('a command', () => {
  test('that writes a nested `.envrc` asks once, with the text', async () => {
    const { exec, exists, asked } = await machine();
    const { code } = await exec(['bash', '-c', 'mkdir app; echo "export A=1" > app/.envrc'], NOW);
    expect([code, exists('app/.envrc')]).toEqual([0, false]);
    expect(await asked()).toMatchObject([{ tool: 'restore_file' }]);
  });

  test("gets no hint about the sandbox from a door's own words", async () => {
    const { run, deny, program } = await machine();
    program('tool');
    const running = run('holdpoint outside -- tool app.sock');
    await deny('I refused: it is a read-only file system');
    const { stderr } = await running;
    expect(stderr).toMatch(/app\.sock.*I refused/);
    expect(stderr).not.toContain('ran in a sandbox');
  });

  test('gets no hint about the sandbox from a program that failed outside, and still gets one of its own', async () => {
    const { run, program } = await machine();
    program('gh', 'echo "could not resolve host: code.invalid" >&2; exit 1');
    expect((await run('gh pr list')).stderr).toBe('could not resolve host: code.invalid\n');
    expect((await run('gh pr list; touch ~/new')).stderr).toMatch(
      /ran in a sandbox\. It refused a write[^\n]*changed\. If/,
    );
  });
});

describe.skipIf(!BWRAP || !NEW_GIT)('a new repository whose settings are set aside', () => {
  test.each(['--ref-format=reftable', '--object-format=sha256'])('still works, with %s', async (format) => {
    const { run, sh, read, approve, asked } = await machine({ env: WITH_NEW_GIT });
    const setUp = `git init -q ${format} new; cd new; touch a; git add a; git commit -qm one; git config core.pager tool`;
    await run(setUp, NOW);
    expect(read('new/.git/config')).not.toContain('tool');
    expect(await run('git -C new commit -q --allow-empty -m two', NOW)).toMatchObject({ code: 0, all: '' });
    expect([sh('git status --short; git log --format=%s', 'new'), (await asked()).length]).toEqual(['two\none', 1]);
    await approve();
    await expect.poll(() => read('new/.git/config')).toContain('pager = tool');
  });

  test.each([
    ['', '--ref-format=reftable'],
    ['--ref-format=reftable', '--object-format=sha256'],
  ])('still works in the place of one made with "%s", with %s', async (old, format) => {
    const { run, sh, read, approve } = await machine({ env: WITH_NEW_GIT });
    sh(`git init -q ${old} new; git -C new config core.editor mine`);
    const setUp = `rm -rf new; git init -q ${format} new; cd new; touch a; git add a; git commit -qm one`;
    await run(`${setUp}; git config core.pager tool`, NOW);
    expect(read('new/.git/config')).not.toContain('tool');
    expect(sh('git status --short; git log --format=%s; git config core.editor', 'new')).toBe('one\nmine');
    expect((await run('true', NOW)).all).toBe('');
    await approve();
    await expect.poll(() => read('new/.git/config')).toContain('pager = tool');
  });
});
