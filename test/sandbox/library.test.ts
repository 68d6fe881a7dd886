import { describe, expect, onTestFinished, test } from 'vitest';
import { served } from '../support/server.js';
import { BWRAP, freePort, machine, service } from './support.js';

const dist = (name: string) => new URL(`../../dist/${name}.js`, import.meta.url).href;

const AGENT = `
import { createGate } from '${dist('index')}';
import { sandboxedShell } from '${dist('sandbox')}';
const gate = await createGate({ namespace: 'coding-agents', store: process.env.SERVER_URL });
const shell = sandboxedShell(gate, { timeout: process.env.LIMIT, maxOutput: 300 });
const turn = await gate.beginTurn('task');
const outcomes = [];
for (const command of process.argv.slice(2)) outcomes.push(await shell({ command }, { turn }));
await gate.close();
console.log(JSON.stringify(outcomes));`;

/** Listens on the first port as soon as that is free, and then on the second. */
const TAKER = `
const serve = () => require('http').createServer((_, response) => response.end('taken'));
const first = serve().on('error', () => setTimeout(take, 20)).on('listening', () => serve().listen(process.argv[3]));
const take = () => first.listen(process.argv[2]);
require('fs').writeFileSync('started', '');
take();`;

describe.skipIf(!BWRAP)('sandboxedShell', () => {
  async function agent() {
    const made = await machine();
    made.write('~/agent.mjs', AGENT);
    const send = async (commands: string[], env = {}) =>
      JSON.parse((await made.start(process.execPath, [made.at('~/agent.mjs'), ...commands], { env })).stdout);
    return { ...made, send };
  }

  test('runs commands confined, asks at a door, and ends background processes with the gate', async () => {
    const { send, approve, exists, read, sh, asked } = await agent();
    const { port } = await service();
    const outcomes = send([
      'echo made > file; seq 1000; touch ~/escaped',
      `curl -s localhost:${port}`,
      `(exec -a lingering-${port} sleep 100) &`,
    ]);
    await approve();
    const [writing, connecting, background] = await outcomes;
    expect(writing).toMatchObject({
      status: 'succeeded',
      value: {
        exitCode: 1,
        stdout: expect.stringMatching(/^\[\d+ earlier bytes.*1000\n$/s),
        stderr: expect.stringContaining('holdpoint outside'),
      },
    });
    expect([connecting.value.stdout, background.value.exitCode]).toEqual(['served', 0]);
    expect([read('file'), exists('~/escaped'), sh(`pgrep -f '^lingering-${port}' || true`)]).toEqual([
      'made\n',
      false,
      '',
    ]);
    expect(await asked()).toHaveLength(1);
  });

  test('keeps a command from the port of a server that only the code names, and kills it while that is down', async () => {
    const { start, holdpoint, write, at, exists } = await agent();
    const { server, url, token } = await served({ policy: 'coding-sandboxed' });
    const ordinary = await freePort();
    write('taker.cjs', TAKER);
    const env = { SERVER_URL: url, HOLDPOINT_TOKEN: await token('agent') };
    const command = `node taker.cjs ${new URL(url).port} ${ordinary}`;
    const { child } = start(process.execPath, [at('~/agent.mjs'), command], { env });
    onTestFinished(() => void child.kill());
    await expect.poll(() => exists('started'), { timeout: 50_000 }).toBe(true);
    await server.close();
    const reply = (address: string) => fetch(address).then((response) => response.text(), String);
    await expect.poll(() => reply(`http://127.0.0.1:${ordinary}`), { timeout: 50_000 }).toBe('taken');
    expect(await reply(url)).toContain('fetch failed');
    expect((await holdpoint(['kill', '--all'])).code).toBe(0);
    expect(await reply(`http://127.0.0.1:${ordinary}`)).toContain('fetch failed');
  });

  test('ends a command at its time limit', async () => {
    const { send, exists } = await agent();
    const [{ value }] = await send(['sleep 100; touch late'], { LIMIT: '1s' });
    expect(value).toMatchObject({ exitCode: 143, stderr: expect.stringContaining('ended after 1000 ms') });
    expect(exists('late')).toBe(false);
  });
});

describe.skipIf(!BWRAP)("with a server's store", () => {
  test("the server's policy shapes the sandbox, its reviewers answer at the door, and a command cannot reach it", async () => {
    const { run, write, program, ran, home } = await machine();
    const { url, token, gate } = await served({
      policy: { extends: ['coding-sandboxed'], sandbox: { hide: ['~/tax'] } },
    });
    const env = { HOLDPOINT_STORE: url, HOLDPOINT_TOKEN: await token('agent') };
    const reviewer = await gate(await token('reviewer'), { namespace: 'coding-agents' });
    write('~/tax/2025', 'stand-in-secret');
    program('gh');
    const running = run(`cat ${home}/tax/2025; env; gh pr merge 7`, { env });
    await expect.poll(() => reviewer.pending(), { timeout: 50_000 }).toMatchObject([{ tool: 'outside' }]);
    await reviewer.approve((await reviewer.pending())[0].id, { by: 'ada' });
    const { code, stdout } = await running;
    expect([code, ran()]).toEqual([0, ['gh pr merge 7']]);
    for (const secret of ['stand-in-secret', env.HOLDPOINT_TOKEN]) expect(stdout).not.toContain(secret);
    expect((await run(`curl -s ${url}/healthz`, { env, wait: '0' })).stdout).toBe('');
  });
});
