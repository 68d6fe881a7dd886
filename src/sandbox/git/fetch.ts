import { once } from 'node:events';
import { PassThrough, type Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { sshAddressOf } from '../../util/ssh-address.js';
import type { Exchange } from '../doors/exchange.js';
import { readExactly } from '../doors/frames.js';
import { quote } from '../programs.js';
import { packets, RESPONSE_END } from './pkt-line.js';
import { ONLY_REMOTE } from './run.js';
import type { Transfer } from './transfer.js';

/** What the git inside asks of the remote. Another command, such as `object-info`, is echoed, and would pass for a ref. */
async function* requestsOf(exchange: Exchange): AsyncGenerator<Buffer> {
  for await (const packet of packets(exchange.stdin)) {
    if (/^command=(?!(ls-refs|fetch|bundle-uri)\n?$)/.test(packet.toString('latin1', 4)))
      return exchange.say('A fetch can only list refs and fetch objects.');
    yield packet;
  }
}

/** Passes on what the remote sends, and notes the commits at its refs. */
async function relay(source: Readable, { stdout }: Exchange, tips: Set<string>): Promise<void> {
  for await (const packet of packets(source)) {
    const start = packet.toString('latin1', 0, 60);
    const tip = /^.{4}([0-9a-f]{40}) (HEAD|refs\/)/.exec(start)?.[1];
    if (tip) tips.add(tip);
    // It ends each HTTP response, and the client believes that it has one connection.
    if (start !== RESPONSE_END && !stdout.write(packet)) await once(stdout, 'drain');
  }
}

async function readLine(stream: Readable): Promise<string | undefined> {
  let line = '';
  for (let byte = await readExactly(stream, 1); byte; byte = await readExactly(stream, 1)) {
    if (byte.toString() === '\n') return line;
    line += byte;
  }
  return undefined;
}

/**
 * Joins the git inside to the remote's `upload-pack`, which can only read. Nothing is written to the workspace from
 * outside: the git inside stores what it gets.
 */
export async function fetchFrom(transfer: Transfer, tips: Set<string>): Promise<number> {
  const { git, settings, url, exchange, cleanError } = transfer;
  const gitDirectory = transfer.scratchRepository();
  const env: NodeJS.ProcessEnv = { ...settings.transferEnv(gitDirectory), GIT_PROTOCOL: 'version=2' };
  function start(program: string, args: string[]) {
    const { child, status } = exchange.start(program, args, { cwd: gitDirectory, env, cleanError });
    // Node discards what a child has written and nothing is piping when it exits.
    return { input: child.stdin, output: child.stdout.pipe(new PassThrough()), status };
  }
  async function serve({ input, output, status }: ReturnType<typeof start>): Promise<number> {
    pipeline(requestsOf(exchange), input).catch(() => {});
    await relay(output, exchange, tips);
    return status;
  }

  const ssh = sshAddressOf(url);
  if (ssh) {
    const command = env.GIT_SSH_COMMAND ?? settings.get('core.sshcommand') ?? quote(env.GIT_SSH ?? 'ssh');
    const args = [
      '-o',
      'SendEnv=GIT_PROTOCOL',
      ...(ssh.port ? ['-p', ssh.port] : []),
      ssh.destination,
      `${transfer.uploadPack} ${quote(ssh.path)}`,
    ];
    return serve(start('/bin/sh', ['-c', `${command} "$@"`, 'ssh', ...args]));
  }

  const helper = start(git.program, [
    '-c',
    'protocol.version=2',
    `remote-${new URL(url).protocol.slice(0, -1)}`,
    url,
    url,
  ]);
  helper.input.write('stateless-connect git-upload-pack\n');
  const reply = await readLine(helper.output);
  if (reply === '') return serve(helper);
  helper.input.end('\n');
  const status = await helper.status;
  if (reply !== 'fallback') return status || 1;
  // An older server needs a real client, so its repository is copied here first.
  const mirror = `${gitDirectory}/mirror`;
  const settled = ['-c', `include.path=${gitDirectory}/config`];
  const clone = ['clone', '--quiet', '--mirror', '--template='];
  const cloning = exchange.start(git.program, [...settled, ...clone, '--', url, mirror], {
    cwd: gitDirectory,
    env: { ...settings.transferEnv(), ...ONLY_REMOTE },
    cleanError,
  });
  return (await cloning.status) || serve(start(git.program, ['upload-pack', mirror]));
}
