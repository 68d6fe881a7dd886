import { isAbsolute, normalize } from 'node:path';
import { NotExecutedError } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import type { Effect } from '../core/verdict.js';
import type { FileChange } from '../gate/fresh-file.js';
import type { Ask, Definition } from './catalog.js';
import { argumentNamesOf } from './facts.js';
import { objectOf } from './message.js';
import { failureOf, textOf } from './results.js';

export interface FileTool {
  /** The arguments that hold paths. */
  paths: string[];
  /** More exact than annotations can be. Absent for a reader, which is one only if its server says so. */
  effects?: Effect[];
  /** For a tool that changes the content at its paths: that content afterwards, where it can be told. */
  after?: (args: JsonObject) => FileChange['after'];
}

function written({ content }: JsonObject): FileChange['after'] {
  return () => (typeof content === 'string' ? content : undefined);
}

const withLineFeeds = (text: string) => text.replaceAll('\r\n', '\n');

/** The server also tries a looser match. Guessing at that could show a change other than the one it makes. */
function edited({ edits, dryRun }: JsonObject): FileChange['after'] {
  return (before) => {
    if (dryRun === true) return before;
    if (!Array.isArray(edits)) return undefined;
    let text = withLineFeeds(before);
    for (const { oldText, newText } of edits.map(objectOf)) {
      if (typeof oldText !== 'string' || typeof newText !== 'string') return undefined;
      if (!text.includes(withLineFeeds(oldText))) return undefined;
      text = text.replace(withLineFeeds(oldText), () => withLineFeeds(newText));
    }
    return text;
  };
}

const READER: FileTool = { paths: ['path'] };

/** The tools of the reference filesystem server, whose names others have taken up. */
const FILE_TOOLS = new Map<string, FileTool>([
  ['read_file', READER],
  ['read_text_file', READER],
  ['read_media_file', READER],
  ['read_multiple_files', { paths: ['paths'] }],
  ['list_directory', READER],
  ['list_directory_with_sizes', READER],
  ['directory_tree', READER],
  ['search_files', READER],
  ['get_file_info', READER],
  ['create_directory', { paths: ['path'], effects: ['write'] }],
  ['write_file', { paths: ['path'], effects: ['write'], after: written }],
  ['edit_file', { paths: ['path'], effects: ['write'], after: edited }],
  ['move_file', { paths: ['source', 'destination'], effects: ['write', 'delete'], after: () => undefined }],
]);

export function fileToolOf(definition: Definition | undefined): FileTool | undefined {
  const tool = definition && FILE_TOOLS.get(definition.name);
  return tool?.paths.every((name) => argumentNamesOf(definition).includes(name)) ? tool : undefined;
}

export function pathsIn(args: JsonObject, tool: FileTool): string[] {
  return tool.paths.flatMap((name) => args[name]).filter((path) => typeof path === 'string');
}

/**
 * Where the server starts these paths, if any is relative. The filesystem server starts at the first directory that
 * it serves, which a client can change, and not where it runs: judged from there, a path would name another file.
 */
export async function baseOf(
  paths: string[],
  tools: ReadonlyMap<string, Definition>,
  ask: Ask,
): Promise<string | undefined> {
  const relative = paths.filter((path) => !isAbsolute(path) && !/^~($|\/)/.test(path));
  if (relative.length === 0 || !tools.has('list_allowed_directories')) return undefined;
  const response = await ask('tools/call', { name: 'list_allowed_directories', arguments: {} });
  const served = failureOf(response) ? [] : textOf(response.body.result).split('\n').filter(isAbsolute);
  // With several, the server tries a path that climbs out from each in turn.
  const climbs = served.length > 1 && relative.some((path) => normalize(path).startsWith('..'));
  if (served.length === 0 || climbs) {
    throw new NotExecutedError('There is no telling which file a relative path names here. Use an absolute path.');
  }
  return served[0];
}
