import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { CLI } from '../support/cli.js';
import { BWRAP, machine } from './support.js';

const TICKING = 'while :; do echo . >> ticks; sleep 0.05; done';

async function expectStopped({ read }) {
  const isStill = async () => {
    const before = read('ticks');
    await sleep(500);
    return read('ticks') === before;
  };
  await expect.poll(isStill).toBe(true);
}

describe.skipIf(!BWRAP)('holdpoint run', () => {
  test('passes on the streams, the arguments and the exit status, and is a shell call in the ledger', async () => {
    const { exec, run, reviewer, asked } = await machine();
    const script = 'cat; echo out > /dev/stdout; echo err > /dev/stderr; exit 3';
    expect(await run(script, { input: 'in\n' })).toMatchObject({ code: 3, stdout: 'in\nout\n', stderr: 'err\n' });
    expect((await exec(['printf', '[%s]', "it's", '$HOME', 'a b', ''])).stdout).toBe("[it's][$HOME][a b][]");
    expect((await exec(['no-such-program'])).code).toBe(127);
    expect((await reviewer.calls()).map(({ tool, status }) => `${tool} ${status}`)).toEqual([
      'shell failed',
      'shell succeeded',
      'shell failed',
    ]);
    expect(await asked()).toEqual([]);
  });

  test('keeps the order of two streams that share a file, loses nothing of a large output, and ends on a closed pipe', async () => {
    const { sh, write } = await machine();
    write('mixed.sh', 'for n in 1 2 3; do echo out $n; echo err $n >&2; done');
    expect(sh(`node ${CLI} run -- bash mixed.sh 2>&1`)).toBe('out 1\nerr 1\nout 2\nerr 2\nout 3\nerr 3');
    expect(sh(`node ${CLI} run -- head -c 20000000 /dev/zero | wc -c`)).toBe('20000000');
    expect(sh(`node ${CLI} run -- yes | head -1`)).toBe('y');
  });

  test('passes on a signal, and dies of it if the command does', async () => {
    const { run, exists, read } = await machine();
    const trapping = run(`trap 'echo caught; exit 7' TERM; ${TICKING}`);
    await expect.poll(() => exists('ticks')).toBe(true);
    trapping.child.kill('SIGTERM');
    expect(await trapping).toMatchObject({ code: 7, stdout: 'caught\n' });

    const plain = run('echo > started; sleep 100');
    await expect.poll(() => exists('started')).toBe(true);
    plain.child.kill('SIGINT');
    expect((await plain).signal).toBe('SIGINT');
    await expectStopped({ read });
  });

  test('ends the command when it is killed, as at a timeout', async () => {
    const { run, exists, read } = await machine();
    const running = run(`trap '' TERM; setsid bash -c "${TICKING}" & wait`);
    await expect.poll(() => exists('ticks')).toBe(true);
    running.child.kill('SIGKILL');
    await running;
    await expectStopped({ read });
  });

  test('a background process outlives its command, and a later one can list and kill it', async () => {
    const { run, read, write, exists } = await machine();
    write('ticker.sh', TICKING);
    expect((await run('bash ticker.sh >/dev/null 2>&1 & echo $! > pid')).code).toBe(0);
    await expect.poll(() => exists('ticks')).toBe(true);
    const before = read('ticks');
    await expect.poll(() => read('ticks')).not.toBe(before);
    expect((await run('pgrep -f ticker.sh')).stdout).toContain(read('pid'));
    expect((await run('pgrep -f ticker.sh', { session: 'other' })).code).toBe(1);
    expect((await run('kill $(cat pid)')).code).toBe(0);
    await expectStopped({ read });
  });

  test('`holdpoint ps` and `kill` work outside and inside', async () => {
    const { run, exec, holdpoint, read } = await machine();
    const start = () => exec(['bash', '-c', `(${TICKING}) >/dev/null 2>&1 &`]);
    await start();
    const [{ id, command }] = JSON.parse((await holdpoint(['ps', '--json'])).stdout);
    expect(command).toContain('ticks');
    expect((await run('holdpoint ps')).stdout).toContain(id);
    expect((await holdpoint(['kill', 'nothing'])).stderr).toContain('does not name one running command');
    expect((await holdpoint(['kill', id])).stdout).toBe('Ended 1 command.\n');
    await expectStopped({ read });
    await start();
    expect((await exec(['holdpoint', 'kill', '--all'])).stdout).toBe('Ended 1 command.\n');
    await expectStopped({ read });
  });

  test("a stop ends the session's processes, and no other session's", async () => {
    const { run, holdpoint, read, exists } = await machine();
    await run(`trap '' TERM; (${TICKING}) >/dev/null 2>&1 &`);
    await run('sleep 100 >/dev/null 2>&1 &', { session: 'other' });
    const waiting = run('echo > started; sleep 100');
    await expect.poll(() => exists('started')).toBe(true);
    await holdpoint(['stop', 'work']);
    expect((await waiting).code).not.toBe(0);
    await expectStopped({ read });
    await expect
      .poll(async () => JSON.parse((await holdpoint(['ps', '--json'])).stdout).map(({ session }) => session))
      .toEqual(['other']);
  });

  test('the temp directory lasts for the session, is /tmp too, and has the same path outside', async () => {
    const { run, read } = await machine();
    const temp = (await run('echo kept > /tmp/note; printf %s "$TMPDIR"; chmod 000 /tmp')).stdout;
    expect((await run('cat /tmp/note "$TMPDIR/note"')).stdout).toBe('kept\nkept\n');
    expect(read(`${temp}/note`)).toBe('kept\n');
    expect((await run(`cat /tmp/note ${temp}/note`, { session: 'other' })).stdout).toBe('');
  });

  test("shows what a command names in the machine's /tmp, unless the command makes that name itself", async () => {
    const { exec, write, read, root } = await machine();
    const old = `/tmp/old-${basename(root)}`;
    for (const path of [`${old}.log`, `${old}.txt`, `${old}/a`]) write(path, 'old\n');
    onTestFinished(() => {
      for (const end of ['.log', '.txt', '']) rmSync(old + end, { recursive: true });
    });
    const script = `echo new >${old}.log && mkdir -p ${old} && cp ${old}.txt ${old}/b && cat ${old}.log ${old}/*`;
    expect((await exec(['bash', '-c', script])).all).toBe('new\nold\n');
    expect(read(`${old}.log`)).toBe('old\n');
  });

  test("removes a session's temp directory after a week without use", async () => {
    const { run, sh, exists } = await machine();
    const [old, recent] = [
      (await run('printf %s $TMPDIR', { session: 'old' })).stdout,
      (await run('printf %s $TMPDIR')).stdout,
    ];
    sh(`touch -d '8 days ago' ${old} ~/.local/state/holdpoint/sandbox/tidied`);
    await run('true', { session: 'third' });
    await expect.poll(() => [old, recent].filter(exists)).toEqual([recent]);
  });

  test('passes over a writable place that is not on this machine, and never opens the real /tmp', async () => {
    const { run, exists, root } = await machine({ policy: 'sandbox: { write: [/tmp, ~/no/such/place] }' });
    const name = `/tmp/${root.split('/').pop()}`;
    expect((await run(`touch ${name}`)).code).toBe(0);
    expect([name, '~/no'].filter(exists)).toEqual([]);
  });

  test('runs nothing that the policy denies, in a home directory, or where the sandbox cannot start', async () => {
    const { exec, exists, write } = await machine({ policy: 'rules:\n  - deny: { command: touch denied }' });
    expect(await exec(['touch', 'denied'])).toMatchObject({
      code: 126,
      stderr: expect.stringContaining('the policy forbids it'),
    });
    expect(await exec(['touch', 'in-home'], { cwd: '~' })).toMatchObject({
      code: 126,
      stderr: expect.stringContaining('whole home directory'),
    });
    write(
      '~/bin/bwrap',
      '#!/bin/sh\n[ "$1" = --help ] && echo --bind-fd && exit\necho "bwrap: No permissions to create new namespace" >&2; exit 1',
      0o755,
    );
    expect(await exec(['touch', 'unconfined'])).toMatchObject({
      code: 126,
      stderr: expect.stringMatching(/did not run.*No permissions to create new namespace\. \w+/),
    });
    expect(['denied', '~/in-home', 'unconfined'].filter(exists)).toEqual([]);
  });

  test.each([
    ['a directory beside a mount point', 'settings.lock/held', 'settings.lock'],
    ['a hidden file', '.netrc', '.netrc'],
  ])('runs once, with all of its input, if %s goes while the sandbox is set up', async (_, file, gone) => {
    const { start, write, read, exists, home } = await machine({ repository: false });
    write(`~/${file}`, 'x');
    const remove = `case "$*" in *--args*) /bin/rm -rf ${home}/${gone};; esac`;
    write('~/bin/bwrap', `#!/bin/sh\n${remove}\nexec ${BWRAP} "$@"\n`, 0o755);
    const mounts = ['--dev-bind', '/', '/', ...(file === gone ? [] : ['--tmpfs', `${home}/mounted`])];
    const command = [process.execPath, CLI, 'run', '--', 'sh', '-c', 'cat >> input'];
    expect(await start(BWRAP as string, [...mounts, ...command], { input: 'typed' })).toMatchObject({
      code: 0,
      all: '',
    });
    expect([read('input'), exists(`~/${gone}`)]).toEqual(['typed', false]);
  });
});
