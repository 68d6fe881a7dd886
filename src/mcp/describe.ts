import { NotExecutedError } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import { freshFiles } from '../gate/fresh-file.js';
import type { Tool } from '../gate/tool.js';
import { lookalikeAmong } from './ambiguity.js';
import type { Ask, Catalog, Definition } from './catalog.js';
import { annotatedFacts, argumentNamesOf } from './facts.js';
import { baseOf, fileToolOf, pathsIn } from './file-tools.js';
import { quoted } from './screen.js';
import type { Upstream } from './transport.js';

export interface Described {
  tool: Tool;
  definition: Definition | undefined;
  cwd: string | undefined;
}

/** All that the gate is told about the tool that a call names. */
export async function describe(
  name: string,
  args: JsonObject,
  { catalog, upstream }: { catalog: Catalog; upstream: Pick<Upstream, 'local'> },
  ask: Ask,
): Promise<Described> {
  const tools = await catalog.including(name, ask);
  const definition = tools.get(name);
  const lookalike = lookalikeAmong(Object.keys(args), argumentNamesOf(definition));
  if (lookalike) {
    throw new NotExecutedError(
      `The argument ${quoted(lookalike)} differs from another only in case. Correct its name.`,
    );
  }

  const tool: Tool = { name, ...annotatedFacts(definition) };
  const file = upstream.local ? fileToolOf(definition) : undefined;
  if (!file) return { tool, definition, cwd: undefined };
  const paths = pathsIn(args, file);
  const cwd = await baseOf(paths, tools, ask);
  const after = file.after?.(args);
  const fresh =
    file.after &&
    freshFiles(
      paths.map((path) => ({ path, after })),
      cwd ?? process.cwd(),
    );
  // A name alone may narrow what annotations say of a change, but may not stand in for them.
  const effects = file.effects && tool.effects && !tool.output ? file.effects : tool.effects;
  return { tool: { ...tool, ...fresh, paths: file.paths, effects }, definition, cwd };
}
