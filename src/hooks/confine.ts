import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, normalize, resolve } from 'node:path';
import { DAY, MINUTE, SECOND } from '../core/duration.js';
import type { JsonObject } from '../core/json.js';
import type { SandboxFacts } from '../core/sandbox.js';
import { absolute, entryAt, followLinks, isWithin } from '../files/paths.js';
import type { BeforeTool, Reply, ToolUse } from '../hosts/event.js';
import type { Host, HostSandbox } from '../hosts/host.js';
import { HOST_NAMES, HOSTS, type HostName } from '../hosts/index.js';
import type { AgentCall } from '../protocol/agent-call.js';
import type { Queue } from '../protocol/queue.js';
import { whyNoSandbox } from '../sandbox/availability.js';
import { type SessionKey, sessionTemp } from '../sandbox/directories.js';
import { outsidePath, refusalOf } from '../sandbox/places.js';
import { statOf } from '../sandbox/safe-files.js';
import { unwrap, wrap } from '../sandbox/ticket.js';
import { realWorkspace } from '../sandbox/written-places.js';
import { type OwnRulesSetting, ownRuleFor } from './own-rules.js';
import { refusePlanted } from './planted.js';
import type { Translation } from './translate.js';

/** What agents allow a command unless its call says otherwise. */
const USUAL_TIMEOUT = 2 * MINUTE;
/** A request at a door stops waiting this long before the agent would kill the command, so that the agent hears why. */
const MARGIN = 10 * SECOND;

interface Setting extends OwnRulesSetting {
  host: Host;
  payload: JsonObject;
  namespace: string;
}

/** How one tool call meets the sandbox. */
export interface Confining {
  /** For the policy. Absent if nothing will confine the call. */
  facts?: SandboxFacts;
  /** The input to judge and to run, if it is not the agent's. */
  input?: JsonObject;
  /** Turns a reply that lets a command run into one that runs it in Holdpoint's sandbox. */
  wrap?(reply: Reply, call: AgentCall): Reply;
}

/** A host reports the line that it ran, and a model may copy that line. Either stands for the command inside it. */
export function unwrapped<Use extends ToolUse>(use: Use): Use {
  const { command } = use.input;
  return typeof command === 'string' ? { ...use, input: { ...use.input, command: unwrap(command) } } : use;
}

function waitFor({ timeout, run_in_background: isInBackground }: JsonObject): number {
  const limit = typeof timeout === 'number' && timeout > 0 ? timeout : USUAL_TIMEOUT;
  return isInBackground ? DAY : Math.max(limit - MARGIN, limit / 2);
}

function wrapper({ host, store, policy }: Setting, event: BeforeTool, key: SessionKey): Confining['wrap'] {
  const name = HOST_NAMES.find((each) => HOSTS[each] === host) as HostName;
  return (reply, call) => {
    if (reply.kind !== 'allow' && reply.kind !== 'edit') return reply;
    const args = call.args as JsonObject;
    const ticket = { call: call.id, key, host: name, temp: sessionTemp(key), store, policy, wait: waitFor(args) };
    const command = wrap(ticket, args.command as string, host.keepsDirectory === true);
    return reply.kind === 'edit'
      ? { ...reply, input: { ...reply.input, command } }
      : { kind: 'edit', input: { ...event.input, command } };
  };
}

/** The sandbox's `/tmp` is the session's temp directory, so a file tool's path in `/tmp` is taken there too. */
function inSessionTemp({ input }: BeforeTool, path: string, key: SessionKey): JsonObject | undefined {
  const temp = sessionTemp(key);
  const entry = /^\/tmp\/[^/]+/.exec(path)?.[0];
  if (!entry || process.platform !== 'linux' || path !== normalize(path) || isWithin(path, dirname(temp)))
    return undefined;
  const moved = statOf(entry) ? outsidePath(path, temp) : temp + path.slice('/tmp'.length);
  const names = Object.keys(input).filter((name) => /path$/i.test(name) && input[name] === path);
  return moved === path || names.length !== 1 ? undefined : { ...input, [names[0] as string]: moved };
}

/** The policy knows no sessions, so it would take another's temp directory for this one's. */
function isInOtherTemp(path: string, key: SessionKey): boolean {
  const temp = sessionTemp(key);
  return [path, normalize(path), outsidePath(path, temp)]
    .map((form) => followLinks(form, entryAt))
    .some((real) => isWithin(real, dirname(temp)) && !isWithin(real, temp));
}

/** Whether the host's own sandbox is on, by files that no running command has changed. */
async function hostSandbox({ host, payload }: Setting, workspace: string): Promise<HostSandbox> {
  const readings: [file: string, content: Buffer | undefined][] = [];
  const own = host.sandbox?.(payload, workspace, (file) => {
    const content = contentOf(file);
    readings.push([absolute(file, process.cwd()), content]);
    return content;
  });
  if (!own || own === 'off') return 'off';
  for (const [file, read] of readings)
    await refusePlanted(file, (content) => (content && read ? content.equals(read) : content === read));
  return own;
}

function contentOf(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}

/** Decides which sandbox, if any, confines a call. Where that is in doubt the answer is none, and the policy asks more. */
export async function confine(
  setting: Setting,
  queue: Queue,
  event: BeforeTool,
  { name, args, facts: tool, directory }: Translation,
  workspace: string,
): Promise<Confining> {
  // Only a file tool's count. With an idle one, a command that nothing wraps would be judged as confined.
  const named = tool.paths || tool.access ? [args.path, args.paths, args.deletes] : [];
  const paths = named.flat().filter((path) => typeof path === 'string');
  const usesTemp = paths.some((path) => isAbsolute(path) && [tmpdir(), '/tmp'].some((temp) => isWithin(path, temp)));
  // A command that names another shell, or asks to leave its host's sandbox, is put to a person as it is.
  // The policy takes an empty value for none, and would let such a command run unconfined.
  const isPlainCommand = name === 'shell' && !args.shell && !args.environment;
  if (!(isPlainCommand || usesTemp) || !(await queue.ask('sandbox', null))?.enabled) return {};

  const real = realWorkspace(workspace);
  const own = await hostSandbox(setting, workspace);
  if (own !== 'off') return own === 'on' && isPlainCommand ? { facts: { kind: 'confined', by: 'host' } } : {};
  if (!real || refusalOf(real) || (await whyNoSandbox())) return {};

  const facts = { kind: 'confined', by: 'holdpoint' } as const;
  const key = { namespace: setting.namespace, session: event.session, workspace: real };
  const { edits = 'replaces' } = event;
  const cwd = resolve(workspace, event.cwd ?? '.', directory ?? '.');
  if (!isPlainCommand) {
    const isForeign = paths.some((each) => isInOtherTemp(isAbsolute(each) ? each : `${cwd}/${each}`, key));
    const [path] = paths;
    return {
      facts: isForeign ? undefined : facts,
      input: path && paths.length === 1 && edits === 'replaces' ? inSessionTemp(event, path, key) : undefined,
    };
  }
  const takesCommand = !Array.isArray(edits) || edits.includes('command');
  if (!takesCommand || event.input.command !== args.command) return {};
  // Only here is a copied line replaced. Anywhere else the host would run all of it, so all of it is judged.
  const { input } = unwrapped(event);
  const call = { namespace: setting.namespace, tool: name, args: input, declared: {}, workspace: real, cwd };
  const rule = await ownRuleFor(setting, setting.host.title, call);
  // Only the agent can show its own prompt, and it does so only for the plain command.
  if (rule?.decision === 'ask') return {};
  const reason = `${setting.host.title}'s own settings deny this command: ${rule?.name}.`;
  return { facts, input, wrap: rule ? () => ({ kind: 'deny', reason }) : wrapper(setting, event, key) };
}
