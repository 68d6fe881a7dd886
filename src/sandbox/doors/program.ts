import { closeSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { absolute } from '../../files/paths.js';
import { leavesSandbox } from '../../policy/doors/index.js';
import { trace } from '../programs.js';
import { isFaithful, realPath } from '../safe-files.js';
import { composeCopy, composeEnvironment, composeOutlines } from './compose-copy.js';
import type { DoorContext } from './context.js';
import type { Exchange } from './exchange.js';
import type { DoorRequest } from './frames.js';
import { openPipe } from './input.js';
import { entersHidden, filesOf, isHidden, OF_PROCESS } from './obeyed.js';
import { runOutside } from './run-outside.js';
import { ASKS_GIT, isSteerable, withSafeCache } from './steering.js';

type ProgramRequest = Extract<DoorRequest, { kind: 'program' }>;

const NOT_FOUND = 127;

/** A clone obeys no repository around it, and must find the one that it makes. */
const CLONES = /^(repo|gist|project) clone$/;

/** Runs a program outside with exactly the arguments that were judged, and none of the caller's environment. */
export async function runProgram(context: DoorContext, exchange: Exchange, request: ProgramRequest): Promise<number> {
  const { programs, settings, calls, git } = context;
  const named = absolute(context.outsidePath(request.cwd), '/');
  const cwd = entersHidden(context, named) || !trace(named).way.every(isFaithful) ? undefined : realPath(named);
  if (!cwd || isHidden(context, cwd) || cwd === '/dev' || OF_PROCESS.test(cwd))
    throw new Error(`The directory ${request.cwd} is not there outside the sandbox.`);
  const argv = request.argv.map((word) =>
    word.replace(/^(|[^\s=]*=@?|@)(\/tmp\/.+)$/, (_, flag, path) => flag + context.outsidePath(path)),
  );
  const [name = '', ...args] = argv;
  if (basename(name) === 'git')
    throw new Error('git never runs outside. Run it as usual: its fetches and pushes come through by themselves.');
  if (name === 'gh' && args[0] === 'pr' && /^(checkout|co)$/.test(args[1] ?? ''))
    throw new Error('That would run git outside. Use: git fetch origin pull/NUMBER/head:BRANCH && git switch BRANCH');
  const program = name.includes('/') ? resolve(cwd, name) : programs.find(name);
  if (!program) {
    exchange.say(`${name} is not installed outside the sandbox, or only where a sandboxed command can write.`);
    return NOT_FOUND;
  }

  await context.syncGit();
  const readFiles = () => filesOf(context, argv, cwd);
  const outlines = await composeOutlines(context, argv, cwd);
  const files = await readFiles();
  const explicit = request.explicit || !leavesSandbox(argv) || isSteerable(programs, name);
  const inherited = context.callerInput?.is(request.input) ? context.callerInput : undefined;
  const facts = { explicit, files, inert: !!outlines, input: request.input !== undefined && !inherited };

  async function run({ id }: { id: string }): Promise<number> {
    if (JSON.stringify(await readFiles()) !== JSON.stringify(files))
      throw new Error('It was not started, because a file that it would obey has changed.');
    if (realPath(cwd as string) !== cwd) throw new Error('It was not started, because its directory has moved.');
    const onlyReads = await calls.onlyReads(id);
    const asksGit = ASKS_GIT.test(basename(name)) && !CLONES.test(args.slice(0, 2).join(' '));
    const repository = onlyReads || asksGit ? settings.standInRepository() : undefined;
    let [directory, base] = [cwd as string, programs.wholeEnv];
    if (onlyReads) {
      const env = withSafeCache(context, outlines ? composeEnvironment(programs.env) : programs.env);
      base = { ...env, ...settings.onlyOfTransfers };
      // A version manager's shim chooses the real program by files in the directory, so a quiet read starts elsewhere.
      directory = outlines ? composeCopy(context, outlines, directory) : (repository as string);
    }
    // A read may offer to do more, such as to enable a service, and would take the command's yes.
    const isFed = facts.input && !onlyReads;
    const pipe = isFed ? openPipe(context.processes(), request.pipe) : undefined;
    const stdin = isFed ? pipe : ((onlyReads ? undefined : inherited?.descriptor) ?? 'ignore');
    const env = { ...(repository ? git.env(repository, base) : base), PWD: directory };
    const { child, status } = exchange.start(program as string, args, { cwd: directory, env, stdin });
    if (stdin === undefined) exchange.stdin.pipe(child.stdin);
    if (pipe !== undefined) closeSync(pipe);
    child.stdout.pipe(exchange.stdout, { end: false });
    return status;
  }
  return runOutside(context, exchange, {
    argv,
    cwd,
    facts,
    run,
    precondition: files.length > 0 ? readFiles : undefined,
  });
}
