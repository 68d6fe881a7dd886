import type { ToolFacts } from '../../core/verdict.js';

/** The tools through which something leaves the sandbox, by name. */
export const DOOR_TOOLS = {
  /** Takes `{ host, port }`. */
  connect: { effects: ['network'] },
  /** Takes `{ argv }`, and the call's `cwd`. */
  outside: { effects: ['execute', 'network'] },
  /** Takes `{ path, sha256 }`, and `link` for a link. For several files, `path` is a list. */
  restore_file: { effects: ['write'], paths: ['path'] },
} satisfies Record<string, ToolFacts>;
