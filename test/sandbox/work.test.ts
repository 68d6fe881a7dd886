import { readdirSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOSTS } from '../hooks/support.js';
import { CHROMIUM } from '../support/browser.js';
import { needs } from '../support/needs.js';
import { agentOn } from './agent.js';
import { registry } from './registry.js';
import { BWRAP, freePort, machine } from './support.js';

const CARGO = needs('cargo', 'micromamba create -p /opt/holdpoint-rust -c conda-forge rust', [
  '/opt/holdpoint-rust/bin',
]);
const PYTEST = needs('pytest-3', 'apt-get install python3-pytest python3-venv');
const MAKE = needs('make', 'apt-get install build-essential');

/** A project with these files committed, an agent in it, and pnpm, tsx, vite and vitest on the user's `PATH`. */
async function project(files: Record<string, string>) {
  const here = await machine({ env: { RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${userInfo().homedir}/.rustup` } });
  here.env.PATH += `:${resolve('node_modules/.bin')}${CARGO ? `:${dirname(CARGO)}` : ''}`;
  for (const [path, content] of Object.entries(files)) here.write(path, content);
  here.sh('git add -A && git commit -qm files');
  const before = readdirSync(here.workspace);

  /** Nobody was asked, and the project has only these new entries. */
  async function expectOnly(...made: string[]) {
    expect(await here.asked()).toEqual([]);
    await expect.poll(() => readdirSync(here.workspace).sort()).toEqual([...before, ...made].sort());
  }
  return { ...here, agent: agentOn(here), expectOnly };
}

const NODE_PROJECT = {
  'package.json': JSON.stringify({
    name: 'app',
    type: 'module',
    scripts: { test: 'tsx main.ts && vitest run --globals' },
  }),
  'main.ts': 'import { greet } from "greet";\nconst name: string = "tsx";\nconsole.log(greet(name));',
  'main.test.ts': 'import { greet } from "greet";\ntest("greets", () => expect(greet("x")).toBe("Hello, x"));',
};

describe.skipIf(!BWRAP)('ordinary work asks nothing and leaves nothing stray:', { timeout: 240_000 }, () => {
  test('npm installs from the registry, with its scripts confined, and tsx and vitest run', async () => {
    const here = await project(NODE_PROJECT);
    const { agent, read, exists } = here;
    const { served } = await registry(here);
    here.write('~/.npm/mine', '');
    await agent.sh('npm install greet');
    expect(read('node_modules/greet/built.txt')).toBe('built\n');
    expect(await agent.sh('npm ci --offline && npx greet && npm test')).toMatch(/Hello, bin.*Hello, tsx.*1 passed/s);
    expect(served.filter((path) => path.endsWith('.tgz'))).toHaveLength(1);
    expect(['~/planted', '~/.npm/_cacache'].filter(exists)).toEqual([]);
    await here.expectOnly('node_modules', 'package-lock.json');
  });

  test.each(['has', 'lacks'])('pnpm goes on with what the user installed, when the user %s a store', async (store) => {
    const here = await project(NODE_PROJECT);
    const { agent, start } = here;
    await registry(here);
    const asUser = async (...args: string[]) => expect(await start('pnpm', args)).toMatchObject({ code: 0 });
    if (store === 'has') await asUser('add', 'greet');
    expect(await agent.sh('pnpm add -D greet && pnpm exec greet')).toContain('Hello, bin');
    await asUser('remove', 'greet');
    await here.expectOnly('node_modules', 'pnpm-lock.yaml');
  });

  test.skipIf(!PYTEST)('pip installs into a venv, in which pytest runs, and which works outside', async () => {
    const here = await project({
      'test_greet.py': 'from greet import greet\ndef test_it(tmp_path): assert greet("x") == "Hello, x"',
      'pool.py': 'import multiprocessing\nprint(multiprocessing.Pool(1).map(abs, [-7]))',
    });
    await registry(here);
    // As on Debian, the user's Python has no pip until it makes a virtual environment.
    here.sh('python3 -m venv --without-pip ~/bare');
    here.env.PATH = `${here.home}/bare/bin:${here.env.PATH}`;
    await here.agent.sh('python3 -m venv --system-site-packages .venv && . .venv/bin/activate && pip install greet');
    expect(await here.agent.sh('.venv/bin/python -m pytest -q && python3 pool.py')).toMatch(/1 passed.*\[7\]/s);
    here.sh('.venv/bin/python -B -c "import greet"');
    await here.expectOnly('.venv', '.pytest_cache', '__pycache__');
  });

  test.skipIf(!CARGO)('cargo fetches, builds and tests', async () => {
    const here = await project({
      'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\ngreet = "1"\n',
      'src/lib.rs': '#[test] fn greets() { assert_eq!(greet::greet("x"), "Hello, x"); }',
    });
    await registry(here);
    expect(await here.agent.sh('cargo test --lib')).toContain('1 passed');
    await here.agent.sh('cargo build --offline');
    expect(here.exists('~/.cargo/registry')).toBe(false);
    await here.expectOnly('Cargo.lock', 'target');
  });

  test.skipIf(!MAKE)('make compiles in parallel, and finds its work done the next time', async () => {
    const here = await project({
      Makefile: 'app: main.o answer.o\n\t$(CC) -o $@ $^\n',
      'main.c': '#include <stdio.h>\nint answer(void);\nint main(void) { printf("%d", answer()); }',
      'answer.c': 'int answer(void) { return 42; }',
    });
    expect(await here.agent.sh('make -s -j2 && ./app')).toBe('42');
    expect(await here.agent.sh('make; cp -a . /tmp/copy; mv /tmp/copy .')).toContain('up to date');
    await here.expectOnly('app', 'main.o', 'answer.o', 'copy');
  });

  test.skipIf(!CHROMIUM)(
    "a dev server is visited by curl, Chromium and the user, and sees the user's edit",
    async () => {
      const here = await project({
        '.gitignore': '.vite\n',
        'index.html': '<body><script type="module" src="/main.js"></script>',
        'main.js': 'document.body.append("drawn " + 6 * 7);',
      });
      const { agent } = here;
      const port = await freePort();
      const url = `http://localhost:${port}`;
      const script = () => fetch(`${url}/main.js`).then((response) => response.text(), String);
      await agent.sh(`vite --port ${port} > /tmp/vite.log 2>&1 &`);
      await expect.poll(script, { timeout: 120_000 }).toContain('drawn');
      expect(await agent.sh(`curl -fsS ${url}`)).toContain('main.js');
      const flags = [
        '--headless --disable-gpu --disable-quic --no-first-run --disable-sync',
        '--disable-background-networking --disable-component-update --no-proxy-server',
        process.getuid?.() === 0 ? '--no-sandbox' : '',
      ];
      expect(await agent.sh(`${CHROMIUM} ${flags.join(' ')} --dump-dom ${url}`)).toContain('drawn 42');
      expect(here.sh('git add -A && git status --short')).toBe('');
      here.write('main.js', 'document.body.append("edited");');
      await expect.poll(script).toContain('edited');
      await agent.sh('holdpoint kill --all');
      await expect.poll(script).toContain('fetch failed');
      await here.expectOnly('.vite');
    },
  );

  test("two agents commit in one project while the other's command runs", async () => {
    const here = await project({ '.gitignore': '*.signal\n' });
    const [first, second] = [here.agent, agentOn(here, HOSTS.gemini)];
    const until = (name: string) => `until [ -e ${name}.signal ]; do sleep 0.1; done`;
    const commit = (name: string) =>
      `echo ${name} | tee /tmp/who > ${name}.txt && git add -A && git commit -qm ${name}`;
    const one = first.sh(`${commit('first')} && touch first.signal && ${until('second')} && cat /tmp/who`);
    await expect.poll(() => here.exists('first.signal'), { timeout: 60_000 }).toBe(true);
    const two = second.sh(
      `git clean -fdq && ${commit('second')} && touch second.signal && ${until('end')}; cat /tmp/who`,
    );
    expect(await Promise.race([one, two])).toBe('first');
    await first.sh(`${commit('third')} && touch end.signal`);
    expect(await two).toBe('second');
    expect(here.sh('git log -3 --format=%s --name-only').split(/\n+/).join(' ')).toBe(
      'third third.txt second second.txt first first.txt',
    );
    expect(here.sh('git status --short')).toBe('');
    await here.expectOnly('first.txt', 'second.txt', 'third.txt', 'first.signal', 'second.signal', 'end.signal');
  });
});
