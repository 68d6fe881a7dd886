// Which of the user's settings a git outside gets. It reads no others, so none can start a hook, an alias or a trace.
import { isAbsolute } from 'node:path';
import { wordsIn } from '../programs.js';
import { configOf, type Settings } from './config.js';
import { withoutLogins } from './remote-url.js';

/** They say how to reach a remote and sign in. `gh` finds a branch's pull request by `push.default`. */
export const OF_TRANSFERS =
  /^(core\.(sshcommand|askpass)|ssh\.variant|protocol\.version|push\.default|(credential|http|url)\..+)$/;
/** A remote's own, which count only for its address. */
export const OF_REMOTE = ['proxy', 'proxyauthmethod', 'uploadpack', 'receivepack'];

const NAMES_FILES =
  /^(core\.(sshcommand|askpass)|credential\.(.+\.)?helper|http\..*|remote\..+\.(upload|receive)pack)$/;
const HELPER = /^credential\.(.+\.)?helper$/;
const STORE = /^store(\s|$)|\bcredential-store\b/;

/** git's `store` helper would copy every password to a new file at each transfer, and a running command can read a new file. */
function withoutStoring(helper: string): string {
  if (!STORE.test(helper)) return helper;
  const command = helper.startsWith('!') ? helper.slice(1) : isAbsolute(helper) ? helper : `git credential-${helper}`;
  return `!f() { test "$1" != get || ${command} get; }; f`;
}

/** A file with those among the entries that git listed, in their order. */
export function transferConfig(entries: string[]): string {
  const kept = entries.flatMap((entry) => {
    const [key = ''] = entry.split('\n', 1);
    if (HELPER.test(key)) return `${key}\n${withoutStoring(entry.slice(key.length + 1))}`;
    return OF_TRANSFERS.test(key) ? entry : [];
  });
  return configOf(kept);
}

/** The words of the settings that name a transfer's programs and files, such as a credential helper or a cookie file. */
export const wordsOfTransfers = (settings: Settings): string[] =>
  [...settings].flatMap(([key, values]) => (NAMES_FILES.test(key) ? values.flatMap(wordsIn) : []));

/** A trace goes to the command with the errors, and shows headers and what a helper is given. */
export const withoutTraces = (): NodeJS.ProcessEnv =>
  Object.fromEntries(
    Object.keys(process.env).flatMap((name) =>
      /^(GIT|GCM)_(TRACE|CURL_VERBOSE)/.test(name) ? [[name, undefined]] : [],
    ),
  );

/**
 * Cleans a line of a transfer's errors. git quotes the user name in an address, which is often a token. A shell quotes
 * the whole of a helper in which something fails, and that can hold the password.
 */
export function errorCleaner(entries: string[]): (line: string) => string {
  const helpers = entries.flatMap((entry) => {
    const [key = '', ...lines] = Buffer.from(entry, 'latin1').toString().split('\n');
    const isName = lines.length === 1 && /^[\w./~-]*$/.test(lines[0] ?? '');
    return HELPER.test(key) && !isName ? lines.map((line) => line.replace(/^!/, '').trim()) : [];
  });
  // A line as short as `fi` holds no secret, and is a part of many words.
  const quoted = helpers.filter((text) => text.length > 4).sort((one, other) => other.length - one.length);
  return (line) => withoutLogins(quoted.reduce((rest, text) => rest.replaceAll(text, '[credential helper]'), line));
}
