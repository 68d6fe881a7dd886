import { existsSync, readdirSync } from 'node:fs';
import { dirname, extname, join, resolve } from 'node:path';
import { messageOf } from '../../../core/errors.js';
import { escapeGlob } from '../../../files/glob/syntax.js';
import { isWithin } from '../../../files/paths.js';
import { HOSTS, type HostName } from '../../../hosts/index.js';
import { locate } from '../../../hosts/locate.js';
import { homeDirectory } from '../../../util/home.js';
import { textOf } from '../files.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { type Converted, convert } from './convert.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';
import { leftOut, type Origin, type Readers, type Source } from './source.js';

export const READERS: Partial<Record<HostName, Readers>> = { 'claude-code': claudeCode, codex, gemini, opencode };

export function filesAt(path: string): string[] {
  if (!/\/\*\.\w+$/.test(path)) return existsSync(path) ? [path] : [];
  const names = existsSync(`${dirname(path)}/`) ? readdirSync(dirname(path)).sort() : [];
  return names.filter((name) => extname(name) === extname(path)).map((name) => join(dirname(path), name));
}

export function sourcesOf(name: HostName, project = process.cwd(), readers = READERS[name] ?? {}): (Source & Origin)[] {
  const sources = new Map<string, Source & Origin>();
  for (const [path, read] of Object.entries(readers)) {
    // In the home directory, the user's own files also look like a project's.
    for (const file of filesAt(locate(HOSTS[name], path, project)).filter((each) => !sources.has(each))) {
      const origin = { file, project: path.startsWith('~/') ? undefined : project };
      try {
        sources.set(file, { ...read(textOf(file), origin), ...origin });
      } catch (error) {
        const matcher = leftOut(messageOf(error).split('\n', 1)[0] ?? '');
        sources.set(file, { rules: [{ text: `all of ${file}`, decision: 'deny', kind: 'any', matcher }], ...origin });
      }
    }
  }
  return [...sources.values()];
}

function extraDirectory(text: string, { file, project }: Origin, editsWorkspace: boolean): Converted {
  const rule = { text: `the directory ${text}`, decision: 'allow', file, project } as const;
  const path = text.replace(/^(~|\$HOME)(?=\/|$)/, homeDirectory);
  if (!editsWorkspace) return { ...rule, reason: 'your policy allows no edits even in the workspace' };
  if (/[*?$]/.test(path) || !(project || path.startsWith('/'))) return { ...rule, reason: 'it is not one fixed place' };
  const directory = resolve(project ?? '/', path);
  if (isWithin(homeDirectory(), directory)) return { ...rule, reason: 'it holds your whole home directory' };
  return { ...rule, directory, matcher: { effect: 'write', path: `${escapeGlob(directory)}/**` } };
}

/** An agent's rules and extra directories, from the user's settings and this directory's project. */
export async function gather(name: HostName, editsWorkspace: boolean): Promise<Converted[]> {
  const sources = sourcesOf(name);
  const directories = sources.flatMap((source) =>
    (source.directories ?? []).map((text) => extraDirectory(text, source, editsWorkspace)),
  );
  return [...(await convert(sources)), ...directories];
}
