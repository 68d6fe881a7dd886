import type { JsonObject } from '../core/json.js';
import type { EditSupport } from './tools/edits.js';

/** Identifies the session that an event belongs to. */
export interface HostSession {
  session: string;
  /** The project's directory, where the host names one. */
  workspace?: string;
  /** Where the agent is now. */
  cwd?: string;
}

export interface ToolUse extends HostSession {
  /** The host's name for the tool. An MCP tool's is always `mcp__SERVER__TOOL`. */
  tool: string;
  /** Other tools that the host's name may stand for. */
  otherNames?: string[];
  input: JsonObject;
  callId?: string;
  /** Default: `replaces`. */
  edits?: EditSupport;
  /** The sub-agent that makes the call. */
  agent?: string;
}

export type BeforeTool = ToolUse & {
  kind: 'before';
  /** The host would show its own prompt to a person. */
  canAsk?: boolean;
};

export type AfterTool = ToolUse & { kind: 'after'; error?: string };

type Stop = HostSession & {
  kind: 'stop';
  /** Another hook may send the agent back to work, and the host would report that as a person's prompt. */
  mayRetry?: boolean;
};

export type HookEvent = BeforeTool | AfterTool | Stop | (HostSession & { kind: 'prompt' }) | { kind: 'other' };

/** Holdpoint's answer, before it is written in a host's format. */
export type Reply = Answer & {
  /** For the user and not the model, where the host can show it. */
  notice?: string;
};

type Answer =
  | { kind: 'allow' | 'ask' | 'deny'; reason: string }
  /** Runs the tool with other input. `reason` is for the model, where the host takes one. */
  | { kind: 'edit'; input: JsonObject; reason?: string }
  /** No opinion on a tool call. */
  | { kind: 'abstain' }
  /** Rejects a prompt. */
  | { kind: 'block'; reason: string }
  /** Tells the model something after a tool has run. */
  | { kind: 'note'; text: string }
  | { kind: 'begun' }
  /** `halts`: the agent must not go on, whatever another hook says. */
  | { kind: 'done'; halts?: boolean };
