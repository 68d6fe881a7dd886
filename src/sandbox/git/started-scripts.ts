// The scripts that git starts by itself, because one of its settings names them.
import { Disk } from '../../files/disk.js';
import { absolute } from '../../files/paths.js';
import type { ShellPart } from '../../shell/facts.js';
import { analyseShell } from '../../shell/index.js';
import { homeDirectory } from '../../util/home.js';
import { quote } from '../programs.js';
import { expanded } from '../setting-words.js';

/** How the keys end that hold a line of shell, as those of hooks, filters, drivers, pagers, editors and helpers do. */
const OF_LINES =
  'command|cmd|hook|fsmonitor|filter|clean|smudge|process|external|textconv|driver|pager|editor|helper|uploadpack|receivepack|tunnel|\\bupdate';
/** How those end that hold a program's path, which no shell reads. */
const OF_PATHS = 'program|askpass|gitproxy|smtpserver';
/** The sections in which `path` is a program's. Elsewhere it may be any directory's. */
const WITH_PATHS = 'difftool|mergetool|browser|man|lfs';

/** Every such key has one of these words. */
export const COMMAND_WORDS = String.raw`${OF_LINES}|${OF_PATHS}|\bpath`;

const TAKES_LINE = new RegExp(String.raw`^pager\.|(${OF_LINES})$`);
const TAKES_PATH = new RegExp(String.raw`(${OF_PATHS}|^(${WITH_PATHS})\..+\.path)$`);

/** How a line of shell asks for the working tree's top. */
const TOP = /(\$\(|`)\s*(git\s+rev-parse\s+--show-toplevel|pwd)\s*[)`]|\$PWD\b|\$\{PWD\}/g;

/** What these settings have git run, as lines of shell. An alias is left out: the user runs it by name, as they do any script. */
export function commandsIn(settings: Map<string, string[]>): string[] {
  return [...settings].flatMap(([key, values]) => {
    if (key.startsWith('alias.')) return [];
    if (TAKES_LINE.test(key)) return values.map((line) => line.replace(/^!/, ''));
    if (key === 'core.gitproxy') return values.map((value) => quote(value.replace(/ for .*/s, '')));
    return TAKES_PATH.test(key) ? values.map((path) => quote(path)) : [];
  });
}

/** Leaves each path as it is spelt. A command shapes the real disk, and could so keep the analysis from naming a script. */
class UnreadDisk extends Disk {
  override child = () => 'missing' as const;
  override resolve = (path: string) => path.replace(/\/\.?(?=\/|$)/g, '') || '/';
}

const isNode = ({ program }: ShellPart) => program === 'node' || program === 'nodejs';
const asNodeFinds = (path: string) => [path, `${path}.js`];

/** The scripts that a program's flags name. */
function namedByFlags(part: ShellPart): string[] {
  return (part.values ?? []).flatMap(([flag, value]) => {
    if (!value) return [];
    if (/^([gmn]?awk|g?sed) --file$/.test(`${part.program} ${flag}`)) return value;
    // Any other name is a package's.
    if (isNode(part) && /^--(require|import)$/.test(flag)) return /^[./]/.test(value) ? asNodeFinds(value) : [];
    // Python looks in the current directory first, even for a module that is installed.
    if (!part.program?.startsWith('python') || flag !== '-m') return [];
    return ['.py', '/__main__.py'].map((end) => value.replaceAll('.', '/') + end);
  });
}

/** The files whose text it runs, as in `sh < a`, `cat a | sh` and `eval "$(cat a)"`. */
function givenAsText(part: ShellPart, previous: ShellPart | undefined): string[] {
  const runsText = part.code?.kind === 'foreign' || part.program === 'eval';
  if (!runsText || part.values?.length || part.words.some((word) => word && word !== '-')) return [];
  const paths = [...part.paths, ...(previous?.program === 'cat' ? previous.paths : [])];
  return paths.flatMap(({ access, extent, path }) => (access === 'read' && extent === 'one' ? path : []));
}

function namedAsOperand(part: ShellPart): string[] {
  const { code, program = '', flags } = part;
  if (code?.kind !== 'file') return [];
  // These only check a file's syntax.
  if (isNode(part) && !part.calledAs) return flags.includes('--check') ? [] : asNodeFinds(code.path);
  return /^(ba|da|z)?sh$/.test(program) && flags.includes('-n') && !part.calledAs ? [] : [code.path];
}

/** The files that a line starts or gives to an interpreter when it is run in `top`, with no link followed. */
export function scriptsStartedBy(line: string, top: string): string[] {
  const setting = { cwd: top, home: homeDirectory(), disk: new UnreadDisk() };
  const parts = analyseShell(expanded(line.replace(TOP, '.')), setting);
  // A flag's value is not resolved, and a `cd` may fail or be in a subshell.
  const directories = [top];
  for (const { program, words } of parts)
    if (program === 'cd' && words[0]) directories.push(absolute(words[0], directories.at(-1) ?? top));
  return parts.flatMap((part, at) => [
    ...namedAsOperand(part),
    ...givenAsText(part, parts[at - 1]),
    ...namedByFlags(part).flatMap((path) => directories.map((directory) => absolute(path, directory))),
  ]);
}
