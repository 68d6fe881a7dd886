import type { ChildProcess } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Duplex, pipeline, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { messageOf } from '../core/errors.js';
import { type Plan, type Sandbox, SandboxUnavailable } from './confinement.js';
import { exitStatusOf } from './exit-status.js';
import { commandLine, quote } from './programs.js';

/** Other programs make and remove lock files and the like, also between the moment that a path is listed and its mount. */
const PATH_CHANGED = /^bwrap: .*(No such file or directory|Not a directory|Is a directory|Read-only file system)$/;
const MOST_TRIES = 5;

/** A program with its arguments, or a script for a shell. */
export type Program = { argv: string[] } | { shell: string; script: string };

export interface Start {
  program: Program;
  cwd: string;
  plan: Plan;
  env(proxyPort: number): NodeJS.ProcessEnv;
  stdio: [stdin: number | 'ignore' | Readable, stdout: number, stderr: number];
  /** The support directory, and the command's name for it. */
  support: string;
  inside: string;
  /** A file to which a shell writes the directory in which it ends. */
  cwdFile: string;
  /** Called while the sandbox sets itself up. The program starts only once it has resolved. */
  meanwhile?(): Promise<unknown>;
}

interface Started {
  child: ChildProcess;
  status: Promise<number>;
}

/** The script is read from a file, so that `pkill -f` in it does not find its own shell. */
function commandFor({ program, support, inside, cwdFile }: Start): string[] {
  if ('argv' in program) return program.argv;
  writeFileSync(join(support, 'command'), program.script);
  const noteDirectory = quote(`pwd -P >|${quote(cwdFile)}`);
  return [program.shell, '-c', `trap ${noteDirectory} EXIT; eval "$(<${quote(join(inside, 'command'))})"`];
}

function writeScript(options: Start): void {
  // Until this script has run, standard error is the sandbox's own, and the command's waits at descriptor 4.
  const lines = [
    `cd ${quote(options.cwd)} || exit`,
    'printf ready >&3',
    'read -r holdpoint_start <&3 || exit',
    'exec 3>&- 2>&4 4>&-',
    // The sandbox's own, since root could change the mode of one that was opened outside.
    ...(options.stdio[0] === 'ignore' ? ['exec </dev/null'] : []),
    `exec ${commandLine(commandFor(options))}`,
  ];
  writeFileSync(join(options.support, 'start'), `${lines.join('\n')}\n`);
}

async function attempt(sandbox: Sandbox, options: Start): Promise<Started> {
  const { plan, inside } = options;
  const [stdin, stdout, stderr] = options.stdio;
  const child = await sandbox.spawn({
    plan,
    env: options.env(sandbox.proxyPort),
    script: join(inside, 'start'),
    stdio: [typeof stdin === 'object' ? 'pipe' : stdin, stdout, 'pipe', 'pipe', stderr],
  });
  const status = exitStatusOf(child, 'exit');
  status.catch(() => {});
  const [errors, signal] = [child.stdio[2] as Readable, child.stdio[3] as Duplex];
  const complaint = text(errors).catch(() => '');
  const isReady = new Promise((resolve) =>
    signal
      .once('data', resolve)
      .once('close', () => resolve(false))
      .on('error', () => {}),
  );
  try {
    await options.meanwhile?.();
    await sandbox.proxy;
    if (!(await isReady))
      throw new SandboxUnavailable((await complaint).trim() || `It ended with status ${await status}.`);
    await sandbox.complete?.(plan);
    if (await new Promise((resolve) => signal.write('\n', resolve)))
      throw new SandboxUnavailable('It was ended while it was being set up.');
  } finally {
    for (const stream of [errors, signal]) stream.destroy();
  }
  // Only now, so that an attempt that fails takes none of it.
  if (typeof stdin === 'object' && child.stdin) pipeline(stdin, child.stdin, () => {});
  return { child, status };
}

/** Starts a program in its sandbox, and resolves once it is confined. If it rejects, nothing ran. */
export async function start(sandbox: Sandbox, options: Start): Promise<Started> {
  writeScript(options);
  let steps: Promise<unknown> | undefined;
  const meanwhile = async () => (steps ??= options.meanwhile?.());
  for (let tries = 1; ; tries++) {
    try {
      return await attempt(sandbox, { ...options, meanwhile });
    } catch (error) {
      if (tries === MOST_TRIES || !PATH_CHANGED.test(messageOf(error))) throw error;
    }
  }
}
