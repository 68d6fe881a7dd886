// What a transfer would run, read or write, and a command can write too. A transfer that has any is asked about.
import { isAbsolute } from 'node:path';
import { sshAddressOf } from '../../util/ssh-address.js';
import type { TrustedPrograms } from '../programs.js';
import { writablePythonCode } from '../python.js';
import { wordsIn } from '../setting-words.js';
import type { Settings } from './config.js';

const NAMES_FILES =
  /^(core\.(sshcommand|askpass)|credential\.(.+\.)?helper|http\..*|remote\..+\.(upload|receive)pack)$/;
const NAME_PROGRAMS = ['GIT_SSH_COMMAND', 'GIT_SSH', 'GIT_ASKPASS', 'SSH_ASKPASS'];

export function writableFilesObeyed(programs: TrustedPrograms, settings: Settings, url: string): string[] {
  const { env } = programs;
  const words = [
    ...[...settings].flatMap(([key, values]) => (NAMES_FILES.test(key) ? values : [])),
    ...NAME_PROGRAMS.flatMap((name) => env[name] ?? []),
    ...(sshAddressOf(url) ? ['ssh'] : []),
  ].flatMap(wordsIn);
  const started = words.flatMap((word) => (/^[\w.-]+$/.test(word) ? [word, `git-credential-${word}`] : []));
  const paths = words.filter((word) => isAbsolute(word));
  return [
    ...new Set([
      ...paths.filter((path) => programs.mayBeWritten(path)),
      ...programs.writableAmong(started),
      ...writablePythonCode(programs, [...started, ...paths]),
    ]),
  ];
}
