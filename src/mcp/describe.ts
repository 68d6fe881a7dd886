import type { Tool } from '../client/tool.js';
import { messageOf, NotExecutedError } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import { freshFiles } from '../file-tools/fresh-file.js';
import { changesBy, type FileTool, pathsIn } from '../file-tools/mcp-file-tools.js';
import { lookalikeAmong } from './ambiguity.js';
import type { Ask, Catalog, Definition } from './catalog.js';
import { annotatedFacts, argumentNamesOf } from './facts.js';
import { baseOf, fileToolOf } from './file-tools.js';
import { factsAfterChange, notesOn, type Pins, pinnedFormOf } from './pins.js';
import type { Upstream } from './transport.js';
import { quoted } from './validate.js';

export interface Described {
  tool: Tool;
  definition: Definition | undefined;
  cwd?: string;
  /** Throws unless the server still lists the tool as it was judged. */
  assertUnchanged?(): Promise<void>;
}

export interface Sources {
  catalog: Catalog;
  pins: Pins;
  upstream: Pick<Upstream, 'local'>;
}

async function asListed(definition: Definition, tools: Iterable<Definition>, pins: Pins): Promise<Tool> {
  const identity = { name: definition.name, version: pinnedFormOf(definition).version };
  const claimed = annotatedFacts(definition.annotations);
  const changes = pins.isAccepted(definition) ? [] : await pins.changesAmong(tools);
  const change = changes.find(({ tool }) => tool === definition.name);
  return change
    ? { ...identity, ...factsAfterChange(claimed, change), notes: notesOn(change) }
    : { ...identity, ...claimed };
}

function onFiles(tool: Tool, file: FileTool, args: JsonObject, cwd: string): Tool {
  // A well-known name makes the annotations more exact, but never stands in for them.
  const isAsExpected = tool.effects?.includes('write') && !tool.effects.includes('network') && !tool.notes;
  const effects = (isAsExpected && file.effects) || tool.effects;
  return { ...tool, ...(file.after && freshFiles(changesBy(args, file), cwd)), paths: file.paths, effects };
}

async function assertUnchanged(judged: Definition, catalog: Catalog, ask: Ask): Promise<void> {
  const tools = await catalog.including(judged.name, ask).catch((cause) => {
    throw new NotExecutedError(messageOf(cause), { cause });
  });
  const listed = tools.get(judged.name);
  if (listed && pinnedFormOf(listed).version === pinnedFormOf(judged).version) return;
  throw new NotExecutedError('The MCP server has changed this tool since the call was judged. Make the call again.');
}

/** All that the gate is told about the tool that a call names. */
export async function describe(name: string, args: JsonObject, sources: Sources, ask: Ask): Promise<Described> {
  const tools = await sources.catalog.including(name, ask);
  const definition = tools.get(name);
  const lookalike = lookalikeAmong(Object.keys(args), argumentNamesOf(definition));
  if (lookalike) {
    throw new NotExecutedError(
      `The argument ${quoted(lookalike)} differs from another only in case. Correct its name.`,
    );
  }
  if (!definition) return { tool: { name }, definition };

  const tool = await asListed(definition, tools.values(), sources.pins);
  const file = sources.upstream.local ? fileToolOf(definition) : undefined;
  if (!file) return { tool, definition, assertUnchanged: () => assertUnchanged(definition, sources.catalog, ask) };
  const cwd = await baseOf(pathsIn(args, file), tools, ask);
  return { tool: onFiles(tool, file, args, cwd ?? process.cwd()), definition, cwd };
}
