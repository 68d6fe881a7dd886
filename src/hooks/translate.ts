import { canonical, isJsonObject, type Json, type JsonObject } from '../core/json.js';
import type { ToolFacts } from '../core/verdict.js';
import { CANONICAL } from '../file-tools/canonical.js';
import type { FileChange } from '../file-tools/fresh-file.js';
import { changesBy, FILE_TOOLS, isRelative, pathsIn } from '../file-tools/mcp-file-tools.js';
import type { ToolUse } from '../hosts/event.js';
import type { Host } from '../hosts/host.js';
import { optionalText } from '../hosts/payload.js';
import { afterEdit } from '../hosts/tools/edits.js';
import { INTERNAL, type ToolMapping } from '../hosts/tools/mapping.js';

/** A host's tool call in canonical form. */
export interface Translation {
  name: string;
  args: JsonObject;
  facts: ToolFacts;
  /** Where it runs, if it says. */
  directory?: string;
  changes: FileChange[];
  /** The host's input for a reviewer's edit. Throws unless the host would then do exactly what the edit says. */
  inputFor(edited: Json): JsonObject;
}

/** Two values under one name would have the policy judge one while the host uses the other. */
function distinct(entries: [string, Json][]): JsonObject {
  const seen = new Set<string>();
  for (const [name] of entries) {
    if (seen.has(name)) throw new Error(`Two of the tool's arguments stand for "${name}".`);
    seen.add(name);
  }
  return Object.fromEntries(entries);
}

function renamed(args: JsonObject, names: [string, string][], dropped: (string | undefined)[]): JsonObject {
  const table = new Map(names);
  const kept = Object.entries(args).filter(([name]) => !dropped.includes(name));
  return distinct(kept.map(([name, value]) => [table.get(name) ?? name, value]));
}

function argumentsOf({ as, rename = {}, directory, derive }: ToolMapping, input: JsonObject) {
  const own = renamed(input, Object.entries(rename), [directory]);
  if (as === 'search') own.path ||= '.';
  const derived = derive?.(own) ?? {};
  const args = distinct([...Object.entries(derived), ...Object.entries(own)]);
  const { needs } = CANONICAL[as];
  if (needs && typeof own[needs] !== 'string' && !(needs in derived)) {
    throw new Error(`The tool's "${needs}" is missing or is not text.`);
  }
  return { args, derived: Object.keys(derived) };
}

function editedObject(edited: Json): JsonObject {
  if (!isJsonObject(edited)) throw new Error('The edited arguments are not an object.');
  return edited;
}

function known(mapping: ToolMapping, input: JsonObject): Translation {
  const { as, rename = {}, directory } = mapping;
  const { facts, changes } = CANONICAL[as];
  const { args, derived } = argumentsOf(mapping, input);
  const where = directory && optionalText(input, directory);
  // Only some hosts expand it.
  if (where?.startsWith('~')) throw new Error(`The tool's "${directory}" starts with "~". Give the whole path.`);
  const back = Object.entries(rename)
    .filter(([, name]) => !Object.hasOwn(input, name))
    .map(([hosts, name]): [string, string] => [name, hosts]);
  const kept = directory && directory in input && { [directory]: input[directory] ?? null };
  // A pattern with no bounds is judged as if it reached everything.
  const recursive = [args.reaches].flat().includes('/') || (mapping.recursive ?? facts.recursive);
  return {
    name: as,
    args,
    facts: { ...facts, recursive },
    directory: where,
    changes: changes?.(args) ?? [],
    inputFor(edited) {
      const next = { ...renamed(editedObject(edited), back, derived), ...kept };
      const sameDirectory = !directory || optionalText(next, directory) === where;
      if (sameDirectory && canonical(argumentsOf(mapping, next).args) === canonical(edited)) return next;
      const follow = derived.map((name) => ` "${name}" must agree with the other arguments.`).join('');
      throw new Error(`The agent's tool cannot be given the edited arguments exactly.${follow}`);
    },
  };
}

/**
 * The files of an MCP tool with a well-known name. A hook sees no annotations, so the tool still has no effects,
 * and it cannot ask the server where a relative path starts.
 */
function filesOfMcpTool(tool: string, input: JsonObject): Pick<Translation, 'facts' | 'changes'> | undefined {
  const file = FILE_TOOLS.get(/^mcp__.+__(.+)$/.exec(tool)?.[1] ?? '');
  const paths = file ? pathsIn(input, file) : [];
  if (!file || paths.length < file.paths.length || paths.some(isRelative)) return undefined;
  return { facts: { paths: file.paths }, changes: changesBy(input, file) };
}

function mapped(host: Host, { tool, input }: ToolUse): Translation | undefined {
  const mapping = host.tools(tool, input);
  if (mapping === INTERNAL) return undefined;
  if (mapping) return known(mapping, input);
  // It has no effects, so it is asked about. It must not borrow the rules and grants of a canonical tool either.
  const name = Object.hasOwn(CANONICAL, tool) ? `other:${tool}` : tool;
  return { name, args: input, facts: {}, changes: [], ...filesOfMcpTool(tool, input), inputFor: editedObject };
}

/** `undefined` for an internal tool of the host, which is not gated. Throws for a malformed call. */
export function translate(host: Host, use: ToolUse): Translation | undefined {
  const translation = mapped(host, use);
  if (!translation) return undefined;
  function inputFor(edited: Json): JsonObject {
    const next = (translation as Translation).inputFor(edited);
    const run = afterEdit(use.edits ?? 'replaces', use.input, next);
    const differs = (name: string) =>
      name in run !== name in next || canonical(run[name] ?? null) !== canonical(next[name] ?? null);
    const ignored = Object.keys({ ...run, ...next }).find(differs);
    if (ignored === undefined) return next;
    throw new Error(`${host.title} would ignore the edit of "${ignored}".`);
  }
  return { ...translation, inputFor };
}
