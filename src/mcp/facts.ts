import type { Json, JsonObject } from '../core/json.js';
import { objectOf } from '../core/json.js';
import type { Effect, ToolFacts } from '../core/verdict.js';
import type { Definition } from './catalog.js';

function effectsOf({ readOnlyHint, destructiveHint, openWorldHint }: JsonObject): Effect[] {
  // Even a read can carry data out, in a URL or a query.
  const reach: Effect[] = openWorldHint === true ? ['network'] : [];
  if (readOnlyHint === true) return ['read', ...reach];
  if (destructiveHint === false) return ['write', ...reach];
  return readOnlyHint === false || destructiveHint === true ? ['write', 'delete', ...reach] : [];
}

/** What a server's annotations say of a tool. One with none has no known effects, so it is never taken for a read. */
export function annotatedFacts(given: Json | undefined): ToolFacts {
  const annotations = objectOf(given);
  const effects = effectsOf(annotations);
  return {
    ...(effects.length > 0 && { effects }),
    ...(annotations.openWorldHint === true && { output: 'untrusted' }),
  };
}

export function argumentNamesOf(definition: Definition | undefined): string[] {
  return Object.keys(objectOf(objectOf(definition?.inputSchema).properties));
}
