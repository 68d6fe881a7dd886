import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import type { Reply } from '../hosts/event.js';
import { NOTICE } from './limits.js';

const TOAST_MS = 30_000;

interface PluginInput {
  directory: string;
  worktree?: string;
  client?: {
    tui?: { showToast(toast: { body: object }): Promise<unknown> };
    mcp?: { status(): Promise<{ data?: object }> };
  };
}

interface PluginOptions {
  /** The Node.js that Holdpoint was installed for. Default: the one on the PATH. */
  node?: string;
  /** Options for `holdpoint hook`, such as `['--wait', '5m']`. */
  args?: string[];
}

interface ToolInput {
  tool: string;
  sessionID: string;
  callID: string;
}

/** An MCP tool's has `content`, and any other's has `output`. */
interface ToolResult {
  output?: string;
  content?: object[];
  metadata?: { exit?: unknown };
}

interface ToolPart extends ToolInput {
  state?: { status: string; input?: { command?: unknown }; error?: string };
}

interface Prompt {
  /** opencode marks the parts that it wrote itself. */
  parts?: { synthetic?: boolean }[];
}

interface BusEvent {
  type: string;
  properties?: { sessionID?: string; info?: { id: string; parentID?: string }; part?: ToolPart };
}

/** opencode runs on Bun, which cannot load the SQLite driver, so each event goes to a hook process of its own. */
function send(
  event: object,
  { node = process.versions.bun ? 'node' : process.execPath, args = [] }: PluginOptions,
  show: (notice: string) => void,
) {
  return new Promise<Reply>((resolve, reject) => {
    const input = JSON.stringify(event);
    const cli = fileURLToPath(new URL('cli.cjs', import.meta.url));
    const hook = spawn(node, [cli, 'hook', 'opencode', ...args]);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      hook[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    createInterface(hook.stderr).on('line', (line) => line.startsWith(NOTICE) && show(line.slice(NOTICE.length)));
    const fail = (cause: string) => reject(new Error(`Holdpoint's hook failed, so nothing was run: ${cause}`));
    hook.on('error', (error) => fail(error.message));
    hook.on('close', (code, signal) => {
      try {
        resolve(JSON.parse(output.stdout));
      } catch {
        fail(output.stderr.trim() || `it ended with ${signal ?? code}.`);
      }
    });
    // A hook that left early is reported when it closes.
    hook.stdin.on('error', () => {}).end(input);
  });
}

/** Some providers restart their ids in each response, so two sessions may use one at once. */
const keyOf = ({ sessionID, callID }: ToolInput) => `${sessionID}:${callID}`;

function refusal(reply: Reply): Error {
  return new Error('reason' in reply ? reply.reason : 'Holdpoint gave no decision, so nothing was run.');
}

/** The plugin for opencode 1. It must be this module's only export, because opencode calls each one. */
export default async function holdpoint({ directory, worktree, client }: PluginInput, options: PluginOptions = {}) {
  const parents = new Map<string, string>();
  const agents = new Map<string, string>();
  let servers: string[] = [];
  /** The keys of calls that were let through, and have not been reported. */
  const started = new Set<string>();
  /** For each line that was run in place of the model's command, that command. */
  const plainCommands = new Map<unknown, unknown>();
  // opencode does not wait for its events to be handled, and a late one must not be taken for the next turn or call.
  let background: Promise<unknown> = Promise.resolve();
  const inBackground = (work: Promise<unknown>) => {
    background = work.catch(() => {});
    return background;
  };

  // A sub-agent has a session of its own in opencode, and shares its parent's turn here.
  const rootOf = (session: string): string => (parents.has(session) ? rootOf(parents.get(session) as string) : session);
  // Outside a repository, the worktree is the root of the disk.
  const workspace = worktree && worktree !== '/' ? worktree : directory;

  function show(message: string): void {
    const body = { title: 'Holdpoint', message, variant: 'warning', duration: TOAST_MS };
    client?.tui?.showToast({ body }).catch(() => {});
  }

  async function tell(kind: string, session: string, more?: object): Promise<Reply> {
    await background;
    const reply = await send({ kind, session: rootOf(session), workspace, cwd: directory, ...more }, options, show);
    if (reply.notice) show(reply.notice);
    return reply;
  }

  function addServers(byName: object = {}): void {
    // The settings say `enabled`, and a running opencode says `status`.
    const inUse = Object.entries(byName).filter(([, it]) => it?.enabled !== false && it?.status !== 'disabled');
    const names = inUse.map(([name]) => name.replace(/[^\w-]/g, '_'));
    servers = [...new Set([...servers, ...names])].sort((a, b) => b.length - a.length);
  }

  function useOf(call: ToolInput, input: unknown) {
    const { tool, sessionID } = call;
    // With servers `db` and `db_prod`, opencode does not say whose `db_prod_x` is.
    const [name = tool, ...otherNames] = servers
      .filter((server) => tool !== 'apply_patch' && tool.startsWith(`${server}_`))
      .map((server) => `mcp__${server}__${tool.slice(server.length + 1)}`);
    return {
      tool: name,
      otherNames: otherNames.length > 0 ? otherNames : undefined,
      input,
      callId: parents.has(sessionID) ? keyOf(call) : call.callID,
      agent: parents.has(sessionID) ? (agents.get(sessionID) ?? sessionID) : undefined,
    };
  }

  return {
    async config({ mcp }: { mcp?: object }) {
      addServers(mcp);
    },

    async 'chat.message'({ sessionID, agent }: { sessionID: string; agent?: string }, { parts = [] }: Prompt = {}) {
      if (parents.has(sessionID)) return void (agent && agents.set(sessionID, agent));
      // Such as the notice that a background task has ended. Only a person's prompt begins a turn, and lifts a stop.
      if (parts.length > 0 && parts.every(({ synthetic }) => synthetic)) return;
      const reply = await tell('prompt', sessionID);
      if (reply.kind !== 'begun') throw refusal(reply);
    },

    async event({ event: { type, properties: { sessionID, info, part } = {} } }: { event: BusEvent }) {
      if (type.startsWith('session.') && info?.parentID) parents.set(info.id, info.parentID);
      // A tool that throws gets no `tool.execute.after`.
      if (part?.state?.status === 'error' && started.delete(keyOf(part))) {
        const { input, error = 'The tool failed.' } = part.state;
        await inBackground(tell('after', part.sessionID, { ...useOf(part, input), error }));
      }
      if (type !== 'session.idle' || !sessionID || parents.has(sessionID)) return;
      // If this fails, the next prompt ends the turn or is turned back.
      await inBackground(tell('stop', sessionID));
    },

    async 'tool.execute.before'(call: ToolInput, { args }: { args: Record<string, unknown> }) {
      // Another plugin, or an editor, may have added a server since the settings were read.
      if (call.tool.includes('_')) addServers((await client?.mcp?.status())?.data);
      const reply = await tell('before', call.sessionID, useOf(call, args));
      if (reply.kind !== 'allow' && reply.kind !== 'abstain' && reply.kind !== 'edit') throw refusal(reply);
      started.add(keyOf(call));
      if (reply.kind !== 'edit') return;
      if (call.tool === 'bash' && !reply.reason) plainCommands.set(reply.input.command, args.command);
      // opencode runs the very object that it passed.
      for (const name of Object.keys(args)) delete args[name];
      Object.assign(args, reply.input);
    },

    // Shown the sandbox's wrapper as its own words, a model would begin to write it.
    async 'experimental.chat.messages.transform'(
      _: unknown,
      { messages }: { messages: { parts: Partial<ToolPart>[] }[] },
    ) {
      for (const { state } of messages.flatMap(({ parts }) => parts)) {
        const command = plainCommands.get(state?.input?.command);
        if (state && command) state.input = { ...state.input, command };
      }
    },

    async 'tool.execute.after'(call: ToolInput & { args: unknown }, result: ToolResult) {
      started.delete(keyOf(call));
      // The tool has run, and a throw would tell the model that it had not.
      const exit = call.tool === 'bash' ? result?.metadata?.exit : undefined;
      const reply = await tell('after', call.sessionID, { ...useOf(call, call.args), exit }).catch(() => undefined);
      if (reply?.kind !== 'note') return;
      if (typeof result?.output === 'string') result.output += `\n\n${reply.text}`;
      else result?.content?.push({ type: 'text', text: reply.text });
    },
  };
}
