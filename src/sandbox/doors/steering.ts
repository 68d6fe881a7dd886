// What a command could use, beside the arguments, to steer a quiet read.
import { isAbsolute, join, resolve } from 'node:path';
import { directoryIn } from '../../config/directories.js';
import type { TrustedPrograms } from '../programs.js';
import { writablePythonCode } from '../python.js';
import { expanded } from '../setting-words.js';
import type { DoorContext } from './context.js';

/** These ask git which repository they are in, and get an answer that nothing inside has written. */
export const ASKS_GIT = /^(gh|glab)$/;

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

export function isSteerable(programs: TrustedPrograms, name: string): boolean {
  const isSteered = (variable: RegExp) =>
    [...programs.steerable, ...relativeSettings()].some((each) => variable.test(each));
  return (
    SETTINGS_OF.some(([programName, variable]) => programName.test(name) && isSteered(variable)) ||
    writablePythonCode(programs, [name]).length > 0 ||
    (ASKS_GIT.test(name) && programs.writableAmong(['git', 'ssh']).length > 0)
  );
}

/** gh writes through a link in its cache, and believes the replies that it finds there. */
export function withSafeCache({ programs, git }: DoorContext, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const caches = {
    XDG_CACHE_HOME: join(directoryIn('XDG_CACHE_HOME', '.cache', env), 'gh'),
    // Older versions keep it here.
    TMPDIR: resolve(env.TMPDIR || '/tmp', 'gh-cli-cache'),
  };
  const unsafe = Object.entries(caches).filter(([, cache]) => programs.mayBeWritten(cache));
  return { ...env, ...Object.fromEntries(unsafe.map(([name]) => [name, git.scratchDirectory()])) };
}
