/** A file in which Holdpoint puts something of its own. The texts have no byte order mark. */
export interface Target {
  file: string;
  /** Whose file it is. */
  title: string;
  /** Whether the text holds anything of Holdpoint's. Throws if it cannot be understood. */
  holds(text: string): boolean;
  /** Whether it is just as `add` would have it. */
  isCurrent(text: string): boolean;
  /** Given a text that holds nothing of Holdpoint's, or `''` for a new file. */
  add(text: string): string;
  /** `undefined`: the whole file is Holdpoint's. */
  strip(text: string): string | undefined;
}

/** Two things of Holdpoint's in one file, as one change. */
export function together(first: Target, second: Target): Target {
  return {
    ...first,
    holds: (text) => first.holds(text) || second.holds(text),
    isCurrent: (text) => first.isCurrent(text) && second.isCurrent(text),
    add: (text) => second.add(first.add(text)),
    strip: (text) => first.strip(second.strip(text) ?? ''),
  };
}

/** What an installed hook is told. */
export interface HookOptions {
  wait: number;
  hostPrompt?: boolean;
  /** `--store` and the like, with their values. */
  shared: string[];
}

export function hookFlags({ wait, hostPrompt, shared }: HookOptions): string[] {
  const duration = wait % 1000 === 0 ? `${wait / 1000}s` : `${wait}ms`;
  return ['--wait', duration, ...(hostPrompt ? ['--host-prompt'] : []), ...shared];
}
