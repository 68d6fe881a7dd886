import type { JsonObject } from '../core/json.js';
import type { HookEvent, Reply } from './event.js';
import type { ToolMap } from './tools/mapping.js';

/** The host's names for the events on which `init` installs the hook. */
export interface HostEvents {
  /** Before a tool runs. The first is the event for ordinary calls. */
  before: [string, ...string[]];
  after: string[];
  prompt: string;
  stop: string[];
}

/** How a host's settings list its hooks. */
export interface HookFormat {
  /** Selects every tool. Absent where hooks are listed directly, and not in groups. */
  matcher?: string;
  /** The unit of `timeout`, and its default, in milliseconds. */
  unit: number;
  defaultTimeout: number;
  /** On every hook. */
  fields?: JsonObject;
  /** Makes the host block the tool if the hook fails or is late. */
  failClosed?: JsonObject;
  /** On the hook that waits. The host shows them meanwhile, so they say where to answer. */
  whileWaiting?: JsonObject;
  /** What the file must have at its top level. */
  required?: JsonObject;
  /** How the host parses the file, if it is stricter than JSON with comments. */
  parse?(text: string): unknown;
  /** The host appends the event to the command as a here-document with this delimiter, and sends no input. */
  hereDocument?: string;
  /** The command must take such a here-document, from this host or from another that runs its hooks. */
  grouped?: boolean;
}

/** A path starts with `~/`, or else is relative to the project. `locate` resolves one. */
export interface HostFiles {
  /** Where `init` installs the hook for every project. */
  userHooks: string;
  /** Where a project may have it. `init --project` writes the first. */
  projectHooks: [string, ...string[]];
  /** Files that can switch the hook off, which no agent may change. A relative one counts in any directory. */
  settings: string[];
  /** Everything that the host loads by itself, at any depth. The packs ask before a change to it. */
  autoloaded: string[];
  credentials: string[];
  /** Directories of the agent's own plans and notes, which it may write. A `*` is any one name. */
  notes: string[];
  /** Where it lists MCP servers, the user's own file first. */
  mcp: string[];
  /** Other paths that show that the host is used, beside the directories of the hook files. */
  markers?: string[];
  /** Environment variables that move a path: `from` becomes the variable's directory, followed by `to`. */
  overrides?: { variable: string; from: string; to?: string }[];
}

/** A setting, kept apart from the hooks in TOML files, that switches them off. */
export interface HookSwitch {
  files: string[];
  /** Where in the file it is off, for a message. `hooks` are the places of Holdpoint's own that come before a tool. */
  placeOff(settings: JsonObject, hooks: { file: string; group: number; index: number }[]): string | undefined;
}

/** `partial`: it may be on, so no other can start inside it, but it cannot be relied on to confine the command. */
export type HostSandbox = 'on' | 'partial' | 'off';

/** `undefined` for a file that is missing or cannot be read. */
export type ReadFile = (file: string) => Buffer | undefined;

/** All that Holdpoint knows about one coding agent. */
export interface Host {
  title: string;
  /** How long to wait for an answer unless told otherwise. It must fit in the host's default timeout. */
  defaultWait: number;
  events: HostEvents;
  /** Absent for a host that takes a plugin. */
  hookFormat?: HookFormat;
  hookSwitch?: HookSwitch;
  /** Environment variables that switch off all its hooks, or only a project's. */
  offVariables?: { all: string; project: string };
  files: HostFiles;
  /** What the user must still do after `init`, or else the host runs no hook. */
  nextStep?: string;
  /** What its hooks cannot see or enforce. */
  gaps?: string[];
  /** The field of a hook's output that it shows to the user. */
  noticeField?: string;
  /** Its name for the tool that runs a command. */
  shellTool: string;
  /** A `cd` in one command holds for the next. */
  keepsDirectory?: boolean;
  tools: ToolMap;
  /** Whether the host's own sandbox confines a command. It reads files only through `read`. Absent: it has none that a hook can see. */
  sandbox?(payload: JsonObject, workspace: string, read: ReadFile): HostSandbox;
  /** Throws for an event that is not understood. */
  read(payload: JsonObject): HookEvent;
  /** `undefined`: print nothing. The payload is empty if it could not be read. */
  write(reply: Reply, payload: JsonObject): JsonObject | undefined;
}
