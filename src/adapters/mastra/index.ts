import type { Gate } from '../../client/gate-types.js';
import { isJsonObject, type Json } from '../../core/json.js';
import type { AgentCall } from '../../protocol/agent-call.js';
import { ToolPaused, textWithNote } from '../shared/ending.js';
import { finalOutput } from '../shared/final-output.js';
import type { FrameworkTool } from '../shared/gate-tool.js';
import { type Guard, guardByName, type ToolInvocation, unguardable } from '../shared/guard.js';
import { jsonForm } from '../shared/json-form.js';
import type { AdapterOptions, InputOf, ToolSettings } from '../shared/options.js';
import { isStandardSchema, parseWith } from '../shared/standard-schema.js';
import type { ExecutionContext, MastraTool, Suspendable, ToolRun } from './shapes.js';
import { callsAfter, stepOf } from './step.js';

export { OutcomeError } from '../shared/ending.js';
export { idempotencyKeyOf } from '../shared/idempotency-key.js';
export { stepLimit } from '../shared/steps.js';

export interface GuardOptions<Tools> extends AdapterOptions<ToolRun> {
  /** Facts, preconditions and effect keys, by tool. */
  tools?: { [Name in keyof Tools]?: ToolSettings<InputOf<Tools[Name]>> };
}

/** Runs the tool, and throws where Mastra would return a failed validation or a suspension as if it were a result. */
async function runTool(tool: MastraTool, input: unknown, context: ExecutionContext): Promise<unknown> {
  let suspended = false;
  const place = context.agent ?? context;
  const { suspend } = place;
  if (suspend) {
    place.suspend = async (...args) => {
      suspended = true;
      return suspend(...args);
    };
  }
  let output: unknown;
  try {
    output = await finalOutput(await tool.execute?.(input, context));
  } catch (error) {
    throw suspended ? new ToolPaused(error) : error;
  }
  if (suspended) throw new ToolPaused();
  if (isJsonObject(output) && output.error === true && 'validationErrors' in output)
    throw new Error(`${output.message}`);
  return output;
}

function withNote(value: unknown, note: string | undefined): unknown {
  if (!note) return value;
  return isJsonObject(value) ? { ...value, holdpoint: note } : textWithNote(value, note);
}

/** Mastra does not tell a tool that it is being resumed. But a call made after a record's end only reuses its id. */
function continues(call: AgentCall | undefined, { toolCallId, getMessages }: Suspendable): boolean {
  if (!call?.request) return false;
  const parts = getMessages?.().flatMap(({ content }) => content.parts ?? []);
  const made = parts?.findLast(({ toolInvocation }) => toolInvocation?.toolCallId === toolCallId);
  return (made?.createdAt ?? 0) <= call.updatedAt;
}

/** Mastra can resume only one of the calls that pause side by side. It starts them in turn if a tool has a `suspendSchema`. */
const ANY_SUSPENSION = {
  '~standard': {
    version: 1,
    vendor: 'holdpoint',
    validate: (value: unknown) => ({ value }),
    jsonSchema: { input: () => ({}), output: () => ({}) },
  },
};

function knownAs(name: string, { inputSchema }: MastraTool): FrameworkTool {
  return { name, parse: isStandardSchema(inputSchema) ? (args) => parseWith(inputSchema, args) : undefined };
}

async function invocationOf(
  guard: Guard<ToolRun>,
  call: Pick<ToolInvocation<ToolRun>, 'tool' | 'input' | 'callId'>,
  context: ExecutionContext,
): Promise<ToolInvocation<ToolRun>> {
  const place = { ...(context.agent ?? context), toolCallId: call.callId };
  const run = { toolCallId: call.callId, requestContext: context.requestContext ?? new Map() };
  const latest = await guard.stored({ ...call, run, defaultAgent: place.agentId });
  const step = stepOf(place, latest);
  const resumed = latest?.step === step && continues(latest, place);
  return { ...call, run, step, resumed, signal: context.abortSignal, defaultAgent: place.agentId };
}

/** Makes the requests for the rest of the step, so that a person sees them together and one resume serves all. */
async function askAhead(guard: Guard<ToolRun>, tools: Record<string, MastraTool>, context: ExecutionContext) {
  for (const { toolName = '', toolCallId: callId, args } of callsAfter(context.agent ?? context)) {
    const later = Object.hasOwn(tools, toolName) ? tools[toolName] : undefined;
    // Its own hook may turn the call down before anybody is asked.
    if (!later || later.beforeApproval) continue;
    const tool = knownAs(toolName, later);
    try {
      const input = tool.parse ? await tool.parse(args as Json) : args;
      await guard.mustPause(await invocationOf(guard, { tool, input, callId }, context), false);
    } catch {
      // The call meets the same fault when its turn comes, and the model is told then.
    }
  }
}

function guardTool(guard: Guard<ToolRun>, name: string, tool: MastraTool, all: Record<string, MastraTool>): MastraTool {
  if (typeof tool.execute !== 'function') unguardable(name, 'it has no `execute`, so something else runs it');
  const known = knownAs(name, tool);

  guard.offer(known, (input, { callId: toolCallId, signal: abortSignal, context, idempotencyKey }) => {
    const requestContext = new Map(Object.entries(isJsonObject(context) ? context : {}));
    // Outside an agent, a tool from `createTool` parses its own input.
    const given = Symbol.for('mastra.core.tool.Tool') in tool ? jsonForm(input) : input;
    return runTool(tool, given, { toolCallId, agent: { toolCallId }, abortSignal, requestContext, idempotencyKey });
  });

  const guarded: MastraTool = {
    ...(guard.pauses && { suspendSchema: tool.suspendSchema ?? ANY_SUSPENSION }),

    // Called only when Mastra is about to pause of its own accord, so that one pause serves the gate too.
    async beforeApproval(input, context) {
      const verdict = await tool.beforeApproval?.(input, context);
      const { toolCallId } = context;
      const run = { toolCallId, requestContext: new Map(Object.entries(context.requestContext ?? {})) };
      if (!verdict) await guard.mustPause({ tool: known, input, run, callId: toolCallId }, true);
      return verdict;
    },

    async execute(input, context = {}) {
      const { toolCallId, suspend } = context.agent ?? context;
      const invocation = await invocationOf(guard, { tool: known, input, callId: toolCallId }, context);
      const ending = await guard.run(invocation, (approved, { signal: abortSignal, idempotencyKey }) =>
        // Mastra knows by this object's identity that the input is parsed. Given a copy, it would transform it twice.
        runTool(tool, approved, Object.assign(context, { abortSignal, idempotencyKey })),
      );
      if ('value' in ending) return withNote(ending.value, ending.note);
      const { error, outcome } = ending;
      if (suspend && guard.shouldPauseFor(invocation, outcome)) {
        await askAhead(guard, all, context);
        return suspend(undefined, { requireToolApproval: true });
      }
      if (!(error instanceof ToolPaused)) throw error;
      if (error.cause) throw error.cause;
      return undefined;
    },
  };
  return Object.assign(Object.create(Object.getPrototypeOf(tool)), tool, guarded);
}

/** The same tools for Mastra, each of which runs only when the gate lets it. */
export function guardTools<Tools extends Record<string, object>>(
  gate: Gate,
  tools: Tools,
  options: GuardOptions<NoInfer<Tools>> = {},
): Tools {
  return guardByName<ToolRun, Tools>(gate, tools, options, (guard, name, tool) => guardTool(guard, name, tool, tools));
}
