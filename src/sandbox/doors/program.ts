import { closeSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { directoryIn } from '../../config/directories.js';
import { absolute } from '../../files/paths.js';
import { leavesSandbox } from '../../policy/doors/index.js';
import { trace } from '../programs.js';
import { writablePythonCode } from '../python.js';
import { isFaithful, realPath } from '../safe-files.js';
import { expanded } from '../setting-words.js';
import { composeCopy, composeEnvironment, composeOutlines } from './compose-copy.js';
import type { DoorContext } from './context.js';
import type { Exchange } from './exchange.js';
import type { DoorRequest } from './frames.js';
import { openPipe } from './input.js';
import { entersHidden, filesOf, isHidden, OF_PROCESS } from './obeyed.js';
import { runOutside } from './run-outside.js';

type ProgramRequest = Extract<DoorRequest, { kind: 'program' }>;

const NOT_FOUND = 127;

/** These ask git which repository they are in, and get an answer that nothing inside has written. */
const ASKS_GIT = /^(gh|glab)$/;
/** A clone obeys no repository around it, and must find the one that it makes. */
const CLONES = /^(repo|gist|project) clone$/;

/** The variables by which a program finds its settings. Without one it would read from another cluster or account. */
const SETTINGS_OF: [program: RegExp, variable: RegExp][] = [
  [/^(kubectl|oc|helm)$/, /^(KUBECONFIG$|HELM_)/],
  [/^(docker|podman)/, /^(DOCKER|COMPOSE|CONTAINERS?)_/],
  [/^aws$/, /^AWS_/],
  [/^gcloud$/, /^(CLOUDSDK|GOOGLE)_/],
  [/^az$/, /^AZURE_/],
  [/^gh$/, /^GH_/],
];

/** Those that name a file or a directory by a relative path, which a quiet read would not find where it starts. Compose's are checked apart. */
const relativeSettings = (): string[] =>
  Object.entries(process.env).flatMap(([name, value]) => {
    const paths = /(CONFIG|_CONF|_FILE|_DIR|_HOME|_PATH)$/.test(name) && value ? expanded(value).split(':') : [];
    return paths.some((path) => path && !isAbsolute(path)) && !name.startsWith('COMPOSE_') ? name : [];
  });

/** gh writes through a link in its cache, and believes the replies that it finds there. */
function withSafeCache({ programs, git }: DoorContext, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const caches = {
    XDG_CACHE_HOME: join(directoryIn('XDG_CACHE_HOME', '.cache', env), 'gh'),
    // Older versions keep it here.
    TMPDIR: resolve(env.TMPDIR || '/tmp', 'gh-cli-cache'),
  };
  const unsafe = Object.entries(caches).filter(([, cache]) => programs.mayBeWritten(cache));
  return { ...env, ...Object.fromEntries(unsafe.map(([name]) => [name, git.scratchDirectory()])) };
}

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
  const isSteered = (variable: RegExp) =>
    [...programs.steerable, ...relativeSettings()].some((each) => variable.test(each));
  const isSteerable = () =>
    SETTINGS_OF.some(([programName, variable]) => programName.test(name) && isSteered(variable)) ||
    writablePythonCode(programs, [name]).length > 0 ||
    (ASKS_GIT.test(name) && programs.writableAmong(['git', 'ssh']).length > 0);
  const explicit = request.explicit || !leavesSandbox(argv) || isSteerable();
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
