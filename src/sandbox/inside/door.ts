/** The program behind every stand-in. It runs inside the sandbox, so nothing depends on its being honest. */
import { spawnSync } from 'node:child_process';
import { createReadStream, fstatSync, readFileSync, readSync } from 'node:fs';
import { connect } from 'node:net';
import type { Readable } from 'node:stream';
import { leavesSandbox } from '../../policy/doors/programs.js';
import { type DoorRequest, FRAME, frame, frames, frameWriter } from '../doors/frames.js';
import { NOT_RUN, statusOfSignal } from '../exit-status.js';
import { fileId, isNullDevice } from '../file-identity.js';
import { isOwnServer } from './own-server.js';

const [socketPath = '', mode, ...words] = process.argv.slice(2);

const USAGE =
  'Inside the sandbox there are only: holdpoint outside -- PROGRAM ARGS…, holdpoint ps, and holdpoint kill ID|--all';

function fail(message: string, status = NOT_RUN): never {
  process.stderr.write(`holdpoint: ${message}\n`);
  process.exit(status);
}

/** A file is read without moving its offset, so that a loop that reads the same file loses no lines. */
function input(): Readable {
  const stats = fstatSync(0);
  if (!stats.isFile() || process.platform !== 'linux') return process.stdin;
  const start = Number(/^pos:\s*(\d+)/.exec(readFileSync('/proc/self/fdinfo/0', 'utf8'))?.[1]);
  return createReadStream('', { fd: 0, start });
}

const write = (stream: NodeJS.WriteStream, data: Buffer) => new Promise((resolve) => stream.write(data, resolve));

async function send(request: DoorRequest): Promise<never> {
  const socket = connect(socketPath);
  process.stdout.on('error', () => process.exit(statusOfSignal('SIGPIPE')));
  socket.write(frame(FRAME.request, JSON.stringify(request)));
  for await (const [kind, data] of frames(socket)) {
    if (kind === FRAME.status) process.exit(Number(data));
    if (kind === FRAME.wantStdin)
      input()
        .on('error', () => {})
        .pipe(frameWriter(socket, FRAME.stdin));
    else await write(kind === FRAME.stdout ? process.stdout : process.stderr, data);
  }
  return fail('The sandbox closed before the call ended.');
}

function objectsDirectory(): string | undefined {
  const args = ['rev-parse', '--path-format=absolute', '--git-path', 'objects'];
  return spawnSync('git', args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }).stdout?.trim() || undefined;
}

function leave(argv: string[], explicit: boolean): Promise<never> {
  const stats = fstatSync(0);
  // A push ends in a quoted path. The program before that may be any that the user set.
  const objects = argv[0] === 'ssh' && argv.at(-1)?.endsWith("'") ? objectsDirectory() : undefined;
  return send({
    kind: 'program',
    argv,
    cwd: process.cwd(),
    explicit,
    input: isNullDevice(stats) ? undefined : fileId(stats),
    pipe: stats.isFIFO() ? stats.ino : undefined,
    objects,
  });
}

function program([real = '', ...argv]: string[]): Promise<never> {
  return leavesSandbox(argv) ? leave(argv, false) : runInside(real, argv);
}

function runInside(real: string, argv: string[]): never {
  const { status, signal, error } = spawnSync(real, argv.slice(1), { stdio: 'inherit' });
  if (error) fail(`${argv[0]} could not start: ${error.message}`);
  return process.exit(status ?? statusOfSignal(signal ?? 'SIGKILL'));
}

/** A byte at a time, since git's own protocol follows on the same stream. */
function readCommand(): string {
  const byte = Buffer.alloc(1);
  let line = '';
  while (readSync(0, byte) === 1 && byte.toString() !== '\n') line += byte;
  return line;
}

/** As much of git's protocol for remote helpers as it takes to be handed a connection. */
function remoteHelper([remote = '', url = remote]: string[]): Promise<never> {
  if (isOwnServer(url)) {
    // Nothing leaves, so git's real helper can do it. `GIT_EXEC_PATH` lacks that one.
    const { stdout } = spawnSync('git', ['--exec-path'], { encoding: 'utf8', env: { PATH: process.env.PATH } });
    runInside(`${stdout.trim()}/git-remote-http`, ['git-remote-http', remote, url]);
  }
  if (readCommand() === 'capabilities') process.stdout.write('connect\n\n');
  const service = /^connect (\S+)$/.exec(readCommand())?.[1];
  if (!service) process.exit(0);
  process.stdout.write('\n');
  return send({ kind: 'transfer', service, url, objects: objectsDirectory() });
}

function holdpoint([command, ...args]: string[]): Promise<never> {
  const argv = args[0] === '--' ? args.slice(1) : args;
  if (command === 'outside' && argv[0] && !argv[0].startsWith('-')) return leave(argv, true);
  if (command === 'ps') return send({ kind: 'ps' });
  if (command === 'kill' && args.length === 1)
    return send({ kind: 'kill', id: args[0] === '--all' ? undefined : args[0] });
  return fail(USAGE, 2);
}

(mode === 'program' ? program : mode === 'remote-helper' ? remoteHelper : holdpoint)(words).catch((error) =>
  fail(`The door could not be reached: ${error.message}`),
);
