import { describe, expect, test } from 'vitest';
import { BWRAP, freePort, machine, service } from './support.js';

const remote = () => service({ host: '127.0.0.2', port: 0 });

describe.skipIf(!BWRAP)('the door for connections', () => {
  test('holds twenty connections on one request, for that command alone, until a grant covers the host', async () => {
    const { run, request, approve, deny, asked } = await machine();
    const host = await remote();
    const fetch = `curl -s 127.0.0.2:${host.port}`;
    const many = run(`for n in $(seq 10); do ${fetch} & ${fetch} --proxytunnel & done; wait`);
    expect(await request()).toMatchObject({ tool: 'connect', args: { host: '127.0.0.2', port: host.port } });
    expect(host.connections).toBe(0);
    await approve();
    expect((await many).stdout).toBe('served'.repeat(20));

    const granted = run(fetch);
    await approve({ scope: 'session', covers: 'similar' });
    expect([(await granted).stdout, (await run(fetch)).stdout]).toEqual(['served', 'served']);
    expect(await asked()).toHaveLength(2);

    const before = host.connections;
    const refused = run(`${fetch} -f`, { session: 'other' });
    await deny('Use the mirror.');
    expect(await refused).toMatchObject({ code: 22, stderr: expect.stringContaining('Use the mirror.') });
    expect(host.connections).toBe(before);
  });

  test("is open to the user's registry and to a rule's hosts, and not to a registry that the project names", async () => {
    const [registry, allowed, planted] = await Promise.all([remote(), service(), remote()]);
    const { run, write, sh, reviewer } = await machine({
      policy: `rules:\n  - allow: { host: "localhost:${allowed.port}" }`,
    });
    write('~/.npmrc', `registry=http://127.0.0.2:${registry.port}/\n`);
    write('.npmrc', `registry=http://127.0.0.2:${planted.port}/\n`);
    const { stdout } = await run(
      `curl -sf 127.0.0.2:${registry.port} localhost:${allowed.port} 127.0.0.2:${planted.port}
       curl -s --request-target http://127.0.0.2:0/ 127.0.0.2:${registry.port}`,
      { wait: '0' },
    );
    expect([stdout, planted.connections]).toEqual(['servedservedHoldpoint: There is no port 0.\n', 0]);
    expect((await reviewer.pending()).map(({ args }) => args)).toEqual([{ host: '127.0.0.2', port: planted.port }]);
    expect(sh('find ~ -path "*/.npm/*" -type f')).toBe('');
  });

  test('says nothing of an allowed connection whose command has ended first', async () => {
    const registry = await remote();
    const { run, write } = await machine();
    write('~/.npmrc', `registry=http://127.0.0.2:${registry.port}/\n`);
    // It takes longer than this to ask npm for its registry.
    const { stderr } = await run(`curl -s --max-time 0.1 127.0.0.2:${registry.port}; :`);
    expect(stderr).toBe('');
  });

  test("leads back to a command's own server at another loopback address, unasked", async () => {
    const { run, write, reviewer } = await machine({ repository: false });
    const [outside, local] = await Promise.all([remote(), service()]);
    write(
      'own.cjs',
      `const serve = (port, host) => new Promise((resolve) => {
        const server = require('http').createServer((_, reply) => reply.end('own ')).listen(port, host, () => resolve(server.address().port));
      });
      Promise.all([serve(${outside.port}, '127.0.0.2'), serve(0, '0.0.0.0')]).then((ports) => {
        const urls = [...ports, ${local.port}].map((port) => '127.0.0.2:' + port).join(' ');
        require('child_process').exec(\`curl -sf \${urls}; curl -sfp \${urls}\`, (_, text) => (console.log(text), process.exit()));
      });`,
    );
    const { stdout } = await run('node own.cjs', { wait: '0' });
    expect([stdout, outside.connections, local.connections]).toEqual([`${'own '.repeat(4)}\n`, 0, 0]);
    // A port of the machine's that appears inside is no server of the command's.
    expect((await reviewer.pending()).map(({ args }) => args)).toEqual([{ host: '127.0.0.2', port: local.port }]);
  });

  test("asks about this machine's ports for any client, and not about one that the workspace opened", async () => {
    const { run, write, request, approve, asked, sh } = await machine();
    const [local, port] = [await service(), await freePort()];
    const raw = run(`exec 3<>/dev/tcp/127.0.0.1/${local.port}; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; tail -c 6 <&3`);
    expect((await request()).args).toEqual({ host: 'localhost', port: local.port });
    await approve();
    expect((await raw).stdout).toBe('served');

    write('server.js', `require('http').createServer((_, r) => r.end('inside')).listen(${port}, '127.0.0.1')`);
    await run('node server.js >/dev/null 2>&1 &');
    await expect.poll(() => fetch(`http://localhost:${port}`).then((r) => r.text(), String)).toBe('inside');
    expect((await run(`curl -s localhost:${port}`, { session: 'other' })).stdout).toBe('inside');
    expect(await asked()).toHaveLength(1);
    sh('mkdir ~/another');
    expect((await run(`curl -s localhost:${port}`, { cwd: '~/another', session: 'third', wait: '0' })).stdout).toBe('');
    expect(await asked()).toHaveLength(2);

    expect((await run('node server.js')).stderr).toContain('`holdpoint kill ID` frees');
    const restart = await run(
      `holdpoint kill --all && ! grep ':${port.toString(16).toUpperCase()} .* 0A ' /proc/net/tcp*`,
    );
    expect(restart.all).toBe('Ended 1 command.\n');
  });
});

describe.skipIf(!BWRAP)('the door for programs', () => {
  test("runs a script's call once, with its real arguments and the user's environment", async () => {
    const { run, program, request, approve, ran, read, workspace, exists, home } = await machine({
      env: { GH_TOKEN: 'stand-in' },
    });
    program('gh', 'echo "$GH_TOKEN ${PLANTED-unset} $PWD $(cat)"; echo warning >&2; touch ~/made-outside; exit 3');
    const running = run(
      `v=v$((1+1)); echo notes | PLANTED=1 ${home}/bin/gh release create $v --title 'a b' > out; echo "status $?"; touch ~/made-inside`,
    );
    expect(await request()).toMatchObject({
      tool: 'outside',
      cwd: workspace,
      args: { argv: ['gh', 'release', 'create', 'v2', '--title', 'a b'] },
    });
    expect(ran()).toEqual([]);
    await approve();
    expect(await running).toMatchObject({ stdout: 'status 3\n', stderr: expect.stringContaining('warning') });
    expect([ran(), read('out')]).toEqual([['gh release create v2 --title a b'], `stand-in unset ${workspace} notes\n`]);
    expect([exists('~/made-outside'), exists('~/made-inside')]).toEqual([true, false]);
  });

  test('makes one request for a visible command, which its repeat finds, and spends the yes once', async () => {
    const { exec, program, approve, ran, asked } = await machine();
    program('gh');
    const merge = () => exec(['gh', 'pr', 'merge', '7'], { wait: '0' });
    expect(await merge()).toMatchObject({ code: 126, stderr: expect.stringContaining('still pending') });
    await merge();
    expect(await asked()).toHaveLength(1);
    await approve();
    expect([(await merge()).code, (await merge()).code, ran()]).toEqual([0, 126, ['gh pr merge 7']]);
  });

  test("passes on an option that the stand-in's own Node also has", async () => {
    const { run, program, reviewer } = await machine();
    program('docker', '');
    await run('v=run; docker $v --env-file missing app', { wait: '0' });
    const argv = ['docker', 'run', '--env-file', 'missing', 'app'];
    expect(await reviewer.pending()).toMatchObject([{ tool: 'outside', args: { argv } }]);
  });

  test('lets reads through in a loop, which keeps its input', async () => {
    const { run, program, ran, asked } = await machine();
    program('gh');
    await run(
      'seq 2 > list; while read n; do gh pr view $n; done < list; seq 3 4 | while read n; do gh pr view $n; done',
    );
    expect([ran(), await asked()]).toEqual([[1, 2, 3, 4].map((n) => `gh pr view ${n}`), []]);
  });

  test('names the script that it will run, and does not run one that changed after the person looked', async () => {
    const { run, write, request, approve, exists } = await machine();
    write('deploy.sh', '#!/bin/sh\ntouch ~/deployed\n', 0o755);
    const changed = run('holdpoint outside -- ./deploy.sh');
    expect((await request()).reason).toMatch(/full rights.*deploy\.sh/s);
    write('deploy.sh', '#!/bin/sh\ntouch ~/swapped\n');
    await approve();
    expect((await changed).code).toBe(126);
    expect(['~/deployed', '~/swapped'].filter(exists)).toEqual([]);

    const again = run('holdpoint outside -- ./deploy.sh');
    await approve();
    expect([(await again).code, exists('~/swapped')]).toEqual([0, true]);
  });
});
