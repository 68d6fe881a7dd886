import { canonical, isJsonObject, type Json } from './json.js';
import type { Hash } from './records.js';

interface Digestible {
  namespace: string;
  tool: string;
  args: Json;
  ignored: readonly string[];
  cwd?: string;
}

/** What makes two calls the same call. It is keyed, so that it cannot be used to guess at masked arguments. */
export function digestOf(hash: Hash, { namespace, tool, args, ignored, cwd }: Digestible): string {
  const kept = isJsonObject(args)
    ? Object.fromEntries(Object.entries(args).filter(([name]) => !ignored.includes(name)))
    : args;
  return hash('call', canonical({ namespace, tool, args: kept, cwd: cwd ?? null }));
}
