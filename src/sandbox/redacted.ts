import { writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { channelVariables } from '../config/channels-file.js';
import { masked } from '../display/masked.js';
import { secrecyOf } from '../display/secrets/names.js';
import { homeDirectory } from '../util/home.js';
import { cached } from './cached.js';
import type { Substitute } from './confinement.js';
import { sandboxState, shortHash } from './directories.js';
import { usesProxy } from './doors/upstream.js';
import { holdsLogin } from './environment.js';
import { SECRET_SETTING, withoutSecretSettings } from './git/config.js';
import { withoutLogins } from './git/remote-url.js';
import { installedAt } from './installation.js';
import { whereverMoved } from './moved.js';
import { fromHome } from './places.js';
import { withoutSecretCommands } from './redacted-script.js';
import { LARGEST_TEXT, readText, realPath, statOf } from './safe-files.js';

/** Settings that tools need, and in which people also keep tokens. */
const MIXED = [
  '.curlrc .wgetrc .yarnrc .yarnrc.yml .bunfig.toml .gitconfig .config/git/config .config/pnpm/rc .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .cargo/config .cargo/config.toml .config/go/env .gemrc .condarc .mambarc .hgrc .nuget/NuGet/NuGet.Config .bashrc .bash_profile .bash_login .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .config/fish/config.fish .gitconfig.local .bashrc.local .zshrc.local .zshenv.local',
  '.config/curlrc .config/.bunfig.toml .config/gem/gemrc .config/hg/hgrc .config/NuGet/NuGet.Config .conda/.condarc .conda/condarc .config/conda/.condarc .config/conda/condarc',
].flatMap((names) => names.split(' '));

type Syntax = 'sh' | 'fish' | 'git' | 'nuget';

function syntaxOf(path: string): Syntax | undefined {
  if (/\/\.(bash|zsh|zlogin|z?profile)[^/]*$/.test(path)) return 'sh';
  if (/\/(\.gitconfig[^/]*|git\/config)$/.test(path)) return 'git';
  if (path.endsWith('/NuGet.Config')) return 'nuget';
  return path.endsWith('.fish') ? 'fish' : undefined;
}

/** By `=` or `:`, or by a space as in Yarn 1. */
const SETS_SECRET = /^[^#=]*(_auth|_password|auth(token|ident))\w*"?\s*[=:]|^\s*"?(\S*:)?_(auth|password)\w*"?\s/i;
/** As in `git -c http.extraHeader=…`. */
const SETS_GIT_SECRET = new RegExp(String.raw`^[^#=]*\.${SECRET_SETTING}['"]?=`, 'i');
/** Mercurial's `NAME.password = …`. */
const SETS_DOTTED_SECRET = /^[^#=]*\.password\s*=/i;
/** conda's token, which is a part of a channel's address. */
const TOKEN_IN_PATH = /:\/\/[^\s/]+\/t\/[\w-]+/;
/** NuGet's logins and keys. Whole elements go, so that what is left is still XML. */
const XML_SECRETS =
  /<(packageSourceCredentials|apikeys|clientCertificates)\b[^>]*(?<!\/)>.*?(<\/\1\s*>|$)|<add\b[^>]*password[^>]*\/>/gis;
/** curl's logins, which may follow a space. */
const SETS_USER = /^\s*(-[uUE]\s*|(--)?(proxy-)?(user|cert)(\s*[=:]\s*|\s+))\S+:/;
/** Its other secrets. In a shell's file, the same words would start a command. */
const SETS_CURL_SECRET = /^\s*(-b|(--)?((proxy-)?(pass|tlspassword)|oauth2-bearer|cookie)[\s=:])/;
/** A proxy's address needs no scheme, and its setting has many names. */
const PROXY_LOGIN = /(^\s*-x|(proxy|socks)[\w.-]{0,12}[\s=:])[\s="']*[^\s/:="']+:[^\s/]+@/i;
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
/** A quote, a `(` after `=`, or a here-document, whose end is not looked for. */
const OPENING = /[=\s]\$?["']|=\$?\([^)]*$|\s<<(?!<)/;
const COMMENT = /^\s*[#;]+/;
const YAML_KEY_ALONE = /^[^\n]*:[ \t]*([>|][-+]?)?\r?(\n|$)/;

const isOpen = (text: string) => OPENING.test(text.replace(CLOSED, ''));

/** Whether a line goes on with the value of the setting before it. */
const continues = (setting: string, line: string) =>
  isOpen(setting) || (YAML_KEY_ALONE.test(setting) && line.search(/\S/) > setting.search(/\S/));

function setsSecret(line: string, variables: string[], isScript: boolean): boolean {
  return (
    SETS_SECRET.test(line) ||
    SETS_GIT_SECRET.test(line) ||
    SETS_USER.test(line) ||
    (!isScript && [SETS_CURL_SECRET, PROXY_LOGIN, SETS_DOTTED_SECRET, TOKEN_IN_PATH].some((form) => form.test(line))) ||
    (SETS_PROXY.test(line) && usesProxy()) ||
    ASSIGNMENTS.flatMap((form) => [...line.matchAll(form)]).some(
      ([, name = '', value = '']) =>
        variables.includes(name) ||
        holdsLogin(name, value) ||
        (secrecyOf(name) === 'certain' && (isOpen(line) || /^[({]/.test(value))),
    ) ||
    masked(line) !== line
  );
}

/** Removes each line that holds a secret, and those that go on with its value. A script's `if` or function needs a command in its place. */
function withoutSecretLines(text: string, variables: string[], isScript: boolean): string {
  let removed = '';
  const kept = text.split(/(?<!\\\r?)\n/).map((line) => {
    if (removed && continues(removed, line)) {
      removed += `\n${line}`;
      return '';
    }
    const readings = new Set([line.replace(/\\\r?\n/g, ''), line.replaceAll('+=', '='), ...line.split('\n')]);
    const isSecret = (each: string) => setsSecret(each, variables, isScript);
    removed = [...readings].some(isSecret) ? line : '';
    if (removed) return isScript ? ':' : '';
    // A setting that is commented out may still be valid. No later line goes on with it.
    return !isScript && COMMENT.test(line) && isSecret(line.replace(COMMENT, '')) ? '' : line;
  });
  return kept.join('\n');
}

function redact(original: string, variables: string[], syntax: Syntax | undefined): string {
  if (syntax === 'nuget') return withoutLogins(original.replace(XML_SECRETS, ''));
  const text = syntax === 'git' ? withoutSecretSettings(original) : withoutLogins(original);
  const byLine = (part: string) => withoutSecretLines(part, variables, syntax === 'sh' || syntax === 'fish');
  const redacted = byLine(text);
  if (redacted === text || syntax !== 'sh') return redacted;
  // The rule for lines has the last word, on what does not parse and on what is secret only beside another command.
  return byLine(withoutSecretCommands(text, (part) => byLine(part) !== part));
}

const namedBy = (env: NodeJS.ProcessEnv, ...variables: string[]) =>
  variables.map((name) => env[name] ?? '').filter(isAbsolute);

export const npmSettings = (env: NodeJS.ProcessEnv): string[] => [
  join(homeDirectory(), '.npmrc'),
  ...namedBy(env, 'npm_config_userconfig', 'NPM_CONFIG_USERCONFIG'),
];

/** Copies, without their secrets, of the settings files that have some. `more` are real paths. */
export function redactedSettings(directory: string, env: NodeJS.ProcessEnv, more: string[] = []): Substitute[] {
  const usual = MIXED.flatMap((name) => whereverMoved(`~/${name}`).map(fromHome));
  const named = namedBy(env, 'GIT_CONFIG_GLOBAL', 'PIP_CONFIG_FILE', 'UV_CONFIG_FILE', 'WGETRC', 'CONDARC', 'GOENV');
  const syntaxes = new Map<string, Syntax | undefined>(more.map((path) => [path, undefined]));
  for (const name of [...npmSettings(env), ...usual, ...named]) {
    const path = realPath(name);
    if (path) syntaxes.set(path, syntaxes.get(path) ?? (name === env.GIT_CONFIG_GLOBAL ? 'git' : syntaxOf(name)));
  }
  const variables = channelVariables();
  return [...syntaxes].flatMap(([path, syntax], index) => {
    // One that is too large to search would otherwise show whole.
    const text = (statOf(path)?.size ?? 0) > LARGEST_TEXT ? '' : readText(path);
    if (text === undefined) return [];
    const source = join(directory, `redacted-${index}`);
    const inputs = JSON.stringify([installedAt(), syntax, variables, usesProxy(), text]);
    // To search even a shell's default start-up file would add a tenth to the start of each command.
    const copy = cached(join(sandboxState('redacted'), shortHash(path)), [inputs], () =>
      redact(text, variables, syntax),
    );
    writeFileSync(source, copy);
    return { path, source };
  });
}
