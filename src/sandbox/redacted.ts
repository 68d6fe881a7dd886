import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { channelVariables } from '../config/channels-file.js';
import { masked } from '../display/masked.js';
import { secrecyOf } from '../display/secrets/names.js';
import type { Substitute } from './confinement.js';
import { usesProxy } from './doors/upstream.js';
import { holdsLogin } from './environment.js';
import { SECRET_SETTING, withoutSecretSettings } from './git/config.js';
import { withoutLogins } from './git/remote-url.js';
import { whereverMoved } from './moved.js';
import { fromHome } from './places.js';
import { readText, realPath } from './safe-files.js';

/** Settings that tools need, and in which people also keep tokens. */
const MIXED =
  '.curlrc .wgetrc .yarnrc .yarnrc.yml .bunfig.toml .gitconfig .config/git/config .config/pnpm/rc .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .cargo/config .cargo/config.toml .config/go/env .bashrc .bash_profile .bash_login .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .config/fish/config.fish .gitconfig.local .bashrc.local .zshrc.local .zshenv.local';

const OF_SHELL = /\/\.(bash|zsh|zlogin|z?profile)[^/]*$|\.fish$/;
const OF_GIT = /\/(\.gitconfig[^/]*|git\/config)$/;

/** By `=` or `:`, or by a space as in Yarn 1. */
const SETS_SECRET = /^[^#=]*(_auth|_password|auth(token|ident))\w*"?\s*[=:]|^\s*"?(\S*:)?_(auth|password)\w*"?\s/i;
/** As in `git -c http.extraHeader=…`. */
const SETS_GIT_SECRET = new RegExp(String.raw`^[^#=]*\.${SECRET_SETTING}['"]?=`, 'i');
/** curl's logins, which may follow a space. */
const SETS_USER = /^\s*(-[uUE]\s*|(--)?(proxy-)?(user|cert)(\s*[=:]\s*|\s+))\S+:/;
/** Its other secrets. In a shell's file, the same words would start a command. */
const SETS_CURL_SECRET = /^\s*(-b|(--)?((proxy-)?(pass|tlspassword)|oauth2-bearer|cookie)[\s=:])/;
/** A program that obeyed it would ask to reach the user's proxy, and a yes to that would open every host. */
const SETS_PROXY = /^\s*(export\s+)?((https?|all)[-_]?)?proxy(\s*[=:]|\s+")/i;
/** As in `A=b` and `${A:=b}`, TOML's `a = b` and fish's `set -x A b`. Each gives the name and the start of the value. */
const ASSIGNMENTS = [
  /\b(\w+):?=(?=["']?([^\s"']*))/g,
  /^\s*(\w+)\s+=\s*["']?([^\s"']*)/g,
  /\bset(?:env)?(?:\s+-\S+)*\s+(\w+)\s+(?=["']?([^\s"']*))/g,
];
/** An escaped character, a whole quoted text or a comment. */
const CLOSED = /\\.|"([^"\\]|\\.)*"|'[^']*'|(?<!\S)#[^\n]*/gs;
const CASE_PATTERN = /^\s*[^\s()=]+\)(?=\s+\S)/;
const YAML_KEY_ALONE = /^[^\n]*:[ \t]*([>|][-+]?)?\r?(\n|$)/;

const hasOpenQuote = (text: string) => /[=\s]\$?["']/.test(text.replace(CLOSED, ''));

/** A here-document lasts until its word, and a `$(` around it until the `)` after that. */
function hasOpenDocument(text: string): boolean {
  const word = /\s<<-?\s*["'\\]?([a-z_]\w*)/i.exec(text)?.[1];
  if (!word) return false;
  const rest = text.split(new RegExp(`^\\t*${word}$`, 'm'))[1];
  return rest === undefined || (/\$\([^)\n]*<<[^)\n]*\n/.test(text) && !rest.includes(')'));
}

const isOpen = (text: string) => hasOpenQuote(text) || hasOpenDocument(text);

/** What takes the place of a script's line. An `if` or a function needs a command, and an arm of a `case` its two ends. */
function emptyCommand(line: string, isStart: boolean, isEnd: boolean): string {
  const pattern = (isStart && CASE_PATTERN.exec(line)?.[0]) || '';
  const start = isStart ? `${masked(pattern) === pattern ? pattern : ''}:` : '';
  return isEnd && /;;\s*(#.*)?$/.test(line) ? `${start};;` : start;
}

/** Whether a line goes on with the value of the setting before it. */
const continues = (setting: string, line: string) =>
  isOpen(setting) || (YAML_KEY_ALONE.test(setting) && line.search(/\S/) > setting.search(/\S/));

function redact(text: string, variables: string[], isScript: boolean): string {
  const hasProxy = usesProxy();
  const isSecret = (line: string) =>
    SETS_SECRET.test(line) ||
    SETS_GIT_SECRET.test(line) ||
    SETS_USER.test(line) ||
    (!isScript && SETS_CURL_SECRET.test(line)) ||
    (hasProxy && SETS_PROXY.test(line)) ||
    ASSIGNMENTS.flatMap((form) => [...line.matchAll(form)]).some(
      ([, name = '', value = '']) =>
        variables.includes(name) || holdsLogin(name, value) || (secrecyOf(name) === 'certain' && isOpen(line)),
    ) ||
    masked(line) !== line;
  const lines = withoutLogins(text).split(/(?<!\\\r?)\n/);
  let removed = '';
  const kept = lines.map((line) => {
    if (removed && continues(removed, line)) {
      removed += `\n${line}`;
      return isScript ? emptyCommand(line, false, !isOpen(removed)) : '';
    }
    removed = [...new Set([line.replace(/\\\r?\n/g, ''), ...line.split('\n')])].some(isSecret) ? line : '';
    if (!removed) return line;
    return isScript ? emptyCommand(line, true, !isOpen(line)) : '';
  });
  return kept.join('\n');
}

const namedBy = (env: NodeJS.ProcessEnv, ...variables: string[]) =>
  variables.map((name) => env[name] ?? '').filter(isAbsolute);

export const npmSettings = (env: NodeJS.ProcessEnv): string[] => [
  join(homedir(), '.npmrc'),
  ...namedBy(env, 'npm_config_userconfig', 'NPM_CONFIG_USERCONFIG'),
];

/** Copies, without their secrets, of the settings files that have some. */
export function redactedSettings(directory: string, env: NodeJS.ProcessEnv): Substitute[] {
  const usual = MIXED.split(' ').flatMap((name) => whereverMoved(`~/${name}`).map(fromHome));
  const named = namedBy(env, 'GIT_CONFIG_GLOBAL', 'PIP_CONFIG_FILE', 'UV_CONFIG_FILE');
  const real = new Map([...npmSettings(env), ...usual, ...named].map((path) => [path, realPath(path)]));
  const paths = [...real.values()].flatMap((path) => path ?? []);
  const variables = channelVariables();
  const realOf = (names: RegExp) => usual.filter((path) => names.test(path)).map((path) => real.get(path));
  const scripts = realOf(OF_SHELL);
  const ofGit = [...realOf(OF_GIT), real.get(env.GIT_CONFIG_GLOBAL ?? '')];
  return [...new Set(paths)].flatMap((path, index) => {
    const text = readText(path);
    if (text === undefined) return [];
    const source = join(directory, `redacted-${index}`);
    writeFileSync(
      source,
      redact(ofGit.includes(path) ? withoutSecretSettings(text) : text, variables, scripts.includes(path)),
    );
    return { path, source };
  });
}
