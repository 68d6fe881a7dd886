/** What the sandbox knows of a call, beside its arguments. Only Holdpoint's own entry points set it. */
export type SandboxFacts =
  /** A shell command that will run confined, or a file tool of an agent whose shell is. */
  | { kind: 'confined'; by: 'holdpoint' | 'host' }
  /** A call of `connect`. `registry`: the user's package managers are set to use that host. */
  | { kind: 'connect'; registry?: boolean }
  | OutsideFacts
  /** A call of `restore_file`, which puts back a file that runs by itself and was set aside. */
  | { kind: 'restore' };

/** A call of `outside`, which runs a program with the user's own rights. */
export interface OutsideFacts {
  kind: 'outside';
  /** It came through `holdpoint outside --`, so no rule allows it. */
  explicit?: boolean;
  /** The writable files that it will run or obey. A yes or a grant holds only for these hashes. */
  files?: { path: string; hash: string }[];
  /** Those files were read, and nothing in them can make a form that only reads do more. */
  inert?: boolean;
  /** It will get the command's standard input, which nobody has seen. */
  input?: boolean;
  transfer?: GitTransfer;
}

/** What a fetch or a push really exchanges, whatever git was told. */
export interface GitTransfer {
  url: string;
  /** The user set this remote, outside the sandbox. */
  known: boolean;
  updates?: RefUpdate[];
  /** The CI files that a push changes. */
  workflows?: string[];
}

/** Without `from` the ref is new, and without `to` it is deleted. */
export interface RefUpdate {
  ref: string;
  from?: string;
  to?: string;
  commits: number;
  /** How many commits the remote's ref would lose. Absent when that is not known. */
  dropped?: number;
}

/** As the policy has them: paths may be globs, and may start at `~` or in the workspace. */
export interface SandboxSettings {
  /** Whether the policy has the hooks confine commands. The rest holds for `run` and `sandboxedShell` in any case. */
  enabled: boolean;
  /** A local store's file, which undo must leave alone. */
  store?: string;
  write: string[];
  /** Includes what rules deny reading. */
  hide: string[];
  /** A local store with its key, and the channels' files, by their absolute paths. They are hidden too. */
  secrets: string[];
  /** The policy's own files and a local store's directory, by their absolute paths. */
  readOnly: string[];
  /** Variables that are passed in although they look like secrets. */
  env: string[];
}
