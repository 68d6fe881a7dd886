// The scripts that git starts by itself, because one of its settings names them.
import { analyseShell } from '../../shell/index.js';
import { homeDirectory } from '../../util/home.js';
import { expanded, quote } from '../programs.js';

/** How the keys end that hold a line of shell, as those of hooks, filters, drivers, pagers, editors and helpers do. */
const OF_LINES =
  'command|cmd|hook|fsmonitor|filter|clean|smudge|process|external|textconv|driver|pager|editor|helper|uploadpack|receivepack';
/** How those end that hold a program's path, which no shell reads. */
const OF_PATHS = String.raw`program|askpass|gitproxy|\bpath`;

/** Every such key has one of these words. */
export const COMMAND_WORDS = `${OF_LINES}|${OF_PATHS}`;

const TAKES_LINE = new RegExp(String.raw`^pager\.|(${OF_LINES})$`);
const TAKES_PATH = new RegExp(`(${OF_PATHS})$`);

/** How a line of shell asks for the working tree's top. */
const TOP = /(\$\(|`)\s*(git\s+rev-parse\s+--show-toplevel|pwd)\s*[)`]|\$PWD\b|\$\{PWD\}/g;

/** What these settings have git run, as lines of shell. An alias is left out: the user runs it by name, as they do any script. */
export function commandsIn(settings: Map<string, string[]>): string[] {
  return [...settings].flatMap(([key, values]) => {
    if (key.startsWith('alias.')) return [];
    if (TAKES_LINE.test(key)) return values.map((line) => line.replace(/^!/, ''));
    return TAKES_PATH.test(key) ? values.map((path) => quote(path)) : [];
  });
}

/** The files that a line starts or gives to an interpreter when it is run in `top`, as spelt and with links followed. */
export function scriptsStartedBy(line: string, top: string): string[] {
  const parts = analyseShell(expanded(line.replace(TOP, '.')), { cwd: top, home: homeDirectory() });
  return parts.flatMap(({ code, paths }) => {
    if (code?.kind !== 'file') return [];
    return [code.path, ...paths.flatMap(({ path, written }) => (path === code.path && written) || [])];
  });
}
