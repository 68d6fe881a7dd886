import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { absolute } from '../../files/paths.js';
import { fromHome } from '../places.js';
import { isFaithful } from '../safe-files.js';
import { hidesSection } from './hidden-sections.js';
import { storesAmongRefs } from './ref-names.js';
import { withoutLogins } from './remote-url.js';
import type { Git } from './run.js';

/** Each key's values. A key with none is to be removed. */
export type Settings = Map<string, string[]>;

export function settingsOf(entries: Iterable<string>): Settings {
  const settings: Settings = new Map();
  for (const entry of entries) {
    const [key = '', ...lines] = entry.split('\n');
    const values = settings.get(key) ?? [];
    values.push(lines.length > 0 ? lines.join('\n') : 'true');
    if (key) settings.set(key, values);
  }
  return settings;
}

export const HELPER = /^credential\.(.+\.)?helper$/;

/** Whether a helper's setting starts that one of git's own. */
export const startsHelper = (value: string, name: 'store' | 'cache'): boolean =>
  new RegExp(String.raw`^${name}(\s|$)|\bcredential-${name}\b`).test(value);

const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** A file that gives the entries which git listed, in their order. */
export function configOf(entries: string[]): string {
  const lines = entries.map((entry) => {
    const [, section, subsection, name, value] = /^([\w-]+)(?:\.([^\n]*))?\.([\w-]+)(?:\n(.*))?$/s.exec(entry) ?? [];
    if (!section) return '';
    const header = subsection === undefined ? section : `${section} ${quoted(subsection)}`;
    return `[${header}]\n${value === undefined ? name : `${name} = ${quoted(value)}`}\n`;
  });
  return lines.join('');
}

/** `undefined` if git cannot read it. Includes are not followed. */
export function parseConfig(git: Git, text: string): Settings | undefined {
  const listing =
    text === '' ? '' : git.text(['config', '--file', '-', '--no-includes', '--list', '-z'], { input: text });
  return listing === undefined ? undefined : settingsOf(listing.split('\0'));
}

/** The files that the settings in `file` include, under any condition, spelt as git spells them. */
export function includedBy(file: string, settings: Settings): string[] {
  return [...settings]
    .flatMap(([key, paths]) => (/^include(if\..*)?\.path$/s.test(key) ? paths : []))
    .map((path) => absolute(fromHome(path), dirname(file)));
}

/** The directories that hold the refs in place of the git directory, as with `extensions.refStorage = files://PATH`. */
export const refDirectoriesIn = (settings: Settings): string[] =>
  (settings.get('extensions.refstorage') ?? []).flatMap((value) => /:\/\/(.+)/s.exec(value)?.[1] ?? []);

export function changedSettings(before: Settings, after: Settings): Settings {
  const differs = (key: string) => JSON.stringify(before.get(key)) !== JSON.stringify(after.get(key));
  return new Map([...before.keys(), ...after.keys()].filter(differs).map((key) => [key, after.get(key) ?? []]));
}

export function editConfig(git: Git, text: string, changes: Settings): string {
  if (changes.size === 0) return text;
  const directory = git.scratchDirectory();
  const file = join(directory, 'config');
  writeFileSync(file, text);
  for (const [key, [first, ...others]] of changes) {
    git.bytes([
      'config',
      '--file',
      file,
      ...(first === undefined ? ['--unset-all', '--', key] : ['--replace-all', '--', key, first]),
    ]);
    for (const value of others) git.bytes(['config', '--file', file, '--add', '--', key, value]);
  }
  const edited = readFileSync(file, 'utf8');
  rmSync(directory, { recursive: true });
  return edited;
}

/** A backslash goes on to the next line, unless it is in a comment. */
const VALUE = /(?:\\\r?.|"(?:\\\r?.|[^"\\\n]+)*"?|[^"\\#;\n]+)*[^\n]*/s.source;
/** A setting may follow its section on one line. Each is matched whole, so that no line of a value passes for another. */
const SETTING = new RegExp(String.raw`^([ \t]*\[[^\n]*?\])?[ \t]*([\w-]+)[ \t]*=${VALUE}`, 'gms');
/** The last part of a secret setting's key. A credential helper can be a script that holds the password. */
export const SECRET_SETTING = /(?:extraheader|helper|(?:smtp)?pass|[\w-]*(?:password|token|secret|api-?key))/.source;
const SECRET_NAME = new RegExp(`^${SECRET_SETTING}$`, 'i');
/** A proxy's address needs no scheme. */
const PROXY_LOGIN = /(\bproxy[ \t]*=[ \t]*"?)[^\s/]+@/gi;

/** Less the logins and the headers for requests. A transfer takes those from the real file. */
export const withoutSecretSettings = (text: string): string =>
  withoutLogins(text)
    .replace(PROXY_LOGIN, '$1')
    .replace(SETTING, (whole, section = '', name) => (SECRET_NAME.test(name) ? section : whole));

/** The same test for settings that variables give, as `key=value` or `'key'='value'`. */
const GIVEN_SECRET = new RegExp(String.raw`\.(${SECRET_SETTING}'?=|proxy'?='?[^\s/]+@)`, 'i');
export const givesSecretSetting = (text: string): boolean => GIVEN_SECRET.test(text) || withoutLogins(text) !== text;

/** A branch's upstream, if it is a ref on a remote that the real repository has. */
export function mayComeBack(git: Git, key: string, values: string[], real: Settings): boolean {
  if (hidesSection(key, values)) return false;
  if (/^branch\..+\.description$/.test(key)) return true;
  // git takes a name that begins with `-` for an option here, and fails on that too.
  if (/^branch\..+\.merge$/.test(key))
    return values.every((name) => git.bytes(['check-ref-format', '--allow-onelevel', name]) !== undefined);
  return (
    /^branch\..+\.(remote|pushremote)$/.test(key) &&
    values.every((name) => name === '.' || real.has(`remote.${name}.url`))
  );
}

/** Each is a switch, a number or a choice. Newer versions of git give some a path too, as in `files:///elsewhere`. */
const TAKES_WORD =
  /^(core\.(repositoryformatversion|abbrev|compression|sharedrepository|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|safecrlf|eol|quotepath|longpaths|lockfilepid|untrackedcache|sparsecheckout(cone)?)|extensions\.(objectformat|refstorage|worktreeconfig|relativeworktrees|submodulepathconfig)|(commit|tag)\.gpgsign|pull\.(rebase|ff)|push\.(default|autosetupremote|followtags)|gc\.auto(detach)?|user\.useconfigonly|maintenance\.auto|fetch\.prune(tags)?|receive\.deny(currentbranch|nonfastforwards|deletes)|merge\.(ff|conflictstyle)|rebase\.auto(stash|squash)|diff\.(renames|algorithm)|lfs\.repositoryformatversion|branch\..+\.rebase|remote\..+\.(tagopt|mirror|followremotehead|prune(tags)?))$/;
/** These choose how git words, shows and tidies things, by one word or a list. */
const TAKES_WORDS =
  /^((advice|color|column|i18n)\..+|status\.(short|branch|showuntrackedfiles|relativepaths|renames)|log\.(date|decorate|abbrevcommit|follow)|diff\.(noprefix|mnemonicprefix|context|colormoved|renamelimit|indentheuristic)|(core|apply)\.whitespace|commit\.(cleanup|verbose|status)|branch\.autosetup(merge|rebase)|gc\.(prune|reflog)expire(unreachable)?)$/;
const TAKES_TEXT =
  /^(user\.(name|email)|init\.defaultbranch|branch\..+\.(merge|description)|submodule\.(.+\.)?active)$/;
/** If one were on, git would take files from a tree or a record that nobody has checked, or start a program. */
const HARMLESS_IF_OFF = /^(index\.sparse|rerere\.enabled|log\.showsignature|core\.fsmonitor)$/;

/** Whether a setting is of the kind that `git init`, `git clone` and set-up scripts write, none of which starts a program. */
export function startsNothing(key: string, values: string[]): boolean {
  // Two names that are not UTF-8 read alike here, and differ for git.
  if (!isFaithful(key)) return false;
  if (hidesSection(key, values)) return false;
  // `git fetch --all` hands each remote's name to another git, which would take this one for an option.
  if (key.startsWith('remote.-')) return false;
  // A push would check files out wherever a worktree is said to be.
  if (key === 'receive.denycurrentbranch' && values.some((value) => /updateinstead/i.test(value))) return false;
  // Since git 2.46, an empty address drops those before it, and so lets `config.worktree` choose a partial clone's.
  if (/^((remote|submodule)\..+\.url|branch\..+\.remote)$/.test(key))
    return values.every((url) => isFaithful(url) && !/^(-|$)|::/.test(url));
  if (/^remote\..+\.fetch$/.test(key)) return values.every(storesAmongRefs);
  // Tests switch hooks off in this way. To remove the setting could switch some on.
  if (key === 'core.hookspath') return values.length > 0 && values.every((path) => path === '/dev/null');
  if (HARMLESS_IF_OFF.test(key)) return values.every((value) => value === 'false');
  if (TAKES_WORDS.test(key)) return values.every((value) => /^[\w ,-]*$/.test(value));
  return TAKES_TEXT.test(key) || (TAKES_WORD.test(key) && values.every((value) => /^[\w-]*$/.test(value)));
}
