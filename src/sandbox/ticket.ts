import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { HoldpointError } from '../core/errors.js';
import type { HostName } from '../hosts/index.js';
import { ifPresent } from '../util/system-errors.js';
import { type SessionKey, sandboxState } from './directories.js';
import { installDirectory } from './installation.js';
import { commandLine, quote } from './programs.js';

/** What a hook knows of an allowed command, for the process that the agent then starts. It is good for one run. */
export interface Ticket {
  call: string;
  key: SessionKey;
  host: HostName;
  temp: string;
  store?: string;
  policy?: string;
  /** How long the agent lets the command take, less a margin, in milliseconds. */
  wait: number;
  /** Those that say where Holdpoint's files are, which an agent's shell may lack or set otherwise. */
  env: Record<string, string | null>;
  /** Where the hook ran. A relative path to the policy or the store must not start where a command has gone. */
  directory: string;
}

export const TICKETS = 'tickets';

const LOCATING = [
  'XDG_STATE_HOME',
  'XDG_CONFIG_HOME',
  'HOLDPOINT_POLICY',
  'HOLDPOINT_CHANNELS',
  'HOLDPOINT_KEY_FILE',
  'HOLDPOINT_TOKEN_FILE',
  'HOLDPOINT_STORE_FILE',
  'HOLDPOINT_UNDO',
];

const launcher = () => commandLine([process.execPath, join(installDirectory(), 'cli.cjs'), 'confine']);

/** A script that moves the agent's own shell to where the command ended. */
export const cdScriptOf = (ticketFile: string): string => `${ticketFile}.cd`;

/** Writes the ticket, and gives the command line that runs `command` in the sandbox with it. */
export function wrap(ticket: Omit<Ticket, 'env' | 'directory'>, command: string, keepsDirectory: boolean): string {
  const file = join(sandboxState(TICKETS), ticket.call.slice(0, 12));
  const env = Object.fromEntries(LOCATING.map((name) => [name, process.env[name] ?? null]));
  writeFileSync(file, JSON.stringify({ ...ticket, env, directory: process.cwd(), keepsDirectory }), { mode: 0o600 });
  // Up to a `--`, Node obeys `--env-file` even among a script's arguments, and so would load code unconfined.
  const line = `${launcher()} ${commandLine([file])} -- ${quote(command)}`;
  return keepsDirectory ? `${line} && . ${commandLine([cdScriptOf(file)])}` : line;
}

const WORD = String.raw`(?:[\w@%+=:,./-]+|'[^']*'(?:\\''[^']*')*)`;
const AFTER_LAUNCHER = new RegExp(String.raw`^ ${WORD} -- (${WORD})(?: && \. ${WORD})?$`);

/** The command inside a line that `wrap` gave, which a host reports and a model may copy. Any other line is as it is. */
export function unwrap(line: string): string {
  const start = launcher();
  const quoted = line.startsWith(start) ? AFTER_LAUNCHER.exec(line.slice(start.length))?.[1] : undefined;
  return quoted?.startsWith("'") ? quoted.slice(1, -1).replaceAll(`'\\''`, "'") : line;
}

export function redeem(file: string): Ticket & { keepsDirectory: boolean } {
  const taken = `${file}.${process.pid}`;
  if (basename(dirname(file)) !== TICKETS || !ifPresent(() => renameSync(file, taken) ?? true))
    throw new HoldpointError(
      'not_found',
      'This command has been started already, or was never allowed. Issue it again in its plain form.',
    );
  try {
    return JSON.parse(readFileSync(taken, 'utf8'));
  } finally {
    rmSync(taken);
  }
}
