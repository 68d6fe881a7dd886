// A transfer's errors go to the command, so they must not repeat a secret of the user's.
import type { Settings } from './config.js';
import { withoutLogins } from './remote-url.js';

const RUN_BY_SHELL = /^(credential\.(.+\.)?helper|core\.sshcommand)$/;
const ONLY_NAME = /^[\w./~-]*$/;
/** A line as short as `fi` holds no secret, and is a part of many words. */
const SHORTEST = 5;

/** A trace shows headers, and what a helper is given. */
export function withoutTraces(): NodeJS.ProcessEnv {
  const names = Object.keys(process.env).filter((name) => /^(GIT|GCM)_(TRACE|CURL_VERBOSE)/.test(name));
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

/**
 * Cleans one line. git quotes the user name in an address, which is often a token. A shell quotes the whole of a
 * helper or an ssh command in which something fails, and that can hold a password.
 */
export function errorCleaner(settings: Settings): (line: string) => string {
  const commands = [...settings].flatMap(([key, values]) => (RUN_BY_SHELL.test(key) ? values : []));
  const quoted = [...commands, process.env.GIT_SSH_COMMAND ?? '']
    .filter((command) => !ONLY_NAME.test(command))
    .flatMap((command) => command.split('\n'))
    .map((line) => line.replace(/^!/, '').trim())
    .filter((text) => text.length >= SHORTEST)
    .sort((one, other) => other.length - one.length);
  return (line) => withoutLogins(quoted.reduce((rest, text) => rest.replaceAll(text, '[your command]'), line));
}
