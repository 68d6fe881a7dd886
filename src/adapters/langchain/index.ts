import type { CallbackManagerForToolRun } from '@langchain/core/callbacks/manager';
import type { StructuredToolInterface, ToolRunnableConfig, ToolRuntime } from '@langchain/core/tools';
import type { Gate } from '../../client/gate-types.js';
import type { ToolContext } from '../../client/tool.js';
import type { Turn } from '../../client/turn.js';
import { OutcomeError, ToolPaused } from '../shared/ending.js';
import { Guard, type ToolInvocation, unguardable } from '../shared/guard.js';
import type { AdapterOptions, SettingsByName } from '../shared/options.js';
import { stepAfter } from '../shared/repeated-ids.js';
import { isStandardSchema, parseWith } from '../shared/standard-schema.js';
import { stepCounter } from '../shared/steps.js';
import { inTask, pause, takeResume, taskOf } from './pause.js';
import { contentOf, fromStored, resultOf, storedForm } from './results.js';
import { DynamicStructuredTool, DynamicTool, Tool, ToolMessage, Validator } from './sdk.js';

export { idempotencyKeyOf } from '../shared/idempotency-key.js';
export { OutcomeError };

/** What LangChain tells a tool about the run. Inside a graph it has the runtime's `state` and `context` too. */
type ToolRun = ToolRunnableConfig & Partial<Pick<ToolRuntime, 'state' | 'toolCallId'>>;

export interface GuardOptions extends AdapterOptions<ToolRun> {
  /** Facts, preconditions and effect keys, by tool. */
  tools?: SettingsByName;
}

type Call = (input: unknown, manager?: CallbackManagerForToolRun, run?: ToolRun) => unknown;
type OwnTool = StructuredToolInterface & { _call?: Call; responseFormat?: string };

function parse({ schema }: OwnTool, args: unknown): unknown {
  if (isStandardSchema(schema)) return parseWith(schema, args);
  const { valid, errors } = new Validator(schema as object).validate(args);
  if (!valid) throw new Error(errors.map(({ error }) => error).join(' '));
  return args;
}

/** The call id of each result in the graph's state. */
function answeredIn({ state }: ToolRun): (string | undefined)[] {
  const messages: unknown = Array.isArray(state) ? state : Object(state).messages;
  return Array.isArray(messages) ? messages.map((message) => Object(message).tool_call_id) : [];
}

function guardTool(guard: Guard<ToolRun>, tool: OwnTool): StructuredToolInterface {
  const { name, _call: call } = tool;
  if (typeof call !== 'function') unguardable(name, 'it is not a StructuredTool, so something else runs it');
  const paired = tool.responseFormat === 'content_and_artifact';
  // A tool that takes one string has it as `input` in its calls, and rules and reviewers see it so.
  const takesString = tool instanceof Tool;
  const known = {
    name,
    parse: async (args: unknown) => (takesString ? { input: await parse(tool, args) } : parse(tool, args)),
  };

  const execute = async (input: unknown, given: ToolRun, gated: ToolContext, manager?: CallbackManagerForToolRun) => {
    const run = { ...given, signal: gated.signal, idempotencyKey: gated.idempotencyKey };
    const start = () => call.call(tool, takesString ? Object(input).input : input, manager, run);
    return storedForm(await resultOf(start, paired, (event) => manager?.handleToolEvent(event)));
  };

  guard.offer(known, (input, gated) => {
    const { callId, context } = gated;
    return execute(input, { context, toolCallId: callId, toolCall: { id: callId, name, args: Object(input) } }, gated);
  });

  const func: Call = async (given, manager, run = {}) => {
    // Some providers give every call an empty id.
    const callId = run.toolCall?.id || undefined;
    const invocation: ToolInvocation<ToolRun> = {
      tool: known,
      input: takesString ? { input: given } : given,
      callId,
      step: stepAfter(answeredIn(run), callId),
      run,
      signal: run.signal,
      defaultAgent: run.metadata?.lc_agent_name,
    };
    const runGuarded = (resumed: boolean) =>
      guard.run({ ...invocation, resumed }, (input, gated) => execute(input, run, gated, manager));
    const task = guard.pauses ? taskOf(run) : undefined;
    const ending = await (task
      ? inTask(task, () => takeResume(guard, invocation, task).then(runGuarded))
      : runGuarded(false));
    const output = (content: unknown, artifact?: unknown) => (paired ? [content, artifact] : content);

    if ('value' in ending) {
      const result = fromStored(ending.value);
      return output(contentOf(result, ending.note), result.artifact);
    }
    const { error, outcome } = ending;
    if (error instanceof ToolPaused) throw error.cause;
    if (task && guard.shouldPauseFor(invocation, outcome)) await pause(invocation, outcome.id, task);
    if (!(error instanceof OutcomeError && callId)) throw error;
    return output(new ToolMessage({ name, tool_call_id: callId, status: 'error', content: error.message }));
  };
  // A new tool, because a subclass's own `invoke` need not pass through anything that could be wrapped.
  const fields = { ...tool, name, description: tool.description, func } as never;
  return takesString ? new DynamicTool(fields) : new DynamicStructuredTool(fields);
}

/** The same tools for LangChain and LangGraph, each of which runs only when the gate lets it. */
export function guardTools<Tools extends readonly StructuredToolInterface[]>(
  gate: Gate,
  tools: readonly [...Tools],
  options: GuardOptions = {},
): [...Tools] {
  const guard = new Guard(
    gate,
    options,
    tools.map(({ name }) => name),
  );
  return tools.map((tool) => guardTool(guard, tool)) as [...Tools];
}

/** Middleware for `createAgent`, which ends the run once the turn has used its model steps. */
export function stepLimit(turn: Turn, max: number) {
  const count = stepCounter(turn, max);
  return {
    name: 'HoldpointStepLimit',
    beforeModel: {
      canJumpTo: ['end' as const],
      hook: async () => ((await count()) ? undefined : { jumpTo: 'end' as const }),
    },
  };
}
