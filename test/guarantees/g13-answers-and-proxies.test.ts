import { describe, expect, test } from 'vitest';
import { textState } from '../../src/sandbox/safe-files.js';
import { setsOnlyData } from '../../src/sandbox/set-aside/variables.js';
import { BWRAP, machine, service } from '../sandbox/support.js';
import { CLI } from '../support/cli.js';
import { needs } from '../support/needs.js';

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

  test.skipIf(!PYTHON)('sends nothing outside through an input that is a datagram socket', async () => {
    const { start } = await machine({ repository: false });
    const { stdout, stderr } = await start('python3', ['-c', CALLER, process.execPath, CLI, 'run', '--']);
    expect(stdout).toBe('');
    expect(stderr).toContain('Standard input is a socket that cannot be passed in');
  });
});
