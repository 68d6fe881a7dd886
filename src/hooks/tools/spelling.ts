import type { JsonObject } from '../../core/json.js';
import type { CanonicalName } from './canonical.js';

/** How one of a host's tools is written as a canonical tool. Arguments that are not named here pass as they are. */
export interface Spelling {
  as: CanonicalName;
  /** The canonical name of each argument that the host calls something else. */
  rename?: Record<string, string>;
  /** The argument that says where the tool runs. It becomes the call's directory. */
  directory?: string;
  /** Arguments worked out from the others, for rules and reviewers. The host never sees them. */
  derive?: (args: JsonObject) => JsonObject;
  /** Whether it reads the content of all that is under a directory, where it differs from the canonical tool. */
  recursive?: boolean;
}

/** A tool that only keeps the host's own books, such as a to-do list, is not Holdpoint's business. */
export const BOOKKEEPING = 'bookkeeping';

/** `undefined` for a tool that is not known. */
export type Spellings = (tool: string, input: JsonObject) => Spelling | typeof BOOKKEEPING | undefined;

export function spellings(known: Record<string, Spelling>, bookkeeping: string): Spellings {
  const harmless = bookkeeping.split(/\s+/);
  return (tool) => (Object.hasOwn(known, tool) ? known[tool] : harmless.includes(tool) ? BOOKKEEPING : undefined);
}

/** Marks a command that asks, with one of these arguments, to leave the host's sandbox. The policy then asks about it. */
export function leavesSandboxBy(...names: string[]): (args: JsonObject) => JsonObject {
  return (args): JsonObject => {
    const leaves = names.flatMap((name) => args[name]).some((value) => value && value !== 'use_default');
    return leaves ? { environment: 'outside the sandbox' } : {};
  };
}
