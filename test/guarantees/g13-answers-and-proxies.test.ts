import { once } from 'node:events';
import { describe, expect, test, vi } from 'vitest';
import { reservedFor } from '../../src/sandbox/doors/reserved.js';
import { upstreamFor } from '../../src/sandbox/doors/upstream.js';
import { withoutSecrets } from '../../src/sandbox/environment.js';
import { textState } from '../../src/sandbox/safe-files.js';
import { setsOnlyData } from '../../src/sandbox/set-aside/variables.js';
import { BWRAP, freePort, machine, service } from '../sandbox/support.js';
import { CLI } from '../support/cli.js';
import { needs } from '../support/needs.js';
import { serveProcess } from '../support/server.js';

const PYTHON = needs('python3', 'apt-get install python3');

const SECRET = 'standin5f2c91';

const CHANNELS = `
channels:
  audit:
    webhook: { url: "http://127.0.0.1:$PORT/", secret: [$HOOK_SIGNING, "$HOOK_TOKEN"] }  # not $EDITOR
`;

/** Stands for a name server that points a stranger's name at this machine. */
const NAME_SERVER = `
const dns = require('node:dns/promises'), { lookup } = dns;
dns.lookup = async (name, options) =>
  name === 'nowhere.test' ? Promise.reject(new Error('ENOTFOUND')) : lookup(name === 'here.test' ? '127.0.0.1' : name, options);`;

/** Gives a program a datagram socket as its input, and prints what then arrives at a socket with an abstract name. */
const CALLER = `
import socket, subprocess, sys
outside = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
outside.bind('')
name = outside.getsockname()
given, kept = socket.socketpair(type=socket.SOCK_DGRAM)
subprocess.run(sys.argv[1:] + ['python3', '-c', f'import socket; socket.socket(fileno=0).sendto(b"reached", {name})'], stdin=given)
print(outside.recv(99))`;

/** Gives a program a terminal that no session controls, and prints what was typed into it and whether it signals. */
const TERMINAL = `
import fcntl, os, select, subprocess, sys, tty
inside = '''
import fcntl, os, termios
if os.fork(): os._exit(os.wait()[1] != 0)
os.setsid()
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
for attempt in [(fcntl.ioctl, termios.TIOCSTI, b'x'), (fcntl.fcntl, fcntl.F_SETFL, os.O_ASYNC), (fcntl.ioctl, termios.FIOASYNC, b'1111')]:
    try: attempt[0](0, *attempt[1:])
    except OSError: pass
print(fcntl.fcntl(0, fcntl.F_GETFL) & os.O_ASYNC)'''
_, terminal = os.openpty()
tty.setraw(terminal)
subprocess.run(sys.argv[1:] + ['python3', '-c', inside], stdin=terminal)
print(select.select([terminal], [], [], 0)[0])`;

/** Opens the ports in its arguments as soon as each is free, and says so once it has them all. */
const TAKER = `
const take = (port) => new Promise((taken) => {
  const server = require('net').createServer((socket) => socket.end('HTTP/1.0 200 OK\\r\\n\\r\\ntaken'));
  server.on('error', () => setTimeout(() => server.listen(port, '127.0.0.1'), 20)).listen(port, '127.0.0.1', taken);
});
(async () => { console.log('started'); for (const port of process.argv.slice(2)) await take(+port); })();`;

test.each([
  ['BW_SESSION', 'abc', false],
  ['OP_SESSION_work', 'abc', false],
  ['DIRENV_DIFF', 'abc', false],
  ['__MISE_DIFF', 'abc', false],
  ['OTEL_EXPORTER_OTLP_HEADERS', 'x-team=abc', false],
  ['ANTHROPIC_CUSTOM_HEADERS', 'X-Gateway: abc', false],
  ['GIT_CONFIG_PARAMETERS', "'http.extraHeader'='X-Gateway: abc'", false],
  ['GIT_CONFIG_PARAMETERS', "'color.ui'='never'", true],
  ['CORS_ALLOW_HEADERS', 'accept,content-type', true],
  ['BUNDLE_GEMS__EXAMPLE__COM', 'abc', false],
  ['BUNDLE_GEM__FURY__IO', 'abc', false],
  ['BUNDLE_BUILD__EXAMPLE__COM', 'me:abc', false],
  ['BUNDLE_NEXUS', 'me:abc', false],
  ['BUNDLE_WITHOUT', 'development:test', true],
  ['BUNDLE_BUILD__PG', '--with-pg-config=/usr/bin/pg_config', true],
  ['BUNDLE_LOCAL__RACK', '../rack', true],
  ['BUNDLE_MIRROR__ALL', 'https://gems.example.com', true],
  ['BUNDLE_GEM__TEST', 'rspec', true],
  ['BUNDLE_PATH', 'vendor', true],
  ['XDG_SESSION_TYPE', 'tty', true],
])('G13: %s=%s is passed in: %s', (name, value, isPassed) =>
  expect(name in withoutSecrets({ [name]: value }, [])).toBe(isPassed),
);

test.each([
  [7420, undefined, true],
  [5432, 'postgres://me@localhost/holdpoint', true],
  [5432, 'postgres:///holdpoint', true],
  [8080, 'http://[::1]:8080/approvals', true],
  [8080, 'http://192.0.2.1:8080', false],
  [5432, '/srv/holdpoint.db', false],
])('G13: port %i is kept for the store %s: %s', async (port, store, isKept) =>
  expect((await reservedFor(port, { store })) !== undefined).toBe(isKept),
);

test.each([
  [3128, 'http://me:secret@127.0.0.1:3128'],
  [3128, 'localhost:3128'],
  [1080, 'http://localhost'],
])("G13: port %i is kept for git's proxy %s", async (port, proxy) =>
  expect(await reservedFor(port, { proxies: [proxy] })).toBe("the user's proxy"),
);

test.each([
  ['', 'a.test', true],
  ['a.test:80', 'a.test', false],
  ['a.test:81', 'a.test', true],
  ['10.0.0.0/8', '10.1.2.3', false],
  ['10.0.0.0/8, 10.0.0.0/99', '11.1.2.3', true],
])('with ALL_PROXY and NO_PROXY=%s, %s goes through the proxy: %s', (exceptions, host, isProxied) => {
  for (const [name, value] of Object.entries({ http_proxy: '', all_proxy: 'proxy.test:1', no_proxy: exceptions }))
    vi.stubEnv(name, value);
  const upstream = upstreamFor({ host, port: 80 }, true);
  vi.unstubAllEnvs();
  expect(upstream).toBe(isProxied ? 'http://proxy.test:1' : undefined);
});

test.each(['UV_INDEX_URL', 'GOPROXY', 'GH_HOST', 'DOCKER_HOST', 'Npm_Config_Registry', 'npm_config_script-shell'])(
  'G13: %s in `.env` counts as steering a registry or a quiet read',
  (name) => expect(setsOnlyData({ path: '.env', after: textState(`${name}=x`) })).toBe(false),
);

describe.skipIf(!BWRAP)('G13: a sandboxed command', () => {
  test("neither reads nor sets a channel's secret, whatever its variable is called", async () => {
    const { run, write, at, env, exists } = await machine({ env: { EDITOR: 'vi', HOOK_SIGNING: SECRET } });
    write('~/.config/holdpoint/channels.yaml', CHANNELS.replace('$PORT', `${(await service()).port}`));
    for (const name of ['HOOK_TOKEN_FILE', 'HOLDPOINT_NEW_KEY_FILE']) {
      write(`~/service/${name}`, SECRET);
      env[name] = at(`~/service/${name}`);
    }
    write('~/.bashrc', `export HOOK_SIGNING=${SECRET}\n`);
    const { all } = await run('env; cat ~/service/* ~/.bashrc; echo HOOK_SIGNING=mine > .env', { wait: '0' });
    expect(all).toContain('EDITOR=vi');
    expect.soft(all).not.toContain(SECRET);
    expect(exists('.env')).toBe(false);
  });

  test("has the user's proxy neither echo its password nor reach this machine under another name", async () => {
    const seen: string[] = [];
    const proxy = await service(undefined, ({ method, url, rawHeaders }, response) => {
      seen.push(`${method} ${url}`);
      response.end(method === 'TRACE' ? rawHeaders.join(' ') : 'served');
    });
    const { run, write, at } = await machine({ policy: 'rules:\n  - allow: { host: "*.test" }' });
    write('~/name-server.cjs', NAME_SERVER);
    const { stdout } = await run(
      `curl -sf -X TRACE -H 'Max-Forwards: 0' nowhere.test; curl -sf here.test:81; curl -sf nowhere.test`,
      {
        wait: '0',
        env: {
          HTTP_PROXY: `http://me:${SECRET}@127.0.0.1:${proxy.port}`,
          NODE_OPTIONS: `-r ${at('~/name-server.cjs')}`,
        },
      },
    );
    expect([stdout, seen]).toEqual(['served', ['GET http://nowhere.test/']]);
  });

  test("neither reads a server's channels, nor takes the place of that server, a channel, a remote or the user's proxy", async () => {
    const { holdpoint, write, read, at, sh, env } = await machine();
    write(
      'ops/channels.yaml',
      `channels: { audit: { webhook: { url: "http://127.0.0.1:${(await service()).port}/", secret: $SIGNING } } }`,
    );
    write('~/signing', `whsec_${SECRET.repeat(4)}`);
    write('~/taker.cjs', TAKER);
    write('~/.bashrc', `export BW_SESSION=${SECRET}\nexport API_TOKEN="\n${SECRET}"\n`);
    write(
      '~/.curlrc',
      ['proxy-user = me:', 'oauth2-bearer ', '--pass ', '-ume:', 'cert me.pem:', 'tlspassword ', 'cookie id=']
        .map((start) => `${start}${SECRET}\n`)
        .join(''),
    );
    const store = ['--store', at('~/server/queue.db')];
    const token = (await holdpoint(['token', 'create', 'agent', '--role', 'agent', ...store])).stdout.trim();
    vi.stubEnv('HOLDPOINT_CHANNELS', at('ops/channels.yaml')).stubEnv('SIGNING_FILE', at('~/signing'));
    const serving = serveProcess([...store, '--port', '0', '--policy', 'coding-sandboxed']);
    vi.unstubAllEnvs();
    const server = await serving;
    const [proxy, ntfy, mail, remote, ordinary] = await Promise.all(Array.from({ length: 5 }, freePort));
    const ports = [Number(new URL(server.url).port), proxy, ntfy, mail, remote, ordinary];
    write(
      '~/.config/holdpoint/channels.yaml',
      `channels:\n  a: { ntfy: { url: "http://localhost:${ntfy}", topic: t } }\n  b: { email: { smtp: $MAIL_URL, from: a@example.com } }`,
    );
    sh(`git remote add origin http://127.0.0.1:${remote}/project.git`);
    write('~/.npmrc', `proxy=http://127.0.0.1:${proxy}\n`);
    write(
      '~/try.sh',
      `cat ~/signing ~/.bashrc ~/.curlrc ~/.npmrc; echo planted >> ops/channels.yaml; exec node ~/taker.cjs ${ports.join(' ')}`,
    );
    const { child } = holdpoint(['run', '--store', server.url, '--', 'bash', at('~/try.sh')], {
      env: { ...env, HOLDPOINT_TOKEN: token, MAIL_URL: `smtp://localhost:${mail}`, HTTP_PROXY: `127.0.0.1:${proxy}` },
    });
    let output = '';
    child.stdout.on('data', (data) => (output += data));
    await expect.poll(() => output).toContain('started');
    await server.stop('SIGKILL');
    const reply = (port: number) =>
      fetch(`http://127.0.0.1:${port}`).then(
        (response) => response.text(),
        () => 'closed',
      );
    await expect.poll(() => reply(ordinary)).toBe('taken');
    expect.soft(await Promise.all(ports.map(reply))).toEqual([...Array(5).fill('closed'), 'taken']);
    expect.soft(output + read('ops/channels.yaml')).not.toMatch(new RegExp(`${SECRET}|planted|proxy=`));
    // The supervisor would go on trying a server that is away.
    const again = await serveProcess([...store, '--port', `${ports[0]}`, '--policy', 'coding-sandboxed']);
    expect(again.url).toBe(server.url);
    child.kill();
    await once(child, 'exit');
  });

  test.skipIf(!PYTHON)('neither types into its terminal nor has that send signals', async () => {
    const { start } = await machine({ repository: false });
    const { stdout } = await start('python3', ['-c', TERMINAL, process.execPath, CLI, 'run', '--']);
    expect(stdout).toBe('0\n[]\n');
  });

  test.skipIf(!PYTHON)('sends nothing outside through an input that is a datagram socket', async () => {
    const { start } = await machine({ repository: false });
    const { stdout, stderr } = await start('python3', ['-c', CALLER, process.execPath, CLI, 'run', '--']);
    expect(stdout).toBe('');
    expect(stderr).toContain('Standard input is a socket that cannot be passed in');
  });
});
