import type { JsonObject } from '../../core/json.js';

/** The namespace of every call that a hook makes. */
export const HOOKS_NAMESPACE = 'coding-agents';

export type CanonicalName =
  'shell' | 'read' | 'search' | 'write' | 'edit' | 'delete' | 'patch' | 'web_fetch' | 'web_search';

/** How one of a host's tools is written as a canonical tool. Arguments that are not named here pass as they are. */
export interface ToolMapping {
  as: CanonicalName;
  /** The canonical name of each argument that the host calls something else. */
  rename?: Record<string, string>;
  /** The argument that says where the tool runs. It becomes the call's directory. */
  directory?: string;
  /** Arguments worked out from the others, for rules and reviewers. The host never sees them. */
  derive?: (args: JsonObject) => JsonObject;
  /** Whether it reads the content of all that is under a directory, where it differs from the canonical tool. */
  recursive?: boolean;
  /** It is one rare use of the canonical tool, so a rule that names it does not mean the rest. */
  niche?: boolean;
}

/** A tool that changes only the host's own state, such as a to-do list. It is not gated. */
export const INTERNAL = 'internal';

/** `undefined` for a tool that is not known. */
export type ToolMap = (tool: string, input: JsonObject) => ToolMapping | typeof INTERNAL | undefined;

export function toolMap(known: Record<string, ToolMapping>, internal: string): ToolMap {
  const harmless = internal.split(/\s+/);
  return (tool) => (Object.hasOwn(known, tool) ? known[tool] : harmless.includes(tool) ? INTERNAL : undefined);
}

/** Marks a command that asks, with one of these arguments, to leave the host's sandbox. The policy then asks about it. */
export function leavesSandboxBy(...names: string[]): (args: JsonObject) => JsonObject {
  return (args): JsonObject => {
    const leaves = names.flatMap((name) => args[name]).some((value) => value && value !== 'use_default');
    return leaves ? { environment: 'outside the sandbox' } : {};
  };
}
