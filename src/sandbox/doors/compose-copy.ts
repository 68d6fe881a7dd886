/** What Compose is given for a quiet read: no file that a command wrote, and no secret to quote. */
import { basename, join } from 'node:path';
import { filesLoaded, isCompose } from '../../policy/doors/index.js';
import { withoutSecrets } from '../environment.js';
import { makeDirectory, realPath, statOf, textState, writeState } from '../safe-files.js';
import type { DoorContext } from './context.js';
import { OF_PROCESS, readShown } from './obeyed.js';

/** Any argument can name a file, and a shim obeys others than these, such as `.tool-versions`. */
const OF_COMPOSE = /(\/\.env|compose[\w.-]*\.ya?ml)$/;
const LONGEST = 256 << 10;

const REACHES_DAEMON =
  /^(DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY)|CONTAINER_(HOST|CONNECTION|SSHKEY)|SSH_AUTH_SOCK|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS|WSL_INTEROP)$/;

/** The text that stands in for each of a project's files. */
type Outlines = Map<string, string>;

/** The variables that a command sees too, and those that lead to the daemon. */
export function composeEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const needed = Object.entries(env).filter(([name]) => REACHES_DAEMON.test(name));
  return { ...withoutSecrets(env, []), ...Object.fromEntries(needed) };
}

/** `undefined` unless the program is Compose, and every file that it would load has an outline. */
export async function composeOutlines(context: DoorContext, argv: string[], cwd: string) {
  if (!isCompose(argv) || process.env.COMPOSE_FILE || process.env.COMPOSE_ENV_FILES) return undefined;
  // The YAML parser is slow to load, and few commands need it.
  const { outlineOfComposeFile, outlineOfEnvFile } = await import('./compose-outline.js');
  const outlines: Outlines = new Map();
  for (const path of filesLoaded(argv, cwd)) {
    const real = OF_COMPOSE.test(path) && realPath(path);
    // A virtual environment may be called `.env`.
    if (!real || statOf(real)?.isDirectory()) continue;
    const text = OF_PROCESS.test(real) ? undefined : readShown(context, real);
    if (text === undefined || text.length > LONGEST) return undefined;
    const outline = basename(path) === '.env' ? outlineOfEnvFile(text) : outlineOfComposeFile(text);
    if (outline === undefined) return undefined;
    outlines.set(path, outline);
  }
  return outlines;
}

/** A private stand-in for `cwd`, which has the outlines in place of the files. */
export function composeCopy({ git }: DoorContext, outlines: Outlines, cwd: string): string {
  const top = git.scratchDirectory();
  // Compose searches upwards, and would go on to a file in the machine's `/tmp`. Every version stops at this name.
  writeState(join(top, 'docker-compose.yml'), textState(''));
  const root = join(top, 'root');
  makeDirectory(join(root, cwd));
  for (const [path, text] of outlines) writeState(join(root, path), textState(text));
  return join(root, cwd);
}
